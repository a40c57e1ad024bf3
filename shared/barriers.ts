/** What `barriers` reports. */
import type { FindingLocation, Unchecked } from './findings.ts';
import type { Hazard } from './model.ts';

/** A barrier call in a kernel's source. */
export interface KernelBarrier extends FindingLocation {
  readonly kernel: string;
  /** The first launch that was examined, or the one that needs it. */
  readonly launch: number;
  /** Such as `workgroupBarrier`. */
  readonly name: string;
  /** Whether a race appears without it alone. Null when no examined launch reached it. */
  readonly needed: boolean | null;
  /** Whether the output changes without it, with subgroups of the report's size. Null unless it is needed. */
  readonly revealed: boolean | null;
  /** It is one of a set that can all be removed together. */
  readonly removable: boolean;
  /** The race that appears, or why none does. */
  readonly reason: string;
}

export interface BarrierKernel {
  readonly kernel: string;
  readonly launch: number;
  readonly examinedLaunches: number;
  /** The lines of the barriers that can all be removed together. */
  readonly removable: readonly number[];
  /** Whether the output changes with every barrier removed. */
  readonly revealed: boolean;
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

export interface BarrierReport {
  readonly barriers: readonly KernelBarrier[];
  readonly kernels: readonly BarrierKernel[];
  readonly implied: readonly ImpliedBarriers[];
  /** What `revealed` assumes. */
  readonly subgroupSize: number;
  readonly unchecked: readonly Unchecked[];
}
