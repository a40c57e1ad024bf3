import type { Coverage } from '../../shared/coverage.ts';
import { getRun, RECORDING } from '../trace/runs.ts';
import type { Trace } from '../trace/trace.ts';

/** A replay lacks whatever its recording does. */
export function coverageOf(trace: Trace, run: number): Omit<Coverage, 'unchecked'> {
  const [recording, { complete, launches }] = [getRun(trace, RECORDING), getRun(trace, run)];
  return { run, complete: complete && recording.complete, launches, unsubmitted: recording.unsubmitted };
}
