import type { Scalar } from './data-type.ts';

function halfToNumber(bits: number): number {
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  const special = fraction === 0 ? Infinity : NaN;
  const finite = exponent === 0 ? fraction * 2 ** -24 : (fraction + 1024) * 2 ** (exponent - 25);
  return (bits & 0x8000 ? -1 : 1) * (exponent === 0x1f ? special : finite);
}

export const READ_SCALAR: Readonly<Record<Scalar, (view: DataView, offset: number) => number | bigint>> = {
  u8: (view, offset) => view.getUint8(offset),
  i8: (view, offset) => view.getInt8(offset),
  u16: (view, offset) => view.getUint16(offset, true),
  i16: (view, offset) => view.getInt16(offset, true),
  f16: (view, offset) => halfToNumber(view.getUint16(offset, true)),
  u32: (view, offset) => view.getUint32(offset, true),
  i32: (view, offset) => view.getInt32(offset, true),
  f32: (view, offset) => view.getFloat32(offset, true),
  u64: (view, offset) => view.getBigUint64(offset, true),
  i64: (view, offset) => view.getBigInt64(offset, true),
  f64: (view, offset) => view.getFloat64(offset, true),
};

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** The shortest text that tells this value from its neighbours in its own type. */
export function formatScalar(value: number | bigint, scalar: Scalar): string {
  if (Object.is(value, -0)) return '-0';
  if (typeof value === 'bigint' || !Number.isFinite(value)) return String(value);
  let short = scalar === 'f16' ? Number(value.toPrecision(5)) : value;
  for (let digits = 9; scalar === 'f32' && digits >= 6; digits--) {
    const shorter = Number(value.toPrecision(digits));
    if (Math.fround(shorter) === value) short = shorter;
  }
  return short !== 0 && Math.abs(short) < 1e-4 ? short.toExponential() : String(short);
}

/** JSON has no NaN or infinity, and its readers round large integers. */
export function fitsJson(value: number | bigint): boolean {
  return typeof value === 'bigint' ? Number.isSafeInteger(Number(value)) : Number.isFinite(value);
}

/** A string where no number fits. */
export function scalarInJson(value: number | bigint, scalar: Scalar): number | string {
  const text = formatScalar(value, scalar);
  return fitsJson(value) ? Number(text) : text;
}

export function formatByte(byte: number): string {
  return byte.toString(16).padStart(2, '0');
}

/** The element type of an upload's typed array. */
export const ARRAY_SCALARS: Readonly<Record<string, Scalar>> = {
  Uint8Array: 'u8',
  Uint8ClampedArray: 'u8',
  Int8Array: 'i8',
  Uint16Array: 'u16',
  Int16Array: 'i16',
  Float16Array: 'f16',
  Uint32Array: 'u32',
  Int32Array: 'i32',
  Float32Array: 'f32',
  BigUint64Array: 'u64',
  BigInt64Array: 'i64',
  Float64Array: 'f64',
};
