/**
 * The floating-point builtins that `Math` lacks or defines otherwise. They compute in doubles and the caller rounds the
 * result to its type, which is within the accuracy that WGSL asks of each.
 */

export type Vector = readonly number[];
/** A list of columns. */
export type Matrix = readonly Vector[];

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

export function modf(x: number): [fraction: number, whole: number] {
  return [x - Math.trunc(x), Math.trunc(x)];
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

/** WGSL defines this through `log2(base)`, so even a whole power of a negative base is outside its domain. */
export function pow(base: number, exponent: number): number {
  return base < 0 ? NaN : base ** exponent;
}

export function mix(a: number, b: number, t: number): number {
  return a * (1 - t) + b * t;
}

export function smoothstep(edge0: number, edge1: number, x: number): number {
  const t = clamp((x - edge0) / (edge1 - edge0), 0, 1);
  return t * t * (3 - 2 * t);
}

function at(vector: Vector, index: number): number {
  return vector[index] ?? NaN;
}

export function dot(a: Vector, b: Vector): number {
  return a.reduce((sum, x, i) => sum + x * at(b, i), 0);
}

export function length(x: number | Vector): number {
  return typeof x === 'number' ? Math.abs(x) : Math.sqrt(dot(x, x));
}

export function distance(a: number | Vector, b: number | Vector): number {
  if (typeof a === 'number' || typeof b === 'number') return Math.abs(Number(a) - Number(b));
  return length(a.map((x, i) => x - at(b, i)));
}

export function normalize(vector: Vector): Vector {
  const size = length(vector);
  return vector.map((x) => x / size);
}

export function cross(a: Vector, b: Vector): Vector {
  return a.map((_, i) => at(a, (i + 1) % 3) * at(b, (i + 2) % 3) - at(a, (i + 2) % 3) * at(b, (i + 1) % 3));
}

export function faceForward(normal: Vector, incident: Vector, reference: Vector): Vector {
  return dot(incident, reference) < 0 ? normal : normal.map((x) => -x);
}

export function reflect(incident: Vector, normal: Vector): Vector {
  const scale = 2 * dot(normal, incident);
  return incident.map((x, i) => x - scale * at(normal, i));
}

export function refract(incident: Vector, normal: Vector, ratio: number): Vector {
  const cosine = dot(normal, incident);
  const k = 1 - ratio * ratio * (1 - cosine * cosine);
  return incident.map((x, i) => (k < 0 ? 0 : ratio * x - (ratio * cosine + Math.sqrt(k)) * at(normal, i)));
}

export function transpose(matrix: Matrix): Matrix {
  return (matrix[0] ?? []).map((_, row) => matrix.map((column) => at(column, row)));
}

export function determinant([first, ...rest]: Matrix): number {
  if (!first) return 1;
  const minor = (row: number): number => determinant(rest.map((column) => column.toSpliced(row, 1)));
  return first.reduce((sum, x, row) => sum + (row % 2 ? -x : x) * minor(row), 0);
}

export function vectorTimesMatrix(vector: Vector, matrix: Matrix): Vector {
  return matrix.map((column) => dot(vector, column));
}

export function matrixTimesVector(matrix: Matrix, vector: Vector): Vector {
  return vectorTimesMatrix(vector, transpose(matrix));
}

export function matrixTimesMatrix(left: Matrix, right: Matrix): Matrix {
  return right.map((column) => matrixTimesVector(left, column));
}
