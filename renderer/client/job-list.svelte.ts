import type { JobMethod, JobResults, Request } from '../../shared/api.ts';
import { Job } from './job.svelte.ts';

/** The jobs that the user should see: those that run, and those that failed until they are dismissed. */
export class JobList {
  all = $state.raw<readonly Job[]>([]);

  /** Undefined when the job failed or was withdrawn. */
  async run<M extends JobMethod>(title: string, method: M, request: Request<M>): Promise<JobResults[M] | undefined> {
    const job = new Job(title, method, request);
    // Trying again answers the last failure.
    this.all = [...this.all.filter((other) => other.active || other.method !== method), job];
    const result = await job.result;
    if (!this.all.includes(job)) return undefined;
    if (result !== undefined) this.dismiss(job);
    return result;
  }

  isRunning(...methods: JobMethod[]): boolean {
    return this.all.some(({ active, method }) => active && methods.includes(method));
  }

  running(method: JobMethod, run: number): Job | undefined {
    return this.all.find((job) => job.active && job.method === method && job.run === run);
  }

  dismiss(job: Job): void {
    this.all = this.all.filter((other) => other !== job);
  }

  /** Cancels the jobs whose results nobody wants any more: all, those of one method, or those on one run. */
  withdraw(method?: JobMethod, run?: number): void {
    for (const job of this.all) {
      if ((method ?? job.method) !== job.method || (run ?? job.run) !== job.run) continue;
      void job.stop();
      this.dismiss(job);
    }
  }
}
