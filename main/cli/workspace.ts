import { UserError } from '../../shared/errors.ts';
import type { Workspace } from '../engine/handlers.ts';
import { OpenTraces } from '../engine/open-traces.ts';
import { printable } from './output.ts';

const ENDINGS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function showProgress(text: string): void {
  const { stderr } = process;
  if (!stderr.isTTY) return;
  stderr.cursorTo(0);
  stderr.write(printable(text).slice(0, stderr.columns - 1));
  stderr.clearLine(1);
}

/** Runs a job under a command: its progress goes to a terminal, and Ctrl-C cancels it. */
export async function inWorkspace<T>(work: (workspace: Workspace) => Promise<T>): Promise<T> {
  const traces = new OpenTraces();
  const control = new AbortController();
  const cancel = (): void => control.abort(new UserError('Cancelled.'));
  for (const signal of ENDINGS) process.once(signal, cancel);
  try {
    return await work({
      traces,
      signal: control.signal,
      progress: (message, fraction) =>
        showProgress(fraction === undefined ? message : `${message} (${Math.floor(100 * fraction)}%)`),
      output: (_stream, text) => process.stderr.write(text),
    });
  } finally {
    showProgress('');
    for (const signal of ENDINGS) process.off(signal, cancel);
    traces.close();
  }
}
