/**
 * The operations on scalars that every builtin and operator comes down to, and what each computes. Integers wrap,
 * dividing by zero gives the dividend, and a shift's count is a u32 taken modulo the width.
 */
import * as bits from './bit-functions.ts';
import * as floats from './float-functions.ts';
import { bitsOf, conversion, fit, isBigInteger, kindOf, type AnyScalar, type ScalarValue } from './scalars.ts';

/** The IR's types, not TypeScript's, guarantee that the arguments suit the function. */
type Implementation = (...args: never[]) => ScalarValue;

const COMPARISONS = {
  '==': (a: number, b: number) => a === b,
  '!=': (a: number, b: number) => a !== b,
  '<': (a: number, b: number) => a < b,
  '<=': (a: number, b: number) => a <= b,
  '>': (a: number, b: number) => a > b,
  '>=': (a: number, b: number) => a >= b,
};

/** These work on bigints as they do on numbers. */
const ON_ANY = {
  ...COMPARISONS,
  move: (x: number) => x,
  select: (reject: number, accept: number, condition: boolean) => (condition ? accept : reject),
  '+': (a: number, b: number) => a + b,
  '-': (a: number, b: number) => a - b,
  '*': (a: number, b: number) => a * b,
  '/': (a: number, b: number) => (b ? a / b : a),
  '%': (a: number, b: number) => (b ? a % b : b),
  '&': (a: number, b: number) => a & b,
  '|': (a: number, b: number) => a | b,
  '^': (a: number, b: number) => a ^ b,
  '~': (x: number) => ~x,
  '!': (x: boolean) => !x,
  negate: (x: number) => -x,
  abs: (x: number) => (x < 0 ? -x : x),
  sign: (x: number) => Math.sign(Number(x)),
  min: floats.min,
  max: floats.max,
};

/** Results are doubles, which is within the accuracy that any language asks of a shorter float. */
const FLOAT_FUNCTIONS = {
  acos: Math.acos,
  acosh: Math.acosh,
  asin: Math.asin,
  asinh: Math.asinh,
  atan: Math.atan,
  atan2: Math.atan2,
  atanh: Math.atanh,
  ceil: Math.ceil,
  cos: Math.cos,
  cosh: Math.cosh,
  exp: Math.exp,
  exp2: (x: number) => 2 ** x,
  floor: Math.floor,
  fma: (a: number, b: number, c: number) => a * b + c,
  inverseSqrt: (x: number) => 1 / Math.sqrt(x),
  ldexp: (x: number, exponent: number | bigint) => floats.ldexp(x, Number(exponent)),
  log: Math.log,
  log2: Math.log2,
  pow: floats.pow,
  round: floats.round,
  sin: Math.sin,
  sinh: Math.sinh,
  sqrt: Math.sqrt,
  tan: Math.tan,
  tanh: Math.tanh,
  trunc: Math.trunc,
};

const ON_FLOATS = {
  ...FLOAT_FUNCTIONS,
  '/': (a: number, b: number) => a / b,
  '%': (a: number, b: number) => a % b,
  abs: Math.abs,
  frexpFraction: (x: number) => floats.frexp(x)[0],
  frexpExponent: (x: number) => floats.frexp(x)[1],
};

/** They take 32-bit integers only, as in both WGSL and Vulkan. */
const BIT_FUNCTIONS = {
  countLeadingZeros: Math.clz32,
  countOneBits: bits.countOneBits,
  countTrailingZeros: bits.countTrailingZeros,
  firstLeadingBit: (x: number) => 31 - Math.clz32(x < 0 ? ~x : x),
  firstTrailingBit: bits.firstTrailingBit,
  reverseBits: bits.reverseBits,
  extractBits: bits.extractUnsigned,
  insertBits: bits.insertBits,
};

const ON_ANY_NUMBER = ['select', 'abs', 'sign', 'min', 'max'] as const;

export type BinaryOperator = keyof typeof COMPARISONS | '+' | '-' | '*' | '/' | '%' | '&' | '|' | '^' | '<<' | '>>';
export type UnaryOperator = '-' | '~' | '!';
/** The builtins that are one primitive for each component. */
export type ScalarBuiltin = (typeof ON_ANY_NUMBER)[number] | keyof typeof FLOAT_FUNCTIONS | keyof typeof BIT_FUNCTIONS;
/** `convert` and `bitcast` go to the result's type, and a bitcast keeps the width. */
export type Primitive =
  BinaryOperator | ScalarBuiltin | keyof typeof ON_ANY | keyof typeof ON_FLOATS | 'convert' | 'bitcast';

export function isComparison(primitive: Primitive): boolean {
  return primitive in COMPARISONS;
}

export function isBitFunction(primitive: Primitive): boolean {
  return primitive in BIT_FUNCTIONS;
}

export function isScalarBuiltin(name: string): name is ScalarBuiltin {
  return ON_ANY_NUMBER.some((each) => each === name) || name in FLOAT_FUNCTIONS || name in BIT_FUNCTIONS;
}

function onIntegers(scalar: AnyScalar): Partial<Record<Primitive, Implementation>> {
  const mask = bitsOf(scalar) - 1;
  if (isBigInteger(scalar)) {
    return {
      '<<': (x: bigint, count: number) => x << BigInt(count & mask),
      '>>': (x: bigint, count: number) => x >> BigInt(count & mask),
    };
  }
  const isSigned = kindOf(scalar) === 'sint';
  return {
    ...BIT_FUNCTIONS,
    '*': Math.imul,
    '<<': (x: number, count: number) => x << (count & mask),
    '>>': (x: number, count: number) => (isSigned ? x >> (count & mask) : x >>> (count & mask)),
    extractBits: isSigned ? bits.extractSigned : bits.extractUnsigned,
  };
}

const scratch = new DataView(new ArrayBuffer(8));

/** A NaN's payload may be lost, as JavaScript numbers do not promise to keep it. */
function bitcast(from: AnyScalar, to: AnyScalar): Implementation {
  if (from === 'f16') return floats.f16ToBits;
  if (to === 'f16') return (x: number) => floats.f16FromBits(x & 0xffff);
  if (from === 'f32') return (x: number) => (scratch.setFloat32(0, x), scratch.getInt32(0));
  if (to === 'f32') return (x: number) => (scratch.setInt32(0, x), scratch.getFloat32(0));
  if (from === 'f64') return (x: number) => (scratch.setFloat64(0, x), scratch.getBigInt64(0));
  return to === 'f64' ? (x: bigint) => (scratch.setBigInt64(0, x), scratch.getFloat64(0)) : ON_ANY.move;
}

/** For a first operand of type `from`. The caller fits the result to `to`. */
export function implementationOf(
  primitive: Primitive,
  from: AnyScalar,
  to: AnyScalar,
): (...args: ScalarValue[]) => ScalarValue {
  const casts = { convert: conversion, bitcast };
  const all = { ...ON_ANY, ...(kindOf(from) === 'float' ? ON_FLOATS : onIntegers(from)) };
  const found =
    primitive === 'convert' || primitive === 'bitcast'
      ? casts[primitive](from, to)
      : (all as Partial<Record<Primitive, Implementation>>)[primitive];
  if (!found) throw new Error(`${primitive} does not take ${from}`);
  return found as (...args: ScalarValue[]) => ScalarValue;
}

const fitted = new Map<string, (...args: ScalarValue[]) => ScalarValue>();

/** The same, with its result wrapped or rounded. */
export function exactly(primitive: Primitive, from: AnyScalar, to: AnyScalar): (...args: ScalarValue[]) => ScalarValue {
  const key = `${primitive} ${from} ${to}`;
  let found = fitted.get(key);
  if (found) return found;
  const implementation = implementationOf(primitive, from, to);
  fitted.set(key, (found = (...args) => fit(to, implementation(...args))));
  return found;
}
