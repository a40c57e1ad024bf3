import type { Catalog } from '../../trace/catalog.ts';

const REQUIRED = 'VkPipelineShaderStageRequiredSubgroupSizeCreateInfo';

interface PipelineInfo {
  readonly stage?: {
    readonly pNext?: readonly (readonly [type: string, members: { readonly requiredSubgroupSize?: number }])[];
  };
}

/** Undefined if the pipeline leaves it to the driver. */
export function subgroupSizeOf(catalog: Catalog, pipeline: number): number | undefined {
  const chain = catalog.object<PipelineInfo>(pipeline)?.descriptor.stage?.pNext;
  return chain?.find(([type]) => type === REQUIRED)?.[1].requiredSubgroupSize;
}
