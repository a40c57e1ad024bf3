/** What becomes of a recording's file. An older trace gives way only to one that was written to its end and has launches. */
import { NO_API } from '../../shared/drivers.ts';
import { UserError } from '../../shared/errors.ts';
import type { RunSummary } from '../../shared/model.ts';
import { listRuns } from '../trace/runs.ts';
import { Trace } from '../trace/trace.ts';
import { discardTrace, keepTrace, type Output } from './output-file.ts';

/** Undefined if no run can be read. */
function recordingIn(file: string): RunSummary | undefined {
  let trace: Trace | undefined;
  try {
    trace = Trace.open(file);
    return listRuns(trace)[0];
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  } finally {
    trace?.close();
  }
}

/** Whether no process of the command ever reached for a GPU. */
export function isEmptyRecording({ draft }: Output): boolean {
  return recordingIn(draft)?.api === NO_API;
}

/** Whether it was kept. */
export function keepRecording(output: Output): boolean {
  const isKept = !output.replaces || Boolean(recordingIn(output.draft)?.launches);
  (isKept ? keepTrace : discardTrace)(output);
  return isKept;
}

/** For a recording that could not be written to its end. Says what is left. */
export function salvageRecording(output: Output): string {
  const { path, draft, replaces } = output;
  const launches = recordingIn(draft)?.launches;
  if (!replaces) return launches === undefined ? '' : ' The trace keeps what was written before.';
  if (launches) return ` ${path} is unchanged, and ${draft} keeps what was written before.`;
  discardTrace(output);
  return ` ${path} is unchanged.`;
}
