/**
 * The part of the engine that writes a recording. As a process of its own it can give way to the program for the CPU,
 * and still close the trace when the command that started it is killed.
 */
import { constants, getPriority, setPriority } from 'node:os';
import { describeFailure } from '../../../shared/errors.ts';
import { stopGroup } from './stop-group.ts';
import { writeRecording, type Outcome } from './write-recording.ts';
import type { FromWriter, WriterJob } from './writer-messages.ts';

function send(message: FromWriter): Promise<unknown> {
  return new Promise((resolve) => (process.connected ? process.send?.(message, resolve) : resolve(null)));
}

// Ctrl-C reaches the whole process group, and is meant for the program.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));

const job = JSON.parse(process.argv[2] ?? '') as WriterJob;
let stopping: Promise<void> | undefined;
const ended = new Promise<Outcome>((resolve) => {
  const abandon = (): void => {
    stopping = stopGroup(job.group);
    resolve({ complete: false, text: 'Kernelscope was stopped before the program ended' });
  };
  if (!process.connected) return abandon();
  process.once('disconnect', abandon).once('message', (exit: Outcome) => {
    process.off('disconnect', abandon);
    resolve(exit);
  });
});
try {
  await writeRecording(job, ended, (launches) => void send({ type: 'progress', launches }));
  await send({ type: 'done' });
} catch (error) {
  await send({ type: 'failed', message: describeFailure(error) });
}
await stopping;
process.exit(0);
