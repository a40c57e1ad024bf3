/** Images are kept in the general layout throughout, which every command takes. */
import { UserError } from '../../../../shared/errors.ts';
import { FULL_DEPENDENCY } from '../../../replay/recorded-sync.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import type { ImageInfo } from '../import/images.ts';
import { constant, tables, type Format } from '../tables.ts';
import type { Adapter } from './adapter.ts';
import { imageBarrier, IMAGE_LAYOUT, masksBetween } from './barriers.ts';
import type { Device } from './device.ts';
import { VulkanError, type Handle } from './loader.ts';
import { DEVICE_MEMORY, type Memory, type Placement, type Requirements } from './memory.ts';
import type { Queue } from './queue.ts';
import { integerOf, type Fields } from './structs.ts';

export interface Image {
  readonly handle: Handle;
  readonly info: ImageInfo;
  readonly block: Format;
  /** A `VkImageSubresourceRange`. */
  readonly everyLevel: Fields;
  readonly placement: Placement;
}

export const COLOR = 'VK_IMAGE_ASPECT_COLOR_BIT';
const TILING = 'VK_IMAGE_TILING_OPTIMAL';
/** Those that decide which views it may have. */
const KEPT_FLAGS = [
  'MUTABLE_FORMAT',
  'CUBE_COMPATIBLE',
  '2D_ARRAY_COMPATIBLE',
  'BLOCK_TEXEL_VIEW_COMPATIBLE',
  'EXTENDED_USAGE',
].map((name) => `VK_IMAGE_CREATE_${name}_BIT`);

function createInfoOf(catalog: Catalog, id: number): ImageInfo & Fields {
  const { native } = catalog.object<{ native?: ImageInfo & Fields }>(id)?.descriptor ?? {};
  if (!native) throw new UserError(`${catalog.trace.path} is damaged: it does not describe texture #${id}.`);
  const { imageType, format, extent, mipLevels, arrayLayers, samples } = native;
  const usage = (...names: string[]): bigint => integerOf(names.map((name) => `VK_IMAGE_USAGE_${name}_BIT`));
  return {
    ...{ imageType, format, extent, mipLevels, arrayLayers, samples },
    tiling: TILING,
    flags: integerOf(native.flags) & integerOf(KEPT_FLAGS),
    usage: (integerOf(native.usage) & usage('SAMPLED', 'STORAGE')) | usage('TRANSFER_SRC', 'TRANSFER_DST'),
  };
}

/** As the rest of a sentence about it. */
export function imageProblem(catalog: Catalog, { vk, handle }: Adapter, id: number): string | undefined {
  const { format, imageType, usage, flags, samples, extent, arrayLayers } = createInfoOf(catalog, id);
  if (samples !== Number(constant('VK_SAMPLE_COUNT_1_BIT'))) return 'is multisampled, which is not supported';
  if (!tables().formats[format] || /_(D\d\d|S8)_|PLANE/.test(format))
    return `has the format ${format}, which is not supported`;
  try {
    const query = [
      'vkGetPhysicalDeviceImageFormatProperties',
      handle,
      format,
      imageType,
      TILING,
      usage,
      flags,
    ] as const;
    const { maxExtent, maxArrayLayers } = vk.get<{ maxExtent: typeof extent; maxArrayLayers: number }>(...query);
    const fits = (['width', 'height', 'depth'] as const).every((axis) => extent[axis] <= maxExtent[axis]);
    return fits && arrayLayers <= maxArrayLayers ? undefined : `is larger than this driver allows for ${format}`;
  } catch (error) {
    if (error instanceof VulkanError) return `needs the format ${format}, which this driver lacks for that use`;
    throw error;
  }
}

export function createImage(catalog: Catalog, device: Device, memory: Memory, id: number): Image {
  const info = createInfoOf(catalog, id);
  const handle = device.create('vkCreateImage', info);
  const needs = device.get<Requirements>('vkGetImageMemoryRequirements', handle);
  const placement = memory.place(needs, DEVICE_MEMORY, true);
  device.call('vkBindImageMemory', handle, placement.block.handle, placement.offset);
  const everyLevel = { aspectMask: COLOR, levelCount: info.mipLevels, layerCount: info.arrayLayers };
  return { handle, info, block: tables().formats[info.format] as Format, everyLevel, placement };
}

/** A compressed one cannot be cleared, and only copies can fill it. */
export function zeroImage(queue: Queue, { handle, everyLevel, block }: Image): void {
  const masks = masksBetween(FULL_DEPENDENCY, false);
  const pImageMemoryBarriers = [imageBarrier(handle, everyLevel, masks, 'VK_IMAGE_LAYOUT_UNDEFINED')];
  queue.encode('vkCmdPipelineBarrier2', { pImageMemoryBarriers });
  if (block.blockExtent.every((length) => length === 1))
    queue.encode('vkCmdClearColorImage', handle, IMAGE_LAYOUT, {}, 1, [everyLevel]);
}
