/** The vocabulary of the operator and builtin tables: which types each accepts, and how it computes. */
import { ABSTRACT_FLOAT, ABSTRACT_INT, BOOL, F16, F32, I32, U32 } from './types.ts';
import { convertsAutomatically, isAbstract, isFloat, scalarOf, scalarOrVector } from './types.ts';
import type { ScalarType, Type, VectorType } from './types.ts';
import { isComposite, roundValue, type Value } from './values.ts';

export interface Signature {
  readonly parameters: readonly Type[];
  readonly result: Type;
}

/** Lists the signatures that might fit these arguments, best first. */
export type Overload = (args: readonly Type[]) => readonly Signature[];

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

/** Overload resolution, not TypeScript, guarantees that the arguments suit the function. */
type Implementation = (...args: never[]) => Value;

/** A plain function for each scalar type of the first argument. Float results are doubles, for the caller to round. */
export interface Implementations {
  readonly float?: Implementation;
  readonly i32?: Implementation;
  readonly u32?: Implementation;
  readonly bool?: Implementation;
  readonly abstractInt?: Implementation;
  /** For every type not listed. */
  readonly any?: Implementation;
}

export interface Evaluation extends Implementations {
  /** Whether the functions take one component of each argument, or whole values. */
  readonly componentwise: boolean;
}

export function implementationFor(evaluation: Evaluation, firstArgument: Type): (...args: Value[]) => Value {
  const scalar = scalarOf(firstArgument);
  const key = scalar === ABSTRACT_INT ? 'abstractInt' : scalar && isFloat(scalar) ? 'float' : scalar?.scalar;
  const implementation = evaluation[key as keyof Implementations] ?? evaluation.any;
  if (!implementation) throw new Error(`No implementation takes ${firstArgument.name}`);
  return implementation as (...args: Value[]) => Value;
}

export function evaluate(evaluation: Evaluation, args: readonly Value[], firstArgument: Type, result: Type): Value {
  const implementation = implementationFor(evaluation, firstArgument);
  const apply = (values: readonly Value[]): Value => {
    const [first] = values;
    if (!evaluation.componentwise || first === undefined || !isComposite(first)) return implementation(...values);
    return first.map((_, i) => apply(values.map((value) => (isComposite(value) ? (value[i] ?? NaN) : value))));
  };
  return roundValue(apply(args), result);
}
