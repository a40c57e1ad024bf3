/** What `barriers` reports. */
import { gapsIn, type Changes, type Coverage } from './coverage.ts';
import { describeLine, type FindingLocation } from './findings.ts';
import { formatCount, formatDuration, plural } from './format.ts';
import type { CallSite, Hazard } from './model.ts';
import type { SyncCost } from './replay.ts';
import type { DependencyNames } from './synchronization.ts';

/** A barrier call in a kernel's source. */
export interface KernelBarrier extends FindingLocation {
  readonly kernel: string;
  /** The first launch that was examined, or the one that needs it. */
  readonly launch: number;
  /** Such as `workgroupBarrier`. */
  readonly name: string;
  /** Whether a race appears without it alone, in any kernel of its shader. Null when too little was examined to say. */
  readonly needed: boolean | null;
  /** Whether the output changes without it, with subgroups of the report's size. Null unless it is needed, or if unknown. */
  readonly revealed: boolean | null;
  /** It is one of a set that can all be removed together. Null when `needed` is. */
  readonly removable: boolean | null;
  /** The race that appears, or why none does. */
  readonly reason: string;
}

export interface BarrierKernel {
  readonly kernel: string;
  readonly launch: number;
  readonly examinedLaunches: number;
  /** The lines of the barriers that can all be removed together. */
  readonly removable: readonly number[];
  /** Whether the output changes with every barrier removed. Null if it did not, but launches were left out. */
  readonly revealed: boolean | null;
  readonly summary: string;
}

/** Implied barriers between launches, gathered by the two kernels, the buffer and the hazard. */
export interface ImpliedBarriers {
  readonly kernel: string;
  readonly waitsOn: string;
  readonly buffer: string;
  readonly hazard: Hazard;
  /** `real`: one launch touches bytes that the other writes. `shared`: they only bind the same range. */
  readonly dependency: 'real' | 'shared' | 'unchecked';
  readonly count: number;
  /** The first pair of launches. */
  readonly launch: number;
  readonly waitsOnLaunch: number;
  readonly reason: string;
}

/** The program's own barriers, gathered by their call site, their stages and accesses, and the verdict. */
export interface RecordedBarriers {
  readonly site: CallSite | null;
  readonly dependencies: readonly DependencyNames[];
  readonly count: number;
  /** The first one's place in the queue's order, and the launch after it, or else the last. */
  readonly position: number;
  readonly launch: number | null;
  /** Whether two commands that touch the same bytes are unordered without one of them alone. Null if that is not known. */
  readonly needed: boolean | null;
  /** They are in a set that can all go together. Null when `needed` is. */
  readonly removable: boolean | null;
  /** They name a stage that nothing relies on, and `enough` would do. Null if that is not known. */
  readonly tooWide: boolean | null;
  readonly enough: DependencyNames | null;
  /** The recording replayed as it is, and with these removed or narrowed. Null if that was not timed. */
  readonly cost: SyncCost | null;
  readonly reason: string;
}

export interface BarrierReport extends Coverage, Changes<KernelBarrier> {
  readonly barriers: readonly KernelBarrier[];
  readonly kernels: readonly BarrierKernel[];
  readonly implied: readonly ImpliedBarriers[];
  readonly recorded: readonly RecordedBarriers[];
  /** The same for all of `recorded` together, and why that was not timed if there was something to time. */
  readonly cost: SyncCost | null;
  readonly costProblem: string | null;
  /** What `revealed` assumes. */
  readonly subgroupSize: number;
  /** How many a GPU ran, with the simulator on a few of their workgroups. */
  readonly screenedLaunches: number;
  /** No question is open. */
  readonly conclusive: boolean;
}

export function describeBarrier(barrier: KernelBarrier): string {
  const { kernel, name, needed } = barrier;
  const verdict = needed === null ? 'not judged' : needed ? 'needed' : 'not needed';
  return `${name} in ${kernel}, ${verdict} (${describeLine(barrier)})`;
}

export function verdictOf({ needed, removable, tooWide }: RecordedBarriers): string {
  if (needed === null) return 'unknown';
  if (removable) return 'removable';
  return `${needed ? 'needed' : 'needless alone'}${tooWide ? ', too wide' : ''}`;
}

export function describeCost(cost: SyncCost | null): string {
  if (!cost) return '';
  const saved = cost.recordedNs - cost.changedNs;
  return cost.withinNoise ? 'within noise' : saved > 0 ? formatDuration(saved) : 'none';
}

function countOf(rows: readonly RecordedBarriers[], matches: (row: RecordedBarriers) => boolean | null): number {
  return rows.reduce((sum, row) => sum + (matches(row) ? row.count : 0), 0);
}

/** A sentence on the verdicts, and one on the cost. */
export function summarizeRecorded({ recorded, cost, costProblem }: BarrierReport): string[] {
  if (recorded.length === 0) return ['The program recorded no barrier.'];
  const count = (matches: Parameters<typeof countOf>[1]): string => formatCount(countOf(recorded, matches));
  const verdicts =
    `${plural(
      countOf(recorded, () => true),
      'recorded barrier',
    )}: ${count(({ needed }) => needed)} needed, ` +
    `${count(({ needed }) => needed === false)} needless alone, ${count(({ needed }) => needed === null)} unknown. ` +
    `${count(({ removable }) => removable)} can go together, and ${count(({ tooWide }) => tooWide)} can be narrowed.`;
  if (!cost) return costProblem === null ? [verdicts] : [verdicts, `Their cost was not measured. ${costProblem}`];
  const { recordedNs, changedNs, repeats, withinNoise } = cost;
  return [
    verdicts,
    `Replayed, the recording takes ${formatDuration(recordedNs)} as it is and ${formatDuration(changedNs)} with those changes ` +
      `(medians of ${repeats}${withinNoise ? '; the difference may be noise' : ''}).`,
  ];
}

/** What was not examined or could not be answered, as phrases. */
export function openQuestions(report: Coverage & Pick<BarrierReport, 'barriers' | 'implied' | 'recorded'>): string[] {
  const unknown = report.barriers.filter(({ needed }) => needed === null).length;
  const implied = report.implied.reduce((sum, group) => sum + (group.dependency === 'unchecked' ? group.count : 0), 0);
  const recorded = countOf(report.recorded, ({ needed }) => needed === null);
  return [
    ...gapsIn(report),
    unknown > 0 && `${plural(unknown, 'barrier')} not judged`,
    implied > 0 && `${plural(implied, 'implied barrier')} unchecked`,
    recorded > 0 && `${plural(recorded, 'recorded barrier')} not judged`,
  ].filter((question) => question !== false);
}
