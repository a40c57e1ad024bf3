import type { ReplaySettings, SUBGROUP_SIZES } from '../../shared/replay.ts';

export type SubgroupSize = (typeof SUBGROUP_SIZES)[number];

/** For a backend that chooses its schedule. */
export type CpuSettings = Pick<ReplaySettings, 'seed' | 'subgroupSize' | 'alias' | 'nulledSlot'>;

export const USUAL_CPU_SETTINGS: CpuSettings = { seed: 1, subgroupSize: null, alias: null, nulledSlot: 'higher' };
