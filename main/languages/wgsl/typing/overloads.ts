/** The vocabulary of the operator and builtin tables: which types each accepts. */
import type { ScalarType, VectorType } from '../../../../shared/data-type.ts';
import type { Type } from '../../../ir/types.ts';
import { ABSTRACT_FLOAT, ABSTRACT_INT, BOOL, F16, F32, I32, U32 } from './types.ts';
import { convertsAutomatically, isAbstract, scalarOrVector } from './types.ts';

export interface Signature {
  readonly parameters: readonly Type[];
  readonly result: Type;
}

/** Lists the signatures that might fit these arguments, best first. */
export type Overload = (args: readonly Type[]) => readonly Signature[];

export interface Callable {
  readonly overloads: readonly Overload[];
  /** A scalar beside a vector or a matrix then stands for each of its components. */
  readonly isComponentwise: boolean;
}

export function componentwise(...overloads: Overload[]): Callable {
  return { overloads, isComponentwise: true };
}

export function whole(...overloads: Overload[]): Callable {
  return { overloads, isComponentwise: false };
}

// Each list is in order of conversion rank, so the first signature that fits is the one that WGSL picks.
export const CONCRETE_INTEGERS = [I32, U32];
export const INTEGERS = [ABSTRACT_INT, I32, U32];
export const FLOATS = [ABSTRACT_FLOAT, F32, F16];
export const NUMBERS = [...INTEGERS, ...FLOATS];
export const SIGNED_NUMBERS = [ABSTRACT_INT, I32, ...FLOATS];
export const SCALARS = [...NUMBERS, BOOL];

export const VECTORS = [2, 3, 4];
export const ANY_WIDTH = [1, 2, 3, 4];

export function signature(parameters: readonly Type[], result: Type): Signature {
  return { parameters, result };
}

export function fixed(parameters: readonly Type[], result: Type): Overload {
  return () => [{ parameters, result }];
}

/** One signature for each scalar `S` and width, where `T` is `S` or a vector of it. */
export function generic(
  scalars: readonly ScalarType[],
  widths: readonly number[],
  describe: (T: ScalarType | VectorType, S: ScalarType) => Signature,
): Overload {
  const signatures = scalars.flatMap((S) => widths.map((width) => describe(scalarOrVector(S, width), S)));
  return () => signatures;
}

/** `(T, ..., T) -> T` */
export function uniform(
  scalars: readonly ScalarType[],
  arity: number,
  widths: readonly number[] = ANY_WIDTH,
): Overload {
  return generic(scalars, widths, (T) => signature(new Array<Type>(arity).fill(T), T));
}

/** Abstract parameters are allowed only when the whole call is a const-expression. */
export function pickSignature(
  overloads: readonly Overload[],
  args: readonly Type[],
  allowAbstract: boolean,
): Signature | undefined {
  const accepts = (parameter: Type, i: number): boolean => {
    const argument = args[i];
    return !!argument && convertsAutomatically(argument, parameter) && (allowAbstract || !isAbstract(parameter));
  };
  for (const overload of overloads) {
    const match = overload(args).find(
      ({ parameters }) => parameters.length === args.length && parameters.every(accepts),
    );
    if (match) return match;
  }
  return undefined;
}
