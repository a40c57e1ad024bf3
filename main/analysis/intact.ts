/** A verdict or a replay from a damaged trace would be about some other program, so the seals are checked first. */
import { getRun, RECORDING } from '../trace/runs.ts';
import { verifying } from '../trace/seal.ts';
import type { Trace } from '../trace/trace.ts';
import { faithfulReplays } from './buffers/moments.ts';
import { Pace, type Progress } from './pace.ts';

const MESSAGE = 'Looking for damage';

/** With the recording, and the replays that stand in for what it lacks. */
function stepsFor(trace: Trace, runs: readonly number[]): Generator<void> {
  const standIns = getRun(trace, RECORDING).withoutContents > 0 ? faithfulReplays(trace).map(({ id }) => id) : [];
  return verifying(trace, [...new Set([RECORDING, ...standIns, ...runs])]);
}

/** For a process that has nothing else to answer. */
export function requireIntactNow(trace: Trace, runs: readonly number[], job: Progress): void {
  for (const steps = stepsFor(trace, runs); !steps.next().done;) job.progress(MESSAGE);
}

export async function requireIntact(trace: Trace, runs: readonly number[], job: Progress): Promise<void> {
  const pace = new Pace(job);
  for (const steps = stepsFor(trace, runs); !steps.next().done;) await pace.step(MESSAGE);
}
