/** The expressions that depend on their operands alone, in operations on scalars. */
import type { ScalarType } from '../../../shared/data-type.ts';
import { isPure, PURE_BUILTINS, type Expansion } from '../builtins.ts';
import type { Expression } from '../ir.ts';
import { eachComponent, matrixProduct, reinterpret } from './expansions.ts';
import { atomsOf, type Atom, type Tree } from './program.ts';
import { heldAs, scalarOf } from '../types.ts';
import type { ScalarBuiltin } from '../primitives.ts';
import type { Arithmetic } from './arithmetic.ts';

const KINDS = ['unary', 'binary', 'matrix-product', 'convert', 'bitcast'] as const;

export type Computation = Extract<Expression, { kind: (typeof KINDS)[number] | 'builtin' }>;

export function isComputation(node: Expression): node is Computation {
  return node.kind === 'builtin' ? isPure(node.name) : KINDS.some((kind) => kind === node.kind);
}

/** `operands` are the values of the node's children. */
export function compute(b: Arithmetic, node: Computation, operands: readonly Tree[]): Tree {
  const scalar = scalarOf(node.type) as ScalarType;
  switch (node.kind) {
    case 'unary':
      return eachComponent(operands, (x) => b.op(node.operator === '-' ? 'negate' : node.operator, x));
    case 'binary':
      return eachComponent(operands, (x, y) => b.op(node.operator, x, y));
    case 'matrix-product':
      return matrixProduct(b, operands[0] as Atom[], operands[1] as Atom[]);
    case 'convert':
      return eachComponent(operands, (x) => b.cast('convert', x, heldAs(scalar)));
    case 'bitcast': {
      const parts = reinterpret(b, atomsOf(operands), scalar.scalar);
      return node.type.kind === 'scalar' ? (parts[0] as Atom) : parts;
    }
    case 'builtin': {
      const expansion = (PURE_BUILTINS as Partial<Record<string, Expansion<Arithmetic>>>)[node.name];
      if (expansion) return expansion(b, ...(operands as never[]));
      return eachComponent(operands, (first, ...others) => b.op(node.name as ScalarBuiltin, first, ...others));
    }
  }
}
