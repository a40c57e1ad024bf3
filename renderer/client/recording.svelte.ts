import type { EngineEvent, JobStarted } from '../../shared/api.ts';
import { messageOf } from '../../shared/errors.ts';
import { bridge, call } from './bridge.ts';

/** A program may print without end, and the page lays out all that is kept. */
const KEPT_CHARACTERS = 200_000;

export type RecordingState =
  | { readonly phase: 'running' | 'stopping' }
  | { readonly phase: 'done'; readonly trace: string }
  | { readonly phase: 'failed'; readonly message: string };

/** One recording job, from its request to its trace. */
export class Recording {
  readonly title: string;
  state = $state.raw<RecordingState>({ phase: 'running' });
  progress = $state.raw<{ readonly message: string; readonly fraction: number | null }>();
  output = $state('');
  truncated = $state(false);
  readonly active = $derived(this.state.phase === 'running' || this.state.phase === 'stopping');

  readonly #job: Promise<JobStarted>;
  readonly #unsubscribe: () => void;
  readonly #ondone: (trace: string) => void;

  constructor(title: string, start: () => Promise<JobStarted>, ondone: (trace: string) => void) {
    this.title = title;
    this.#ondone = ondone;
    this.#unsubscribe = bridge.subscribe((event) => {
      if (event.type === 'engine-restarted') this.#fail(event.message);
      else if (event.type !== 'open') {
        // Events can arrive before the job's name does; the promise holds them, in order.
        this.#job.then(
          ({ job }) => job === event.job && this.#apply(event),
          () => undefined,
        );
      }
    });
    this.#job = start();
    this.#job.catch((error: unknown) => this.#fail(messageOf(error)));
  }

  async stop(): Promise<void> {
    this.state = { phase: 'stopping' };
    try {
      await call('cancelJob', { job: (await this.#job).job });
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
      case 'done':
        this.#unsubscribe();
        this.state = { phase: 'done', trace: event.trace };
        this.#ondone(event.trace);
        break;
      case 'failed':
        this.#fail(event.message);
    }
  }

  #fail(message: string): void {
    this.#unsubscribe();
    if (this.active) this.state = { phase: 'failed', message };
  }
}
