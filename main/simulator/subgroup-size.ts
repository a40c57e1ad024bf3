import { USUAL_SUBGROUP_SIZE } from '../../shared/replay.ts';
import type { Catalog } from '../trace/catalog.ts';
import { getRun } from '../trace/runs.ts';
import { clamp } from '../ir/float-functions.ts';

/** The size that a run most likely ran at. */
export function subgroupSizeFor({ trace }: Catalog, run: number): number {
  const [least = 4, most = 128] = getRun(trace, run).devices[0]?.adapter.subgroupSizes ?? [];
  return clamp(USUAL_SUBGROUP_SIZE, least, most);
}
