/**
 * Vitest and Jest end a worker process with SIGTERM once it has reported, so no exit handler runs. A signal handler would
 * keep a stuck worker alive. Instead the worker says when all its calls are written, and the runner that it ended it.
 */
import type { ChildProcess } from 'node:child_process';
import { subscribe } from 'node:diagnostics_channel';
import { markDismissed } from '../../../../recording/spool.ts';

/** Calls back before each message that this process sends to its runner, if it is a worker. */
export function beforeReporting(prepare: () => void): void {
  const { send, env } = process;
  if (!send || !(env.VITEST ?? env.JEST_WORKER_ID)) return;
  process.send = function (this: unknown, ...args: unknown[]) {
    prepare();
    return Reflect.apply(send, this, args) as boolean;
  };
}

export function watchWorkers(spool: string): void {
  subscribe('child_process', (message) => {
    const { process: child } = message as { process: ChildProcess };
    // First, since the runner may exit as soon as it hears.
    child.prependOnceListener('exit', (_code, signal) => {
      if (child.killed && signal === 'SIGTERM' && child.pid) markDismissed(spool, child.pid);
    });
  });
}
