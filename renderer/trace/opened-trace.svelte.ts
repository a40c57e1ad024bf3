import { createContext } from 'svelte';
import type { JobMethod, JobResults, ListedSuppression, OpenedSummary, Request } from '../../shared/api.ts';
import type { Comparison, EditResult, RepeatResult } from '../../shared/comparison.ts';
import { backendNamed, type ApiTraits, type BackendTraits } from '../../shared/drivers.ts';
import type { CheckReport, Finding } from '../../shared/findings.ts';
import type { Fix } from '../../shared/fixes.ts';
import type { Declaration, Layouts } from '../../shared/layout.ts';
import type { ReplayResult, ReplaySettings, ShaderEdit, SyncMode } from '../../shared/replay.ts';
import { call } from '../client/bridge.ts';
import { dismiss, JobList } from '../client/job-list.svelte.ts';
import { query, reloadQueries, type Query } from '../client/query.svelte.ts';
import { draftsOf, type Drafts } from './drafts.svelte.ts';
import { Checks } from './checks.svelte.ts';
import { identityOf } from './identity.ts';
import { comparesRun, usesRun } from './run-uses.ts';
import { Profiles } from './profiles.svelte.ts';
import { Navigation } from './navigation.svelte.ts';
import { describeSync } from '../../shared/run-text.ts';
import { kernelPalette, showRun, type ShownRun } from './shown-run.ts';

export const RECORDING_RUN = 1;

/** What all the views of one trace share, and the actions that change it. Made while a component starts. */
export class OpenedTrace {
  readonly path: string;
  readonly place = new Navigation();
  readonly jobs: JobList;
  readonly colorOf = kernelPalette();
  readonly checks: Checks;
  readonly drafts: Drafts;
  readonly profiles: Profiles;
  readonly openAnother: (path: string) => void;

  /** Every analysis follows it. */
  readonly shownRun: number = $derived(this.summary.runs.find(({ id }) => id === this.place.run)?.id ?? RECORDING_RUN);

  /** One that is part of another result. */
  #borrowed = $state.raw<Comparison>();
  readonly #editJob = $derived.by(() => this.jobs.of('replayEdit').at(-1));
  readonly #first: OpenedSummary;
  readonly #summary: Query<'openTrace'>;
  readonly #layouts: Query<'getLayouts'>;

  constructor(summary: OpenedSummary, openAnother: (path: string) => void) {
    this.path = summary.path;
    this.jobs = new JobList(identityOf(summary));
    this.checks = new Checks(summary.path, this.jobs);
    this.drafts = draftsOf(summary);
    this.profiles = new Profiles(summary);
    this.openAnother = openAnother;
    this.#first = summary;
    this.#summary = query('openTrace', () => ({ path: summary.path }));
    this.#layouts = query('getLayouts', () => ({ trace: summary.path }));
  }

  get summary(): OpenedSummary {
    return this.#summary.value ?? this.#first;
  }

  /** Every run that a job has made is in it. */
  get isSummaryFresh(): boolean {
    return this.#summary.isFresh;
  }

  get comparison(): Comparison | undefined {
    return this.#borrowed ?? this.jobs.of('compare', 'compareSync').at(-1)?.value;
  }

  get repeated(): RepeatResult | undefined {
    return this.jobs.of('repeatReplay').at(-1)?.value;
  }

  readonly edited = $derived.by((): (EditResult & { readonly edits: readonly ShaderEdit[] }) | undefined => {
    const job = this.#editJob;
    return job?.value && { ...job.value, edits: job.request.settings?.edits ?? [] };
  });

  /** Of the recording's findings, the latest last, but for those whose run has been deleted. */
  get fixes(): readonly Fix[] {
    const all = this.jobs.of('fix').flatMap(({ value }) => value?.fixes ?? []);
    return all.filter(({ run }) => run === null || this.findRun(run));
  }

  get api(): ApiTraits {
    return this.summary.drivers.api;
  }

  /** Those that can run it, the default first. */
  get backends(): readonly BackendTraits[] {
    return this.summary.drivers.backends;
  }

  /** The shown run's. */
  get report(): CheckReport | undefined {
    return this.checks.of(this.shownRun)?.report;
  }

  get isFullyChecked(): boolean {
    return this.checks.of(this.shownRun)?.isFull ?? false;
  }

  get layouts(): Layouts {
    return this.#layouts.value ?? {};
  }

  /** Why the summary or the layouts may be out of date. */
  get error(): string | undefined {
    return this.#summary.error ?? this.#layouts.error;
  }

  get isComparing(): boolean {
    return this.jobs.isRunning('compare', 'compareSync');
  }

  backendOf({ backend }: { readonly backend: string }): BackendTraits | undefined {
    return backendNamed(this.backends, backend);
  }

  findRun(id: number): ShownRun | undefined {
    const run = this.summary.runs.find((other) => other.id === id);
    return run && showRun(this.path, run, this.colorOf);
  }

  /** Runs a job that may add runs or contents, as even one that fails can. */
  change<M extends JobMethod>(title: string, method: M, request: Request<M>): Promise<JobResults[M] | undefined> {
    return this.jobs.run(title, method, request);
  }

  check(full?: boolean): Promise<void> {
    return this.checks.start(this.shownRun, full);
  }

  async fix({ kind, kernel }: Finding): Promise<void> {
    const request = { trace: this.path, only: { kind, kernel }, full: this.checks.of(RECORDING_RUN)?.isFull };
    await this.change('Fix', 'fix', request);
  }

  /** With edits, each backend is timed with and without them. */
  async profile(edits: readonly ShaderEdit[]): Promise<void> {
    const { place, profiles } = this;
    const startedIn = place.view;
    const settings = { ...$state.snapshot(profiles.settings), edits: [...edits] };
    const title = edits.length > 0 ? 'Profile the edit' : 'Profile';
    const made = await this.change(title, 'profile', { trace: this.path, settings });
    if (!made) return;
    profiles.chosenId = made.id;
    // Someone who has gone on to another view is reading it.
    if (place.view === startedIn) place.view = 'profile';
  }

  async compareSync(sync: SyncMode, settings: Partial<ReplaySettings> = {}): Promise<void> {
    this.showComparison(undefined);
    const request = { trace: this.path, settings: { ...settings, sync } };
    await this.change(`Compare ${describeSync(sync)}`, 'compareSync', request);
  }

  /** Runs the launches that were refused for aliased bindings, under each API's rule. */
  async compareAliasRules(): Promise<void> {
    const trace = this.path;
    const replay = (alias: ReplaySettings['alias']): Promise<ReplayResult | undefined> =>
      this.change(`Replay under the ${alias} rule`, 'replay', { trace, settings: { alias } });
    const vulkan = await replay('vulkan');
    const d3d11 = vulkan && (await replay('d3d11'));
    if (vulkan && d3d11) await this.compare({ left: { trace, run: vulkan.run }, right: { trace, run: d3d11.run } });
  }

  async compare(request: Request<'compare'>): Promise<void> {
    this.showComparison(undefined);
    await this.change('Compare', 'compare', request);
  }

  showComparison(comparison: Comparison | undefined): void {
    this.jobs.withdrawIf((job) => job.is('compare', 'compareSync'));
    this.#borrowed = comparison;
    this.place.view = 'compare';
  }

  /** First ends the jobs that read the run, and drops the results that show it. */
  async deleteRun(run: number): Promise<void> {
    const address = { trace: this.path, run };
    await Promise.all(this.jobs.all.filter((job) => usesRun(job, address)).map(dismiss));
    await call('deleteRun', address);
    if (comparesRun(this.#borrowed, address)) this.#borrowed = undefined;
    if (this.place.run === run) this.place.run = undefined;
    this.checks.forget(run);
    reloadQueries();
  }

  async setLayout(buffer: string, layout: Declaration | null): Promise<void> {
    await call('setLayout', { trace: this.path, buffer, layout });
    this.#checkAgain();
  }

  async importLayouts(text: string): Promise<void> {
    await call('importLayouts', { trace: this.path, text });
    this.#checkAgain();
  }

  async removeSuppression({ file, text }: ListedSuppression): Promise<void> {
    await call('removeSuppression', { trace: this.path, file, text });
    this.#checkAgain();
  }

  #checkAgain(): void {
    reloadQueries();
    for (const { id } of this.summary.runs) if (id !== this.shownRun) this.checks.forget(id);
    void this.check();
  }
}

export const [getOpenedTrace, setOpenedTrace] = createContext<OpenedTrace>();
