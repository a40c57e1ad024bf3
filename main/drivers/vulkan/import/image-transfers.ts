/** Copies to, from and between images, and clears of them. */
import type { Json } from '../../../../shared/json.ts';
import { viewOf } from '../../../../shared/scalars.ts';
import type { Placed } from '../../../recording/run-builder.ts';
import { texelFormat } from '../../../simulator/texel-formats.ts';
import type { Use } from '../../../trace/operations.ts';
import type { Extent, TexelCopy, TexelOrigin } from '../../../trace/textures.ts';
import type { VulkanTransfer } from '../native.ts';
import { tables } from '../tables.ts';
import { originOf } from './batch.ts';
import type { Buffers, Place } from './buffers.ts';
import { atMost, hasFlag, type Call, type Handlers, type Session } from './call.ts';
import type { Encoders } from './encoding.ts';
import type { Handle } from './handles.ts';
import { neutralFormat, type Extent3D, type ImageInfo, type Images, type Subresources } from './images.ts';

interface Layers extends Omit<Subresources, 'baseMipLevel' | 'levelCount'> {
  readonly mipLevel: number;
}

interface Offset3D {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

interface BufferRegion {
  readonly bufferOffset: number;
  readonly bufferRowLength: number;
  readonly bufferImageHeight: number;
  readonly imageSubresource: Layers;
  readonly imageOffset: Offset3D;
  readonly imageExtent: Extent3D;
}

interface ImageRegion {
  readonly srcSubresource: Layers;
  readonly srcOffset: Offset3D;
  readonly dstSubresource: Layers;
  readonly dstOffset: Offset3D;
  readonly extent: Extent3D;
}

interface Copying<Region> {
  readonly srcBuffer?: Handle | null;
  readonly dstBuffer?: Handle | null;
  readonly srcImage?: Handle | null;
  readonly dstImage?: Handle | null;
  readonly pRegions: readonly Region[];
}

interface Clearing {
  readonly image: Handle | null;
  readonly pColor: Readonly<Record<'float32' | 'int32' | 'uint32', number[]>>;
  readonly pRanges: readonly Subresources[];
}

function originIn({ $: texture }: Handle, { mipLevel, baseArrayLayer }: Layers, { x, y, z }: Offset3D): TexelOrigin {
  return { texture, mipLevel, origin: [x, y, z + baseArrayLayer] };
}

function sizeIn(
  info: ImageInfo,
  { baseArrayLayer, layerCount }: Omit<Layers, 'mipLevel'>,
  { width, height, depth }: Extent3D,
): Extent {
  return [width, height, Math.max(depth, atMost(layerCount, info.arrayLayers - baseArrayLayer))];
}

/** In a buffer, depth and stencil each lie alone. */
function blockOf({ format }: ImageInfo, { aspectMask }: Layers): { bytes: number; width: number; height: number } {
  const { blockBytes = 1, blockExtent: [width = 1, height = 1] = [] } = tables().formats[format] ?? {};
  if (hasFlag(aspectMask, 'VK_IMAGE_ASPECT_STENCIL_BIT')) return { bytes: 1, width, height };
  if (hasFlag(aspectMask, 'VK_IMAGE_ASPECT_DEPTH_BIT')) return { bytes: format.includes('D16') ? 2 : 4, width, height };
  return { bytes: blockBytes, width, height };
}

/** One row of the clear's colour; undefined for a format whose texels are not known. */
function clearedRow({ format, extent }: ImageInfo, color: Clearing['pColor']): Uint8Array | undefined {
  const texels = format.includes('SRGB') ? undefined : texelFormat(neutralFormat(format));
  if (!texels) return undefined;
  const texel = new Uint8Array(texels.bytes);
  texels.write(
    viewOf(texel),
    0,
    Float64Array.from(color[/UINT$/.test(format) ? 'uint32' : /SINT$/.test(format) ? 'int32' : 'float32']),
  );
  return Buffer.alloc(extent.width * texel.length, texel);
}

function transfer(name: string, args: object, uses: Use[], copies: TexelCopy[] | null, bytes?: number): VulkanTransfer {
  return { kind: 'texture', call: [name, [args as Json]], uses, copies, bytes };
}

export function imageTransferHandlers(
  { builder }: Session,
  encoders: Encoders,
  buffers: Buffers,
  images: Images,
): Handlers {
  const withBuffer = (args: Copying<BufferRegion>, call: Call): void => {
    const [origin, name, isUpload] = [originOf(call), call.name, 'srcBuffer' in args];
    const [buffer, image] = isUpload ? [args.srcBuffer, args.dstImage] : [args.dstBuffer, args.srcImage];
    encoders.add(call, (batch) => {
      const info = images.use(image);
      const [places, copies]: [Place[], TexelCopy[]] = [[], []];
      for (const region of image && info ? args.pRegions : []) {
        const block = blockOf(info as ImageInfo, region.imageSubresource);
        const size = sizeIn(info as ImageInfo, region.imageSubresource, region.imageExtent);
        const rowBytes = (texels: number): number => Math.ceil(texels / block.width) * block.bytes;
        const bytesPerRow = rowBytes(region.bufferRowLength || size[0]);
        const rowsPerImage = Math.ceil((region.bufferImageHeight || size[1]) / block.height);
        const rowsBefore = rowsPerImage * (size[2] - 1) + Math.ceil(size[1] / block.height) - 1;
        const place = buffers.placeOf(buffer, region.bufferOffset, rowsBefore * bytesPerRow + rowBytes(size[0]));
        if (!place) continue;
        const rows = { buffer: place.buffer, offset: place.offset, bytesPerRow, rowsPerImage };
        const texels = originIn(image as Handle, region.imageSubresource, region.imageOffset);
        places.push(place);
        copies.push({ source: isUpload ? rows : texels, destination: isUpload ? texels : rows, size });
      }
      const uses: Use[] = [
        ...places.map(({ buffer: resource, offset, size }): Use => ({
          resource,
          range: { offset, size },
          access: isUpload ? 'read' : 'write',
        })),
        { resource: image?.$ ?? 0, range: null, access: isUpload ? 'write' : 'read' },
      ];
      const item =
        copies.length > 0
          ? batch.add(origin, transfer(name, args, uses, copies), { writes: isUpload ? [] : places })
          : undefined;
      if (!isUpload) batch.steps.push(item);
    });
  };

  const betweenImages = (args: Copying<ImageRegion>, call: Call): void => {
    const [origin, name] = [originOf(call), call.name];
    const { srcImage, dstImage, pRegions } = args;
    encoders.add(call, (batch) => {
      const [info] = [images.use(srcImage), images.use(dstImage)];
      if (!srcImage || !dstImage || !info) return;
      const copies = pRegions.map(({ srcSubresource, srcOffset, dstSubresource, dstOffset, extent }) => ({
        source: originIn(srcImage, srcSubresource, srcOffset),
        destination: originIn(dstImage, dstSubresource, dstOffset),
        size: sizeIn(info, srcSubresource, extent),
      }));
      const uses: Use[] = [
        { resource: srcImage.$, range: null, access: 'read' },
        { resource: dstImage.$, range: null, access: 'write' },
      ];
      batch.add(origin, transfer(name, args, uses, copies));
    });
  };

  const clear = (args: Clearing, call: Call): void => {
    const [origin, name] = [originOf(call), call.name];
    const { image, pColor, pRanges } = args;
    const info = images.use(image);
    if (!image || !info) return;
    const row = clearedRow(info, pColor);
    const copies = pRanges.flatMap((range) =>
      Array.from({ length: atMost(range.levelCount, info.mipLevels - range.baseMipLevel) }, (_, i): TexelCopy => {
        const mipLevel = range.baseMipLevel + i;
        const shrunk = (length: number): number => Math.max(1, length >> mipLevel);
        const { width, height, depth } = info.extent;
        return {
          source: { buffer: null, bytesPerRow: 0 },
          destination: { texture: image.$, mipLevel, origin: [0, 0, range.baseArrayLayer] },
          size: sizeIn(info, range, { width: shrunk(width), height: shrunk(height), depth: shrunk(depth) }),
        };
      }),
    );
    const operation = transfer(
      name,
      args,
      [{ resource: image.$, range: null, access: 'write' }],
      row ? copies : null,
      row?.length ?? 0,
    );
    const onPlaced = (placed: Placed): void => row && builder.addContents(placed, image.$, 0, row);
    encoders.add(call, (batch) => batch.add(origin, operation, { onPlaced }));
  };

  return {
    vkCmdCopyBufferToImage: withBuffer,
    vkCmdCopyImageToBuffer: withBuffer,
    vkCmdCopyImage: betweenImages,
    vkCmdCopyBufferToImage2: (args: { pCopyBufferToImageInfo: Copying<BufferRegion> }, call) =>
      withBuffer(args.pCopyBufferToImageInfo, call),
    vkCmdCopyImageToBuffer2: (args: { pCopyImageToBufferInfo: Copying<BufferRegion> }, call) =>
      withBuffer(args.pCopyImageToBufferInfo, call),
    vkCmdCopyImage2: (args: { pCopyImageInfo: Copying<ImageRegion> }, call) => betweenImages(args.pCopyImageInfo, call),
    vkCmdClearColorImage: clear,
  };
}
