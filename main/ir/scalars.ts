/** What a scalar's kind and width mean for its values. */
import { SCALAR_SIZES, type Scalar } from '../../shared/data-type.ts';
import { clamp, roundToF16 } from './float-functions.ts';

export type AnyScalar = Scalar | 'bool';
export type ScalarKind = 'bool' | 'uint' | 'sint' | 'float';
/** An integer of 64 bits is a bigint, and a float is a double that has been rounded to its type. */
export type ScalarValue = number | boolean | bigint;

const KINDS: Readonly<Record<string, ScalarKind>> = { b: 'bool', u: 'uint', i: 'sint', f: 'float' };
/** With the leading bit that is not stored. */
const SIGNIFICANT_BITS: Readonly<Record<number, number>> = { 16: 11, 32: 24, 64: 53 };
const LARGEST_F16 = 65504;

export function kindOf(scalar: AnyScalar): ScalarKind {
  return KINDS[scalar.charAt(0)] as ScalarKind;
}

export function isWhole(scalar: AnyScalar): boolean {
  return kindOf(scalar) === 'uint' || kindOf(scalar) === 'sint';
}

/** In memory, where a bool takes a word. */
export function bytesOf(scalar: AnyScalar): number {
  return scalar === 'bool' ? 4 : SCALAR_SIZES[scalar];
}

export function bitsOf(scalar: AnyScalar): number {
  return 8 * bytesOf(scalar);
}

export function unsignedOf(bits: number): Scalar {
  return `u${bits}` as Scalar;
}

export function isBigInteger(scalar: AnyScalar): boolean {
  return scalar === 'u64' || scalar === 'i64';
}

type Fit = (value: never) => ScalarValue;

const FITS: Readonly<Record<AnyScalar, Fit>> = {
  bool: Boolean,
  u8: (x: number) => x & 0xff,
  i8: (x: number) => (x << 24) >> 24,
  u16: (x: number) => x & 0xffff,
  i16: (x: number) => (x << 16) >> 16,
  u32: (x: number) => x >>> 0,
  i32: (x: number) => x | 0,
  u64: (x: bigint) => BigInt.asUintN(64, x),
  i64: (x: bigint) => BigInt.asIntN(64, x),
  f16: roundToF16,
  f32: Math.fround,
  f64: (x: number) => x,
};

/** Wraps an integer, or rounds a float. */
export function fit(scalar: AnyScalar, value: ScalarValue): ScalarValue {
  const held = isBigInteger(scalar) ? BigInt(value) : Number(value);
  return FITS[scalar](held as never);
}

/** The lowest and the highest integer that both a float type and an integer type can hold. */
export function commonRange(float: AnyScalar, integer: AnyScalar): [low: number, high: number] {
  const isSigned = kindOf(integer) === 'sint';
  const bits = bitsOf(integer) - Number(isSigned);
  const largest = float === 'f16' ? LARGEST_F16 : Infinity;
  const lastStep = 2 ** Math.max(0, bits - (SIGNIFICANT_BITS[bitsOf(float)] as number));
  return [isSigned ? -Math.min(2 ** bits, largest) : 0, Math.min(2 ** bits - lastStep, largest)];
}

/** A double that rounds to a shorter float as the integer itself would: the bits that it cannot keep set its last. */
function roundedToOdd(x: bigint): number {
  const isExact = x >= -(2n ** 53n) && x <= 2n ** 53n;
  return Number(isExact || (x & 0x7ffn) === 0n ? x : (x & ~0x7ffn) | 0x800n);
}

/** Integers wrap, and a float saturates at the last integer that both types can hold. */
export function conversion(from: AnyScalar, to: AnyScalar): (value: ScalarValue) => ScalarValue {
  if (to === 'bool') return (value) => Number(value) !== 0;
  if (kindOf(to) === 'float')
    return (value) => fit(to, typeof value === 'bigint' && to !== 'f64' ? roundedToOdd(value) : value);
  if (kindOf(from) !== 'float')
    return (value) => fit(to, typeof value === 'bigint' ? BigInt.asIntN(bitsOf(to), value) : value);
  const [low, high] = commonRange(from, to);
  return (value) => fit(to, Number.isNaN(value) ? 0 : Math.trunc(clamp(value as number, low, high)));
}

/** Undefined for a text that is not exactly one of its values, though a float may be rounded. */
export function parseScalar(scalar: AnyScalar, text: string): ScalarValue | undefined {
  const kind = kindOf(scalar);
  if (kind === 'bool')
    return { true: true, 1: true, false: false, 0: false }[/^(true|false|0|1)$/.exec(text)?.[0] ?? ''];
  if (kind === 'float') {
    const value = fit(scalar, text === '' ? NaN : Number(text));
    return Number.isFinite(value) ? value : undefined;
  }
  if (!/^-?\d+$/.test(text)) return undefined;
  const value = fit(scalar, isBigInteger(scalar) ? BigInt(text) : Number(text));
  return BigInt(value) === BigInt(text) ? value : undefined;
}
