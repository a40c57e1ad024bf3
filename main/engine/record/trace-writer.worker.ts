/**
 * The part of the engine that writes a recording. As a process of its own it can give way to the program for the CPU,
 * and still close the trace when the command that started it is killed.
 */
import { once } from 'node:events';
import { constants, getPriority, setPriority } from 'node:os';
import { describeFailure } from '../../../shared/errors.ts';
import { writeRecording, type Outcome } from './write-recording.ts';
import type { FromWriter, WriterJob } from './writer-messages.ts';

function send(message: FromWriter): Promise<unknown> {
  return new Promise((resolve) => (process.connected ? process.send?.(message, resolve) : resolve(null)));
}

// Ctrl-C reaches the whole process group, and is meant for the program.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));

const job = JSON.parse(process.argv[2] ?? '') as WriterJob;
const ended = Promise.race([
  once(process, 'message').then(([exit]) => exit as Outcome),
  (process.connected ? once(process, 'disconnect') : Promise.resolve()).then((): Outcome => ({
    complete: false,
    text: 'Kernelscope was stopped before the program ended',
  })),
]);
try {
  await writeRecording(job, ended, (launches) => void send({ type: 'progress', launches }));
  await send({ type: 'done' });
} catch (error) {
  await send({ type: 'failed', message: describeFailure(error) });
}
process.exit(0);
