import { setImmediate as yieldToOthers } from 'node:timers/promises';

const BREATH_MS = 50;

export interface Progress {
  /** Its reason is an error fit to throw. */
  readonly signal: AbortSignal;
  progress(message: string, fraction?: number): void;
}

/** Lets a long loop report its progress, be cancelled, and leave the engine free to answer. */
export class Pace {
  private dueMs = 0;
  private last: Parameters<Progress['progress']> = [''];

  constructor(private readonly job: Progress) {}

  async step(message: string, fraction?: number): Promise<void> {
    this.last = [message, fraction];
    if (!this.tick()) return;
    await yieldToOthers();
    this.job.signal.throwIfAborted();
  }

  /** For work that cannot yield: shows that it is alive. Gives whether that was due. */
  tick(): boolean {
    if (performance.now() < this.dueMs) return false;
    this.job.progress(...this.last);
    this.dueMs = performance.now() + BREATH_MS;
    return true;
  }
}
