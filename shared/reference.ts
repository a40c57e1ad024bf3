/** What holding a buffer against a reference array gives. */
import type { Scalar } from './data-type.ts';
import { formatCount, plural } from './format.ts';

export interface ReferenceElement {
  /** Into the reference in C's order, and by its axes. */
  readonly index: number;
  readonly at: readonly number[];
  /** NaN, infinities and integers past 2^53 are strings. */
  readonly got: number | string;
  readonly expected: number | string;
}

/** The launch that last wrote an element, if one did, and where it put it before any copy. */
interface Writer {
  readonly launch: number | null;
  readonly written: { readonly buffer: number; readonly offset: number };
}

export interface ReferenceComparison {
  readonly equal: boolean;
  readonly differing: number;
  readonly total: number;
  readonly shape: readonly number[];
  readonly as: Scalar;
  /** Null for integers. */
  readonly tolerance: number | null;
  /** The differing element with the largest error. */
  readonly worst: (ReferenceElement & Writer) | null;
  /** The largest over all finite pairs. `ulps` counts steps of the buffer's type, and is null for integers. */
  readonly errors: { readonly absolute: number; readonly relative: number; readonly ulps: number | null };
  /** What the differing elements have in common, in sentences. */
  readonly patterns: readonly string[];
}

/** In sentences. */
export function describeReference(buffer: string, file: string, result: ReferenceComparison): string[] {
  const { differing, total, worst, errors, patterns, tolerance } = result;
  const short = (value: number): string =>
    value >= 1000 ? formatCount(Math.round(value)) : String(Number(value.toPrecision(3)));
  const within = tolerance && errors.absolute > 0 ? `, within a tolerance of ${tolerance}` : '';
  const ulps = errors.ulps === null ? '' : `, ${plural(errors.ulps, 'ULP')}`;
  const writer = worst?.launch === null ? 'No launch wrote it.' : `Launch ${worst?.launch} wrote it.`;
  return [
    worst
      ? `${formatCount(differing)} of ${plural(total, 'value')} of ${buffer} differ from ${file}.`
      : `All ${plural(total, 'value')} of ${buffer} agree with ${file}${within}.`,
    ...patterns,
    ...(errors.absolute > 0
      ? [`Largest errors: ${short(errors.absolute)} absolute, ${short(errors.relative)} relative${ulps}.`]
      : []),
    ...(worst
      ? [`The worst is [${worst.at.join(', ')}], which is ${worst.got} and should be ${worst.expected}. ${writer}`]
      : []),
  ];
}
