import type { EngineEvent, HostEvent, JobMethod, JobResults, JobStarted, KeptJob } from '../../shared/api.ts';
import type { RecordMethod, Request } from '../../shared/api.ts';
import { messageOf } from '../../shared/errors.ts';
import type { Finding } from '../../shared/findings.ts';
import { NOTHING_PRINTED, withPrinted } from '../../shared/printed.ts';
import { bridge, call } from './bridge.ts';

export type JobState<Result> =
  | { readonly phase: 'running' | 'stopping' }
  | { readonly phase: 'done'; readonly result: Result }
  /** `cancelled`: the user had asked it to stop. */
  | { readonly phase: 'failed'; readonly message: string; readonly cancelled: boolean };

export type Recording = Job<RecordMethod>;

/** One job of the engine's, from its request to its result. */
export class Job<M extends JobMethod = JobMethod> {
  readonly title: string;
  readonly method: M;
  readonly request: Request<M>;
  /** What shows its result, also after a reload. */
  readonly owner: string | null;
  /** The run that it is about, if its request names one. */
  readonly run: number | undefined;
  /** Undefined when the job failed or was dropped. */
  readonly result: Promise<JobResults[M] | undefined>;
  state = $state.raw<JobState<JobResults[M]>>({ phase: 'running' });
  progress = $state.raw<{ readonly message: string; readonly fraction: number | null }>();
  /** What a check has found so far. */
  found = $state.raw<readonly Finding[]>([]);
  printed = $state.raw(NOTHING_PRINTED);
  readonly active = $derived(this.state.phase === 'running' || this.state.phase === 'stopping');
  readonly value = $derived(this.state.phase === 'done' ? this.state.result : undefined);

  readonly #started: Promise<JobStarted>;
  readonly #unsubscribe: () => void;
  #settle: (() => void) | undefined;
  #isDropped = false;

  /** Follows a job that an earlier page started. */
  static rejoin(kept: KeptJob): Job {
    return new Job(kept.title, kept.method, kept.request as Request<JobMethod>, kept.owner, kept);
  }

  constructor(title: string, method: M, request: Request<M>, owner: string | null = null, kept?: KeptJob) {
    this.title = title;
    this.method = method;
    this.request = request;
    this.owner = owner;
    this.run = (request as { run?: number }).run;
    this.result = new Promise((resolve) => (this.#settle = () => resolve(this.#isDropped ? undefined : this.value)));
    this.#unsubscribe = bridge.subscribe((event) => this.#receive(event));
    this.#started = kept ? Promise.resolve(kept) : call('startJob', { title, owner, method, request });
    this.#started.catch((error: unknown) => this.#fail(messageOf(error)));
    if (!kept) return;
    this.printed = kept.printed;
    if (kept.ending) this.#apply(kept.ending);
    else void this.#catchUp();
  }

  is<Some extends JobMethod>(...methods: Some[]): this is Job<Some> {
    return methods.some((method: JobMethod) => method === this.method);
  }

  async stop(): Promise<void> {
    if (this.state.phase !== 'running') return;
    this.state = { phase: 'stopping' };
    try {
      await call('cancelJob', { job: (await this.#started).job });
    } catch {
      // The server is out of reach, so it runs on.
      if (this.active) this.state = { phase: 'running' };
    }
  }

  /** Stops it, and tells the engine that no later page needs it. Resolves once it has ended. */
  async drop(): Promise<void> {
    this.#isDropped = true;
    // If the engine is out of reach, the next page lists the job again.
    await this.#started.then(({ job }) => call('dropJob', { job })).catch(() => undefined);
  }

  async #catchUp(): Promise<void> {
    // A call that fails is made again when the connection is back.
    const isKnown = await this.#started.then(({ job }) => call('resendJob', { job })).catch(() => true);
    if (!isKnown) this.#fail('It ended while this page was not connected.');
  }

  #receive(event: EngineEvent | HostEvent): void {
    if (event.type === 'engine-restarted') this.#fail(event.message);
    else if (event.type === 'reconnected') void this.#catchUp();
    else if ('job' in event) {
      // Events can arrive before the job's name does; the promise holds them, in order.
      this.#started.then(
        ({ job }) => job === event.job && this.#apply(event),
        () => undefined,
      );
    }
  }

  #apply(event: EngineEvent): void {
    switch (event.type) {
      case 'output':
        this.printed = withPrinted(this.printed, event.text);
        break;
      case 'printed':
        this.printed = event.printed;
        break;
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
