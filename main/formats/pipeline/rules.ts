/** Judges an entry of `Results`. */
import { SCALAR_SIZES, type Scalar } from '../../../shared/data-type.ts';
import type { DifferingValue, Expectation } from '../../../shared/pipeline.ts';
import { formatScalar, READ_SCALAR, viewOf } from '../../../shared/scalars.ts';
import type { TestResult } from './test-file.ts';
import { FORMATS } from './values.ts';

const MOST_EXAMPLES = 8;
/** Halves must keep their subnormals. */
const LEAST_NORMAL: Partial<Record<Scalar, number>> = { f32: 2 ** -126, f64: 2 ** -1022 };

interface Value {
  readonly number: number | bigint;
  readonly bits: bigint;
}

function valueAt(view: DataView, offset: number, scalar: Scalar): Value {
  const unsigned = `u${8 * SCALAR_SIZES[scalar]}` as Scalar;
  return { number: READ_SCALAR[scalar](view, offset), bits: BigInt(READ_SCALAR[unsigned](view, offset)) };
}

/** Neighbouring floats get neighbouring numbers. */
function ordinal({ bits }: Value, scalar: Scalar): bigint {
  const sign = 1n << BigInt(8 * SCALAR_SIZES[scalar] - 1);
  return bits & sign ? sign - bits - 1n : bits;
}

function agrees(result: TestResult, scalar: Scalar, actual: Value, expected: Value): boolean {
  const { Rule, ULPT = 0, Epsilon = 0, ZeroTolerance, DenormMode } = result;
  if (Rule === 'BufferExact') return actual.bits === expected.bits;
  const [got, wanted] = [Number(actual.number), Number(expected.number)];
  if (got === wanted || (Number.isNaN(got) && Number.isNaN(wanted))) return true;
  if (Number.isNaN(got) || Number.isNaN(wanted)) return false;
  const mayFlush = DenormMode === 'Any' && Math.abs(wanted) < (LEAST_NORMAL[scalar] ?? 0);
  if (mayFlush && Object.is(got, wanted * 0)) return true;

  const round = scalar === 'f64' ? Number : Math.fround;
  const distance = round(Math.abs(got - wanted));
  if (Rule === 'BufferFloatEpsilon') return distance < round(Epsilon);
  const nearZero = round(ZeroTolerance);
  if (nearZero > 0 && Math.min(Math.abs(got), Math.abs(wanted)) <= nearZero) return distance <= nearZero;
  return Math.abs(Number(ordinal(actual, scalar) - ordinal(expected, scalar))) <= ULPT;
}

/** Both views have the layout of the test's file. */
export function agreesAt(result: TestResult, actual: DataView, expected: DataView, offset: number): boolean {
  const scalar = FORMATS[result.actual.Format];
  return agrees(result, scalar, valueAt(actual, offset, scalar), valueAt(expected, offset, scalar));
}

function describeRule({ Rule, ULPT, Epsilon }: TestResult): string {
  return Rule === 'BufferExact' ? 'exactly' : `within ${Rule === 'BufferFloatULP' ? `${ULPT} ULP` : Epsilon}`;
}

/** A last value may be cut short by a `FillSize`. */
function wholeValues(bytes: Uint8Array, size: number): DataView {
  return viewOf(Buffer.concat([bytes], size * Math.ceil(bytes.length / size)));
}

/** Both have the layout of the test's file, and so have the examples' offsets. */
export function judge(
  result: TestResult,
  actual: Uint8Array,
  expected: Uint8Array,
): Omit<Expectation, 'actual' | 'expected' | 'size' | 'packings'> {
  const { Format } = result.actual;
  const scalar = FORMATS[Format];
  const size = SCALAR_SIZES[scalar];
  const [left, right] = [wholeValues(actual, size), wholeValues(expected, size)];
  const examples: DifferingValue[] = [];
  let differing = 0;
  for (let offset = 0; offset < Math.min(actual.length, expected.length); offset += size) {
    const [got, wanted] = [valueAt(left, offset, scalar), valueAt(right, offset, scalar)];
    if (agrees(result, scalar, got, wanted) || differing++ >= MOST_EXAMPLES) continue;
    const showsBits = Format.startsWith('Hex') || Object.is(got.number, wanted.number);
    const show = ({ number, bits }: Value): string =>
      showsBits ? `0x${bits.toString(16)}` : formatScalar(number, scalar);
    examples.push({ index: offset / size, offset, actual: show(got), expected: show(wanted) });
  }
  return {
    name: result.Result,
    line: result.line,
    rule: describeRule(result),
    scalar,
    passed: differing === 0 && actual.length === expected.length,
    values: actual.length / size,
    expectedValues: expected.length / size,
    differing,
    examples,
  };
}
