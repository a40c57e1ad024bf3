import type { SoughtStep } from '../../shared/debugger.ts';
import type { ThreadRef } from '../../shared/findings.ts';
import type { ReplaySettings } from '../../shared/replay.ts';

/** A thread of the shown run, the schedule to run it in, and where to stop. */
export interface DebugTarget {
  readonly launch: number;
  readonly thread: ThreadRef;
  readonly at?: number | SoughtStep;
  readonly seed?: number;
  readonly subgroupSize?: ReplaySettings['subgroupSize'];
  readonly inTurn?: boolean;
}

export const FIRST_THREAD: ThreadRef = { workgroup: [0, 0, 0], local: [0, 0, 0] };
