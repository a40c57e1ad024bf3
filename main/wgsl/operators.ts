/**
 * The component-wise operators, with their run-time meaning: integers wrap, and dividing by zero is defined. Constants
 * fold the same way, although WGSL makes some of those cases errors, because the driver has already judged the shader.
 */
import {
  ANY_WIDTH,
  FLOATS,
  generic,
  INTEGERS,
  NUMBERS,
  SCALARS,
  signature,
  SIGNED_NUMBERS,
  uniform,
  VECTORS,
} from './overloads.ts';
import type { Evaluation, Implementations, Overload, Signature } from './overloads.ts';
import { BOOL, matrixType, U32, vectorType, withScalar, type MatrixType, type ScalarType } from './types.ts';

export interface Operator {
  readonly overloads: readonly Overload[];
  readonly evaluation: Evaluation;
}

type Binary<T, Result = T> = (a: T, b: T) => Result;

interface BinaryImplementations {
  readonly float?: Binary<number>;
  readonly i32: Binary<number>;
  readonly u32: Binary<number>;
  readonly abstractInt: Binary<bigint>;
  readonly bool?: Binary<boolean>;
}

function operator(overloads: readonly Overload[], implementations: Implementations): Operator {
  return { overloads, evaluation: { componentwise: true, ...implementations } };
}

/** Signatures built on the shape of the first matrix among the arguments. */
export function overMatrix(describe: (M: MatrixType, S: ScalarType) => readonly Signature[]): Overload {
  return (args) => {
    const shape = args.find((type) => type.kind === 'matrix');
    return shape ? FLOATS.flatMap((S) => describe(matrixType(S, shape.count, shape.element.count), S)) : [];
  };
}

function arithmetic(implementations: BinaryImplementations, ...matrixOverloads: Overload[]): Operator {
  const vectorScalar = generic(NUMBERS, VECTORS, (T, S) => signature([T, S], T));
  const scalarVector = generic(NUMBERS, VECTORS, (T, S) => signature([S, T], T));
  return operator([uniform(NUMBERS, 2), vectorScalar, scalarVector, ...matrixOverloads], implementations);
}

function bitwise(implementations: BinaryImplementations): Operator {
  return operator([uniform(implementations.bool ? [...INTEGERS, BOOL] : INTEGERS, 2)], implementations);
}

function shift(i32: Binary<number>, u32: Binary<number>, abstract: Binary<bigint>): Operator {
  const abstractInt = (a: bigint, count: number): bigint => wrap(abstract(a, BigInt(Math.min(count, 64))));
  return operator([generic(INTEGERS, ANY_WIDTH, (T) => signature([T, withScalar(T, U32)], T))], {
    i32,
    u32,
    abstractInt,
  });
}

function comparison(scalars: readonly ScalarType[], any: Binary<number, boolean>): Operator {
  return operator([generic(scalars, ANY_WIDTH, (T) => signature([T, T], withScalar(T, BOOL)))], { any });
}

function wrap(x: bigint): bigint {
  return BigInt.asIntN(64, x);
}

const MATRIX_PAIR = overMatrix((M) => [signature([M, M], M)]);
const SCALED_MATRIX = overMatrix((M, S) => [signature([M, S], M), signature([S, M], M)]);

export const MATRIX_PRODUCT = overMatrix((M, S) => [
  signature([M, vectorType(S, M.count)], M.element),
  signature([M.element, M], vectorType(S, M.count)),
  ...VECTORS.map((columns) => signature([M, matrixType(S, columns, M.count)], matrixType(S, columns, M.element.count))),
]);

export const BINARY_OPERATORS = {
  '+': arithmetic(
    {
      float: (a, b) => a + b,
      i32: (a, b) => (a + b) | 0,
      u32: (a, b) => (a + b) >>> 0,
      abstractInt: (a, b) => wrap(a + b),
    },
    MATRIX_PAIR,
  ),
  '-': arithmetic(
    {
      float: (a, b) => a - b,
      i32: (a, b) => (a - b) | 0,
      u32: (a, b) => (a - b) >>> 0,
      abstractInt: (a, b) => wrap(a - b),
    },
    MATRIX_PAIR,
  ),
  '*': arithmetic(
    {
      float: (a, b) => a * b,
      i32: Math.imul,
      u32: (a, b) => Math.imul(a, b) >>> 0,
      abstractInt: (a, b) => wrap(a * b),
    },
    SCALED_MATRIX,
  ),
  '/': arithmetic({
    float: (a, b) => a / b,
    i32: (a, b) => (b === 0 ? a : (a / b) | 0),
    u32: (a, b) => (b === 0 ? a : (a / b) >>> 0),
    abstractInt: (a, b) => (b === 0n ? a : wrap(a / b)),
  }),
  '%': arithmetic({
    float: (a, b) => a % b,
    i32: (a, b) => (b === 0 ? 0 : (a % b) | 0),
    u32: (a, b) => (b === 0 ? 0 : a % b),
    abstractInt: (a, b) => (b === 0n ? 0n : a % b),
  }),
  '&': bitwise({
    i32: (a, b) => a & b,
    u32: (a, b) => (a & b) >>> 0,
    abstractInt: (a, b) => a & b,
    bool: (a, b) => a && b,
  }),
  '|': bitwise({
    i32: (a, b) => a | b,
    u32: (a, b) => (a | b) >>> 0,
    abstractInt: (a, b) => a | b,
    bool: (a, b) => a || b,
  }),
  '^': bitwise({ i32: (a, b) => a ^ b, u32: (a, b) => (a ^ b) >>> 0, abstractInt: (a, b) => a ^ b }),
  '<<': shift(
    (a, b) => a << b,
    (a, b) => (a << b) >>> 0,
    (a, b) => a << b,
  ),
  '>>': shift(
    (a, b) => a >> b,
    (a, b) => a >>> b,
    (a, b) => a >> b,
  ),
  '==': comparison(SCALARS, (a, b) => a === b),
  '!=': comparison(SCALARS, (a, b) => a !== b),
  '<': comparison(NUMBERS, (a, b) => a < b),
  '<=': comparison(NUMBERS, (a, b) => a <= b),
  '>': comparison(NUMBERS, (a, b) => a > b),
  '>=': comparison(NUMBERS, (a, b) => a >= b),
} satisfies Record<string, Operator>;

export const UNARY_OPERATORS = {
  '-': operator([uniform(SIGNED_NUMBERS, 1)], {
    float: (x: number) => -x,
    i32: (x: number) => -x | 0,
    abstractInt: (x: bigint) => wrap(-x),
  }),
  '~': operator([uniform(INTEGERS, 1)], {
    i32: (x: number) => ~x,
    u32: (x: number) => ~x >>> 0,
    abstractInt: (x: bigint) => ~x,
  }),
  '!': operator([uniform([BOOL], 1)], { bool: (x: boolean) => !x }),
} satisfies Record<string, Operator>;

export type BinaryOperator = keyof typeof BINARY_OPERATORS;
export type UnaryOperator = keyof typeof UNARY_OPERATORS;
