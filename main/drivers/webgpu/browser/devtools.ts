/** The DevTools protocol over the browser's pipe, which unlike a port no other program can reach. */
import type { ChildProcess } from 'node:child_process';
import { EventEmitter } from 'node:events';
import type { Readable, Writable } from 'node:stream';

interface Message {
  readonly id?: number;
  readonly method?: string;
  readonly params?: unknown;
  readonly sessionId?: string;
  readonly result?: unknown;
  readonly error?: { readonly message: string };
}

export class DevTools {
  private readonly events = new EventEmitter();
  private readonly pending = new Map<
    number,
    { readonly session: string | undefined; settle(message: Message): void }
  >();
  private readonly input: Writable;
  private ids = 0;
  private isClosed = false;

  constructor({ stdio }: ChildProcess) {
    this.input = (stdio[3] as Writable).on('error', () => {});
    let start = '';
    (stdio[4] as Readable)
      .setEncoding('utf8')
      .on('data', (text: string) => {
        const [first = '', ...others] = text.split('\0');
        start += first;
        for (const next of others) {
          this.receive(JSON.parse(start) as Message);
          start = next;
        }
      })
      .on('error', () => {})
      .on('close', () => {
        this.isClosed = true;
        this.abandon(() => true);
      });
    this.on<{ sessionId: string }>('Target.detachedFromTarget', ({ sessionId }) =>
      this.abandon((session) => session === sessionId),
    );
  }

  on<Parameters>(method: string, listener: (parameters: Parameters, session: string) => void): void {
    this.events.on(method, listener);
  }

  /** Rejects if the target or the browser goes away first. */
  send<Result = unknown>(method: string, params: object = {}, sessionId?: string): Promise<Result> {
    const id = ++this.ids;
    return new Promise((resolve, reject) => {
      if (this.isClosed) return reject(new Error('the browser has closed'));
      this.pending.set(id, {
        session: sessionId,
        settle: ({ result, error }) => (error ? reject(new Error(error.message)) : resolve(result as Result)),
      });
      this.input.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    });
  }

  private receive(message: Message): void {
    const { id, method = '', params, sessionId } = message;
    if (id === undefined) return void this.events.emit(method, params, sessionId);
    this.pending.get(id)?.settle(message);
    this.pending.delete(id);
  }

  private abandon(isGone: (session: string | undefined) => boolean): void {
    for (const [id, { session }] of this.pending)
      if (isGone(session)) this.receive({ id, error: { message: 'the page has closed' } });
  }
}
