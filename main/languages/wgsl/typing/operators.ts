/** The types that each of WGSL's operators takes and gives. */
import type { MatrixType, ScalarType } from '../../../../shared/data-type.ts';
import type { BinaryOperator, UnaryOperator } from '../../../ir/primitives.ts';
import { ANY_WIDTH, componentwise, FLOATS, generic, INTEGERS, NUMBERS, SCALARS, signature } from './overloads.ts';
import { SIGNED_NUMBERS, uniform, VECTORS, whole, type Callable, type Overload, type Signature } from './overloads.ts';
import { isMatrix } from '../../../ir/types.ts';
import { BOOL, matrixType, U32, vectorType, withScalar } from './types.ts';

/** Signatures built on the shape of the first matrix among the arguments. */
export function overMatrix(describe: (M: MatrixType, S: ScalarType) => readonly Signature[]): Overload {
  return (args) => {
    const shape = args.find(isMatrix);
    return shape ? FLOATS.flatMap((S) => describe(matrixType(S, shape.count, shape.element.count), S)) : [];
  };
}

function comparison(scalars: readonly ScalarType[]): Callable {
  return componentwise(generic(scalars, ANY_WIDTH, (T) => signature([T, T], withScalar(T, BOOL))));
}

const ON_NUMBERS = [
  uniform(NUMBERS, 2),
  generic(NUMBERS, VECTORS, (T, S) => signature([T, S], T)),
  generic(NUMBERS, VECTORS, (T, S) => signature([S, T], T)),
];
const MATRIX_PAIR = overMatrix((M) => [signature([M, M], M)]);
const SCALED_MATRIX = overMatrix((M, S) => [signature([M, S], M), signature([S, M], M)]);
const SUM = componentwise(...ON_NUMBERS, MATRIX_PAIR);
const QUOTIENT = componentwise(...ON_NUMBERS);
const LOGIC = componentwise(uniform([...INTEGERS, BOOL], 2));
const SHIFT = componentwise(generic(INTEGERS, ANY_WIDTH, (T) => signature([T, withScalar(T, U32)], T)));
const EQUALITY = comparison(SCALARS);
const ORDER = comparison(NUMBERS);

export const MATRIX_PRODUCT = whole(
  overMatrix((M, S) => [
    signature([M, vectorType(S, M.count)], M.element),
    signature([M.element, M], vectorType(S, M.count)),
    ...VECTORS.map((n) => signature([M, matrixType(S, n, M.count)], matrixType(S, n, M.element.count))),
  ]),
);

export const BINARY_OPERATORS: Readonly<Record<BinaryOperator, Callable>> = {
  '+': SUM,
  '-': SUM,
  '*': componentwise(...ON_NUMBERS, SCALED_MATRIX),
  '/': QUOTIENT,
  '%': QUOTIENT,
  '&': LOGIC,
  '|': LOGIC,
  '^': componentwise(uniform(INTEGERS, 2)),
  '<<': SHIFT,
  '>>': SHIFT,
  '==': EQUALITY,
  '!=': EQUALITY,
  '<': ORDER,
  '<=': ORDER,
  '>': ORDER,
  '>=': ORDER,
};

export const UNARY_OPERATORS: Readonly<Record<UnaryOperator, Callable>> = {
  '-': componentwise(uniform(SIGNED_NUMBERS, 1)),
  '~': componentwise(uniform(INTEGERS, 1)),
  '!': componentwise(uniform([BOOL], 1)),
};
