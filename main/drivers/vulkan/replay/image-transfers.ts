/** Copies to, from and between images, and clears of them. */
import { UserError } from '../../../../shared/errors.ts';
import { idOf, type Ref } from '../../../../shared/json.ts';
import type { TextureTransfer } from '../../../trace/operations.ts';
import type { Extent, TexelCopy, TexelOrigin, TextureContents } from '../../../trace/textures.ts';
import type { Subresources } from '../import/images.ts';
import type { VulkanTransfer } from '../native.ts';
import { IMAGE_LAYOUT } from './barriers.ts';
import { COLOR, type Image } from './images.ts';
import { HOST_MEMORY } from './memory.ts';
import type { Ordering } from './ordering.ts';
import type { Queue } from './queue.ts';
import type { Resources } from './resources.ts';
import type { Staged } from './staging.ts';
import type { Fields } from './structs.ts';

interface Clearing {
  readonly image: Ref;
  readonly pColor: { readonly uint32: readonly number[] };
  readonly pRanges: readonly Subresources[];
}

const isVolume = ({ info }: Image): boolean => info.imageType === 'VK_IMAGE_TYPE_3D';

/** The trace counts layers along z. */
function regionOf(image: Image, { mipLevel, origin: [x, y, z] }: TexelOrigin, size: Extent): [Fields, Fields] {
  const [baseArrayLayer, layerCount] = isVolume(image) ? [0, 1] : [z, size[2]];
  return [
    { aspectMask: COLOR, mipLevel, baseArrayLayer, layerCount },
    { x, y, z: z - baseArrayLayer },
  ];
}

function encodeCopy(queue: Queue, resources: Resources, copy: TexelCopy, data: Omit<Staged, 'mapped'> | null): void {
  const { source, destination, size } = copy;
  const images = [source, destination].flatMap((side) => ('texture' in side ? resources.image(side.texture) : []));
  const [image, other] = images as [Image, Image?];
  const extent = { width: size[0], height: size[1], depth: images.some(isVolume) ? size[2] : 1 };
  const [imageSubresource, imageOffset] = regionOf(
    image,
    'texture' in source ? source : (destination as TexelOrigin),
    size,
  );
  const rows = 'texture' in source ? destination : source;
  if ('texture' in rows) {
    const [dstSubresource, dstOffset] = regionOf(other as Image, rows, size);
    const region = { srcSubresource: imageSubresource, srcOffset: imageOffset, dstSubresource, dstOffset, extent };
    return queue.encode('vkCmdCopyImage', image.handle, IMAGE_LAYOUT, other?.handle, IMAGE_LAYOUT, 1, [region]);
  }
  const { buffer, offset } =
    rows.buffer === null ? (data as Staged) : { buffer: resources.buffer(rows.buffer).handle, offset: 0 };
  const [blockWidth = 1, blockHeight = 1] = image.block.blockExtent;
  const region = {
    bufferOffset: offset + (rows.offset ?? 0),
    bufferRowLength: ((rows.bytesPerRow ?? 0) / image.block.blockBytes) * blockWidth,
    bufferImageHeight: (rows.rowsPerImage ?? 0) * blockHeight,
    imageSubresource,
    imageOffset,
    imageExtent: extent,
  };
  if (rows === source) queue.encode('vkCmdCopyBufferToImage', buffer, image.handle, IMAGE_LAYOUT, 1, [region]);
  else queue.encode('vkCmdCopyImageToBuffer', image.handle, IMAGE_LAYOUT, buffer, 1, [region]);
}

/** `data` is what came with it from the host. */
export function encodeImageTransfer(
  queue: Queue,
  resources: Resources,
  transfer: TextureTransfer,
  data: Staged | null,
): void {
  const { call, copies } = transfer as VulkanTransfer;
  const [name, [args]] = call;
  if (name === 'vkCmdClearColorImage') {
    const { image, pColor, pRanges } = args as unknown as Clearing;
    const { handle } = resources.image(idOf(image));
    return queue.encode(name, handle, IMAGE_LAYOUT, { uint32: pColor.uint32 }, pRanges.length, pRanges);
  }
  if (!copies) throw new UserError(`the trace holds a call to ${name}, which cannot be replayed`);
  for (const copy of copies) encodeCopy(queue, resources, copy, data);
}

export function readImage(queue: Queue, resources: Resources, ordering: Ordering, texture: number): TextureContents[] {
  resources.use(texture);
  const image = resources.image(texture);
  const { extent, mipLevels, arrayLayers } = image.info;
  const [blockWidth = 1, blockHeight = 1] = image.block.blockExtent;
  return Array.from({ length: mipLevels }, (_, mipLevel): TextureContents => {
    const shrunk = (length: number): number => Math.max(1, length >> mipLevel);
    const size = [
      shrunk(extent.width),
      shrunk(extent.height),
      isVolume(image) ? shrunk(extent.depth) : arrayLayers,
    ] as const;
    const layout = {
      bytesPerRow: Math.ceil(size[0] / blockWidth) * image.block.blockBytes,
      rowsPerImage: Math.ceil(size[1] / blockHeight),
    };
    const length = layout.bytesPerRow * layout.rowsPerImage * size[2];
    const buffer = resources.createBuffer(length, HOST_MEMORY);
    const source = { texture, mipLevel, origin: [0, 0, 0] } as const;
    ordering.separate();
    const copy = { source, destination: { buffer: null, ...layout }, size };
    encodeCopy(queue, resources, copy, { buffer: buffer.handle, offset: 0 });
    ordering.separate();
    queue.finish();
    const bytes = Uint8Array.prototype.slice.call(buffer.placement.mapped, 0, length);
    resources.destroyBuffer(buffer);
    return { texture, mipLevel, layout, size, bytes };
  });
}
