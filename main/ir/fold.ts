/** Computes an expression from constant operands, by the same expansions that the backends run. */
import type { ScalarType } from '../../shared/data-type.ts';
import type { Constant } from './ir.ts';
import { isAtom, type Literal, type Tree } from './lowered/program.ts';
import { heldAs, partType, type Type } from './types.ts';
import { isComposite, type Value } from './values.ts';
import { FOLDING, literal } from './lowered/arithmetic.ts';
import { compute, type Computation } from './lowered/computations.ts';
import { fit } from './scalars.ts';

export function treeOf(value: Value, type: Type): Tree {
  if (isComposite(value)) return value.map((part, i) => treeOf(part, partType(type, i)));
  return literal(heldAs(type as ScalarType), value);
}

function valueOf(tree: Tree, type: Type): Value {
  if (isAtom(tree)) return fit(heldAs(type as ScalarType), (tree as Literal).value);
  return tree.map((part, i) => valueOf(part, partType(type, i)));
}

export function foldComputation(node: Computation, operands: readonly Constant[]): Value {
  const trees = operands.map(({ value, type }) => treeOf(value, type));
  return valueOf(compute(FOLDING, node, trees), node.type);
}
