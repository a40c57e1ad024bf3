/** What holding a buffer against a reference array gives. */
import type { Scalar } from './data-type.ts';

export interface ReferenceElement {
  /** Into the reference in C's order, and by its axes. */
  readonly index: number;
  readonly at: readonly number[];
  /** NaN, infinities and integers past 2^53 are strings. */
  readonly got: number | string;
  readonly expected: number | string;
}

export interface ReferenceComparison {
  readonly equal: boolean;
  readonly differing: number;
  readonly total: number;
  readonly shape: readonly number[];
  readonly as: Scalar;
  /** Null for integers. */
  readonly tolerance: number | null;
  /** The differing element with the largest error, and the launch that last wrote it, if one did. */
  readonly worst: (ReferenceElement & { readonly launch: number | null }) | null;
  /** The largest over all finite pairs. `ulps` counts steps of the buffer's type, and is null for integers. */
  readonly errors: { readonly absolute: number; readonly relative: number; readonly ulps: number | null };
  /** What the differing elements have in common, in sentences. */
  readonly patterns: readonly string[];
}
