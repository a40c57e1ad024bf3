import type { Catalog } from '../../analysis/catalog.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import { clamp } from '../../wgsl/float-functions.ts';

/** NVIDIA's and Apple's, and one of the choices on the rest. */
export const USUAL_SUBGROUP_SIZE = 32;

/** The size that the recording most likely ran at. */
export function subgroupSizeFor({ trace }: Catalog): number {
  const [least = 4, most = 128] = getRun(trace, RECORDING).devices[0]?.adapter.subgroupSizes ?? [];
  return clamp(USUAL_SUBGROUP_SIZE, least, most);
}
