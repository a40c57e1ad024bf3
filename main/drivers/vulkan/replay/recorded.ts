/** What the recording says of how to make a kernel's pipeline, and where to put a buffer. */
import { idOf } from '../../../../shared/json.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import type { Binding, Launch } from '../../../trace/operations.ts';
import { inChain, type Chained } from '../chain.ts';
import type { AllocationDescriptor, BufferDescriptor, SlotDetails, VulkanLaunch } from '../native.ts';
import { subgroupSizeOf } from '../subgroup-size.ts';
import type { Adapter } from './adapter.ts';
import { lackingFor } from './features.ts';
import { DEVICE_MEMORY, memoryKindOf, type MemoryKind } from './memory.ts';
import type { PipelineRecipe, Slot } from './pipelines.ts';
import { unusedOf } from './pruning.ts';
import { hasFlag } from './structs.ts';

interface PipelineInfo extends Chained {
  readonly flags?: number;
  readonly stage?: { readonly flags?: number };
}

type Place = Pick<Binding, 'group' | 'binding'>;

export function memoryOfBuffer(catalog: Catalog, id: number): MemoryKind {
  const { memory } = catalog.object<BufferDescriptor>(id)?.descriptor ?? {};
  const allocation = memory && catalog.object<AllocationDescriptor>(idOf(memory.allocation));
  return allocation ? memoryKindOf(allocation.descriptor.propertyFlags) : DEVICE_MEMORY;
}

function isAt({ group, binding }: Place): (other: Place) => boolean {
  return (other) => other.group === group && other.binding === binding;
}

/** Each element of a slot that the launch has something in. */
export function boundAt(catalog: Catalog, launch: VulkanLaunch, place: Place): (Binding & Partial<SlotDetails>)[] {
  const details = new Map(launch.native?.slots?.filter(isAt(place)).map((each) => [each.element, each]));
  const bindings = catalog.bindings(launch.bindingSet).filter(isAt(place));
  return bindings.map((binding) => ({ ...details.get(binding.element), ...binding }));
}

/** The capabilities and extensions that have to be taken out of a kernel's module, and can be. */
export function unusedAndLacking(catalog: Catalog, adapter: Adapter, id: number): string[] {
  const { module = 0, reflection } = catalog.kernel(id) ?? {};
  const lacking = reflection?.extensions.filter((name) => lackingFor(adapter, name)) ?? [];
  return unusedOf(catalog.module(module) as Uint8Array, lacking);
}

/** The kernel must be one whose code can be read, and `launches` all that it has. */
export function recipeOf(catalog: Catalog, id: number, launches: readonly Launch[]): PipelineRecipe {
  const { module = 0, overrides = {}, reflection } = catalog.kernel(id) ?? {};
  const slots = (reflection?.resources ?? []).map(({ group, binding, count = 1 }): Slot => {
    const bound = launches.flatMap((launch) => boundAt(catalog, launch, { group, binding }));
    const [{ kind = 'storage', descriptorType = `VK_DESCRIPTOR_TYPE_${kind.toUpperCase()}_BUFFER` } = {}] = bound;
    const reached = bound.reduce((most, { element }) => Math.max(most, element + 1), 1);
    return { group, binding, type: descriptorType, count: count ?? reached };
  });
  const info = catalog.object<PipelineInfo>(id)?.descriptor ?? {};
  const { flags } = inChain<{ flags: unknown }>(info, 'VkPipelineCreateFlags2CreateInfo') ?? info;
  return {
    code: catalog.module(module) as Uint8Array,
    entryPoint: reflection?.entryPoint ?? '',
    overrides,
    slots,
    hasBase: hasFlag(flags, 'VK_PIPELINE_CREATE_DISPATCH_BASE_BIT'),
    stageFlags: info.stage?.flags,
    requiredSubgroupSize: subgroupSizeOf(catalog, id),
  };
}
