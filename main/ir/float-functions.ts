/** The operations on floats that `Math` lacks or defines otherwise. They compute in doubles, and the caller rounds. */

const F16_LEAST_NORMAL = 2 ** -14;
/** Halfway from the largest f16 to the next power of two. */
const F16_OVERFLOW = 65520;
/** Between the exponents of f32 and f16, where an f32 has its own. */
const BIAS_GAP = (127 - 15) << 23;
const asF32 = new Float32Array(1);
const asBits = new Int32Array(asF32.buffer);

/** Ties go to the even neighbour. */
export function round(x: number): number {
  const nearest = Math.round(x);
  return nearest - x === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

export function frexp(x: number): [fraction: number, exponent: number] {
  if (x === 0 || !Number.isFinite(x)) return [x, 0];
  let exponent = Math.floor(Math.log2(Math.abs(x))) + 1;
  // log2 can be off by one next to a power of two.
  const estimate = Math.abs(ldexp(x, -exponent));
  if (estimate < 0.5) exponent--;
  else if (estimate >= 1) exponent++;
  return [ldexp(x, -exponent), exponent];
}

export function ldexp(x: number, exponent: number): number {
  // In two steps, because the power alone may be out of range when the product is not.
  const half = Math.trunc(exponent / 2);
  return x === 0 ? x : x * 2 ** half * 2 ** (exponent - half);
}

/** Adding a large number and taking it away again leaves the rounding to the hardware, ties to even. */
export function roundToF16(x: number): number {
  const magnitude = Math.abs(x);
  if (magnitude < F16_LEAST_NORMAL) return Math.sign(x) * (magnitude + 2 ** 28 - 2 ** 28);
  if (magnitude < F16_OVERFLOW) {
    const large = x * (2 ** 42 + 1);
    return large - (large - x);
  }
  return Number.isNaN(x) ? x : x * Infinity;
}

export function f16ToBits(x: number): number {
  if (Number.isNaN(x)) return 0x7e00;
  const magnitude = Math.abs((asF32[0] = roundToF16(x)));
  const bits = asBits[0] as number;
  const sign = (bits >> 16) & 0x8000;
  if (magnitude < F16_LEAST_NORMAL) return sign | (magnitude * 2 ** 24);
  return sign | (magnitude === Infinity ? 0x7c00 : ((bits & 0x7fffffff) - BIAS_GAP) >> 13);
}

export function f16FromBits(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const rest = bits & 0x7fff;
  if (rest < 0x400) return sign * rest * 2 ** -24;
  if (rest >= 0x7c00) return rest > 0x7c00 ? NaN : sign * Infinity;
  asBits[0] = (rest << 13) + BIAS_GAP;
  return sign * (asF32[0] as number);
}

/** Unlike `Math.min`, ignores one NaN. */
export function min(a: number, b: number): number {
  return b < a || Number.isNaN(a) ? b : a;
}

export function max(a: number, b: number): number {
  return a < b || Number.isNaN(a) ? b : a;
}

export function clamp(x: number, low: number, high: number): number {
  return min(max(x, low), high);
}

/** GPUs compute this through `log2(base)`, so even a whole power of a negative base is outside its domain. */
export function pow(base: number, exponent: number): number {
  return base < 0 ? NaN : base ** exponent;
}
