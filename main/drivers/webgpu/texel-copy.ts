import { idOf, type Ref } from '../../../shared/json.ts';
import type { TextureTransfer } from '../../trace/operations.ts';
import { extentOf, LARGEST_TEXEL_BYTES, type TexelCopy, type TexelSide } from '../../trace/textures.ts';

type RecordedSide = GPUTexelCopyBufferLayout &
  Omit<GPUTexelCopyTextureInfo, 'texture'> & { readonly texture?: Ref; readonly buffer?: Ref };

function sideOf({ texture, mipLevel = 0, origin = [], buffer, ...layout }: RecordedSide): TexelSide {
  if (!texture) return { ...layout, buffer: idOf(buffer) || null };
  const [x = 0, y = 0, z = 0] = Symbol.iterator in origin ? origin : [origin.x, origin.y, origin.z];
  return { texture: idOf(texture), mipLevel, origin: [x, y, z] };
}

export function texelCopies({ call: [name, args] }: TextureTransfer): TexelCopy[] {
  const [source, destination] = (name === 'writeTexture' ? [args[2], args[0]] : args) as unknown as [
    RecordedSide,
    RecordedSide,
  ];
  return [{ source: sideOf(source), destination: sideOf(destination), size: extentOf(args.at(-1) as GPUExtent3D) }];
}

/** A bound, for any format, on how many bytes past its offset a copy to or from a texture touches. */
export function texelCopyReach({ bytesPerRow, rowsPerImage }: GPUTexelCopyBufferLayout, size: GPUExtent3D): number {
  const [width, height, depth] = extentOf(size);
  const rows = (rowsPerImage ?? height) * Math.max(0, depth - 1) + height;
  return rows * (bytesPerRow ?? width * LARGEST_TEXEL_BYTES);
}

/** Buffer copies move whole 4-byte words. */
export function wordsCovering(from: number, to: number, bufferSize: number): { offset: number; size: number } {
  const offset = from - (from % 4);
  return { offset, size: Math.max(0, Math.min(Math.ceil(to / 4), Math.floor(bufferSize / 4)) * 4 - offset) };
}
