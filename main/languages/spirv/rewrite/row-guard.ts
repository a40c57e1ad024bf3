/** Ends the threads past a row's end, which stay in bounds and spoil the next row. */
import type { Span } from '../../../ir/source.ts';
import { GLSL_TERMS } from '../../../ir/terms.ts';
import { NO_WIDTH, rowIn } from '../../row-width.ts';
import { operand } from '../binary/instruction.ts';
import { algebraOf, operandText } from './algebra.ts';
import { accessesAt, codeOf, functionOf, pathOf, refuseAt } from './code.ts';
import { addReturn } from './early-return.ts';
import type { Patcher } from './patcher.ts';

export function addRowGuard(patcher: Patcher, span: Span, axis: number, ahead: Span): void {
  const { reading, module } = patcher;
  const [access = refuseAt(reading, span, 'is not a plain access')] = accessesAt(reading, span);
  const algebra = algebraOf(module, codeOf(functionOf(module, access)));
  const row = rowIn(algebra, pathOf(module, operand(access, 0)).indices, axis);
  if (!row || module.typeOf(row.coordinate)?.operands[0] !== 32) refuseAt(reading, span, NO_WIDTH);
  addReturn(patcher, access, ahead, {
    operands: [row.coordinate, ...row.width],
    build(cursor, [coordinate = 0, ...factors]) {
      const width = factors.reduce((product, factor) => cursor.value('IMul', patcher.uint(), [product, factor]));
      return cursor.value('UGreaterThanEqual', patcher.type('TypeBool'), [coordinate, width]);
    },
    text() {
      if (reading.dialect.terms !== GLSL_TERMS) refuseAt(reading, span, 'is not in GLSL');
      const factors = row.width.map((id) => operandText(reading, id, span));
      return `gl_GlobalInvocationID.${'xyz'[axis]} >= ${factors.join(' * ')}`;
    },
  });
}
