/**
 * Makes each kernel's pipeline. Its layout has just the slots that the kernel uses, so it fits an edit too, and asks no
 * more of the driver than it has to.
 */
import { Module } from '../../../languages/spirv/binary/module.ts';
import type { KernelSource } from '../../../trace/catalog.ts';
import type { Device } from './device.ts';
import { STATISTICS } from './features.ts';
import type { Handle } from './loader.ts';
import { constantSizes } from './modules.ts';
import type { Fields } from './structs.ts';

export interface Slot {
  readonly group: number;
  readonly binding: number;
  /** A `VkDescriptorType`. */
  readonly type: string;
  readonly count: number;
}

export interface PipelineRecipe extends Pick<KernelSource, 'overrides'> {
  readonly code: Uint8Array;
  readonly entryPoint: string;
  readonly slots: readonly Slot[];
  /** Its launches may start at a workgroup other than 0. */
  readonly hasBase?: boolean;
  /** Those of `VkPipelineShaderStageCreateInfo`. */
  readonly stageFlags?: unknown;
  readonly requiredSubgroupSize?: number;
}

export interface Pipeline {
  readonly handle: Handle;
  readonly layout: Handle;
  readonly slots: readonly Slot[];
  /** By set, with empty ones for gaps. */
  readonly setLayouts: readonly Handle[];
}

export const COMPUTE_STAGE = 'VK_SHADER_STAGE_COMPUTE_BIT';
const CONSTANT_BYTES = 8;

function specializationOf({ code, overrides }: PipelineRecipe): Fields | null {
  if (Object.keys(overrides).length === 0) return null;
  const given = [...constantSizes(new Module(code))].filter(([id]) => overrides[id] !== undefined);
  const values = BigUint64Array.from(given, ([id]) => BigInt(overrides[id] ?? 0));
  const pMapEntries = given.map(([constantID, size], i) => ({ constantID, size, offset: i * CONSTANT_BYTES }));
  return { pMapEntries, pData: new Uint8Array(values.buffer) };
}

export function createPipeline(device: Device, recipe: PipelineRecipe): Pipeline {
  const { code, entryPoint, slots, stageFlags, requiredSubgroupSize } = recipe;
  const setLayouts = Array.from({ length: Math.max(0, ...slots.map(({ group }) => group + 1)) }, (_, set) => {
    const pBindings = slots
      .filter(({ group }) => group === set)
      .map(({ binding, type, count }) => ({
        binding,
        descriptorType: type,
        descriptorCount: count,
        stageFlags: COMPUTE_STAGE,
      }));
    return device.create('vkCreateDescriptorSetLayout', { pBindings });
  });
  const layout = device.create('vkCreatePipelineLayout', {
    pSetLayouts: setLayouts,
    pPushConstantRanges: [{ stageFlags: COMPUTE_STAGE, size: device.adapter.limit('maxPushConstantsSize') }],
  });
  const module = device.create('vkCreateShaderModule', { pCode: code });
  const stage = {
    pNext: requiredSubgroupSize
      ? [['VkPipelineShaderStageRequiredSubgroupSizeCreateInfo', { requiredSubgroupSize }]]
      : null,
    flags: stageFlags,
    stage: COMPUTE_STAGE,
    module,
    pName: entryPoint,
    pSpecializationInfo: specializationOf(recipe),
  };
  const flags = [
    recipe.hasBase ? 'VK_PIPELINE_CREATE_DISPATCH_BASE_BIT' : 0,
    device.features.includes(STATISTICS.extension) ? 'VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR' : 0,
  ];
  const handle = device.get('vkCreateComputePipelines', 0, 1, [{ flags, stage, layout }], null);
  device.call('vkDestroyShaderModule', module, null);
  return { handle, layout, slots, setLayouts };
}
