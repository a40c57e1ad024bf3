/** The builtins that are not one operation on scalars, written in those that are. builtins.ts says which is whose. */
import { literal, type Arithmetic } from './arithmetic.ts';
import type { Primitive } from '../primitives.ts';
import { bitsOf, kindOf, unsignedOf, type AnyScalar } from '../scalars.ts';
import { atomsOf, isAtom, type Atom, type Tree } from './program.ts';

type Vector = readonly Atom[];
type Matrix = readonly Vector[];

const at = <T>(items: readonly T[], index: number): T => items[index] as T;
const like = ({ scalar }: Atom, value: number): Atom => literal(scalar, value);
const u32 = (value: number): Atom => literal('u32', value);

/** Applies `work` to each component. A scalar among the arguments goes with every component. */
export function eachComponent(args: readonly Tree[], work: (...atoms: Atom[]) => Tree): Tree {
  const shape = args.find((arg) => !isAtom(arg));
  if (!shape || isAtom(shape)) return work(...(args as Atom[]));
  return shape.map((_, i) =>
    eachComponent(
      args.map((arg) => (isAtom(arg) ? arg : at(arg, i))),
      work,
    ),
  );
}

export function shapedLike(shape: Tree, atoms: readonly Atom[]): Tree {
  return isAtom(shape) ? at(atoms, 0) : atoms;
}

function each(work: (b: Arithmetic, ...atoms: Atom[]) => Tree): (b: Arithmetic, ...args: Tree[]) => Tree {
  return (b, ...args) => eachComponent(args, (...atoms) => work(b, ...atoms));
}

function zip(b: Arithmetic, primitive: Primitive, left: Tree, right: Tree): Vector {
  return atomsOf(eachComponent([left, right], (x, y) => b.op(primitive, x, y)));
}

export const fold =
  (primitive: Primitive) =>
  (b: Arithmetic, x: Tree): Atom =>
    atomsOf(x).reduce((sum, part) => b.op(primitive, sum, part));

const bound = (b: Arithmetic, x: Atom, low: Atom | number, high: Atom | number): Atom =>
  b.op('min', b.op('max', x, low), high);

export const clamp = each(bound);
export const saturate = each((b, x) => bound(b, x, 0, 1));
export const scaled = (factor: number): ReturnType<typeof each> => each((b, x) => b.op('*', x, factor));
export const fract = each((b, x) => b.op('-', x, b.op('floor', x)));
export const step = each((b, edge, x) => b.op('select', like(x, 0), 1, b.op('<=', edge, x)));
export const mix = each((b, x, y, t) => b.op('+', b.op('*', x, b.op('-', like(t, 1), t)), b.op('*', y, t)));
export const quantizeToF16 = each((b, x) => b.cast('convert', b.cast('convert', x, 'f16'), 'f32'));

export const smoothstep = each((b, low, high, x) => {
  const t = bound(b, b.op('/', b.op('-', x, low), b.op('-', high, low)), 0, 1);
  return b.op('*', b.op('*', t, t), b.op('-', like(t, 3), b.op('*', t, 2)));
});

export const isNan = each((b, x) => b.op('!=', x, x));
export const isInfinite = each((b, x) => b.op('==', b.op('abs', x), Infinity));

/** The remainder that has the divisor's sign. */
export const floorMod = each((b, x, y) => {
  if (kindOf(x.scalar) === 'float') return b.op('-', x, b.op('*', y, b.op('floor', b.op('/', x, y))));
  const rest = b.op('%', x, y);
  const isOpposite = b.op('&', b.op('!=', rest, 0), b.op('<', b.op('^', rest, y), 0));
  return b.op('select', rest, b.op('+', rest, y), isOpposite);
});

/** Four words, with their lowest `count` bits set. */
export const bitsBelow = (b: Arithmetic, count: Atom): Vector =>
  [0, 32, 64, 96].map((first) => b.op('insertBits', u32(0), -1, 0, b.op('-', b.op('max', count, first), first)));

/** Each gives the result, wrapped, and then what did not fit. */
const extended =
  (primitive: Primitive, excess: (b: Arithmetic, x: Atom, y: Atom) => Atom) =>
  (b: Arithmetic, x: Tree, y: Tree): Tree => [
    shapedLike(x, zip(b, primitive, x, y)),
    eachComponent([x, y], (left, right) => excess(b, left, right)),
  ];

function highProduct(b: Arithmetic, x: Atom, y: Atom): Atom {
  const [bits, isSigned] = [bitsOf(x.scalar), kindOf(x.scalar) === 'sint'];
  const half = u32(bits / 2);
  const low = (whole: Atom): Atom => b.op('&', whole, 2 ** (bits / 2) - 1);
  const high = (whole: Atom): Atom => b.op('>>', whole, half);
  const [left, right] = [x, y].map((side) => b.cast('convert', side, unsignedOf(bits))) as [Atom, Atom];
  // By halves, since there may be no wider type.
  const first = b.op('+', b.op('*', high(left), low(right)), high(b.op('*', low(left), low(right))));
  const second = b.op('+', b.op('*', low(left), high(right)), low(first));
  const sum = b.op('+', b.op('+', b.op('*', high(left), high(right)), high(first)), high(second));
  const product = b.cast('convert', sum, x.scalar);
  const ifNegative = (sign: Atom, value: Atom): Atom => b.op('&', b.op('>>', sign, u32(bits - 1)), value);
  return isSigned ? b.op('-', b.op('-', product, ifNegative(x, y)), ifNegative(y, x)) : product;
}

export const addWithCarry = extended('+', (b, x, y) => b.cast('convert', b.op('<', b.op('+', x, y), x), x.scalar));
export const subtractWithBorrow = extended('-', (b, x, y) => b.cast('convert', b.op('<', x, y), x.scalar));
export const multiplyExtended = extended('*', highProduct);

export function frexp(b: Arithmetic, x: Tree): Tree {
  return [
    eachComponent([x], (c) => b.op('frexpFraction', c)),
    eachComponent([x], (c) => b.cast('frexpExponent', c, 'i32')),
  ];
}

export function modf(b: Arithmetic, x: Tree): Tree {
  const whole = eachComponent([x], (c) => b.op('trunc', c));
  return [shapedLike(x, zip(b, '-', x, whole)), whole];
}

export const dot = (b: Arithmetic, x: Tree, y: Tree): Atom => fold('+')(b, zip(b, '*', x, y));
export const length = (b: Arithmetic, x: Tree): Atom => (isAtom(x) ? b.op('abs', x) : b.op('sqrt', dot(b, x, x)));
export const distance = (b: Arithmetic, x: Tree, y: Tree): Atom => length(b, shapedLike(x, zip(b, '-', x, y)));
export const normalize = (b: Arithmetic, x: Vector): Vector => zip(b, '/', x, length(b, x));

export function cross(b: Arithmetic, x: Vector, y: Vector): Vector {
  const product = (i: number, j: number): Atom => b.op('*', at(x, i % 3), at(y, j % 3));
  return x.map((_, i) => b.op('-', product(i + 1, i + 2), product(i + 2, i + 1)));
}

export function faceForward(b: Arithmetic, normal: Vector, incident: Vector, reference: Vector): Vector {
  const faces = b.op('<', dot(b, incident, reference), 0);
  return normal.map((x) => b.op('select', b.op('negate', x), x, faces));
}

export function reflect(b: Arithmetic, incident: Vector, normal: Vector): Vector {
  return zip(b, '-', incident, zip(b, '*', normal, b.op('*', dot(b, normal, incident), 2)));
}

export function refract(b: Arithmetic, incident: Vector, normal: Vector, ratio: Atom): Vector {
  const cosine = dot(b, normal, incident);
  const one = like(ratio, 1);
  const k = b.op('-', one, b.op('*', b.op('*', ratio, ratio), b.op('-', one, b.op('*', cosine, cosine))));
  const scale = b.op('+', b.op('*', ratio, cosine), b.op('sqrt', k));
  const isReflected = b.op('<', k, 0);
  return zip(b, '-', zip(b, '*', incident, ratio), zip(b, '*', normal, scale)).map((x) =>
    b.op('select', x, 0, isReflected),
  );
}

export function transpose(_b: Arithmetic, matrix: Matrix): Matrix {
  return at(matrix, 0).map((_, row) => matrix.map((column) => at(column, row)));
}

export function determinant(b: Arithmetic, [first = [], ...rest]: Matrix): Atom {
  if (rest.length === 0) return at(first, 0);
  const terms = first.map((x, row) =>
    b.op(
      '*',
      x,
      determinant(
        b,
        rest.map((column) => column.toSpliced(row, 1)),
      ),
    ),
  );
  return terms.reduce((sum, term, row) => b.op(row % 2 ? '-' : '+', sum, term));
}

export function inverse(b: Arithmetic, matrix: Matrix): Matrix {
  const whole = determinant(b, matrix);
  const cofactor = (column: number, row: number): Atom => {
    const rest = matrix.toSpliced(column, 1).map((other) => other.toSpliced(row, 1));
    return (column + row) % 2 ? b.op('negate', determinant(b, rest)) : determinant(b, rest);
  };
  return matrix.map((column, i) => column.map((_, j) => b.op('/', cofactor(j, i), whole)));
}

export function matrixProduct(b: Arithmetic, left: Vector | Matrix, right: Vector | Matrix): Tree {
  const isVector = (value: Vector | Matrix): value is Vector => isAtom(at<Tree>(value, 0));
  if (isVector(left)) return right.map((column) => dot(b, left, column));
  const rows = transpose(b, left);
  const times = (column: Vector): Vector => rows.map((row) => dot(b, row, column));
  return isVector(right) ? times(right) : right.map(times);
}

/** Each part's bits in turn, from the lowest, as one unsigned integer. A part keeps its lowest `width`. */
function joined(b: Arithmetic, parts: Vector, width: number): Atom {
  const whole = unsignedOf(width * parts.length);
  const placed = parts.map((part, i) => {
    const bits = b.cast('convert', b.cast('bitcast', part, unsignedOf(bitsOf(part.scalar))), whole);
    const kept = bitsOf(part.scalar) > width ? b.op('&', bits, 2 ** width - 1) : bits;
    return i === 0 ? kept : b.op('<<', kept, u32(i * width));
  });
  return fold('|')(b, placed);
}

/** The same bytes as scalars of another type, which may be more or fewer. */
export function reinterpret(b: Arithmetic, parts: Vector, to: AnyScalar): Vector {
  const [from, width] = [bitsOf(at(parts, 0).scalar), bitsOf(to)];
  if (from === width) return parts.map((part) => b.cast('bitcast', part, to));
  const count = (parts.length * from) / width;
  const unsigned = Array.from({ length: count }, (_, i) => {
    const first = Math.floor((i * width) / from);
    if (from < width) return joined(b, parts.slice(first, first + width / from), from);
    const bits = b.cast('bitcast', at(parts, first), unsignedOf(from));
    return b.cast('convert', b.op('>>', bits, u32((i * width) % from)), unsignedOf(width));
  });
  return unsigned.map((bits) => b.cast('bitcast', bits, to));
}

/** Shares 32 bits equally among the fields. */
export const pack = (b: Arithmetic, fields: Vector): Atom => joined(b, fields, 32 / fields.length);

export const unpack =
  (scalar: AnyScalar, count: number) =>
  (b: Arithmetic, word: Atom): Vector => {
    const bits = b.cast('bitcast', word, scalar);
    return Array.from({ length: count }, (_, i) => b.op('extractBits', bits, u32((i * 32) / count), u32(32 / count)));
  };

export const packClamped =
  (low: number, high: number) =>
  (b: Arithmetic, fields: Vector): Atom =>
    pack(
      b,
      fields.map((x) => bound(b, x, low, high)),
    );

const normScale = (isSigned: boolean, count: number): number => 2 ** (32 / count - Number(isSigned)) - 1;

export const packNorm =
  (isSigned: boolean) =>
  (b: Arithmetic, fields: Vector): Atom => {
    const scale = normScale(isSigned, fields.length);
    const nearest = (x: Atom): Atom =>
      b.op('floor', b.op('+', b.op('*', bound(b, x, isSigned ? -1 : 0, 1), scale), 0.5));
    return pack(
      b,
      fields.map((x) => b.cast('convert', nearest(x), 'i32')),
    );
  };

export const unpackNorm =
  (isSigned: boolean, count: number) =>
  (b: Arithmetic, word: Atom): Vector =>
    unpack(isSigned ? 'i32' : 'u32', count)(b, word).map((field) =>
      b.op('max', b.op('/', b.cast('convert', field, 'f32'), normScale(isSigned, count)), -1),
    );

export const packHalves = (b: Arithmetic, fields: Vector): Atom =>
  pack(
    b,
    fields.map((x) => b.cast('convert', x, 'f16')),
  );

export const unpackHalves = (b: Arithmetic, word: Atom): Vector =>
  reinterpret(b, [word], 'f16').map((x) => b.cast('convert', x, 'f32'));

export const dotPacked =
  (scalar: AnyScalar) =>
  (b: Arithmetic, x: Atom, y: Atom): Atom =>
    dot(b, unpack(scalar, 4)(b, x), unpack(scalar, 4)(b, y));
