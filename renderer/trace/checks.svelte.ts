import { SvelteMap } from 'svelte/reactivity';
import type { CheckReport, Finding } from '../../shared/findings.ts';
import { call } from '../client/bridge.ts';
import type { JobList } from '../client/job-list.svelte.ts';
import type { Job } from '../client/job.svelte.ts';
import { reloadQueries } from '../client/query.svelte.ts';
import { withSuppressed, type AddedSuppression } from './with-suppressed.ts';

interface Check {
  /** Undefined until a check has finished, and after a quick one has not. */
  readonly report?: CheckReport;
  readonly isFull: boolean;
}

/** The checks of one trace's runs. */
export class Checks {
  /** By run, from the start of its first check. */
  readonly #byRun = new SvelteMap<number, Check>();
  /** A running check has read the suppressions already, and lacks the later ones. */
  readonly #added: AddedSuppression[] = [];

  constructor(
    private readonly trace: string,
    private readonly jobs: JobList,
  ) {}

  of(run: number): Check | undefined {
    return this.#byRun.get(run);
  }

  /** Checks a run that has no check yet, or joins the one that runs from before a reload. */
  ensure(run: number): void {
    if (this.of(run)) return;
    const running = this.jobs.running('check', run);
    void (running ? this.#follow(run, running) : this.start(run));
  }

  /** By default as thorough as the report that it replaces. A full check that does not finish leaves that report. */
  start(run: number, full: boolean = this.of(run)?.isFull ?? false): Promise<void> {
    const { trace, jobs } = this;
    const keeping = this.of(run) ? 'renew' : 'reuse';
    jobs.withdraw('check', run);
    return this.#follow(run, jobs.start(full ? 'Full check' : 'Check', 'check', { trace, run, full, keeping }));
  }

  async #follow(run: number, job: Job<'check'>): Promise<void> {
    const known = this.#added.length;
    this.#byRun.set(run, this.of(run) ?? { isFull: false });
    const report = await job.result;
    if (!this.of(run) || this.jobs.running('check', run) || (!report && job.request.full)) return;
    const current = report && this.#added.slice(known).reduce(withSuppressed, report);
    this.#byRun.set(run, { report: current, isFull: report?.full ?? false });
  }

  /** The entry hides this finding and no other, so nothing needs checking again. */
  async suppress({ scope }: Finding, reason: string): Promise<void> {
    const added = { scope, reason, file: await call('suppressFinding', { trace: this.trace, ...scope, reason }) };
    this.#added.push(added);
    reloadQueries();
    for (const [run, { report, isFull }] of [...this.#byRun]) {
      if (report) this.#byRun.set(run, { report: withSuppressed(report, added), isFull });
    }
  }

  forget(run: number): void {
    this.jobs.withdraw('check', run);
    this.#byRun.delete(run);
  }
}
