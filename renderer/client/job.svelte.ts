import type { EngineEvent, JobMethod, JobResults, JobStarted, Request } from '../../shared/api.ts';
import { messageOf } from '../../shared/errors.ts';
import type { Finding } from '../../shared/findings.ts';
import { bridge, call } from './bridge.ts';

/** A program may print without end, and the page lays out all that is kept. */
const KEPT_CHARACTERS = 200_000;

export type JobState<Result> =
  | { readonly phase: 'running' | 'stopping' }
  | { readonly phase: 'done'; readonly result: Result }
  /** `cancelled`: the user had asked it to stop. */
  | { readonly phase: 'failed'; readonly message: string; readonly cancelled: boolean };

export type RecordMethod = 'record' | 'recordPage' | 'recordTest' | 'recordExample';
export type Recording = Job<RecordMethod>;

/** One job of the engine's, from its request to its result. */
export class Job<M extends JobMethod = JobMethod> {
  readonly title: string;
  readonly method: M;
  /** The run that it is about, if its request names one. */
  readonly run: number | undefined;
  /** Undefined when the job failed. */
  readonly result: Promise<JobResults[M] | undefined>;
  state = $state.raw<JobState<JobResults[M]>>({ phase: 'running' });
  progress = $state.raw<{ readonly message: string; readonly fraction: number | null }>();
  /** What a check has found so far. */
  found = $state.raw<readonly Finding[]>([]);
  output = $state('');
  truncated = $state(false);
  readonly active = $derived(this.state.phase === 'running' || this.state.phase === 'stopping');

  readonly #started: Promise<JobStarted>;
  readonly #unsubscribe: () => void;
  #settle: (() => void) | undefined;

  constructor(title: string, method: M, request: Request<M>) {
    this.title = title;
    this.method = method;
    this.run = (request as { run?: number }).run;
    this.result = new Promise((resolve) => {
      this.#settle = () => resolve(this.state.phase === 'done' ? this.state.result : undefined);
    });
    this.#unsubscribe = bridge.subscribe((event) => {
      if (event.type === 'engine-restarted') this.#fail(event.message);
      else if ('job' in event) {
        // Events can arrive before the job's name does; the promise holds them, in order.
        this.#started.then(
          ({ job }) => job === event.job && this.#apply(event),
          () => undefined,
        );
      }
    });
    this.#started = call(method, request);
    this.#started.catch((error: unknown) => this.#fail(messageOf(error)));
  }

  async stop(): Promise<void> {
    if (this.state.phase !== 'running') return;
    this.state = { phase: 'stopping' };
    try {
      await call('cancelJob', { job: (await this.#started).job });
    } catch (error) {
      this.#fail(messageOf(error));
    }
  }

  #apply(event: EngineEvent): void {
    switch (event.type) {
      case 'output': {
        const output = this.output + event.text;
        this.truncated ||= output.length > KEPT_CHARACTERS;
        this.output = output.slice(-KEPT_CHARACTERS);
        break;
      }
      case 'progress':
        this.progress = event;
        break;
      case 'found':
        this.found = event.findings;
        break;
      case 'done':
        this.#end({ phase: 'done', result: event.result as JobResults[M] });
        break;
      case 'failed':
        this.#fail(event.message);
    }
  }

  #fail(message: string): void {
    this.#end({ phase: 'failed', message, cancelled: this.state.phase === 'stopping' });
  }

  #end(state: JobState<JobResults[M]>): void {
    if (!this.active) return;
    this.#unsubscribe();
    this.state = state;
    this.#settle?.();
  }
}
