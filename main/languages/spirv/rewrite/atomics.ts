/** Makes one atomic instruction of a load, an integer operation and a store. */
import type { Span } from '../../../ir/source.ts';
import { GLSL_TERMS } from '../../../ir/terms.ts';
import { operand, type Instruction } from '../binary/instruction.ts';
import { DEVICE_SCOPE, QUEUE_FAMILY_SCOPE } from '../binary/memory-semantics.ts';
import { VULKAN_MEMORY_MODEL } from '../binary/enumerants.ts';
import type { Op } from '../binary/opcodes.ts';
import type { Reading } from '../reading.ts';
import { accessesAt, isSameValue, refuseAt, usersOf } from './code.ts';
import type { Patcher } from './patcher.ts';
import { placeText } from './places.ts';
import { closing, patternFor, statementsAround, withoutComments } from './statement-text.ts';

interface Update {
  readonly op: Op;
  /** Of its name in GLSL and HLSL. */
  readonly ending: string;
  /** The operator or the function that it stands for there, as a pattern. */
  readonly written: string;
}

const UPDATES: Readonly<Record<string, Update>> = {
  IAdd: { op: 'AtomicIAdd', ending: 'Add', written: '[-+]' },
  ISub: { op: 'AtomicISub', ending: 'Add', written: '[-+]' },
  BitwiseAnd: { op: 'AtomicAnd', ending: 'And', written: '&' },
  BitwiseOr: { op: 'AtomicOr', ending: 'Or', written: '\\|' },
  BitwiseXor: { op: 'AtomicXor', ending: 'Xor', written: '\\^' },
  UMin: { op: 'AtomicUMin', ending: 'Min', written: 'min' },
  SMin: { op: 'AtomicSMin', ending: 'Min', written: 'min' },
  UMax: { op: 'AtomicUMax', ending: 'Max', written: 'max' },
  SMax: { op: 'AtomicSMax', ending: 'Max', written: 'max' },
};

type Edit = Span & { readonly text: string };

/** Each within one line. Undefined where the source has the update in no form that is known here. */
function shown(reading: Reading, store: Instruction, { ending, written }: Update, isUsed: boolean): Edit[] | undefined {
  const { code } = reading.text.source;
  const [bare, place, { terms }] = [withoutComments(code), placeText(reading, store), reading.dialect];
  const statement = statementsAround(code, place.start).at(-1);
  if (statement?.kind !== 'other') return undefined;
  const call = `${terms.atomicAdd.replace(/Add$/, ending)}(${place.text},`;
  const [lead, end] = [bare.slice(statement.start, place.start), statement.end - 1];
  const rest = bare.slice(place.end, end);
  const upTo = (length: number, text: string): Edit => ({ start: place.start, end: place.end + length, text });
  const closed = (text: string, start = end): Edit => ({ start, end, text });

  const [step] = /^[ \t]*(\+\+|--)/.exec(rest) ?? (rest.trim() ? null : /^(\+\+|--)$/.exec(lead)) ?? [];
  if (step) {
    const text = `${call} ${step.endsWith('-') ? '-1' : '1'})`;
    if (step === lead) return [{ ...upTo(0, text), start: statement.start }];
    return !isUsed || terms === GLSL_TERMS ? [upTo(step.length, text)] : undefined;
  }
  if (lead || isUsed) return undefined;
  const again = patternFor(place.text, '[ \\t]*');
  const leading = (pattern: string): string | undefined => new RegExp(`^[ \\t]*${pattern}`).exec(rest)?.[0];
  const trailing = (pattern: string): number => rest.search(new RegExp(`[ \\t]*${pattern}[ \\t]*$`));
  if (/^\w/.test(written)) {
    const head = leading(`=[ \\t]*${written}[ \\t]*\\(`);
    if (!head || bare.slice(closing(bare, place.end + head.length - 1), end).trim()) return undefined;
    const [first, last] = [leading(`=[ \\t]*${written}[ \\t]*\\([ \\t]*${again},`), trailing(`,[ \\t]*${again}\\)`)];
    if (first) return [upTo(first.length, call)];
    return last < 0 ? undefined : [upTo(head.length, `${call} `), closed(')', place.end + last)];
  }
  const compound = leading(`${written}=`);
  if (compound?.endsWith('-=')) return [upTo(leading('-=[ \\t]*')?.length ?? 0, `${call} -(`), closed('))')];
  const head = compound ?? leading(`=[ \\t]*${again}${written}`);
  if (head) return [upTo(head.length, head.endsWith('-') ? `${call} -` : call), closed(')')];
  const [equals, last] = [leading('='), trailing(`(?!-)${written}[ \\t]*${again}`)];
  return equals && last >= 0 ? [upTo(equals.length, call), closed(')', place.end + last)] : undefined;
}

function convert(patcher: Patcher, store: Instruction, span: Span): void {
  const { reading, module, source } = patcher;
  const [pointer, result] = [operand(store, 0), module.definition(operand(store, 1))];
  const type = module.typeOf(result.result);
  if (type?.op !== 'TypeInt' || type.operands[0] !== 32)
    refuseAt(reading, span, 'is not a 32-bit integer, and other atomics need a feature that the device may lack');
  const isCall = result.op === 'ExtInst';
  const update = UPDATES[(isCall ? module.glslOp(result) : result.op) ?? ''];
  const parts = update ? result.operands.slice(isCall ? 2 : 0).map((id) => module.definition(id)) : [];
  const isOld = (part: Instruction): boolean =>
    part.op === 'Load' && part.type === result.type && isSameValue(module, operand(part, 0), pointer);
  const [old, amount] = result.op === 'ISub' || parts.findIndex(isOld) === 0 ? parts : parts.toReversed();
  // As in `slot = count++`.
  const isUsed = !!old && isOld(old) && usersOf(module, old).length > 1;
  if (
    !update ||
    !old ||
    !amount ||
    !isOld(old) ||
    usersOf(module, result).length > 1 ||
    (isUsed && amount.op !== 'Constant')
  )
    refuseAt(reading, span, 'is not updated by just one operation, or more is done with the result');
  const edits =
    source && (shown(reading, store, update, isUsed) ?? refuseAt(reading, span, 'is not written as a plain update'));

  const scope = patcher.constant(module.memoryModel === VULKAN_MEMORY_MODEL ? QUEUE_FAMILY_SCOPE : DEVICE_SCOPE);
  const atStore = patcher.replace(store);
  const cursor = isUsed ? patcher.replace(old) : atStore;
  // `++` adds a signed 1 to any integer, and an atomic takes only its own type.
  const value = amount.type === old.type ? amount.result : cursor.value('Bitcast', old.type, [amount.result]);
  const operands = [isUsed ? operand(old, 0) : pointer, scope, patcher.constant(0), value];
  cursor.value(update.op, old.type, operands, isUsed ? old.result : undefined);
  for (const edit of edits ?? []) source?.replace(edit, edit.text);
}

export function makeAtomic(patcher: Patcher, spans: readonly Span[]): void {
  const stores = new Map(
    spans.flatMap((span) =>
      accessesAt(patcher.reading, span).flatMap((each) => (each.op === 'Store' ? [[each, span] as const] : [])),
    ),
  );
  for (const [store, span] of stores) convert(patcher, store, span);
}
