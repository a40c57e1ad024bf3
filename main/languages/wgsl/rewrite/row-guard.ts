/** Ends the threads past a row's end, which stay in bounds and spoil the next row. */
import type { Expression, Kernel } from '../../../ir/ir.ts';
import type { Span } from '../../../ir/source.ts';
import { nodesOf } from '../../../ir/walk.ts';
import { NO_WIDTH, rowIn, type Algebra } from '../../row-width.ts';
import { edited, insertBefore } from '../../text-edits.ts';
import { needsOthers } from './guard.ts';
import { isAccess, pathToAccess, refuse, spellingOf, stepsOf, textOf } from './reading.ts';

function algebraOf(kernel: Kernel): Algebra<Expression> {
  const meaning = (node: Expression): Expression => {
    const { body } = kernel.entryPoint;
    const held = body.find((each) => node.kind === 'value' && each.kind === 'let' && each.value === node.value);
    return held?.kind === 'let' ? meaning(held.initializer) : node.kind === 'convert' ? meaning(node.operand) : node;
  };
  const axisIn = (vector: Expression, component: number | undefined): number | undefined => {
    const node = meaning(vector);
    if (node.kind === 'swizzle') return axisIn(node.base, node.components[component ?? -1]);
    return node.kind === 'input' && node.input === 'global_invocation_id' ? component : undefined;
  };
  return {
    axisOf(value) {
      const node = meaning(value);
      if (node.kind !== 'index' || node.index.kind !== 'constant') return undefined;
      return axisIn(node.base, Number(node.index.value));
    },
    operandsOf(value, operator) {
      const node = meaning(value);
      return node.kind === 'binary' && node.operator === operator ? [node.left, node.right] : undefined;
    },
    areSame: (a, b) => spellingOf(kernel, a) === spellingOf(kernel, b),
  };
}

export function withRowGuard(kernel: Kernel, access: Span, axis: number): string {
  const { body } = kernel.entryPoint;
  const path = pathToAccess(kernel, access);
  const [statement, last] = [body.find((each) => each === path[0]), path.at(-1)];
  if (!statement || !last || !isAccess(last) || nodesOf(body, true).some(needsOthers))
    refuse(kernel, access, 'is where a thread cannot simply return');
  const indices = stepsOf(last.reference).flatMap((step) => (step.kind === 'index-reference' ? step.index : []));
  const { coordinate, width } = rowIn(algebraOf(kernel), indices, axis) ?? refuse(kernel, access, NO_WIDTH);
  const factors = width.map(({ kind, span }) =>
    kind === 'binary' ? `(${textOf(kernel, span)})` : textOf(kernel, span),
  );
  const test = `if (${textOf(kernel, coordinate.span)} >= ${factors.join(' * ')}) { return; }`;
  return edited(kernel.source.code, [insertBefore(kernel.source.code, statement.span, [test])]);
}
