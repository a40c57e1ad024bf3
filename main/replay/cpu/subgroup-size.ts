import { USUAL_SUBGROUP_SIZE } from '../../../shared/replay.ts';
import type { Catalog } from '../../analysis/catalog.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import { clamp } from '../../wgsl/float-functions.ts';

/** The size that the recording most likely ran at. */
export function subgroupSizeFor({ trace }: Catalog): number {
  const [least = 4, most = 128] = getRun(trace, RECORDING).devices[0]?.adapter.subgroupSizes ?? [];
  return clamp(USUAL_SUBGROUP_SIZE, least, most);
}
