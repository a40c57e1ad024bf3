// The results that WGSL's section "Floating Point Accuracy" allows, as intervals `[low, high]`.

/** Thrown for overflow, and outside the range for which an accuracy is given. */
export const OPEN = Symbol('WGSL leaves the result open');

export function given(condition) {
  if (!condition) throw OPEN;
}

const FORMATS = {
  f32: { bits: 24, least: 2 ** -126, most: 2 ** 128 - 2 ** 104 },
  f16: { bits: 11, least: 2 ** -14, most: 65504 },
};

export const exactly = (x) => [x, x];
export const hull = (...values) => [Math.min(...values), Math.max(...values)];
const magnitude = ([low, high]) => Math.max(-low, high);
const corners = (a, b, f) => hull(...a.flatMap((x) => b.map((y) => f(x, y))));

export function intervalsOf(scalar) {
  const { bits, least, most } = FORMATS[scalar];
  const choose = (f32, f16) => (scalar === 'f32' ? f32 : f16);
  const spacing = (x) => 2 ** (Math.floor(Math.log2(Math.max(Math.abs(x), least))) + 1 - bits);
  /** Where subnormals are flushed, the least normal number is the next after zero. */
  const ulp = (x) => (Math.abs(x) <= least ? least : spacing(x));

  /** Rounded either way, and perhaps flushed to zero. */
  function rounded([low, high]) {
    given(low >= -most && high <= most);
    const ends = [Math.floor(low / spacing(low)) * spacing(low), Math.ceil(high / spacing(high)) * spacing(high)];
    return ends.some((x) => Math.abs(x) < least) ? hull(...ends, 0) : ends;
  }
  const within = ([low, high], error) => rounded([low - error, high + error]);
  const ulps = (x, count) => within(x, count * ulp(magnitude(x)));
  const map = (x, f) => hull(...x.map(f));

  const add = (a, b) => rounded(corners(a, b, (x, y) => x + y));
  const sub = (a, b) => rounded(corners(a, b, (x, y) => x - y));
  const mul = (a, b) => rounded(corners(a, b, (x, y) => x * y));
  const isDivisor = (b) => b[0] * b[1] > 0 && b.every((y) => Math.abs(y) >= least && Math.abs(y) <= 1 / least);
  function div(a, b) {
    given(isDivisor(b));
    const quotient = corners(a, b, (x, y) => x / y);
    return ulps(quotient, 2.5);
  }
  /** In any order. */
  function sum(terms) {
    const [, size] = rounded(exactly(terms.reduce((total, term) => total + magnitude(term), 0)));
    const total = [0, 1].map((end) => terms.reduce((x, term) => x + term[end], 0));
    return within(total, (terms.length - 1) * ulp(size));
  }
  const inverseSqrt = (x) => (given(x[0] > 0), ulps([1 / Math.sqrt(x[1]), 1 / Math.sqrt(x[0])], 2));
  const sqrt = (x) => (magnitude(x) === 0 ? x : div(exactly(1), inverseSqrt(x)));
  const exponential = (f) => (x) => ulps(map(x, f), choose(3, 1) + 2 * magnitude(x));
  const logarithm = (f) => (x) => {
    given(x[0] > 0);
    const near = (end) => (end >= 0.5 && end <= 2 ? within(exactly(f(end)), choose(2 ** -21, 2 ** -7)) : undefined);
    return hull(...x.flatMap((end) => near(end) ?? ulps(exactly(f(end)), 3)));
  };
  const periodic = (f) => (x) => (given(magnitude(x) <= Math.PI), within(map(x, f), choose(2 ** -11, 2 ** -7)));
  function atan2(y, x) {
    given(isDivisor(x) && y[0] * y[1] > 0 && y.every((end) => Math.abs(end) >= least));
    return ulps(corners(y, x, Math.atan2), choose(4096, 5));
  }

  return {
    ...{ least, most, choose, rounded, within, ulps, map, add, sub, mul, div, sum, inverseSqrt, sqrt, atan2 },
    dot: (a, b) => sum(a.map((x, i) => mul(x, b[i]))),
    exp: exponential(Math.exp),
    exp2: exponential((x) => 2 ** x),
    log: logarithm(Math.log),
    log2: logarithm(Math.log2),
    sin: periodic(Math.sin),
    cos: periodic(Math.cos),
  };
}
