/** The trace's dependencies as Vulkan spells them. */
import { STAGES } from '../../../trace/synchronization.ts';
import type { Dependency, MemoryAccess, Stage, SyncScope } from '../../../trace/synchronization.ts';
import type { Resources } from './resources.ts';
import type { Fields } from './structs.ts';

const STAGE_NAMES: Readonly<Record<Stage, string>> = {
  host: 'HOST',
  indirect: 'DRAW_INDIRECT',
  compute: 'COMPUTE_SHADER',
  copy: 'COPY',
  clear: 'CLEAR',
  graphics: 'ALL_GRAPHICS',
};

/** Each with the stages that make it: Vulkan refuses an access that none of a scope's stages makes. */
const ACCESS_NAMES: Readonly<Record<MemoryAccess, readonly [name: string, ...stages: Stage[]]>> = {
  'host-read': ['HOST_READ', 'host'],
  'host-write': ['HOST_WRITE', 'host'],
  'indirect-read': ['INDIRECT_COMMAND_READ', 'indirect'],
  'uniform-read': ['UNIFORM_READ', 'compute', 'graphics'],
  'sampled-read': ['SHADER_SAMPLED_READ', 'compute', 'graphics'],
  'storage-read': ['SHADER_STORAGE_READ', 'compute', 'graphics'],
  'storage-write': ['SHADER_STORAGE_WRITE', 'compute', 'graphics'],
  'transfer-read': ['TRANSFER_READ', 'copy'],
  'transfer-write': ['TRANSFER_WRITE', 'copy', 'clear'],
  'graphics-read': ['COLOR_ATTACHMENT_READ', 'graphics'],
  'graphics-write': ['COLOR_ATTACHMENT_WRITE', 'graphics'],
};

/** `VK_QUEUE_FAMILY_IGNORED`: replay has one queue, so nothing changes hands. */
const ONE_FAMILY = { srcQueueFamilyIndex: -1, dstQueueFamilyIndex: -1 };
export const IMAGE_LAYOUT = 'VK_IMAGE_LAYOUT_GENERAL';

function masksOf({ stages, accesses }: SyncScope, canDraw: boolean): [stages: string[], accesses: string[]] {
  const isEveryCommand = STAGES.every((stage) => stage === 'host' || stages.includes(stage));
  const usable = stages.filter((stage) => canDraw || stage !== 'graphics');
  const names = isEveryCommand
    ? ['ALL_COMMANDS', ...(stages.includes('host') ? ['HOST'] : [])]
    : usable.map((stage) => STAGE_NAMES[stage]);
  const made = accesses
    .map((access) => ACCESS_NAMES[access])
    .filter(([, ...makers]) => makers.some((stage) => usable.includes(stage)));
  return [names.map((name) => `VK_PIPELINE_STAGE_2_${name}_BIT`), made.map(([name]) => `VK_ACCESS_2_${name}_BIT`)];
}

export function masksBetween({ source, destination }: Dependency, canDraw: boolean): Fields {
  const [srcStageMask, srcAccessMask] = masksOf(source, canDraw);
  const [dstStageMask, dstAccessMask] = masksOf(destination, canDraw);
  return { srcStageMask, srcAccessMask, dstStageMask, dstAccessMask };
}

export function imageBarrier(image: bigint, subresourceRange: Fields, masks: Fields, oldLayout = IMAGE_LAYOUT): Fields {
  return { ...masks, ...ONE_FAMILY, image, subresourceRange, oldLayout, newLayout: IMAGE_LAYOUT };
}

/** A `VkDependencyInfo`. A dependency on a resource that replay does not hold now orders execution alone. */
export function dependencyInfo(dependencies: readonly Dependency[], resources: Resources, canDraw: boolean): Fields {
  const [pMemoryBarriers, pBufferMemoryBarriers, pImageMemoryBarriers]: [Fields[], Fields[], Fields[]] = [[], [], []];
  for (const dependency of dependencies) {
    const { limit } = dependency;
    const masks = masksBetween(dependency, canDraw);
    const [buffer, image] = limit ? [resources.buffers.get(limit.resource), resources.images.get(limit.resource)] : [];
    if (!limit) pMemoryBarriers.push(masks);
    else if (image) pImageMemoryBarriers.push(imageBarrier(image.handle, image.everyLevel, masks));
    else if (buffer && limit.range?.size)
      pBufferMemoryBarriers.push({ ...masks, ...ONE_FAMILY, buffer: buffer.handle, ...limit.range });
    else pMemoryBarriers.push({ ...masks, srcAccessMask: 0, dstAccessMask: 0 });
  }
  return { pMemoryBarriers, pBufferMemoryBarriers, pImageMemoryBarriers };
}
