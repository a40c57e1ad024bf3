/** What `barriers` reports. */
import { gapsIn, type Changes, type Coverage } from './coverage.ts';
import { describeLine, type FindingLocation } from './findings.ts';
import { plural } from './format.ts';
import type { Hazard } from './model.ts';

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

export interface BarrierReport extends Coverage, Changes<KernelBarrier> {
  readonly barriers: readonly KernelBarrier[];
  readonly kernels: readonly BarrierKernel[];
  readonly implied: readonly ImpliedBarriers[];
  /** What `revealed` assumes. */
  readonly subgroupSize: number;
  /** No question is open. */
  readonly conclusive: boolean;
}

export function describeBarrier(barrier: KernelBarrier): string {
  const { kernel, name, needed } = barrier;
  const verdict = needed === null ? 'not judged' : needed ? 'needed' : 'not needed';
  return `${name} in ${kernel}, ${verdict} (${describeLine(barrier)})`;
}

/** What was not examined or could not be answered, as phrases. */
export function openQuestions(report: Coverage & Pick<BarrierReport, 'barriers' | 'implied'>): string[] {
  const unknown = report.barriers.filter(({ needed }) => needed === null).length;
  const implied = report.implied.reduce((sum, group) => sum + (group.dependency === 'unchecked' ? group.count : 0), 0);
  return [
    ...gapsIn(report),
    unknown > 0 && `${plural(unknown, 'barrier')} not judged`,
    implied > 0 && `${plural(implied, 'implied barrier')} unchecked`,
  ].filter((question) => question !== false);
}
