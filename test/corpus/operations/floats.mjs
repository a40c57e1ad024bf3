// Every operation on floats, with the results that WGSL allows. A float operand is an interval: a subnormal may be zero.
import { times } from '../seeded.mjs';
import { exactly, given, hull, intervalsOf } from './intervals.mjs';
import { call, matrix, operation, type, VECTORS, WIDTHS } from './types.mjs';
import { floatOf } from './values.mjs';

const [ZERO, HALF, ONE, TWO, THREE] = [0, 0.5, 1, 2, 3].map(exactly);
const negate = ([low, high]) => [-high, -low];
const both = (f) => (a, b) => [f(a[0], b[0]), f(a[1], b[1])];
const [min, max] = [both(Math.min), both(Math.max)];
const toEven = (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));
/** For a result that is exact unless an operand is flushed to zero. */
const unflushed = (...operands) => given(operands.every(([low, high]) => low === high));
const each =
  (allowed) =>
  (i, ...operands) =>
    allowed(...operands.map((values) => values[i % values.length]));

function halfOf(bits) {
  const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
  given(exponent < 31);
  return (bits & 0x8000 ? -1 : 1) * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
}

function componentwise(scalar) {
  const { choose, rounded, within, ulps, map, add, sub, mul, div, sum, sqrt, ...f } = intervalsOf(scalar);
  const cosine = (x) => sqrt(sub(ONE, mul(x, x)));
  const sinh = (x) => mul(sub(f.exp(x), f.exp(negate(x))), HALF);
  const cosh = (x) => mul(add(f.exp(x), f.exp(negate(x))), HALF);
  const worse = (inherited, x, exact, error) => hull(...inherited, ...within(map(x, exact), error));
  const monotone = (exact) => (x) => rounded(map(x, exact));
  const operators = {
    '+': add,
    '-': sub,
    '*': mul,
    '/': div,
    '%': (x, y) => sub(x, mul(y, map(div(x, y), Math.trunc))),
  };
  const builtins = {
    ...Object.fromEntries(['abs', 'ceil', 'floor', 'sign', 'trunc'].map((name) => [name, monotone(Math[name])])),
    ...Object.fromEntries(['cos', 'exp', 'exp2', 'inverseSqrt', 'log', 'log2', 'sin', 'atan2'].map((n) => [n, f[n]])),
    ...{ sinh, cosh, sqrt, min, max },
    acos: (x) => worse(f.atan2(cosine(x), x), x, Math.acos, choose(6.77e-5, 3.91e-3)),
    asin: (x) => worse(f.atan2(x, cosine(x)), x, Math.asin, choose(6.81e-5, 3.91e-3)),
    acosh: (x) => f.log(add(x, sqrt(sub(mul(x, x), ONE)))),
    asinh: (x) => f.log(add(x, sqrt(add(mul(x, x), ONE)))),
    atan: (x) => ulps(map(x, Math.atan), choose(4096, 5)),
    atanh: (x) => mul(f.log(div(add(ONE, x), sub(ONE, x))), HALF),
    // With the bounds the wrong way round, it may also be the median.
    clamp: (x, low, high) => hull(...min(max(x, low), high), ...min(max(x, min(low, high)), max(low, high))),
    degrees: (x) => mul(x, rounded(exactly(180 / Math.PI))),
    radians: (x) => mul(x, rounded(exactly(Math.PI / 180))),
    fma: (x, y, z) => add(mul(x, y), z),
    fract: (x) => sub(x, map(x, Math.floor)),
    // The second is the first, reassociated.
    mix: (x, y, t) => hull(...add(mul(x, sub(ONE, t)), mul(y, t)), ...add(x, mul(sub(y, x), t))),
    pow: (x, y) => f.exp2(mul(y, f.log2(x))),
    round: monotone(toEven),
    saturate: (x) => min(max(x, ZERO), ONE),
    smoothstep(low, high, x) {
      const t = min(max(div(sub(x, low), sub(high, low)), ZERO), ONE);
      return hull(...mul(mul(t, t), sum([THREE, negate(mul(TWO, t))])), ...mul(t, mul(t, sub(THREE, mul(TWO, t)))));
    },
    step: (edge, x) => [Number(edge[1] <= x[0]), Number(edge[0] <= x[1])],
    tan: (x) => div(f.sin(x), f.cos(x)),
    tanh: (x) => worse(div(sinh(x), cosh(x)), x, Math.tanh, 1e-5),
  };
  return { operators, builtins };
}

function ofComponents(scalar, width) {
  const { operators, builtins } = componentwise(scalar);
  const { rounded, map, sub, choose } = intervalsOf(scalar);
  const [T, S, B, I] = [type(scalar, width), type(scalar), type('bool', width), type('i32', width)];
  const exponentOf = ([x]) => (x === 0 ? 0 : Math.floor(Math.log2(Math.abs(x))) + 1);
  const selected = each((x, y, condition) => (condition ? y : x));
  function ldexp(x, exponent) {
    given(exponent <= choose(128, 16));
    const result = rounded(map(x, (end) => end * 2 ** exponent));
    return exponent <= choose(-127, -15) ? hull(...result, 0) : result;
  }
  return [
    ...Object.entries(operators).flatMap(([operator, allowed]) =>
      [
        [T, T],
        ...(width === 3
          ? [
              [T, S],
              [S, T],
            ]
          : []),
      ].map((operands) => operation(`a ${operator} b`, operands, T, each(allowed))),
    ),
    ...['==', '!=', '<', '<=', '>', '>='].map((operator) => operation(`(a ${operator} b)`, [T, T], B, each(unflushed))),
    ...Object.entries(builtins).map(([name, allowed]) =>
      operation(call(name, allowed.length), new Array(allowed.length).fill(T), T, each(allowed)),
    ),
    operation('-a', [T], T, each(negate)),
    operation('select(a, b, c)', [T, T, B], T, selected),
    operation('ldexp(a, b)', [T, I], T, each(ldexp)),
    operation(
      'frexp(a).fract',
      [T],
      T,
      each((x) => (unflushed(x), exactly(x[0] / 2 ** exponentOf(x)))),
    ),
    operation('frexp(a).exp', [T], I, each(unflushed)),
    operation(
      'modf(a).fract',
      [T],
      T,
      each((x) => sub(x, map(x, Math.trunc))),
    ),
    operation('modf(a).whole', [T], T, each(builtins.trunc)),
    ...(width === 1 ? [] : [operation('mix(a, b, c)', [T, T, S], T, each(builtins.mix))]),
  ];
}

function conversions(scalar, width) {
  const { rounded } = intervalsOf(scalar);
  const [T, B, F] = [scalar, 'bool', 'f32'].map((name) => type(name, width));
  const integers = ['i32', 'u32'].map((name) => type(name, width));
  const fromNumber = each((x) => rounded(exactly(x)));
  const common = [
    ...[...integers, B].map((from) => operation(`${T.name}(a)`, [from], T, fromNumber)),
    ...integers.map((to) => operation(`${to.name}(a)`, [T], to)),
    operation(`${B.name}(a)`, [T], B, each(unflushed)),
    operation(`${T.name}(a)`, [F], T, each(rounded)),
    operation(`bitcast<${T.name}>(a)`, [T], T, each(rounded)),
  ];
  if (scalar === 'f32') {
    return [
      ...common,
      operation('quantizeToF16(a)', [T], T, each(intervalsOf('f16').rounded)),
      ...integers.flatMap((W) => [
        operation(
          `bitcast<${T.name}>(a)`,
          [W],
          T,
          each((bits) => rounded(exactly(floatOf(bits)))),
        ),
        operation(`bitcast<${W.name}>(a)`, [T], W, each(unflushed)),
      ]),
    ];
  }
  const fromHalves = (i, words) => rounded(exactly(halfOf(words[i >> 1] >>> (16 * (i % 2)))));
  const casts = (width % 2 ? [] : ['i32', 'u32', 'f32']).flatMap((name) => {
    const [W, U] = [type(name, width / 2), type('u32', width / 2)];
    return [
      operation(`bitcast<${T.name}>(bitcast<${W.name}>(a))`, [U], T, (i, words) => {
        if (name === 'f32') unflushed(intervalsOf('f32').rounded(exactly(floatOf(words[i >> 1]))));
        return fromHalves(i, words);
      }),
      operation(`bitcast<${U.name}>(bitcast<${W.name}>(a))`, [T], U, (i, x) => unflushed(x[2 * i], x[2 * i + 1])),
    ];
  });
  return [...common, operation(`${F.name}(a)`, [T], F, each(rounded)), ...casts];
}

function geometry(scalar, width) {
  const { add, sub, mul, div, dot, sqrt } = intervalsOf(scalar);
  const [T, S] = [type(scalar, width), type(scalar)];
  const length = (x) => (x.flat().every((end) => end === 0) ? ZERO : sqrt(dot(x, x)));
  const lengths = [
    operation('length(a)', [T], S, (_, x) => length(x)),
    operation('distance(a, b)', [T, T], S, (_, x, y) => length(x.map((part, i) => sub(part, y[i])))),
  ];
  if (width === 1) return lengths;
  const cross = (i, x, y) => sub(mul(x[(i + 1) % 3], y[(i + 2) % 3]), mul(x[(i + 2) % 3], y[(i + 1) % 3]));
  return [
    ...lengths,
    ...(width === 3 ? [operation('cross(a, b)', [T, T], T, cross)] : []),
    operation('dot(a, b)', [T, T], S, (_, x, y) => dot(x, y)),
    operation('normalize(a)', [T], T, (i, x) => div(x[i], length(x))),
    operation('reflect(a, b)', [T, T], T, (i, x, y) => sub(x[i], mul(mul(TWO, dot(x, y)), y[i]))),
    operation('faceForward(a, b, c)', [T, T, T], T, (i, x, y, z) =>
      hull(...dot(y, z).flatMap((end) => (end < 0 ? x[i] : negate(x[i])))),
    ),
    operation('refract(a, b, c)', [T, T, S], T, (i, x, y, [ratio]) => {
      const cosine = dot(y, x);
      const k = sub(ONE, mul(mul(ratio, ratio), sub(ONE, mul(cosine, cosine))));
      return k[1] < 0 ? ZERO : sub(mul(ratio, x[i]), mul(add(mul(ratio, cosine), sqrt(k)), y[i]));
    }),
  ];
}

function matrices(scalar, columns, rows) {
  const { add, sub, mul, dot, sum, rounded } = intervalsOf(scalar);
  const [M, S] = [matrix(scalar, columns, rows), type(scalar)];
  const rowOf = (m, row) => times(columns, (column) => m[column * rows + row]);
  const columnOf = (m, column, height) => m.slice(column * height, (column + 1) * height);
  const wide = 2 + ((columns + rows) % 3);
  // WGSL gives it no bound. This is that of its products, summed in any order.
  const products = (m, column, left) =>
    left.length === 0
      ? [ONE]
      : left.flatMap((row, i) => {
          const factor = i % 2 ? negate(m[column * rows + row]) : m[column * rows + row];
          return products(m, column + 1, left.toSpliced(i, 1)).map((product) => mul(factor, product));
        });
  const determinant = (_, m) => {
    given(m.flat().every((x) => x === 0 || (Math.abs(x) > 2 ** -6 && Math.abs(x) < (scalar === 'f32' ? 2 ** 24 : 8))));
    return sum([...products(m, 0, times(rows, Number)), ZERO, ZERO]);
  };
  return [
    operation('a + b', [M, M], M, each(add)),
    operation('a - b', [M, M], M, each(sub)),
    operation('a * b', [M, S], M, each(mul)),
    operation('a * b', [S, M], M, each(mul)),
    operation('a * b', [M, type(scalar, columns)], type(scalar, rows), (i, m, v) => dot(rowOf(m, i), v)),
    operation('a * b', [type(scalar, rows), M], type(scalar, columns), (i, v, m) => dot(v, columnOf(m, i, rows))),
    operation('a * b', [M, matrix(scalar, wide, columns)], matrix(scalar, wide, rows), (i, m, n) =>
      dot(rowOf(m, i % rows), columnOf(n, Math.floor(i / rows), columns)),
    ),
    operation(
      'transpose(a)',
      [M],
      matrix(scalar, rows, columns),
      (i, m) => rowOf(m, Math.floor(i / columns))[i % columns],
    ),
    operation(`${M.name}(a)`, [matrix('f32', columns, rows)], M, each(rounded)),
    ...(columns === rows ? [operation('determinant(a)', [M], S, determinant)] : []),
  ];
}

export function floatOperations(scalar) {
  return [
    ...WIDTHS.flatMap((width) => [ofComponents, conversions, geometry].flatMap((list) => list(scalar, width))),
    ...VECTORS.flatMap((columns) => VECTORS.flatMap((rows) => matrices(scalar, columns, rows))),
  ];
}

export function packingOperations() {
  const [{ ulps, mul, add }, half] = ['f32', 'f16'].map(intervalsOf);
  const [U32, PAIR] = [type('u32'), type('f32', 2)];
  const normalized = (name, count, isSigned) => {
    const bits = 32 / count;
    const scale = 2 ** (bits - Number(isSigned)) - 1;
    // A field is open on a tie, which drivers round either way.
    const isClear = (x) => {
      const [low, high] = add(mul(min(max(x, exactly(-Number(isSigned))), ONE), exactly(scale)), HALF);
      return Math.ceil(low) > high;
    };
    return [
      operation(`pack${name}(a)`, [type('f32', count)], U32, (_, x) => given(x.every(isClear))),
      operation(`unpack${name}(a)`, [U32], type('f32', count), (i, [word]) => {
        const top = word << (32 - bits * (i + 1));
        return ulps(exactly(Math.max((isSigned ? top >> (32 - bits) : top >>> (32 - bits)) / scale, -1)), 3);
      }),
    ];
  };
  return [
    ...normalized('4x8snorm', 4, true),
    ...normalized('4x8unorm', 4, false),
    ...normalized('2x16snorm', 2, true),
    ...normalized('2x16unorm', 2, false),
    operation('pack2x16float(a)', [PAIR], U32, (_, x) => unflushed(...x.map(half.rounded))),
    operation('unpack2x16float(pack2x16float(a))', [PAIR], PAIR, (i, x) => x.map(half.rounded)[i]),
    operation('unpack2x16float(a)', [U32], PAIR, (i, [word]) => half.rounded(exactly(halfOf(word >>> (16 * i))))),
  ];
}
