import { spawn, type ChildProcess } from 'node:child_process';
import type { EngineEvent, HostEvent, Reply } from '../../shared/api.ts';
import { builtScript } from '../host/paths.ts';
import { SMALL_YOUNG_HEAP } from '../host/system.ts';

export interface CallMessage {
  readonly id: number;
  readonly method: string;
  readonly request: unknown;
}

export type EngineMessage = { readonly id: number; readonly reply: Reply } | { readonly event: EngineEvent };

type Listener = (event: EngineEvent | HostEvent) => void;

/** How long the engine gets to stop its jobs and finish their traces. */
export const CLOSE_DEADLINE_MS = 30_000;
const CRASH_LIMIT = 4;
const CRASH_WINDOW_MS = 60_000;

/** Runs the engine in a plain Node child, so that a crash in native code costs its jobs and not the window. */
export class EngineSupervisor {
  readonly #node: string;
  readonly #script: string;
  readonly #listeners = new Set<Listener>();
  readonly #pending = new Map<number, (reply: Reply) => void>();
  readonly #jobs = new Set<string>();
  #crashes: { readonly at: number; readonly cause: string }[] = [];
  #child: ChildProcess | undefined;
  #nextId = 0;
  #closed = false;

  constructor(node: string, script = builtScript('engine')) {
    this.#node = node;
    this.#script = script;
    this.#start();
  }

  /** Never rejects: a failure is a reply too. */
  async call(method: string, request: unknown): Promise<Reply> {
    if (this.#closed) return { error: 'Kernelscope is closing.' };
    const refusal = this.#crashLoopMessage();
    if (refusal) return { error: refusal };
    const child = this.#child ?? this.#start();
    const message: CallMessage = { id: this.#nextId++, method, request };
    return new Promise((resolve) => {
      // Sending fails only when the engine has died, and #ended then answers the call.
      child.send(message, () => undefined);
      this.#pending.set(message.id, resolve);
    });
  }

  /** Returns a function that ends the subscription. */
  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  async close(): Promise<void> {
    this.#closed = true;
    const child = this.#child;
    if (child?.pid === undefined) return;
    const exited = new Promise((resolve) => child.once('exit', resolve));
    // An engine that is stuck in a query cannot see the disconnection.
    const deadline = setTimeout(() => child.kill('SIGKILL'), CLOSE_DEADLINE_MS);
    if (child.connected) child.disconnect();
    await exited;
    clearTimeout(deadline);
  }

  #start(): ChildProcess {
    // Not fork(): under Electron it sets ELECTRON_RUN_AS_NODE, which recorded programs would inherit.
    const child = spawn(this.#node, [SMALL_YOUNG_HEAP, this.#script], {
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
      windowsHide: true,
    });
    child.on('message', (message: EngineMessage) => this.#receive(message));
    child.on('error', (error) => this.#ended(child, error.message));
    child.on('exit', (code, signal) => this.#ended(child, signal ?? `exit status ${code}`));
    return (this.#child = child);
  }

  #receive(message: EngineMessage): void {
    if ('reply' in message) {
      this.#pending.get(message.id)?.(message.reply);
      this.#pending.delete(message.id);
      return;
    }
    const { event } = message;
    if (event.type === 'done' || event.type === 'failed') this.#jobs.delete(event.job);
    else this.#jobs.add(event.job);
    this.#emit(event);
  }

  #ended(child: ChildProcess, cause: string): void {
    if (child !== this.#child) return;
    this.#child = undefined;
    for (const resolve of this.#pending.values()) resolve({ error: `The engine stopped (${cause}) before answering.` });
    this.#pending.clear();
    if (this.#closed) return;

    this.#crashes.push({ at: Date.now(), cause });
    const refusal = this.#crashLoopMessage();
    if (refusal) {
      for (const job of this.#jobs) this.#emit({ type: 'failed', job, message: refusal });
    } else {
      this.#start();
      this.#emit({ type: 'engine-restarted', message: `The engine stopped (${cause}) and has been restarted.` });
    }
    this.#jobs.clear();
  }

  #crashLoopMessage(): string | undefined {
    this.#crashes = this.#crashes.filter(({ at }) => Date.now() - at < CRASH_WINDOW_MS);
    if (this.#crashes.length < CRASH_LIMIT) return undefined;
    const cause = this.#crashes.at(-1)?.cause;
    return `The engine keeps stopping (${cause}). Try again in a minute; \`kernelscope doctor\` may tell why.`;
  }

  #emit(event: EngineEvent | HostEvent): void {
    for (const listener of this.#listeners) listener(event);
  }
}
