/** The engine as a child process of `EngineSupervisor`. */
import type { Reply } from '../../shared/api.ts';
import { messageOf, UserError } from '../../shared/errors.ts';
import { createEngine } from './engine.ts';
import { CLOSE_DEADLINE_MS, type CallMessage, type EngineMessage } from './supervisor.ts';

function send(message: EngineMessage): void {
  // Sending fails only when the parent has gone, and 'disconnect' deals with that.
  process.send?.(message, () => undefined);
}

const engine = createEngine((event) => send({ event }));

async function answer({ method, request }: CallMessage): Promise<Reply> {
  try {
    return { value: (await engine.call(method, request)) ?? null };
  } catch (error) {
    if (!(error instanceof UserError)) console.error(error);
    return { error: messageOf(error) };
  }
}

let closing = false;

async function close(): Promise<void> {
  if (closing) return;
  closing = true;
  setTimeout(() => process.exit(1), CLOSE_DEADLINE_MS);
  await engine.close();
  process.exit(0);
}

process.on('message', async (call: CallMessage) => send({ id: call.id, reply: await answer(call) }));
for (const ending of ['disconnect', 'SIGTERM', 'SIGHUP']) process.on(ending, close);
// Ctrl-C reaches the parent too. Exiting before it disconnects would look like a crash.
process.on('SIGINT', () => undefined);
// The parent may have gone while the modules were loading.
if (!process.connected) void close();
