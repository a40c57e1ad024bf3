/** A recording started from the window: its output goes to the page, and it can be stopped. */
import { execFile, type ChildProcess } from 'node:child_process';
import { plural } from '../../../shared/format.ts';
import type { JobContext } from '../jobs.ts';
import { recordingsFolder } from '../paths.ts';
import { record, type RecordOptions } from './record.ts';

/** How long a program gets to act on SIGTERM. */
const GRACE_MS = 2000;
const HAS_GROUPS = process.platform !== 'win32';

/** A shell or `npm run` has children of its own, so the whole group is stopped. */
function stopAll({ pid }: ChildProcess): void {
  if (pid === undefined) return;
  if (!HAS_GROUPS) return void execFile('taskkill', ['/pid', String(pid), '/t', '/f'], () => {});
  const signalGroup = (signal: NodeJS.Signals): void => {
    try {
      process.kill(-pid, signal);
    } catch {
      // They have all ended.
    }
  };
  signalGroup('SIGTERM');
  setTimeout(signalGroup, GRACE_MS, 'SIGKILL');
}

export type RecordJob = Pick<RecordOptions, 'command' | 'folder' | 'light'> & {
  readonly shell: boolean;
  readonly path?: string;
};

export async function recordJob({ shell, path, ...options }: RecordJob, context: JobContext): Promise<string> {
  const { signal } = context;
  context.progress('Starting');
  const { trace } = await record({
    ...options,
    output: path ? { path, replace: false } : { folder: recordingsFolder() },
    spawn: { shell, detached: HAS_GROUPS, stdio: ['ignore', 'pipe', 'pipe'] },
    onStart(program) {
      for (const stream of ['stdout', 'stderr'] as const) {
        program[stream]?.setEncoding('utf8').on('data', (text: string) => context.output(stream, text));
      }
      if (signal.aborted) stopAll(program);
      else signal.addEventListener('abort', () => stopAll(program));
    },
    onProgress: (launches) => context.progress(`${plural(launches, 'launch', 'launches')} recorded`),
  });
  return trace;
}
