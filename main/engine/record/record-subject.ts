/** Writes a trace of whatever streams to a spool: a program or a page. */
import { fork } from 'node:child_process';
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf, UserError } from '../../../shared/errors.ts';
import { builtScript, makeTemporaryFolder } from '../paths.ts';
import { checkReplaceable, claim, claimUnused, replace } from './output-file.ts';
import type { Ending, FromWriter, ProgramExit, WriterJob } from './writer-messages.ts';

export interface Recording {
  /** As the trace shows it. */
  readonly command: readonly string[];
  /** For a trace whose path is not given. */
  readonly name: string;
  /** What a relative path starts from. */
  readonly folder: string;
  readonly output: { readonly path: string; readonly replace: boolean } | { readonly folder: string };
  readonly light: boolean;
  readonly budgetMib?: number;
  /** Writes from the start, and gives the subject no head start. */
  readonly isPrompt?: boolean;
  onProgress?(launches: number): void;
}

/** Resolves with why the trace could not be written, if it could not. */
function runWriter(
  job: WriterJob,
  ended: Promise<ProgramExit | Ending>,
  { onProgress }: Recording,
): Promise<string | undefined> {
  const writer = fork(builtScript('trace-writer.worker'), [JSON.stringify(job)], {
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    execArgv: [],
    // Windows would end it along with a killed parent, before it has closed the trace.
    detached: process.platform === 'win32',
  });
  void ended.then((ending) => writer.send(ending, () => {}));
  let failure: string | undefined = 'The process that writes the trace died. The trace keeps what was written before.';
  writer.on('message', (message: FromWriter) => {
    if (message.type === 'progress') onProgress?.(message.launches);
    else failure = message.type === 'failed' ? message.message : undefined;
  });
  return new Promise((done) => writer.on('close', () => done(failure)).on('error', (error) => done(messageOf(error))));
}

/** If `start` fails, no file is made or replaced. */
export async function recordSubject<End extends ProgramExit | Ending>(
  recording: Recording,
  start: (spool: string) => Promise<{ readonly ended: Promise<End> } & Pick<WriterJob, 'group'>>,
): Promise<{ readonly trace: string; readonly end: End }> {
  const { command, name, folder, output, light, isPrompt = false } = recording;
  const replaces = 'path' in output && output.replace;
  const trace = 'path' in output ? resolve(folder, output.path) : claimUnused(output.folder, name);
  if (replaces) checkReplaceable(trace);
  else if ('path' in output) claim(trace);

  let spool: string | undefined;
  let isKept = replaces;
  try {
    spool = makeTemporaryFolder();
    const startMs = performance.timeOrigin + performance.now();
    const { ended, group } = await start(spool);
    isKept = true;
    // Only now, so that a mistyped command costs no one their old trace.
    if (replaces) replace(trace);

    const instrumentation = { timestamps: !light, contents: !light };
    const run = {
      kind: 'recording',
      backend: 'webgpu',
      command,
      startedAt: new Date(startMs).toISOString(),
      instrumentation,
    } as const;
    const [end, failure] = await Promise.all([
      ended,
      runWriter({ output: trace, spool, run, startMs, isPrompt, group }, ended, recording),
    ]);
    if (failure !== undefined) throw new UserError(failure);
    return { trace, end };
  } finally {
    if (spool) rmSync(spool, { recursive: true, force: true, maxRetries: 3 });
    if (!isKept) rmSync(trace, { force: true });
  }
}
