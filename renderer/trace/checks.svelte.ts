import { SvelteMap } from 'svelte/reactivity';
import type { CheckReport, Finding } from '../../shared/findings.ts';
import { call } from '../client/bridge.ts';
import type { JobList } from '../client/job-list.svelte.ts';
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

  /** By default as thorough as the report that it replaces. A full check that does not finish leaves that report. */
  async start(run: number, full: boolean = this.of(run)?.isFull ?? false): Promise<void> {
    const { trace, jobs } = this;
    const known = this.#added.length;
    const keeping = this.of(run) ? 'renew' : 'reuse';
    jobs.withdraw('check', run);
    this.#byRun.set(run, this.of(run) ?? { isFull: false });
    const report = await jobs.run(full ? 'Full check' : 'Check', 'check', { trace, run, full, keeping });
    if (!this.of(run) || jobs.running('check', run) || (!report && full)) return;
    const current = report && this.#added.slice(known).reduce(withSuppressed, report);
    this.#byRun.set(run, { report: current, isFull: report?.full ?? false });
  }

  /** The entry hides this finding and no other, so nothing needs checking again. */
  async suppress({ scope }: Finding, reason: string): Promise<void> {
    const added = { scope, reason, file: await call('suppressFinding', { trace: this.trace, ...scope, reason }) };
    this.#added.push(added);
    for (const [run, { report, isFull }] of [...this.#byRun]) {
      if (report) this.#byRun.set(run, { report: withSuppressed(report, added), isFull });
    }
  }

  forget(run: number): void {
    this.jobs.withdraw('check', run);
    this.#byRun.delete(run);
  }
}
