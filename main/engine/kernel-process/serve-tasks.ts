/** The process that runs kernels, which run-task.ts starts for one task. */
import { describeFailure } from '../../../shared/errors.ts';
import { Session } from './session.ts';
import type { FromWorker, ToWorker } from './messages.ts';

export type Tasks = Readonly<Record<string, (session: Session, request: never) => Promise<unknown>>>;

function send(message: FromWorker): Promise<unknown> {
  return new Promise((resolve) => (process.connected ? process.send?.(message, resolve) : resolve(null)));
}

/** A driver that is still running a kernel would hold up or crash an ordinary exit. */
function end(): void {
  process.kill(process.pid, 'SIGKILL');
}

export function serveTasks(tasks: Tasks): void {
  const session = new Session((message) => void send(message));

  // Ctrl-C reaches the whole process group, and the engine decides what it means.
  process.on('SIGINT', () => {});
  process.on('disconnect', end);
  // The engine may have gone while this was loading.
  if (!process.connected) end();
  process.on('message', async (message: ToWorker) => {
    try {
      if (message === 'stop') session.salvage();
      else await send({ type: 'done', result: await tasks[message.task]?.(session, message.request as never) });
    } catch (error) {
      await send({ type: 'failed', message: describeFailure(session.explain(error)) });
      session.salvage();
    } finally {
      end();
    }
  });
}
