/** Ends some threads ahead of one of the entry point's statements. */
import type { Span } from '../../../ir/source.ts';
import { CANNOT_RETURN } from '../../rewriter.ts';
import type { Instruction } from '../binary/instruction.ts';
import type { Reading } from '../reading.ts';
import { Ahead } from './ahead.ts';
import { accessesAt, between, codeOf, functionOf, refuseAt, throughCalls } from './code.ts';
import type { Cursor, Patcher } from './patcher.ts';
import { assignedIn, namesIn, quoted, startsStatement } from './statement-text.ts';
import { startOf, stepsTo, type Position } from './steps.ts';

export const NEEDS_OTHERS = /^(ControlBarrier|GroupNonUniform)/;

export interface Condition {
  /** The values that it is made of. */
  readonly operands: readonly number[];
  /** Is given them as they are at the cursor. */
  build(cursor: Cursor, operands: number[]): number;
  text(): string;
}

/** The first instruction of the steps that make up a statement. */
export function firstOf(reading: Reading, { step, earlier }: Position, statement: Span): Instruction | undefined {
  const isPart = (each: Position['step']): boolean => {
    const { start, end } = reading.text.statement(each);
    return start < statement.end && statement.start < end;
  };
  const count = earlier.findLastIndex((each) => !isPart(each)) + 1;
  return startOf(reading, earlier[count] ?? step, earlier[count - 1]);
}

/** The condition's operands are those at `access`, and `early` is the span of that access or of an earlier one. */
export function addReturn(patcher: Patcher, access: Instruction, early: Span, condition: Condition): void {
  const { reading } = patcher;
  const { module, text } = reading;
  const whole = functionOf(module, access);
  const span = text.spanOf(access) as Span;
  const [first] = accessesAt(reading, early);
  const isBefore = first && first.position <= access.position && functionOf(module, first) === whole;
  const [position] = isBefore ? stepsTo(reading, first) : [];
  const statement = position ? text.statement(position.step) : span;
  const start = position && firstOf(reading, position, statement);
  if (!start || !reading.names.isEntryPoint(whole.definition.result)) refuseAt(reading, span, CANNOT_RETURN);
  const ahead = new Ahead(module, between(module, start, access));
  // What an earlier branch works out is not there for all threads.
  const isAtHand = (id: number): boolean => {
    const definition = module.definition(id);
    const isEarlier = definition.position > whole.definition.position && definition.position < start.position;
    return isEarlier ? stepsTo(reading, definition).length <= 1 : ahead.canGive(id);
  };
  const isShown = !patcher.source || startsStatement(text.source.code, statement.start);
  const waits = throughCalls(module, codeOf(whole)).some(({ op }) => NEEDS_OTHERS.test(op));
  if (!isShown || waits || !condition.operands.every(isAtHand)) refuseAt(reading, span, CANNOT_RETURN);
  const test = patcher.source ? condition.text() : '';
  // An optimizer may have kept no trace of a local that the source still needs.
  const passed = quoted(text.source.code, { start: statement.start, end: Math.max(statement.start, span.start) });
  if (assignedIn(passed).some((name) => namesIn(test).includes(name))) refuseAt(reading, span, CANNOT_RETURN);
  const line = patcher.source?.insert('before', statement, `if (${test}) return;`);
  const cursor = patcher.before(start, line);
  const operands = condition.operands.map((id) => ahead.give(id, cursor));
  const merge = cursor.open(condition.build(cursor, operands));
  cursor.add('Return');
  cursor.label(merge);
}
