import type { Kernel } from '../../../ir/ir.ts';
import { isSameSpan, type Span } from '../../../ir/source.ts';
import type { NewBarrier, Rewritten, StatementGap } from '../../rewriter.ts';
import { insertAfter, insertBefore } from '../../text-edits.ts';
import { VULKAN_MEMORY_MODEL } from '../binary/enumerants.ts';
import type { Instruction } from '../binary/instruction.ts';
import { MAKE_AVAILABLE, MAKE_VISIBLE, orderingOf, WORKGROUP_SCOPE } from '../binary/memory-semantics.ts';
import type { Block, SpirvFunction } from '../binary/module.ts';
import { bodiesOf, type Step } from '../outline/steps.ts';
import type { Reading } from '../reading.ts';
import { Patcher } from './patcher.ts';

function listsIn(steps: readonly Step[]): (readonly Step[])[] {
  return [steps, ...steps.flatMap(bodiesOf).flatMap(listsIn)];
}

/** It gives a phi its value on the way out of a block that has one way out. */
function isOnEdge({ kind, at }: Step): boolean {
  return (kind === 'assign' || kind === 'hold') && at.op === 'Branch';
}

function blockOf({ blocks }: SpirvFunction, at: Instruction): Block | undefined {
  return [...blocks.values()].find(({ body, merge, exit }) => at === merge || at === exit || body.includes(at));
}

/** The first of those that are folded into the step, or for a loop the branch into it. */
function startOf(
  reading: Reading,
  whole: SpirvFunction,
  step: Step,
  previous: Step | undefined,
): Instruction | undefined {
  const { kind, at } = step;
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

function following(whole: SpirvFunction, step: Step): Instruction | undefined {
  const block = step.kind === 'run' || isOnEdge(step) ? blockOf(whole, step.at) : undefined;
  return block && (block.body.find(({ position }) => position > step.at.position) ?? block.merge ?? block.exit);
}

/** In the source, a statement is only known by its line, which has to be whole statements for another to go beside it. */
function isLineOfItsOwn(code: string, { start, end }: Span, side: StatementGap['side']): boolean {
  const bare = (text: string): string => text.replace(/\/\/.*|^\s*#.*/gm, '').trim();
  const line = bare(code.slice(start, end));
  const startsOne = /[;{}]$/.test(bare(code.slice(0, start))) && !/^(\}|else\b|case\b|default\b|void\b)/.test(line);
  return startsOne && (side === 'before' || line.endsWith(';'));
}

/** The instruction that a barrier there goes before. */
export function instructionAt(reading: Reading, { side, statement }: StatementGap): Instruction | undefined {
  const { text, hasSource, module } = reading;
  if (hasSource && !isLineOfItsOwn(text.source.code, statement, side)) return undefined;
  const isMeant = (step: Step | undefined): step is Step => !!step && isSameSpan(text.statement(step), statement);
  for (const whole of module.functions.values()) {
    const list = listsIn(reading.outline(whole).steps).find((steps) => steps.some(isMeant));
    if (!list) continue;
    const last = list.at(-1);
    if (side === 'after') return isMeant(last) ? following(whole, last) : undefined;
    return list.flatMap((step, i) => (isMeant(step) && startOf(reading, whole, step, list[i - 1])) || [])[0];
  }
  return undefined;
}

export function withBarriers(
  bytes: Uint8Array,
  reading: Reading,
  { rules, source }: Kernel,
  barriers: readonly NewBarrier[],
): Rewritten<Uint8Array> {
  const patcher = new Patcher(bytes, reading.module);
  const scope = patcher.constant(WORKGROUP_SCOPE);
  const visibility = reading.module.memoryModel === VULKAN_MEMORY_MODEL ? MAKE_AVAILABLE | MAKE_VISIBLE : 0;
  for (const barrier of barriers) {
    const semantics = patcher.constant(orderingOf(barrier.space) | visibility);
    patcher.addBefore(instructionAt(reading, barrier) as Instruction, 'ControlBarrier', [scope, scope, semantics]);
  }
  const unshown = (reading.hasSource ? barriers : []).map(({ side, statement, space }) =>
    (side === 'before' ? insertBefore : insertAfter)(source.code, statement, [`${rules.terms.barrierFor[space]}();`]),
  );
  return { code: patcher.finish(), unshown };
}
