/** Holds a buffer's values against an array that the user worked out elsewhere. */
import { SCALAR_SIZES, type Scalar } from '../../../shared/data-type.ts';
import type { ReferenceComparison, ReferenceElement } from '../../../shared/reference.ts';
import { READ_SCALAR, scalarInJson, viewOf } from '../../../shared/scalars.ts';
import { coordinatesIn } from '../../../shared/shape.ts';
import { f16ToBits, roundToF16 } from '../../ir/float-functions.ts';
import { kindOf } from '../../ir/scalars.ts';
import { patternsOf } from './error-patterns.ts';
import { Tolerance, type Field } from './tolerance.ts';

export interface ReferenceArray {
  readonly scalar: Scalar;
  readonly shape: readonly number[];
  readonly count: number;
  /** In C's order. */
  at(index: number): number | bigint;
}

/** The bits after the point, and the smallest exponent. */
const FLOATS = { f16: [10, -14], f32: [23, -126], f64: [52, -1022] } as const;

function asFloats(reference: ReferenceArray, scalar: Field['scalar']): DataView {
  const { count } = reference;
  const floats =
    scalar === 'f16' ? new Uint16Array(count) : scalar === 'f32' ? new Float32Array(count) : new Float64Array(count);
  for (let i = 0; i < count; i++) {
    const value = Number(reference.at(i));
    floats[i] = scalar === 'f16' ? f16ToBits(roundToF16(value)) : value;
  }
  return new DataView(floats.buffer);
}

/** `bytes` has as many values as the reference, end to end. */
export function compareWithReference(
  bytes: Uint8Array,
  scalar: Scalar,
  reference: ReferenceArray,
  tolerance: number,
): Omit<ReferenceComparison, 'worst'> & { readonly worst: ReferenceElement | null } {
  const { count, shape } = reference;
  const [view, size, read] = [viewOf(bytes), SCALAR_SIZES[scalar], READ_SCALAR[scalar]];
  const float = kindOf(scalar) === 'float' ? (scalar as Field['scalar']) : undefined;
  const field = float && { scalar: float, first: 0, end: bytes.length, size, stride: size };
  const floats = float && new Tolerance(view, asFloats(reference, float), tolerance);
  const [digits, least] = FLOATS[float ?? 'f64'];

  const wrong = new Uint32Array(count);
  const errors = { absolute: 0, relative: 0, ulps: 0 };
  let [differing, worst, worstError] = [0, -1, -1];
  for (let i = 0; i < count; i++) {
    const [got, expected] = [read(view, i * size), reference.at(i)];
    // One may be a bigint and the other a number.
    if (got <= expected && got >= expected) continue;
    const error = Math.abs(float ? Number(got) - Number(expected) : Number(BigInt(got) - BigInt(expected)));
    if (Number.isFinite(error)) {
      const magnitude = Math.abs(Number(expected));
      errors.absolute = Math.max(errors.absolute, error);
      if (magnitude > 0) errors.relative = Math.max(errors.relative, error / magnitude);
      errors.ulps = Math.max(errors.ulps, error / 2 ** (Math.max(least, Math.floor(Math.log2(magnitude))) - digits));
    }
    if (field && floats?.accepts(field, i * size)) continue;
    wrong[differing++] = i;
    const rank = Number.isNaN(error) ? Infinity : error;
    if (rank > worstError) [worst, worstError] = [i, rank];
  }

  const share = float ? Math.max(tolerance, 2 ** (2 - digits)) : 2 ** -40;
  const patterns = patternsOf({
    ...{ wrong: wrong.subarray(0, differing) as never, shape, count },
    got: (index) => Number(read(view, index * size)),
    expected: (index) => Number(reference.at(index)),
    isClose: (a, b) => Math.abs(a - b) <= share * Math.max(Math.abs(a), Math.abs(b)),
  });
  return {
    ...{
      equal: differing === 0,
      differing,
      total: count,
      shape,
      as: scalar,
      tolerance: float ? tolerance : null,
      patterns,
    },
    worst:
      worst < 0
        ? null
        : {
            index: worst,
            at: coordinatesIn(shape, worst),
            got: scalarInJson(read(view, worst * size), scalar),
            expected: scalarInJson(reference.at(worst), reference.scalar),
          },
    errors: { ...errors, ulps: float ? Math.round(errors.ulps) : null },
  };
}
