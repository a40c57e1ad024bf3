/** Makes one atomic instruction of a load, an integer operation and a store. */
import { locate, isSameSpan, type Span } from '../../../ir/source.ts';
import { CannotRewrite, type Rewritten } from '../../rewriter.ts';
import type { TextEdit } from '../../text-edits.ts';
import { idOperands, operand, type Instruction } from '../binary/instruction.ts';
import { DEVICE_SCOPE, QUEUE_FAMILY_SCOPE } from '../binary/memory-semantics.ts';
import { VULKAN_MEMORY_MODEL } from '../binary/enumerants.ts';
import type { Module } from '../binary/module.ts';
import type { Op } from '../binary/opcodes.ts';
import type { Reading } from '../reading.ts';
import { Patcher } from './patcher.ts';

/** With the ending of its name in GLSL and HLSL. */
const UPDATES: Partial<Record<Op, readonly [Op, string]>> = {
  IAdd: ['AtomicIAdd', 'Add'],
  ISub: ['AtomicISub', 'Add'],
  BitwiseAnd: ['AtomicAnd', 'And'],
  BitwiseOr: ['AtomicOr', 'Or'],
  BitwiseXor: ['AtomicXor', 'Xor'],
};
/** A line that is one such statement, but for a comment. */
const STATEMENT =
  /^(?<place>[\w.]+(?:\[[^;=]*\])?[\w.]*)\s*(?:(?<sign>[-+&|^])=\s*(?<value>[^;]*)|(?<step>\+\+|--));(?=\s*(\/\/|$))/;

/** Compilers may work an address out once for the load and again for the store. */
function isSameValue(module: Module, a: number, b: number): boolean {
  if (a === b) return true;
  const [left, right] = [module.definition(a), module.definition(b)];
  const [ours, theirs] = [idOperands(left), idOperands(right)];
  const isComputed = left.op === 'Load' || (left.form === 'pure' && left.op !== 'Variable' && ours.length > 0);
  const isAlike = left.op === right.op && ours.length === left.operands.length && ours.length === theirs.length;
  return isComputed && isAlike && ours.every((id, i) => isSameValue(module, id, theirs[i] as number));
}

function shown(reading: Reading, store: Instruction, ending: string): TextEdit | undefined {
  const line = reading.text.statement({ kind: 'run', at: store });
  const match = STATEMENT.exec(reading.text.source.code.slice(line.start, line.end));
  const { place, sign, value = '1', step } = match?.groups ?? {};
  const amount = sign === '-' || step === '--' ? `-(${value})` : value;
  const name = reading.dialect.terms.atomicAdd.replace(/Add$/, ending);
  return match
    ? { start: line.start, end: line.start + match[0].length, text: `${name}(${place}, ${amount});` }
    : undefined;
}

export function withAtomics(bytes: Uint8Array, reading: Reading, spans: readonly Span[]): Rewritten<Uint8Array> {
  const { module, text, hasSource } = reading;
  const patcher = new Patcher(bytes, module);
  const scope = patcher.constant(module.memoryModel === VULKAN_MEMORY_MODEL ? QUEUE_FAMILY_SCOPE : DEVICE_SCOPE);
  const relaxed = patcher.constant(0);
  const all = [...module.functions.values()]
    .flatMap(({ blocks }) => [...blocks.values()])
    .flatMap(({ phis, body, exit }) => [...phis, ...body, exit]);
  const isUsedOnce = ({ result }: Instruction): boolean =>
    all.flatMap(idOperands).filter((id) => id === result).length === 1;
  const unshown = new Map<number, TextEdit>();

  for (const store of all.filter(({ op }) => op === 'Store')) {
    const span = text.spanOf(store);
    if (!span || !spans.some((each) => isSameSpan(each, span))) continue;
    const [pointer, sum] = [operand(store, 0), module.definition(operand(store, 1))];
    const [op, ending = ''] = UPDATES[sum.op] ?? [];
    const load = op && module.definition(operand(sum, 0));
    const isWord = module.typeOf(sum.result)?.op === 'TypeInt' && module.typeOf(sum.result)?.operands[0] === 32;
    const isUpdate = load?.op === 'Load' && load.type === sum.type && isSameValue(module, operand(load, 0), pointer);
    const edit = hasSource ? shown(reading, store, ending) : undefined;
    if (!op || !load || !isUpdate || !isWord || ![load, sum].every(isUsedOnce) || (hasSource && !edit)) {
      const { line } = locate(text.source, span.start);
      throw new CannotRewrite(`line ${line} is more than one operation on a 32-bit integer`);
    }
    patcher.addBefore(store, op, [sum.type, patcher.freshId(), pointer, scope, relaxed, operand(sum, 1)]);
    for (const old of [load, sum, store]) patcher.remove(old);
    if (edit) unshown.set(edit.start, edit);
  }
  return { code: patcher.finish(), unshown: [...unshown.values()] };
}
