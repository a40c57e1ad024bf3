/** The page's jobs: those that run, those that failed until they are dismissed, and those whose results are on show. */
import { isRecordMethod, type JobMethod, type JobResults, type Request } from '../../shared/api.ts';
import { call } from './bridge.ts';
import { Job } from './job.svelte.ts';
import { reloadQueries } from './query.svelte.ts';

/** The trace does not hold these results, so their jobs stay until another replaces them. */
const SHOWN: readonly JobMethod[] = [
  'compare',
  'compareSync',
  'repeatReplay',
  'replayEdit',
  'sweep',
  'fix',
  'barriers',
];
/** Any other may add runs or contents, as even one that fails can. */
const READING: readonly JobMethod[] = ['check', 'barriers'];

let listed = $state.raw<readonly Job[]>([]);

export function allJobs(): readonly Job[] {
  return listed;
}

/** Cancels it if it runs, and resolves once it has ended. */
export function dismiss(job: Job): Promise<void> {
  listed = listed.filter((other) => other !== job);
  return job.drop();
}

function list(job: Job): void {
  listed = [...listed, job];
  const wasActive = job.active;
  void job.result.then((result) => {
    if (wasActive && !READING.includes(job.method)) reloadQueries();
    if (result === undefined || SHOWN.includes(job.method) || isRecordMethod(job.method)) return;
    void dismiss(job);
  });
}

/** Takes up the jobs that earlier pages left. */
export async function rejoinJobs(): Promise<void> {
  for (const kept of await call('listJobs', {})) list(Job.rejoin(kept));
}

/** The jobs of one owner. They go on when it is off the screen. */
export class JobList {
  constructor(readonly owner: string) {}

  get all(): readonly Job[] {
    return listed.filter(({ owner }) => owner === this.owner);
  }

  start<M extends JobMethod>(title: string, method: M, request: Request<M>): Job<M> {
    // Trying again answers the last failure.
    this.withdrawIf((other) => other.method === method && other.state.phase === 'failed');
    const job = new Job(title, method, request, this.owner);
    list(job);
    return job;
  }

  /** Undefined when the job failed or was withdrawn. */
  run<M extends JobMethod>(title: string, method: M, request: Request<M>): Promise<JobResults[M] | undefined> {
    return this.start(title, method, request).result;
  }

  /** The latest last. */
  of<M extends JobMethod>(...methods: M[]): Job<M>[] {
    return this.all.filter((job) => job.is(...methods));
  }

  isRunning(...methods: JobMethod[]): boolean {
    return this.of(...methods).some(({ active }) => active);
  }

  running<M extends JobMethod>(method: M, run: number): Job<M> | undefined {
    return this.of(method).find((job) => job.active && job.run === run);
  }

  /** Cancels the jobs whose results nobody wants any more: those of one method, or only those on one run. */
  withdraw(method: JobMethod, run?: number): void {
    this.withdrawIf((job) => job.method === method && (run ?? job.run) === job.run);
  }

  withdrawIf(isUnwanted: (job: Job) => boolean): void {
    for (const job of this.all.filter(isUnwanted)) void dismiss(job);
  }
}
