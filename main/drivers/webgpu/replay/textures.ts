import { UserError } from '../../../../shared/errors.ts';
import { BUFFER_USAGE, MAP_MODE_READ } from '../flags.ts';
import { LARGEST_TEXEL_BYTES, type TextureContents } from '../../../trace/textures.ts';
import type { ReplayDevice } from './device.ts';

const ROW_ALIGNMENT = 256;

/** Rows are made wide enough for any format; the zeros that fill them compress to nothing. */
export function readTexture(device: ReplayDevice, id: number, texture: GPUTexture): Promise<TextureContents[]> {
  const levels = Array.from({ length: texture.mipLevelCount }, async (_, mipLevel): Promise<TextureContents> => {
    const shrunk = (length: number): number => Math.max(1, length >> mipLevel);
    const depth = texture.dimension === '3d' ? shrunk(texture.depthOrArrayLayers) : texture.depthOrArrayLayers;
    const size = [shrunk(texture.width), shrunk(texture.height), depth] as const;
    const bytesPerRow = ROW_ALIGNMENT * Math.ceil((size[0] * LARGEST_TEXEL_BYTES) / ROW_ALIGNMENT);
    const layout = { bytesPerRow, rowsPerImage: size[1] };
    const usage = BUFFER_USAGE.MAP_READ | BUFFER_USAGE.COPY_DST;
    const buffer = device.real.createBuffer({ size: bytesPerRow * size[1] * depth, usage });
    const error = device.attempt(() => {
      const encoder = device.real.createCommandEncoder();
      encoder.copyTextureToBuffer({ texture, mipLevel }, { buffer, ...layout }, size);
      device.real.queue.submit([encoder.finish()]);
    });
    if (error !== undefined) throw new UserError(`Texture ${texture.label || `#${id}`} cannot be copied: ${error}`);
    await buffer.mapAsync(MAP_MODE_READ);
    return { texture: id, mipLevel, layout, size, bytes: new Uint8Array(buffer.getMappedRange()).slice() };
  });
  return Promise.all(levels);
}
