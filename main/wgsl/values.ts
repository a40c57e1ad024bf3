/** Values of WGSL's types as plain JavaScript, and the conversions between them. */
import { clamp, f16FromBits, f16ToBits, roundToF16 } from './float-functions.ts';
import { ABSTRACT_FLOAT, ABSTRACT_INT, BOOL, F16, F32, I32, isFloat, isIndexable, partType, U32 } from './types.ts';
import type { ScalarType, Type, VectorType } from './types.ts';

/** A bigint is an AbstractInt, so a compiled kernel has none. */
export type ScalarValue = number | boolean | bigint;
/** A composite lists its components, columns, elements or members. */
export type Value = ScalarValue | readonly Value[];

export function isComposite(value: Value): value is readonly Value[] {
  return typeof value === 'object';
}

/** A scalar is its own only part. */
export function partsOf(value: Value): readonly Value[] {
  return isComposite(value) ? value : [value];
}

export function zeroValue(type: Type): Value {
  if (type.kind === 'struct') return type.members.map((member) => zeroValue(member.type));
  if (isIndexable(type)) return new Array<Value>(type.count ?? 0).fill(zeroValue(type.element));
  return type === BOOL ? false : type === ABSTRACT_INT ? 0n : 0;
}

/** Rounds a double to a float type. */
export function roundTo(type: Type, x: number): number {
  return type === F32 ? Math.fround(x) : type === F16 ? roundToF16(x) : x;
}

/** Rounds every float in a result that was computed in doubles. */
export function roundValue(value: Value, type: Type): Value {
  if (isComposite(value)) return value.map((part, i) => roundValue(part, partType(type, i)));
  return typeof value === 'number' ? roundTo(type, value) : value;
}

/** Floats saturate at the last integer that both types can hold. */
export function floatToInteger(x: number, from: ScalarType, to: ScalarType): number {
  if (Number.isNaN(x)) return 0;
  const limit = from === F16 ? 65504 : Infinity;
  const bounded = clamp(x, -limit, limit);
  if (to === U32) return clamp(bounded, 0, from === ABSTRACT_FLOAT ? 0xffffffff : 0xffffff00) >>> 0;
  return clamp(bounded, -0x80000000, from === ABSTRACT_FLOAT ? 0x7fffffff : 0x7fffff80) | 0;
}

export function convertScalar(value: ScalarValue, from: ScalarType, to: ScalarType): ScalarValue {
  if (from === to) return value;
  const x = Number(value);
  if (to === BOOL) return x !== 0;
  if (isFloat(to)) return roundTo(to, x);
  if (isFloat(from)) return floatToInteger(x, from, to);
  return to === U32 ? x >>> 0 : x | 0;
}

/** Whether an abstract number is within a concrete type's range. */
export function fits(value: ScalarValue, type: ScalarType): boolean {
  const x = Number(value);
  if (type === I32) return x === (x | 0);
  if (type === U32) return x === x >>> 0;
  return Number.isFinite(roundTo(type, x));
}

const scratch = new DataView(new ArrayBuffer(16));

const ENCODINGS = {
  i32: {
    read: (at: number) => scratch.getInt32(at, true),
    write: (at: number, x: number) => scratch.setInt32(at, x, true),
  },
  u32: {
    read: (at: number) => scratch.getUint32(at, true),
    write: (at: number, x: number) => scratch.setUint32(at, x, true),
  },
  f32: {
    read: (at: number) => scratch.getFloat32(at, true),
    write: (at: number, x: number) => scratch.setFloat32(at, x, true),
  },
  f16: {
    read: (at: number) => f16FromBits(scratch.getUint16(at, true)),
    write: (at: number, x: number) => scratch.setUint16(at, f16ToBits(x), true),
  },
};

/** The two types have the same size. A NaN's payload is not kept, as JavaScript numbers do not promise to. */
export function bitcastValue(value: Value, from: ScalarType | VectorType, to: ScalarType | VectorType): Value {
  const source = from.kind === 'vector' ? from.element : from;
  const target = to.kind === 'vector' ? to.element : to;
  if (source.scalar === 'bool' || target.scalar === 'bool') throw new Error('A bool has no bits to cast');
  const { write } = ENCODINGS[source.scalar];
  const { read } = ENCODINGS[target.scalar];
  partsOf(value).forEach((part, i) => write(i * source.size, Number(part)));
  return to.kind === 'scalar' ? read(0) : Array.from({ length: to.count }, (_, i) => read(i * target.size));
}
