import { randomUUID } from 'node:crypto';
import type { EngineEvent, JobStarted } from '../../shared/api.ts';
import { describeFailure } from '../../shared/errors.ts';

export interface JobContext {
  readonly signal: AbortSignal;
  progress(message: string, fraction?: number): void;
  output(stream: 'stdout' | 'stderr', text: string): void;
}

/** Work that outlasts its request. Each job ends in one `done` or `failed` event. */
export class Jobs {
  private readonly running = new Map<string, { readonly control: AbortController; readonly ended: Promise<void> }>();

  constructor(private readonly emit: (event: EngineEvent) => void) {}

  /** `work` resolves to the trace that it made or changed. */
  start(work: (context: JobContext) => Promise<string>): JobStarted {
    const job = randomUUID();
    const control = new AbortController();
    const ended = work({
      signal: control.signal,
      progress: (message, fraction) => this.emit({ type: 'progress', job, message, fraction: fraction ?? null }),
      output: (stream, text) => this.emit({ type: 'output', job, stream, text }),
    })
      .then(
        (trace) => this.emit({ type: 'done', job, trace }),
        (error: unknown) => this.emit({ type: 'failed', job, message: describeFailure(error) }),
      )
      .finally(() => this.running.delete(job));
    this.running.set(job, { control, ended });
    return { job };
  }

  cancel(job: string): void {
    this.running.get(job)?.control.abort();
  }

  async cancelAll(): Promise<void> {
    const jobs = [...this.running.values()];
    for (const { control } of jobs) control.abort();
    await Promise.all(jobs.map(({ ended }) => ended));
  }
}
