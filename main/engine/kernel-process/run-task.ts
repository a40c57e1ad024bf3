/** Runs a task in a process of its own, so that a hung kernel or a crashed driver costs one job and not the engine. */
import { fork } from 'node:child_process';
import { messageOf, UserError } from '../../../shared/errors.ts';
import type { Progress } from '../../analysis/pace.ts';
import type { NamedBackend } from '../drivers.ts';
import { builtScript } from '../../host/paths.ts';
import type { FromWorker, Status, ToWorker } from './messages.ts';
import type { Tasks } from './serve-tasks.ts';

/** Compiling is the driver's work too, and can hang. */
const START_TIMEOUT_SECONDS = 300;
/** How long the process gets to write what it has. */
const GRACE_MS = 3000;
const KEPT_STDERR = 600;

/** The task had begun to run commands. Its message is a clause, such as "the device was lost". */
export class Interrupted extends UserError {}
/** It failed before any command ran. */
export class CannotRun extends UserError {}

/** The backend or the screen that a task uses, if any. */
export type Needs = Pick<NamedBackend, 'environment'>;

export type TaskRunner<Own extends Tasks> = <Name extends keyof Own & string>(
  job: Progress,
  task: Name,
  request: Parameters<Own[Name]>[1],
  needs?: Needs,
) => Promise<Awaited<ReturnType<Own[Name]>>>;

/** For the tasks that `NAME.worker.ts` serves. `flags` are for its Node. */
export function taskRunner<Own extends Tasks>(name: string, ...flags: string[]): TaskRunner<Own> {
  const script = builtScript(`${name}.worker`);
  return (job, task, request, needs) => runTask(script, flags, job, { task, request }, needs) as Promise<never>;
}

async function runTask(
  script: string,
  flags: readonly string[],
  job: Progress,
  asked: ToWorker,
  needs: Needs | undefined,
): Promise<unknown> {
  const env = { ...process.env, ...(await needs?.environment?.()) };
  job.signal.throwIfAborted();
  const worker = fork(script, {
    env,
    // By default V8 leaves a function of over 60 KB unoptimized, and an inlined kernel can be far larger.
    execArgv: ['--max-optimized-bytecode-size=2000000', ...flags],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  const send = (message: ToWorker): void => void worker.send(message, () => {});

  let outcome: { result: unknown } | { error: unknown } | undefined;
  let status: Status | undefined;
  let hasStarted = false;
  let stderr = '';
  let timer: NodeJS.Timeout | undefined;
  const fail = (message: string): Error => new (hasStarted ? Interrupted : CannotRun)(message);
  const stop = (error: unknown): void => {
    outcome ??= { error };
    send('stop');
    clearTimeout(timer);
    timer = setTimeout(() => worker.kill('SIGKILL'), GRACE_MS);
  };
  const watch = (seconds: number): void => {
    clearTimeout(timer);
    const hang = (): string =>
      status?.running
        ? `${status.running} had not finished after ${seconds} s, so a kernel is hung or very slow` +
          ' (`--sync each` finds which, and `--timeout` waits longer)'
        : `the driver did not answer for ${seconds} s`;
    timer = setTimeout(() => stop(fail(hang())), Math.min(2 ** 31 - 1, 1000 * seconds));
  };
  const cancel = (): void => {
    outcome ??= { error: job.signal.reason };
    worker.kill('SIGKILL');
  };

  worker.stderr?.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-KEPT_STDERR)));
  worker.on('message', (message: FromWorker) => {
    if (outcome) return;
    if (message.type === 'status') {
      if (message.ticks !== status?.ticks) timer?.refresh();
      status = message;
      job.progress(message.message, message.fraction);
    } else if (message.type === 'found') job.found?.(message.findings);
    else if (message.type === 'started') {
      hasStarted = true;
      watch(message.timeoutSeconds);
    } else outcome = message.type === 'done' ? message : { error: fail(message.message) };
  });
  job.signal.addEventListener('abort', cancel);
  watch(START_TIMEOUT_SECONDS);
  send(asked);

  const ending = await new Promise<string>((resolve) =>
    worker.on('close', (code, signal) => resolve(signal ?? `status ${code}`)).on('error', (e) => resolve(messageOf(e))),
  );
  clearTimeout(timer);
  job.signal.removeEventListener('abort', cancel);
  const during = status?.running ? ` while running ${status.running}` : '';
  const said = stderr.trim() ? `: ${stderr.trim()}` : '';
  outcome ??= { error: fail(`the process that runs kernels crashed or was killed (${ending})${during}${said}`) };
  if ('error' in outcome) throw outcome.error;
  return outcome.result;
}
