import type { ReplaySettings, SUBGROUP_SIZES } from '../../shared/replay.ts';

export type SubgroupSize = (typeof SUBGROUP_SIZES)[number];

/** What only the cpu backend takes. */
export type CpuSettings = Pick<ReplaySettings, 'seed' | 'subgroupSize' | 'alias' | 'nulledSlot'>;

export const USUAL_CPU_SETTINGS: CpuSettings = { seed: 1, subgroupSize: null, alias: null, nulledSlot: 'higher' };
