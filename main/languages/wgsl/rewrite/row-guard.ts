/** Ends the threads past a row's end, which stay in bounds and spoil the next row. */
import type { Expression, Kernel } from '../../../ir/ir.ts';
import type { Span } from '../../../ir/source.ts';
import { NO_WIDTH, rowIn, type Algebra } from '../../row-width.ts';
import { withReturn } from './guard.ts';
import { pathToAccess, refuse, spellingOf, stepsOf, textOf, type Access } from './reading.ts';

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

export function withRowGuard(kernel: Kernel, access: Span, axis: number, ahead: Span): string {
  const last = pathToAccess(kernel, access).at(-1) as Access;
  const indices = stepsOf(last.reference).flatMap((step) => (step.kind === 'index-reference' ? step.index : []));
  const { coordinate, width } = rowIn(algebraOf(kernel), indices, axis) ?? refuse(kernel, access, NO_WIDTH);
  const factors = width.map(({ kind, span }) =>
    kind === 'binary' ? `(${textOf(kernel, span)})` : textOf(kernel, span),
  );
  const condition = `${textOf(kernel, coordinate.span)} >= ${factors.join(' * ')}`;
  return withReturn(kernel, access, ahead, condition, [coordinate, ...width]);
}
