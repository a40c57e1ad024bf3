/** The bit builtins, on 32-bit integers. The caller wraps each result to its type. */

export function countOneBits(x: number): number {
  const pairs = x - ((x >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function firstTrailingBit(x: number): number {
  return 31 - Math.clz32(x & -x);
}

export function countTrailingZeros(x: number): number {
  return x === 0 ? 32 : firstTrailingBit(x);
}

export function reverseBits(x: number): number {
  let reversed = 0;
  for (let bit = 0; bit < 32; bit++) reversed = (reversed << 1) | ((x >>> bit) & 1);
  return reversed;
}

export function extractSigned(x: number, offset: number, count: number): number {
  const width = Math.min(count, 32 - offset);
  return width <= 0 ? 0 : (x << (32 - offset - width)) >> (32 - width);
}

export function extractUnsigned(x: number, offset: number, count: number): number {
  const width = Math.min(count, 32 - offset);
  return width <= 0 ? 0 : (x << (32 - offset - width)) >>> (32 - width);
}

export function insertBits(x: number, bits: number, offset: number, count: number): number {
  const width = Math.min(count, 32 - offset);
  const mask = width <= 0 ? 0 : (-1 >>> (32 - width)) << offset;
  return (x & ~mask) | ((bits << offset) & mask);
}
