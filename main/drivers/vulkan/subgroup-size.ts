import type { Catalog } from '../../trace/catalog.ts';
import { inChain, type Chained } from './chain.ts';

const REQUIRED = 'VkPipelineShaderStageRequiredSubgroupSizeCreateInfo';

/** Undefined if the pipeline leaves it to the driver. */
export function subgroupSizeOf(catalog: Catalog, pipeline: number): number | undefined {
  const { stage = {} } = catalog.object<{ stage?: Chained }>(pipeline)?.descriptor ?? {};
  return inChain<{ requiredSubgroupSize: number }>(stage, REQUIRED)?.requiredSubgroupSize;
}
