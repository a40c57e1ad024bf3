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

  constructor(private readonly job: Progress) {}

  async step(message: string, fraction?: number): Promise<void> {
    if (performance.now() < this.dueMs) return;
    this.job.progress(message, fraction);
    await yieldToOthers();
    this.job.signal.throwIfAborted();
    this.dueMs = performance.now() + BREATH_MS;
  }
}
