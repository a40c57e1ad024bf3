/** A recording started from the window: its output goes to the page, and it can be stopped. */
import { UserError } from '../../../shared/errors.ts';
import { plural } from '../../../shared/format.ts';
import type { JobContext } from '../jobs.ts';
import { recordingsFolder } from '../../host/paths.ts';
import { describeFalseStart, record, type RecordOptions } from './record.ts';
import { HAS_GROUPS, stopGroup } from '../../recording/stop-group.ts';

export type RecordJob = Pick<RecordOptions, 'command' | 'folder' | 'light'> & {
  readonly shell: boolean;
  readonly path?: string;
};

function usersShell(): string | true {
  return (process.platform !== 'win32' && process.env.SHELL) || true;
}

export async function recordJob({ shell, path, ...options }: RecordJob, context: JobContext): Promise<string> {
  const { signal } = context;
  context.progress('Starting');
  const { trace, ...exit } = await record({
    ...options,
    output: path ? { path, replace: false } : { folder: recordingsFolder() },
    spawn: { shell: shell && usersShell(), detached: HAS_GROUPS, stdio: ['ignore', 'pipe', 'pipe'] },
    onStart(program) {
      for (const stream of ['stdout', 'stderr'] as const) {
        program[stream]?.setEncoding('utf8').on('data', (text: string) => context.output(stream, text));
      }
      if (signal.aborted) void stopGroup(program.pid);
      else signal.addEventListener('abort', () => void stopGroup(program.pid));
    },
    onProgress: (launches) => context.progress(`${plural(launches, 'launch', 'launches')} recorded`),
  });
  if (trace === null) throw new UserError(describeFalseStart(exit));
  return trace;
}
