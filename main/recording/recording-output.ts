/** What becomes of a recording's file. An older trace gives way only to one that was written to its end and has launches. */
import { UserError } from '../../shared/errors.ts';
import { listRuns } from '../trace/runs.ts';
import { Trace } from '../trace/trace.ts';
import { discardTrace, keepTrace, type Output } from './output-file.ts';

/** Undefined if no run can be read. */
function launchesIn(file: string): number | undefined {
  let trace: Trace | undefined;
  try {
    trace = Trace.open(file);
    return listRuns(trace)[0]?.launches;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  } finally {
    trace?.close();
  }
}

/** Whether it was kept. */
export function keepRecording(output: Output): boolean {
  const isKept = !output.replaces || Boolean(launchesIn(output.draft));
  (isKept ? keepTrace : discardTrace)(output);
  return isKept;
}

/** For a recording that could not be written to its end. Says what is left. */
export function salvageRecording(output: Output): string {
  const { path, draft, replaces } = output;
  const launches = launchesIn(draft);
  if (!replaces) return launches === undefined ? '' : ' The trace keeps what was written before.';
  if (launches) return ` ${path} is unchanged, and ${draft} keeps what was written before.`;
  discardTrace(output);
  return ` ${path} is unchanged.`;
}
