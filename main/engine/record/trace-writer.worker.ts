/**
 * The part of the engine that writes a recording. As a process of its own it can give way to the program for the CPU,
 * and still close the trace when the command that started it is killed.
 */
import { rmSync } from 'node:fs';
import { constants, getPriority, setPriority } from 'node:os';
import { describeFailure } from '../../../shared/errors.ts';
import { loadImporters } from '../drivers.ts';
import { keepRecording, salvageRecording } from '../../recording/recording-output.ts';
import { stopGroup } from '../../recording/stop-group.ts';
import { holdAlive, unlist } from '../../recording/unfinished.ts';
import { writeRecording, type Outcome } from '../../recording/write-recording.ts';
import type { FromWriter, WriterJob } from '../../recording/writer-messages.ts';

/** Whether there was anyone to send it to. */
function send(message: FromWriter): Promise<boolean> {
  return new Promise((resolve) =>
    process.connected ? process.send?.(message, (error: Error | null) => resolve(!error)) : resolve(false),
  );
}

// Ctrl-C reaches the whole process group, and is meant for the program.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));

const job = JSON.parse(process.argv[2] ?? '') as WriterJob;
const lock = job.entry ? holdAlive(job.entry) : undefined;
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
let last: FromWriter = { type: 'done' };
try {
  await writeRecording(job, await loadImporters(), ended, (launches) => void send({ type: 'progress', launches }));
} catch (error) {
  last = { type: 'failed', message: describeFailure(error) };
}
const isHeard = await send(last);
await stopping;
// Otherwise this is left to the command that started us.
if (!isHeard) {
  (last.type === 'failed' ? salvageRecording : keepRecording)(job.output);
  if (job.scratch) rmSync(job.scratch, { recursive: true, force: true, maxRetries: 5 });
  lock?.close();
  if (job.entry) unlist(job.entry);
}
process.exit(0);
