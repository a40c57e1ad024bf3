/** Runs a program with the recorder loaded into it, beside the process that writes its trace. */
import { fork, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import spawn from 'cross-spawn';
import { messageOf, UserError } from '../../../shared/errors.ts';
import { builtScript, makeTemporaryFolder } from '../paths.ts';
import { DEFAULT_BUDGET_MIB } from './budget.ts';
import { recordingEnvironment } from './environment.ts';
import { checkReplaceable, claim, claimUnused, nameFor, replace } from './output-file.ts';
import type { FromWriter, ProgramExit, WriterJob } from './writer-messages.ts';

export interface RecordOptions {
  /** The program and its arguments or, with `spawn.shell`, one command line. */
  readonly command: readonly string[];
  readonly folder: string;
  readonly output: { readonly path: string; readonly replace: boolean } | { readonly folder: string };
  readonly light: boolean;
  readonly budgetMib?: number;
  readonly spawn: Pick<SpawnOptions, 'stdio' | 'shell' | 'detached'>;
  onStart(program: ChildProcess): void;
  onProgress?(launches: number): void;
}

export interface Recorded extends ProgramExit {
  readonly trace: string;
}

async function startProgram(
  options: RecordOptions,
  env: NodeJS.ProcessEnv,
): Promise<[ChildProcess, Promise<ProgramExit>]> {
  const { command, folder } = options;
  const [file = '', ...args] = command;
  try {
    const program = spawn(file, args, { ...options.spawn, cwd: folder, env });
    const exited = new Promise<ProgramExit>((done) => program.on('exit', (code, signal) => done({ code, signal })));
    await once(program, 'spawn');
    return [program, exited];
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const cause = code === 'ENOENT' ? 'no such program' : code === 'EACCES' ? 'it is not executable' : messageOf(error);
    throw new UserError(`Cannot run ${file}: ${cause}.`);
  }
}

/** Resolves with why the trace could not be written, if it could not. */
function runWriter(job: WriterJob, exited: Promise<ProgramExit>, options: RecordOptions): Promise<string | undefined> {
  const writer = fork(builtScript('trace-writer.worker'), [JSON.stringify(job)], {
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    execArgv: [],
  });
  void exited.then((exit) => writer.send(exit, () => {}));
  let failure: string | undefined = 'The process that writes the trace died. The trace keeps what was written before.';
  writer.on('message', (message: FromWriter) => {
    if (message.type === 'progress') options.onProgress?.(message.launches);
    else failure = message.type === 'failed' ? message.message : undefined;
  });
  return new Promise((done) => writer.on('close', () => done(failure)).on('error', (error) => done(messageOf(error))));
}

export async function record(options: RecordOptions): Promise<Recorded> {
  const { command, folder, output, light, budgetMib = DEFAULT_BUDGET_MIB } = options;
  if (!command[0]?.trim()) throw new UserError('There is no command to record.');
  if (!existsSync(folder) || !statSync(folder).isDirectory()) throw new UserError(`${folder} is not a folder.`);
  const replaces = 'path' in output && output.replace;
  const trace = 'path' in output ? resolve(folder, output.path) : claimUnused(output.folder, nameFor(command));
  if (replaces) checkReplaceable(trace);
  else if ('path' in output) claim(trace);

  let spool: string | undefined;
  let isKept = replaces;
  try {
    spool = makeTemporaryFolder();
    const env = await recordingEnvironment({ spool, light, budget: budgetMib * 2 ** 20 });
    const startMs = performance.timeOrigin + performance.now();
    const [program, exited] = await startProgram(options, env);
    isKept = true;
    options.onStart(program);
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
    const [exit, failure] = await Promise.all([
      exited,
      runWriter({ output: trace, spool, run, startMs }, exited, options),
    ]);
    if (failure !== undefined) throw new UserError(failure);
    return { trace, ...exit };
  } finally {
    if (spool) rmSync(spool, { recursive: true, force: true });
    if (!isKept) rmSync(trace, { force: true });
  }
}
