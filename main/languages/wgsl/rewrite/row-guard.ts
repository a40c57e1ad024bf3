/** Ends the threads past a row's end, which stay in bounds and spoil the next row. */
import type { Kernel } from '../../../ir/ir.ts';
import type { Span } from '../../../ir/source.ts';
import { NO_WIDTH, rowIn } from '../../row-width.ts';
import { algebraOf, operandText } from './algebra.ts';
import { withReturn } from './guard.ts';
import { pathToAccess, refuse, stepsOf, textOf, type Access } from './reading.ts';

export function withRowGuard(kernel: Kernel, access: Span, axis: number, ahead: Span): string {
  const last = pathToAccess(kernel, access).at(-1) as Access;
  const indices = stepsOf(last.reference).flatMap((step) => (step.kind === 'index-reference' ? step.index : []));
  const { coordinate, width } = rowIn(algebraOf(kernel), indices, axis) ?? refuse(kernel, access, NO_WIDTH);
  const factors = width.map((factor) => operandText(kernel, factor, true));
  const condition = `${textOf(kernel, coordinate.span)} >= ${factors.join(' * ')}`;
  return withReturn(kernel, access, ahead, condition, [coordinate, ...width]);
}
