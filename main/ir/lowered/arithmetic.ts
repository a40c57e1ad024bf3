/** What the expansions are written in. The lowering emits each operation, and constant folding computes it. */
import type { Atom, Literal } from './program.ts';
import { exactly, isComparison, type Primitive } from '../primitives.ts';
import { fit, type AnyScalar, type ScalarValue } from '../scalars.ts';

export function literal(scalar: AnyScalar, value: ScalarValue): Literal {
  return { scalar, value: fit(scalar, value) };
}

export abstract class Arithmetic {
  protected abstract apply(primitive: Primitive, args: readonly Atom[], to: AnyScalar): Atom;

  /** A number stands for a literal of the first operand's type, which the result has too unless it is a comparison. */
  op(primitive: Primitive, first: Atom, ...rest: (Atom | number)[]): Atom {
    const args = [first, ...rest.map((arg) => (typeof arg === 'number' ? literal(first.scalar, arg) : arg))];
    return this.apply(primitive, args, isComparison(primitive) ? 'bool' : first.scalar);
  }

  cast(primitive: 'convert' | 'bitcast' | 'frexpExponent', value: Atom, to: AnyScalar): Atom {
    return value.scalar === to ? value : this.apply(primitive, [value], to);
  }
}

class Folding extends Arithmetic {
  protected apply(primitive: Primitive, args: readonly Atom[], to: AnyScalar): Literal {
    const values = (args as readonly Literal[]).map(({ value }) => value);
    return { scalar: to, value: exactly(primitive, args[0]?.scalar ?? to, to)(...values) };
  }
}

/** Takes literals only. */
export const FOLDING: Arithmetic = new Folding();
