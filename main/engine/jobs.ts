import { randomUUID } from 'node:crypto';
import type { EngineEvent, JobMethod, JobResults, JobStarted } from '../../shared/api.ts';
import { describeFailure, UserError } from '../../shared/errors.ts';
import type { Progress } from '../analysis/pace.ts';

export interface JobContext extends Progress {
  output(stream: 'stdout' | 'stderr', text: string): void;
}

/** Work that outlasts its request. Each job ends in one `done` or `failed` event. */
export class Jobs {
  private readonly running = new Map<string, { readonly control: AbortController; readonly ended: Promise<void> }>();

  constructor(private readonly emit: (event: EngineEvent) => void) {}

  start(work: (context: JobContext) => Promise<JobResults[JobMethod]>): JobStarted {
    const job = randomUUID();
    const control = new AbortController();
    const ended = work({
      signal: control.signal,
      progress: (message, fraction) => this.emit({ type: 'progress', job, message, fraction: fraction ?? null }),
      found: (findings) => this.emit({ type: 'found', job, findings }),
      output: (stream, text) => this.emit({ type: 'output', job, stream, text }),
    })
      .then(
        (result) => this.emit({ type: 'done', job, result }),
        (error: unknown) => this.emit({ type: 'failed', job, message: describeFailure(error) }),
      )
      .finally(() => this.running.delete(job));
    this.running.set(job, { control, ended });
    return { job };
  }

  cancel(job: string): void {
    this.running.get(job)?.control.abort(new UserError('Cancelled.'));
  }

  async cancelAll(): Promise<void> {
    const endings = [...this.running.values()].map(({ ended }) => ended);
    for (const job of this.running.keys()) this.cancel(job);
    await Promise.all(endings);
  }
}
