import { randomUUID } from 'node:crypto';
import type { EngineEvent, JobEnding, JobMethod, JobResults, JobStarted, KeptJob } from '../../shared/api.ts';
import { describeFailure, UserError } from '../../shared/errors.ts';
import { NOTHING_PRINTED, withPrinted, type Printed } from '../../shared/printed.ts';
import type { Progress } from '../analysis/pace.ts';

export interface JobContext extends Progress {
  output(stream: 'stdout' | 'stderr', text: string): void;
}

const MOST_ENDED = 32;

type Label = Omit<KeptJob, 'job' | 'printed' | 'ending'>;

/** What a page that comes late has missed. */
interface Log {
  label?: Label;
  printed: Printed;
  progress?: EngineEvent;
  found?: EngineEvent;
  ending?: JobEnding;
}

/** Work that outlasts its request. Each job ends in one `done` or `failed` event. */
export class Jobs {
  private readonly running = new Map<string, { readonly control: AbortController; readonly ended: Promise<void> }>();
  private readonly logs = new Map<string, Log>();

  constructor(private readonly emit: (event: EngineEvent) => void) {}

  start(work: (context: JobContext) => Promise<JobResults[JobMethod]>): JobStarted {
    const job = randomUUID();
    const control = new AbortController();
    const log: Log = { printed: NOTHING_PRINTED };
    this.logs.set(job, log);
    const ended = work({
      signal: control.signal,
      progress: (message, fraction) =>
        this.emit((log.progress = { type: 'progress', job, message, fraction: fraction ?? null })),
      found: (findings) => this.emit((log.found = { type: 'found', job, findings })),
      output: (stream, text) => {
        log.printed = withPrinted(log.printed, text);
        this.emit({ type: 'output', job, stream, text });
      },
    }).then(
      (result) => this.end(log, { type: 'done', job, result }),
      (error: unknown) => this.end(log, { type: 'failed', job, message: describeFailure(error) }),
    );
    this.running.set(job, { control, ended });
    return { job };
  }

  /** Lists a job that has just started. Resolves when it has ended. */
  async keep(job: string, label: Label): Promise<JobEnding | undefined> {
    const log = this.logs.get(job);
    if (log) log.label = label;
    await this.running.get(job)?.ended;
    return log?.ending;
  }

  list(): KeptJob[] {
    return [...this.logs].flatMap(([job, { label, printed, ending }]) =>
      label ? { ...label, job, printed, ending: ending ?? null } : [],
    );
  }

  /** As events, which keeps them in order with those that follow. False for a job that is not known. */
  resend(job: string): boolean {
    const log = this.logs.get(job);
    if (!log) return false;
    this.emit({ type: 'printed', job, printed: log.printed });
    for (const event of [log.progress, log.found, log.ending]) if (event) this.emit(event);
    return true;
  }

  cancel(job: string): void {
    this.running.get(job)?.control.abort(new UserError('Cancelled.'));
  }

  /** Resolves once it no longer runs. */
  async drop(job: string): Promise<void> {
    this.cancel(job);
    this.logs.delete(job);
    await this.running.get(job)?.ended;
  }

  async cancelAll(): Promise<void> {
    const endings = [...this.running.values()].map(({ ended }) => ended);
    for (const job of this.running.keys()) this.cancel(job);
    await Promise.all(endings);
  }

  private end(log: Log, ending: JobEnding): void {
    log.ending = ending;
    this.running.delete(ending.job);
    if (!log.label?.owner) this.logs.delete(ending.job);
    const ended = [...this.logs.keys()].filter((job) => !this.running.has(job));
    for (const job of ended.slice(0, -MOST_ENDED)) if (job !== ending.job) this.logs.delete(job);
    this.emit(ending);
  }
}
