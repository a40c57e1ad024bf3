import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { Finding } from '../../shared/findings.ts';

const BREATH_MS = 50;
/** Before this, start-up and compiling would spoil an estimate of the time left. */
const SETTLED = { ms: 2000, fraction: 0.02 };

export interface Progress {
  /** Its reason is an error fit to throw. */
  readonly signal: AbortSignal;
  progress(message: string, fraction?: number): void;
  /** All that a check has found so far. */
  found?(findings: readonly Finding[]): void;
}

/** Lets a long loop report its progress, be cancelled, and leave the engine free to answer. */
export class Pace {
  private dueMs = 0;
  private last: Parameters<Progress['progress']> = [''];

  private readonly startMs = performance.now();
  private estimate: (() => number) | undefined;
  private shown = 0;

  /** `onTick` is called with each report. */
  constructor(
    private readonly job: Progress,
    private readonly onTick?: () => void,
  ) {}

  /** For steps that give no fraction of their own. It then tells the time left too. */
  follow(estimate: () => number): void {
    this.estimate = estimate;
  }

  async step(message: string, fraction?: number): Promise<void> {
    this.last = [message, fraction];
    if (!this.tick()) return;
    await yieldToOthers();
    this.job.signal.throwIfAborted();
  }

  /** For work that cannot yield: shows that it is alive. Gives whether that was due. */
  tick(): boolean {
    if (performance.now() < this.dueMs) return false;
    this.job.progress(...this.status());
    this.onTick?.();
    this.dueMs = performance.now() + BREATH_MS;
    return true;
  }

  private status(): Parameters<Progress['progress']> {
    const [message, given] = this.last;
    if (given !== undefined || !this.estimate) return this.last;
    const [fraction, elapsedMs] = [this.estimate(), performance.now() - this.startMs];
    // The estimate falls when a costly launch turns up, and a bar should not.
    this.shown = Math.min(1, Math.max(this.shown, fraction));
    if (elapsedMs < SETTLED.ms || fraction < SETTLED.fraction) return [message, this.shown];
    const seconds = Math.max(1, Math.round((elapsedMs * (1 - fraction)) / fraction / 1000));
    return [`${message}, about ${seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`} left`, this.shown];
  }
}
