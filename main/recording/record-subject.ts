/** Writes a trace of whatever streams to a spool: a program or a page. */
import { fork } from 'node:child_process';
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { NO_API } from '../../shared/drivers.ts';
import { messageOf, UserError } from '../../shared/errors.ts';
import { textWithoutUrlSecrets } from '../../shared/url-secrets.ts';
import type { NewRun } from '../trace/runs.ts';
import { builtScript, makeTemporaryFolder } from '../host/paths.ts';
import { discardTrace, openOutput, type Destination, type Output } from './output-file.ts';
import { isEmptyRecording, keepRecording, salvageRecording } from './recording-output.ts';
import { listAsUnfinished, removeOrphans, unlist } from './unfinished.ts';
import type { Ending, FromWriter, ProgramExit, WriterJob } from './writer-messages.ts';

export interface Recording extends Pick<WriterJob, 'scratch'> {
  /** As the trace shows it. */
  readonly command: readonly string[];
  /** For a trace whose path is not given. */
  readonly name: string;
  /** What a relative path starts from. */
  readonly folder: string;
  readonly output: Destination;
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
  let failure: string | undefined = 'The process that writes the trace died.';
  writer.on('message', (message: FromWriter) => {
    if (message.type === 'progress') onProgress?.(message.launches);
    else failure = message.type === 'failed' ? message.message : undefined;
  });
  return new Promise((done) => writer.on('close', () => done(failure)).on('error', (error) => done(messageOf(error))));
}

export interface Started<End> extends Pick<WriterJob, 'group'> {
  readonly ended: Promise<End>;
}

function outputOf({ output, folder, name }: Recording): Output {
  return openOutput('folder' in output ? output : { ...output, path: resolve(folder, output.path) }, name);
}

function runOf({ command, light }: Recording, startMs: number): NewRun {
  return {
    kind: 'recording',
    api: NO_API,
    backend: NO_API,
    command: command.map(textWithoutUrlSecrets),
    startedAt: new Date(startMs).toISOString(),
    instrumentation: { timestamps: !light, contents: !light },
  };
}

/** No file is made or replaced if `start` fails, the ending is not wanted, or a command fails before it uses a GPU. */
export async function recordSubject<End extends ProgramExit | Ending>(
  recording: Recording,
  start: (spool: string) => Promise<Started<End>>,
  isWanted: (end: End) => boolean = () => true,
): Promise<{ readonly trace: string | null; readonly end: End }> {
  const { scratch, isPrompt = false } = recording;
  removeOrphans();
  const output = outputOf(recording);
  let spool: string | undefined;
  let listed: ReturnType<typeof listAsUnfinished>;
  let hasStarted = false;
  try {
    spool = makeTemporaryFolder();
    const startMs = performance.timeOrigin + performance.now();
    const plan = { output, spool, scratch, run: runOf(recording, startMs), startMs };
    listed = listAsUnfinished(plan);
    const { ended, group } = await start(spool);
    hasStarted = true;

    const job = { ...plan, entry: listed?.entry, isPrompt, group };
    const [end, failure] = await Promise.all([ended, runWriter(job, ended, recording)]);
    if (failure !== undefined) throw new UserError(failure + salvageRecording(output));
    if (!isWanted(end) || ('code' in end && end.code !== 0 && !output.replaces && isEmptyRecording(output))) {
      discardTrace(output);
      return { trace: null, end };
    }
    if (!keepRecording(output)) throw new UserError(`No launch was recorded, so ${output.path} was not replaced.`);
    return { trace: output.path, end };
  } finally {
    if (spool) rmSync(spool, { recursive: true, force: true, maxRetries: 3 });
    if (!hasStarted) discardTrace(output);
    listed?.lock?.close();
    if (listed) unlist(listed.entry);
  }
}
