/** Merges what the sources report into one finding for each kind, kernel and variable. */
import { checksFor, describeUnsampled, type Checked } from '../../../shared/checked.ts';
import type {
  CheckReport,
  Finding,
  FindingLocation,
  FindingScope,
  FindingSite,
  Severity,
} from '../../../shared/findings.ts';
import type { Unchecked } from '../../../shared/findings.ts';
import { nameOf } from '../../../shared/format.ts';
import type { CallSite } from '../../../shared/model.ts';
import type { UnorderedPair } from '../../../shared/synchronization.ts';
import { testKey, type TestRef } from '../../../shared/tests.ts';
import { objectRef } from '../../trace/objects.ts';
import type { Catalog, KernelSource } from '../../trace/catalog.ts';
import type { LaunchCommand } from '../../trace/commands.ts';
import type { Omission } from '../execution/sampling.ts';
import { OccurrenceSites } from './occurrence-sites.ts';
import { ProvokedTests } from './provoked.ts';
import { describeUnused, suppresses, type Suppression } from './suppressions.ts';

/** What it takes to show one occurrence. */
export interface Example
  extends Pick<Finding, 'message'>, Partial<Pick<Finding, 'element' | 'picture' | 'facts' | 'thread' | 'race'>> {
  readonly sites?: readonly (readonly [role: string, site: number | null])[];
  /** A word of the launch's inputs that was not finite, to be followed back. */
  readonly cameIn?: { readonly buffer: number; readonly offset: number } | undefined;
}

export interface Occurrence extends Pick<Finding, 'kind' | 'severity' | 'launch' | 'variable' | 'locations'> {
  readonly kernel: Pick<KernelSource, 'name' | 'code'> | null;
  readonly buffer: number | null;
  /** How many times it happened; once unless given. */
  readonly count?: number;
  /** Keeps apart findings that have no variable to tell them apart. With a `gist`, it is a pattern that matches that. */
  readonly topic?: string;
  /** The part of the message by which a suppression tells them apart, where their buffers do not. */
  readonly gist?: string;
  readonly pair?: UnorderedPair;
  /** Called at once, and only if this occurrence is the first of its finding, the worst so far, matched by its message or file, or in a test with no launch. */
  example(): Example;
}

interface Entry {
  readonly finding: Omit<Finding, 'scope' | 'unordered' | 'tests'>;
  /** By file and name. */
  readonly tests: Map<string, TestRef>;
  readonly unordered: UnorderedPair[];
  readonly suppression: Suppression | undefined;
  readonly code: string | undefined;
  readonly lines: Map<number, FindingLocation>;
  count: number;
  /** Covers every occurrence so far. */
  scope: FindingScope;
}

const MOST_PAIRS = 100;
const MOST_TESTS = 100;
const RANKS: Readonly<Record<Severity, number>> = { error: 0, warning: 1, note: 2 };

export function isWorse(a: Severity, b: Severity): boolean {
  return RANKS[a] < RANKS[b];
}

function keyed(test: TestRef | undefined): [string, TestRef][] {
  return test ? [[testKey(test), test]] : [];
}

function byImportance(a: Finding, b: Finding): number {
  return RANKS[a.severity] - RANKS[b.severity] || (a.launch ?? -1) - (b.launch ?? -1);
}

export class Ledger {
  readonly sites: OccurrenceSites;
  readonly provoked: ProvokedTests;
  private readonly refused: { readonly site: number | null; skip(): void }[] = [];
  /** Goes up with each finding that is new, or worse than it was. */
  news = 0;
  private readonly entries = new Map<string, Entry>();
  private readonly skipped = new Map<string, Unchecked>();
  private readonly checked = new Map<string, Omit<Checked, 'checks'> & { readonly launches: number[] }>();
  private readonly sampled = new Map<string, boolean>();
  private readonly remarks: string[] = [];
  private readonly used = new Set<Suppression>();

  constructor(
    private readonly catalog: Catalog,
    private readonly suppressions: readonly Suppression[],
  ) {
    this.sites = new OccurrenceSites(catalog.trace);
    this.provoked = new ProvokedTests(catalog, this.sites);
  }

  maySuppress(kind: Finding['kind']): boolean {
    return this.suppressions.some((entry) => entry.kind === kind);
  }

  add(occurrence: Occurrence): void {
    const { kind, severity, launch, variable, locations, topic, gist = null } = occurrence;
    const object = occurrence.buffer === null ? null : objectRef(this.catalog.trace, occurrence.buffer);
    const subject = { kind, kernel: occurrence.kernel?.name ?? null, buffer: object && nameOf(object), variable };
    const names = { kind, kernel: subject.kernel ?? '', buffer: subject.buffer ?? '', variable: variable ?? '' };
    let written: Example | undefined;
    const example = (): Example => (written ??= occurrence.example());
    const calls = (): CallSite[] => this.resolve(example().sites ?? []).map(({ site }) => site);
    const test = this.sites.testFor(launch, calls);
    const circumstances = { test: () => test?.name, message: () => example().message, sites: calls };
    // Judged for each occurrence, so that an entry for one buffer does not hide the same fault in another.
    const matching = this.suppressions.filter((entry) => {
      // A buffer answers to its id too, and `result #19` to its variable.
      const isMeant = object && (entry.buffer === `#${object.id}` || `${entry.buffer} #${object.id}` === object.name);
      return suppresses(isMeant ? { ...entry, buffer: names.buffer } : entry, names, circumstances);
    });
    for (const entry of matching) this.used.add(entry);
    const [suppression] = matching;
    if (suppression) this.provoked.noteSuppressed(kind, test);
    const key = JSON.stringify([kind, subject.kernel, variable, topic, suppression?.reason]);

    const code = occurrence.kernel?.code;
    let entry = this.entries.get(key);
    if (!entry || isWorse(severity, entry.finding.severity)) {
      const { message, element = null, picture = null, facts = [], thread = null, race = null, sites = [] } = example();
      const shown = { count: 0, locations: [], element, sites: this.resolve(sites), picture, facts, thread, race };
      const finding = { ...subject, severity, message, launch, ...shown };
      const lines = entry && entry.code === code ? entry.lines : new Map<number, FindingLocation>();
      const { count = 0, unordered = [], scope = { ...names, message: gist } } = entry ?? {};
      const tests = new Map([...keyed(test), ...(entry?.tests ?? [])].slice(0, MOST_TESTS));
      this.news++;
      this.entries.set(key, (entry = { finding, suppression, code, lines, count, scope, unordered, tests }));
    }
    if (entry.scope.buffer !== names.buffer) entry.scope = { ...entry.scope, buffer: null };
    if (entry.scope.message !== gist) entry.scope = { ...entry.scope, message: topic ?? null };
    entry.count += occurrence.count ?? 1;
    for (const [id, each] of keyed(test))
      if (entry.tests.size < MOST_TESTS && !entry.tests.has(id)) entry.tests.set(id, each);
    if (occurrence.pair && entry.unordered.length < MOST_PAIRS) entry.unordered.push(occurrence.pair);
    // Kernels may share a name and differ in code.
    if (entry.code !== code) return;
    for (const location of locations) if (!entry.lines.has(location.line)) entry.lines.set(location.line, location);
  }

  skip(launch: number, kernel: string, { reason, sampled, workgroups = 0, simulated = 0 }: Omission): void {
    const key = JSON.stringify([kernel, reason]);
    const known = this.skipped.get(key) ?? { launch, count: 0, kernel, reason, sampled, workgroups: 0, simulated: 0 };
    const sums = { workgroups: known.workgroups + workgroups, simulated: known.simulated + simulated };
    this.skipped.set(key, { ...known, ...sums, count: known.count + 1 });
  }

  /** For a launch that its API did not run. In a test, that waits for `settleRefused`. */
  skipRefused({ launch, site }: LaunchCommand, kernel: string, omission: Omission): void {
    const skip = (): void => this.skip(launch, kernel, omission);
    if (this.sites.testAt(site)) this.refused.push({ site, skip });
    else skip();
  }

  /** Once all is reported. Gives how many were refused on purpose. */
  settleRefused(): number {
    const unmeant = this.refused.filter(({ site }) => !this.provoked.made(site));
    for (const { skip } of unmeant) skip();
    return this.refused.length - unmeant.length;
  }

  /** The launch was checked to its end. */
  cover(launch: number, kernel: string, how: Pick<Checked, 'where' | 'reason' | 'workgroups' | 'simulated'>): void {
    const key = JSON.stringify([kernel, how.where, how.reason]);
    const { launches = [], workgroups = 0, simulated = 0 } = this.checked.get(key) ?? {};
    const sums = { workgroups: workgroups + how.workgroups, simulated: simulated + how.simulated };
    launches.push(launch);
    this.checked.set(key, { kernel, launches, ...how, ...sums });
  }

  /** A few of a launch's workgroups were due to run again for their numbers, and did or did not. */
  sample(kernel: string, didRun: boolean): void {
    this.sampled.set(kernel, didRun || !!this.sampled.get(kernel));
  }

  remark(text: string): void {
    this.remarks.push(text);
  }

  report(): Pick<CheckReport, 'findings' | 'checked' | 'unchecked' | 'suppressed' | 'remarks'> {
    const findings: Finding[] = [];
    const suppressed: CheckReport['suppressed'][number][] = [];
    for (const { finding, suppression, lines, count, scope, unordered, tests } of this.entries.values()) {
      const whole = {
        ...finding,
        count,
        scope,
        unordered,
        tests: [...tests.values()],
        locations: [...lines.values()].sort((a, b) => a.line - b.line),
      };
      if (suppression) suppressed.push({ ...whole, reason: suppression.reason, file: suppression.file });
      else findings.push(whole);
    }
    const unused = this.suppressions.filter((entry) => !this.used.has(entry));
    const unsampled = [...this.sampled].flatMap(([kernel, didRun]) => (didRun ? [] : kernel));
    return {
      findings: findings.sort(byImportance),
      checked: Array.from(this.checked.values(), (each) => ({
        ...each,
        checks: checksFor(each.where, !!this.sampled.get(each.kernel)),
      })),
      unchecked: [...this.skipped.values()],
      suppressed: suppressed.sort(byImportance),
      remarks: [
        ...this.remarks,
        ...(unsampled.length > 0 ? [describeUnsampled(unsampled)] : []),
        ...unused.map(describeUnused),
      ],
    };
  }

  private resolve(sites: NonNullable<Example['sites']>): FindingSite[] {
    return sites.flatMap(([role, id]) => {
      const site = this.sites.find(id);
      return site ? [{ role, site }] : [];
    });
  }
}
