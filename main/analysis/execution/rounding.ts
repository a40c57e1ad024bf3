/** Whether two runs of a launch differ by more than float rounding and the order of atomics. */
import type { DifferingValue } from '../../../shared/comparison.ts';
import { DEFAULT_TOLERANCE } from '../../../shared/replay.ts';
import type { LaunchRun } from '../../simulator/launch-run.ts';
import type { Memory } from '../../ir/lowered/program.ts';
import { isStored } from '../../ir/types.ts';
import { sideOf } from '../buffers/buffer-diff.ts';
import { holdSameValues } from '../compare/reordering.ts';
import { WORDS } from '../compare/run-pair.ts';
import { compareValues } from '../compare/values.ts';
import { usesAtomicOrder } from '../compare/atomic-order.ts';
import { storesFloatBits } from '../compare/float-bits.ts';
import { bytesIn, type Trial } from './trial.ts';

export interface RealDifference {
  readonly memory: Memory;
  readonly example: DifferingValue;
}

export function realDifference(trial: Trial, a: LaunchRun, b: LaunchRun): RealDifference | undefined {
  const { program } = trial;
  for (const memory of trial.written) {
    const [left, right] = [bytesIn(a, memory), bytesIn(b, memory)];
    if (Buffer.compare(left, right) === 0) continue;
    const type = isStored(memory.type) ? memory.type : WORDS;
    const pair = { left: sideOf(left), right: sideOf(right), range: { offset: 0, size: left.length }, type, base: 0 };
    const holdsFloatBits = !!memory.variable?.slot && storesFloatBits(program, memory.variable.slot);
    const [example] = compareValues({ ...pair, holdsFloatBits }, DEFAULT_TOLERANCE)?.examples ?? [];
    if (!example) continue;
    const isReordered = usesAtomicOrder(program.kernel) && holdSameValues(left, right, 0);
    if (!isReordered) return { memory, example };
  }
  return undefined;
}
