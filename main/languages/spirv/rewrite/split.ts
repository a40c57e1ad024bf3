/** Makes room for a barrier between a statement's load and its store, by loading into a local ahead of it. */
import { holdsSpan, isSameSpan, type Span } from '../../../ir/source.ts';
import type { Step, Test } from '../outline/steps.ts';
import type { Reading } from '../reading.ts';
import { Ahead } from './ahead.ts';
import { accessesAt, between, functionOf, refuseAt } from './code.ts';
import type { Patcher } from './patcher.ts';
import { heldType, nameFor, soleMention, typeText, type PlaceText } from './places.ts';
import {
  assignedIn,
  conditionalsIn,
  conditionsOf,
  namesIn,
  quoted,
  statementsAround,
  statementsTo,
} from './statement-text.ts';
import { instructionAt, listsIn, stepsTo, type Position } from './steps.ts';

const NOT_AHEAD = 'cannot be read ahead of the statements around it';
const SHARES_LINE = 'shares its line with other statements, and the module tells only lines apart: give each its own';
const DECLARATION = /^(?:\w+\s+)+(\w+)\s*=[^;]*;$/;

function canJump(steps: readonly Step[]): boolean {
  return listsIn(steps).some((list) => list.some(({ kind }) => ['break', 'continue', 'return'].includes(kind)));
}

/** What a thread must find true to get from the first step into the last. Undefined if more than branches decide that. */
function testsAlong(path: readonly Position[]): Test[] | undefined {
  const tests: Test[] = [];
  for (const [i, { step }] of path.entries()) {
    const inner = path[i + 1];
    if (step.kind === 'loop' || (inner && (step.kind === 'switch' || canJump(inner.earlier)))) return undefined;
    if (inner && step.kind === 'if')
      tests.push({ ...step.test, isNegated: step.test.isNegated === (inner.list === step.accept) });
  }
  return tests;
}

/** An assignment of the place to `name` under the same conditions, with the declarations that it needs. */
function earlyText(reading: Reading, statement: Span, place: PlaceText, name: string): string {
  const { code } = reading.text.source;
  const path = statementsTo(statementsAround(code, statement.start).at(-1), place);
  const last = path.at(-1);
  const isPlain = last?.kind === 'other' || (last?.condition && holdsSpan(last.condition, place));
  if (!last || !isPlain || path.some(({ kind }) => kind === 'loop' || kind === 'switch'))
    refuseAt(reading, place, NOT_AHEAD);
  if (conditionalsIn(code, { start: statement.start, end: place.start }).length > 0)
    refuseAt(reading, place, 'depends on an `#if`');
  let text = `${name} = ${place.text};`;
  for (const test of conditionsOf(quoted(code, { start: last.start, end: place.start })).reverse())
    text = `if (${test}) { ${text} }`;
  for (const [i, { condition, inner }] of [...path.slice(0, -1).entries()].reverse()) {
    const at = inner.findIndex((each) => each === path[i + 1]);
    const test = condition && quoted(code, condition);
    if (test) text = `if (${at === 0 ? test : `!(${test})`}) { ${text} }`;
    for (const earlier of test ? [] : inner.slice(0, at).reverse()) {
      const written = quoted(code, earlier);
      if (!assignedIn(written).some((assigned) => namesIn(text).includes(assigned))) continue;
      if (!DECLARATION.test(written)) refuseAt(reading, place, NOT_AHEAD);
      text = `${written} ${text}`;
    }
  }
  return text;
}

export function splitStatement(patcher: Patcher, statement: Span, first: Span, second: Span): void {
  const { reading, module, source } = patcher;
  const own = source && statementsAround(reading.text.source.code, statement.start).at(-1);
  if (own && holdsSpan(statement, second) && (own.kind === 'loop' || !holdsSpan(own, second)))
    refuseAt(reading, second, SHARES_LINE);
  const [load, ...others] = accessesAt(reading, first);
  const start = instructionAt(reading, { side: 'before', statement });
  if (load?.op !== 'Load' || others.length > 0 || !start)
    return refuseAt(reading, second, 'cannot be parted from the access that it races with');
  const whole = stepsTo(reading, load);
  const isPart = (line: Span): boolean =>
    isSameSpan(line, statement) || (!!own && line.start > own.start && line.start < own.end);
  const top = whole.findIndex(({ step }) => isPart(reading.text.statement(step)));
  const path = whole.slice(top);
  const tests = top < 0 ? undefined : testsAlong(path);
  const certain = path.flatMap(({ earlier }) => earlier).flatMap((step) => (listsIn([step]).length > 1 ? [] : step.at));
  const ahead = new Ahead(module, [...between(module, start, load), load], certain);
  if (!tests || ![load.result, ...tests.map(({ value }) => value)].every((id) => ahead.canGive(id)))
    return refuseAt(reading, first, NOT_AHEAD);

  const [type, name] = [heldType(reading, load, first), nameFor(reading, load, 'before')];
  let line;
  if (source) {
    const place = soleMention(reading, load);
    const [early, declared] = [earlyText(reading, statement, place, name), typeText(reading, type)];
    const isPlain = early.startsWith(name);
    if (!isPlain) source.insert('before', statement, `${declared} ${name};`);
    line = source.insert('before', statement, isPlain ? `${declared} ${early}` : early);
    source.replace(place, name);
  }
  const [cursor, local] = [patcher.before(start, line), patcher.variable(functionOf(module, load), type, name)];
  const merges = tests.map(({ value, isNegated }) => cursor.open(ahead.give(value, cursor), isNegated));
  cursor.add('Store', local, ahead.give(load.result, cursor));
  for (const merge of merges.reverse()) cursor.close(merge);
  patcher.replace(load).value('Load', type.result, [local], load.result);
}
