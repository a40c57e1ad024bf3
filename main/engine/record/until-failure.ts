/** Records a flaky program again and again, and keeps the trace of the run that fails. */
import { constants } from 'node:os';
import { UserError } from '../../../shared/errors.ts';
import { record, type Recorded, type RecordOptions } from './record.ts';
import type { ProgramExit } from '../../recording/writer-messages.ts';

/** Being told to stop is not the failure that was wanted. A shell reports it as a status. */
function hasFailed({ code, signal }: ProgramExit): boolean {
  const wasStopped = (['SIGINT', 'SIGTERM', 'SIGHUP'] as const).some(
    (name) => signal === name || code === 128 + constants.signals[name],
  );
  return code !== 0 && !wasStopped;
}

export async function recordUntilFailure(
  options: RecordOptions,
  most: number,
): Promise<{ recorded: Recorded | null; attempts: number }> {
  for (let attempts = 1; attempts <= most; attempts++) {
    const recorded = await record(options, hasFailed);
    if (hasFailed(recorded)) return { recorded, attempts };
    if (recorded.code !== 0) throw new UserError(`Stopped in run ${attempts}, before any had failed.`);
  }
  return { recorded: null, attempts: most };
}
