import { SvelteSet } from 'svelte/reactivity';
import { isRecordMethod, type RecordMethod, type Request } from '../../shared/api.ts';
import { JobList } from '../client/job-list.svelte.ts';
import type { Recording } from '../client/job.svelte.ts';

/** A few, since each holds its program's output. */
const MOST_KEPT = 8;

/** The recordings that were started from the app, by this page or by one before it. */
export class Recordings {
  /** Those that run, and those whose end the user has yet to see. */
  readonly unseen = new SvelteSet<Recording>();
  readonly #jobs = new JobList('recordings');

  constructor(private readonly onend: (recording: Recording) => void) {}

  get all(): readonly Recording[] {
    return this.#jobs.all.filter((job): job is Recording => isRecordMethod(job.method));
  }

  get latest(): Recording | undefined {
    return this.all.at(-1);
  }

  thatMade(trace: string): Recording | undefined {
    return this.all.findLast(({ value }) => value === trace);
  }

  start<M extends RecordMethod>(title: string, method: M, request: Request<M>): void {
    const old = this.all.slice(0, 1 - MOST_KEPT).filter((recording) => !this.unseen.has(recording));
    this.#jobs.withdrawIf((job) => old.some((recording) => recording === job));
    void this.#await(this.#jobs.start(title, method, request));
  }

  /** Once the page has its jobs back. */
  resume(): void {
    for (const recording of this.all) if (recording.active) void this.#await(recording);
  }

  async #await(recording: Recording): Promise<void> {
    this.unseen.add(recording);
    await recording.result;
    this.onend(recording);
  }
}
