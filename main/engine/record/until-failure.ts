/** Records a flaky program again and again, and keeps the trace of the run that fails. */
import { renameSync, rmSync } from 'node:fs';
import { constants } from 'node:os';
import { dirname, resolve } from 'node:path';
import { UserError } from '../../../shared/errors.ts';
import { checkReplaceable, claim, claimUnused, nameFor } from './output-file.ts';
import { record, type Recorded, type RecordOptions } from './record.ts';

/** Being told to stop is not the failure that was wanted. A shell reports it as a status. */
function wasStopped({ code, signal }: Recorded): boolean {
  return (['SIGINT', 'SIGTERM', 'SIGHUP'] as const).some(
    (name) => signal === name || code === 128 + constants.signals[name],
  );
}

export async function recordUntilFailure(
  options: RecordOptions,
  most: number,
): Promise<{ recorded: Recorded | null; attempts: number }> {
  const { output, folder, command } = options;
  const replaces = 'path' in output && output.replace;
  const path = 'path' in output ? resolve(folder, output.path) : claimUnused(output.folder, nameFor(command));
  if (replaces) checkReplaceable(path);
  else if ('path' in output) claim(path);

  let isKept = replaces;
  try {
    for (let attempts = 1; attempts <= most; attempts++) {
      const recorded = await record({ ...options, output: { folder: dirname(path) } });
      if (recorded.code !== 0 && !wasStopped(recorded)) {
        renameSync(recorded.trace, path);
        isKept = true;
        return { recorded: { ...recorded, trace: path }, attempts };
      }
      rmSync(recorded.trace);
      if (recorded.code !== 0) throw new UserError(`Stopped in run ${attempts}, before any had failed.`);
    }
    return { recorded: null, attempts: most };
  } finally {
    if (!isKept) rmSync(path, { force: true });
  }
}
