/** The bit and packing builtins. An i32 is a signed JavaScript number and a u32 an unsigned one, going in and coming out. */
import { clamp, f16FromBits, f16ToBits, type Vector } from './float-functions.ts';

export function countOneBits(x: number): number {
  const pairs = x - ((x >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function countTrailingZeros(x: number): number {
  return x === 0 ? 32 : 31 - Math.clz32(x & -x);
}

export function firstLeadingBitI32(x: number): number {
  return 31 - Math.clz32(x < 0 ? ~x : x);
}

export function firstLeadingBitU32(x: number): number {
  return (31 - Math.clz32(x)) >>> 0;
}

export function firstTrailingBitI32(x: number): number {
  return 31 - Math.clz32(x & -x);
}

export function firstTrailingBitU32(x: number): number {
  return firstTrailingBitI32(x) >>> 0;
}

export function reverseBitsI32(x: number): number {
  let reversed = 0;
  for (let bit = 0; bit < 32; bit++) reversed = (reversed << 1) | ((x >>> bit) & 1);
  return reversed;
}

export function reverseBitsU32(x: number): number {
  return reverseBitsI32(x) >>> 0;
}

export function extractBitsI32(x: number, offset: number, count: number): number {
  const width = Math.min(count, 32 - offset);
  return width <= 0 ? 0 : (x << (32 - offset - width)) >> (32 - width);
}

export function extractBitsU32(x: number, offset: number, count: number): number {
  const width = Math.min(count, 32 - offset);
  return width <= 0 ? 0 : (x << (32 - offset - width)) >>> (32 - width);
}

export function insertBitsI32(x: number, bits: number, offset: number, count: number): number {
  const width = Math.min(count, 32 - offset);
  const mask = width <= 0 ? 0 : (-1 >>> (32 - width)) << offset;
  return (x & ~mask) | ((bits << offset) & mask);
}

export function insertBitsU32(x: number, bits: number, offset: number, count: number): number {
  return insertBitsI32(x, bits, offset, count) >>> 0;
}

export function dotI32(a: Vector, b: Vector): number {
  return a.reduce((sum, x, i) => (sum + Math.imul(x, b[i] ?? 0)) | 0, 0);
}

export function dotU32(a: Vector, b: Vector): number {
  return dotI32(a, b) >>> 0;
}

/** Shares 32 bits equally among the fields, the first in the lowest bits. */
export function pack(fields: Vector): number {
  const width = 32 / fields.length;
  return fields.reduce((word, field, i) => insertBitsU32(word, field, i * width, width), 0);
}

export function unpackUnsigned(word: number, count: number): Vector {
  return Array.from({ length: count }, (_, i) => extractBitsU32(word, (i * 32) / count, 32 / count));
}

export function unpackSigned(word: number, count: number): Vector {
  return Array.from({ length: count }, (_, i) => extractBitsI32(word, (i * 32) / count, 32 / count));
}

export function packUnorm(vector: Vector): number {
  const scale = 2 ** (32 / vector.length) - 1;
  return pack(vector.map((x) => Math.floor(0.5 + Math.fround(scale * clamp(x, 0, 1)))));
}

export function packSnorm(vector: Vector): number {
  const scale = 2 ** (32 / vector.length - 1) - 1;
  return pack(vector.map((x) => Math.floor(0.5 + Math.fround(scale * clamp(x, -1, 1)))));
}

export function unpackUnorm(word: number, count: number): Vector {
  return unpackUnsigned(word, count).map((field) => field / (2 ** (32 / count) - 1));
}

export function unpackSnorm(word: number, count: number): Vector {
  return unpackSigned(word, count).map((field) => Math.max(field / (2 ** (32 / count - 1) - 1), -1));
}

export function pack2x16float(vector: Vector): number {
  return pack(vector.map(f16ToBits));
}

export function unpack2x16float(word: number): Vector {
  return unpackUnsigned(word, 2).map(f16FromBits);
}
