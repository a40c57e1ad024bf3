/** For an index such as `id.y * width + id.x`, where threads past a row's end stay in bounds and spoil the next row. */
import type { Expression, Kernel } from '../../../ir/ir.ts';
import type { Span } from '../../../ir/source.ts';
import { nodesOf } from '../../../ir/walk.ts';
import { edited, insertBefore } from '../../text-edits.ts';
import { needsOthers } from './guard.ts';
import { isAccess, pathToAccess, stepsOf, textOf } from './reading.ts';

export function withRowGuard(kernel: Kernel, access: Span): string | undefined {
  const { body } = kernel.entryPoint;
  const meaning = (node: Expression): Expression => {
    const held = body.find((each) => node.kind === 'value' && each.kind === 'let' && each.value === node.value);
    return held?.kind === 'let' ? meaning(held.initializer) : node.kind === 'convert' ? meaning(node.operand) : node;
  };
  const axisOf = (given: Expression): unknown => {
    const node = meaning(given);
    if (node.kind !== 'index' || node.index.kind !== 'constant') return undefined;
    const base = meaning(node.base);
    return base.kind === 'input' && base.input === 'global_invocation_id' ? node.index.value : undefined;
  };
  /** Both ways round. */
  const operandsOf = (given: Expression, operator: string): [Expression, Expression][] => {
    const node = meaning(given);
    return node.kind === 'binary' && node.operator === operator
      ? [
          [node.left, node.right],
          [node.right, node.left],
        ]
      : [];
  };

  const path = pathToAccess(kernel, access);
  const [statement, last] = [body.find((each) => each === path[0]), path.at(-1)];
  if (!statement || !last || !isAccess(last) || nodesOf(body, true).some(needsOthers)) return undefined;
  for (const step of stepsOf(last.reference)) {
    for (const [rows, column] of step.kind === 'index-reference' ? operandsOf(step.index, '+') : []) {
      const [, width] = operandsOf(rows, '*').find(([row]) => ![undefined, axisOf(column)].includes(axisOf(row))) ?? [];
      if (!width || axisOf(column) === undefined) continue;
      const test = `if (${textOf(kernel, column.span)} >= ${textOf(kernel, width.span)}) { return; }`;
      return edited(kernel.source.code, [insertBefore(kernel.source.code, statement.span, [test])]);
    }
  }
  return undefined;
}
