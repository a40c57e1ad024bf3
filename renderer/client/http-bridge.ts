import type { Bridge, EngineEvent, HostEvent, Method, Reply, Request, Responses } from '../../shared/api.ts';
import { messageOf } from '../../shared/errors.ts';

const RECONNECT_MS = 1000;

async function* linesOf(body: ReadableStream<BufferSource>): AsyncGenerator<string> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split('\n');
    unfinished = lines.pop() ?? '';
    yield* lines.filter((line) => line.trim() !== '');
  }
}

/** The bridge to `kernelscope serve`. */
export function httpBridge(token: string): Bridge {
  const listeners = new Set<(event: EngineEvent | HostEvent) => void>();

  function emit(event: EngineEvent | HostEvent): void {
    for (const listener of listeners) listener(event);
  }

  async function send(path: string, body?: unknown): Promise<Response> {
    const response = await fetch(`/api/${path}`, {
      method: body === undefined ? 'GET' : 'POST',
      headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' },
      body: JSON.stringify(body),
    }).catch(() => {
      throw new Error('Cannot reach the server. Is `kernelscope serve` still running?');
    });
    if (response.status === 401) {
      throw new Error('The server refused this page. Open the whole address that `kernelscope serve` printed.');
    }
    if (!response.ok) {
      const refusal = (await response.json().catch(() => ({}))) as { error?: string };
      throw new Error(refusal.error ?? `The server answered ${response.status} ${response.statusText}.`);
    }
    return response;
  }

  async function relayEvents(firstConnection: Promise<Response>): Promise<never> {
    for (let connection = firstConnection; ; connection = send('events')) {
      let wasConnected = false;
      try {
        const { body } = await connection;
        wasConnected = true;
        if (connection !== firstConnection) emit({ type: 'reconnected' });
        if (body) for await (const line of linesOf(body)) emit(JSON.parse(line) as EngineEvent | HostEvent);
      } catch {
        // An SSH tunnel drops and returns. Calls made meanwhile report it.
      }
      if (wasConnected) emit({ type: 'disconnected' });
      await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
    }
  }

  const listening = send('events');
  void relayEvents(listening);

  return {
    async call<M extends Method>(method: M, request: Request<M>): Promise<Reply<Responses[M]>> {
      // A job started before the page listens would lose its first events.
      await Promise.allSettled([listening]);
      try {
        return (await (await send('call', { method, request })).json()) as Reply<Responses[M]>;
      } catch (error) {
        return { error: messageOf(error) };
      }
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    async initialTrace() {
      return (await (await send('initial-trace')).json()) as string | null;
    },
  };
}
