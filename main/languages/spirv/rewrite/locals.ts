/** Keeps what a loop touches again and again in a local variable. */
import { holdsSpan, type Span } from '../../../ir/source.ts';
import { CannotRewrite, NOT_LOCAL, type AreApart } from '../../rewriter.ts';
import { operand, type Instruction } from '../binary/instruction.ts';
import type { Block, SpirvFunction } from '../binary/module.ts';
import { successorsOf } from '../outline/control-flow.ts';
import type { Step } from '../outline/steps.ts';
import type { Reading } from '../reading.ts';
import { Ahead } from './ahead.ts';
import { accessesAt, blockOf, functionOf, instructionsOf, isSameValue, mayOverlap, pathOf } from './code.ts';
import { refuseAt, touchesIn } from './code.ts';
import type { Patcher } from './patcher.ts';
import { heldType, nameFor, placeText, typeText, type PlaceText } from './places.ts';
import { assignedIn, namesIn, patternFor, quoted, statementsAround, touchesLineEnd } from './statement-text.ts';
import { startOf, stepsTo } from './steps.ts';

interface Loop {
  readonly code: readonly Instruction[];
  /** What comes before the loop goes before the first, and what comes after it before the second. */
  readonly entry: Instruction;
  readonly exit: Instruction | undefined;
}

function loopOf(reading: Reading, whole: SpirvFunction, step: Step): Loop | undefined {
  const merge = whole.blocks.get(operand(step.at, 0));
  const blocks = new Set([blockOf(whole, step.at) as Block]);
  for (const { exit } of blocks)
    for (const to of successorsOf(reading.module, exit))
      if (to !== merge?.label.result) blocks.add(whole.blocks.get(to) as Block);
  const [code, entry] = [[...blocks].flatMap(instructionsOf), startOf(reading, step)];
  const isLeftOnce = merge?.merge?.op !== 'LoopMerge' && !code.some(({ op }) => op.startsWith('Return'));
  return entry && { code, entry, exit: isLeftOnce ? (merge?.body[0] ?? merge?.merge ?? merge?.exit) : undefined };
}

/** A loop's loads and stores of a place, if a local can stand for it there. */
function accessesOf(
  { module, text }: Reading,
  { code, exit }: Loop,
  ahead: Ahead,
  access: Instruction,
  areApart: AreApart,
): Instruction[] | undefined {
  const [place, span] = [operand(access, 0), text.spanOf(access)];
  const isApart = (other: Span | undefined): boolean => !!span && !!other && areApart(span, other);
  const own = code.filter((each) => /^(Load|Store)$/.test(each.op) && isSameValue(module, operand(each, 0), place));
  const isStored = own.some(({ op }) => op === 'Store');
  const rivals = touchesIn(module, code).filter(
    ({ instruction, pointer, writes }) =>
      (isStored || writes) &&
      !own.includes(instruction) &&
      mayOverlap(module, pointer, place) &&
      !isApart(text.spanOf(instruction)),
  );
  const isSafe = pathOf(module, place).root.op === 'Variable' && rivals.length === 0 && (!isStored || exit);
  return isSafe && own.every((each) => ahead.canGive(operand(each, 0))) ? own : undefined;
}

/** The loop in the source, counted from the innermost, if the same change can be made there. */
function loopText(reading: Reading, depth: number, places: readonly PlaceText[], isStored: boolean): Span | undefined {
  const { code } = reading.text.source;
  const [{ start, text, indices }] = places as [PlaceText];
  const loop = statementsAround(code, start)
    .filter(({ kind }) => kind === 'loop')
    .at(-depth);
  if (!loop) return undefined;
  const body = quoted(code, loop);
  const tight = (each: string): string => each.replace(/\s/g, '');
  const mentions = body.split(new RegExp(`(?<![\\w.])${patternFor(text, '\\s*')}(?!\\w)`));
  const isPlain =
    // An optimizer turns a return into a break.
    !(isStored && /\breturn\b/.test(body)) &&
    touchesLineEnd(code, loop, 'before') &&
    touchesLineEnd(code, loop, 'after') &&
    places.every((place) => holdsSpan(loop, place) && tight(place.text) === tight(text)) &&
    mentions.length - 1 === new Set(places.map(({ start }) => start)).size &&
    !indices.flatMap((index) => namesIn(quoted(code, index))).some((name) => assignedIn(body).includes(name));
  return isPlain ? loop : undefined;
}

/** Gives the accesses that now go to the local, which it keeps around the outermost loop that allows it. */
function addLocal(
  patcher: Patcher,
  access: Instruction,
  span: Span,
  names: string[],
  areApart: AreApart,
): Instruction[] {
  const { reading, module, source } = patcher;
  const [whole, type, place] = [functionOf(module, access), heldType(reading, access, span), operand(access, 0)];
  const loops = stepsTo(reading, access).filter(({ step }) => step.kind === 'loop');
  for (const [i, { step }] of loops.entries()) {
    const loop = loopOf(reading, whole, step);
    const ahead = new Ahead(module, loop?.code ?? []);
    const own = loop && accessesOf(reading, loop, ahead, access, areApart);
    const places = source && own ? own.map((each) => placeText(reading, each)) : [];
    const isStored = !!own?.some(({ op }) => op === 'Store');
    const statement = places.length > 0 ? loopText(reading, loops.length - i, places, isStored) : span;
    if (!loop || !own || !statement) continue;

    const name = nameFor(reading, access, 'local', names.join(' '));
    const [local, written] = [patcher.variable(whole, type, name), places[0]?.text];
    names.push(name);
    const declaration = `${typeText(reading, type)} ${name} = ${written};`;
    const before = patcher.before(loop.entry, source?.insert('before', statement, declaration));
    before.add('Store', local, before.value('Load', type.result, [ahead.give(place, before)]));
    if (loop.exit && isStored) {
      const after = patcher.before(loop.exit, source?.insert('after', statement, `${written} = ${name};`));
      after.add('Store', ahead.give(place, before), after.value('Load', type.result, [local]));
    }
    for (const each of own) {
      if (each.op === 'Store') patcher.replace(each).add('Store', local, operand(each, 1));
      else patcher.replace(each).value('Load', type.result, [local], each.result);
    }
    for (const each of places) source?.replace(each, name);
    return own;
  }
  return refuseAt(reading, span, NOT_LOCAL);
}

export function addLocals(patcher: Patcher, spans: readonly Span[], areApart: AreApart): void {
  const [done, names] = [new Set<Instruction>(), [] as string[]];
  let obstacle: CannotRewrite | undefined;
  for (const span of spans) {
    for (const access of accessesAt(patcher.reading, span)) {
      try {
        for (const each of done.has(access) ? [] : addLocal(patcher, access, span, names, areApart)) done.add(each);
      } catch (error) {
        if (!(error instanceof CannotRewrite)) throw error;
        obstacle ??= error;
      }
    }
  }
  if (done.size === 0) throw obstacle ?? new CannotRewrite('it is not a plain load or store');
}
