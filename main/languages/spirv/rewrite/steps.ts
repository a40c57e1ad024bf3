/** Where an outline's statements are among a function's instructions. */
import { holdsSpan, isSameSpan, type Span } from '../../../ir/source.ts';
import type { StatementGap } from '../../rewriter.ts';
import type { Instruction } from '../binary/instruction.ts';
import type { SpirvFunction } from '../binary/module.ts';
import { bodiesOf, type Step } from '../outline/steps.ts';
import type { Reading } from '../reading.ts';
import { blockOf, functionOf, usersOf } from './code.ts';
import { statementsAround, touchesLineEnd, withoutComments } from './statement-text.ts';

export interface Position {
  readonly step: Step;
  /** The list that holds it, and the steps before it there. */
  readonly list: readonly Step[];
  readonly earlier: readonly Step[];
}

export function listsIn(steps: readonly Step[]): (readonly Step[])[] {
  return [steps, ...steps.flatMap(bodiesOf).flatMap(listsIn)];
}

/** From a statement of its function's body down to the one that computes it. */
export function stepsTo(reading: Reading, instruction: Instruction): Position[] {
  const { steps, folding } = reading.outline(functionOf(reading.module, instruction));
  let last = instruction;
  for (let user; folding.inline(last.result) && (user = usersOf(reading.module, last)[0]) && user.op !== 'Phi';)
    last = user;
  const isSought = (step: Step): boolean =>
    folding.inline(last.result)
      ? 'value' in step && step.value === last.result
      : step.at === last || (step.kind === 'loop' && step.test?.at === last);
  const search = (list: readonly Step[]): Position[] => {
    for (const [i, step] of [...list.entries()].reverse()) {
      const below = isSought(step) ? [] : bodiesOf(step).flatMap(search);
      if (isSought(step) || below.length > 0) return [{ step, list, earlier: list.slice(0, i) }, ...below];
    }
    return [];
  };
  return search(steps);
}

/** It gives a phi its value on the way out of a block that has one way out. */
function isOnEdge({ kind, at }: Step): boolean {
  return (kind === 'assign' || kind === 'hold') && at.op === 'Branch';
}

/** The first of those that are folded into the step, or for a loop the branch into it. */
export function startOf(reading: Reading, step: Step, previous?: Step): Instruction | undefined {
  const { kind, at } = step;
  const whole = functionOf(reading.module, at);
  const block = blockOf(whole, at);
  const isOwnCode = isOnEdge(step) ? previous?.at !== at : !['break', 'continue', 'hold', 'assign'].includes(kind);
  if (!block || !isOwnCode) return undefined;
  if (kind === 'loop') {
    const entry = [...whole.blocks.values()].find(
      ({ exit }) => exit.op === 'Branch' && exit.operands[0] === block.label.result,
    );
    return entry && entry.label.position < at.position ? (entry.merge ?? entry.exit) : undefined;
  }
  const { folding } = reading.outline(whole);
  const last = block.body.findLastIndex((each) => each.position < at.position && !folding.inline(each.result));
  return block.body[last + 1] ?? block.merge ?? block.exit;
}

export function following(whole: SpirvFunction, at: Instruction): Instruction | undefined {
  const block = blockOf(whole, at);
  return block && (block.body.find(({ position }) => position > at.position) ?? block.merge ?? block.exit);
}

/** In the source, a step is only known by its line. Gives the statement that the line starts in, if another can go beside that. */
function statementBeside(code: string, line: Span, side: StatementGap['side']): Span | undefined {
  const [own, parent] = statementsAround(code, line.start).reverse();
  if (!own || !parent || own.kind === 'block' || /^(case|default)\b/.test(code.slice(own.start, own.start + 8)))
    return undefined;
  const isInHead = own.start === line.start || own.kind === 'other' || line.start < (own.condition?.end ?? 0);
  const end =
    own.end < line.end ? line.start + withoutComments(code).slice(line.start, line.end).trimEnd().length : own.end;
  const isBraced = parent.kind === 'block';
  const endsWell = own.kind === 'other' && code[end - 1] === ';' && holdsSpan(parent, { start: own.start, end });
  const fits =
    isInHead &&
    touchesLineEnd(code, own, 'before') &&
    (isBraced || touchesLineEnd(code, own, 'after')) &&
    (side === 'before' || (endsWell && touchesLineEnd(code, { start: own.start, end }, 'after')));
  return fits ? own : undefined;
}

/** The instruction that a new statement there goes before. */
export function instructionAt(reading: Reading, { side, statement }: StatementGap): Instruction | undefined {
  const { text, hasSource, module } = reading;
  const written = hasSource ? statementBeside(text.source.code, statement, side) : statement;
  if (!written) return undefined;
  const isMeant = (step: Step | undefined): step is Step => !!step && isSameSpan(text.statement(step), statement);
  // A statement of several lines may have steps on each.
  const isPart = (step: Step): boolean =>
    isMeant(step) ||
    (hasSource && text.statement(step).start >= written.start && text.statement(step).start < written.end);
  for (const whole of module.functions.values()) {
    const list = listsIn(reading.outline(whole).steps).find((steps) => steps.some(isPart));
    if (!list) continue;
    const last = list.at(-1);
    if (side === 'after')
      return isMeant(last) && (last.kind === 'run' || isOnEdge(last)) ? following(whole, last.at) : undefined;
    return list.flatMap((step, i) => (isPart(step) && startOf(reading, step, list[i - 1])) || [])[0];
  }
  return undefined;
}
