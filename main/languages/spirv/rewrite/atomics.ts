/** Makes one atomic instruction of a load, an integer operation and a store. */
import { locate, type Span } from '../../../ir/source.ts';
import { CannotRewrite } from '../../rewriter.ts';
import { operand, type Instruction } from '../binary/instruction.ts';
import { DEVICE_SCOPE, QUEUE_FAMILY_SCOPE } from '../binary/memory-semantics.ts';
import { VULKAN_MEMORY_MODEL } from '../binary/enumerants.ts';
import type { Op } from '../binary/opcodes.ts';
import type { Reading } from '../reading.ts';
import { accessesAt, isSameValue, usersOf } from './code.ts';
import type { Patcher } from './patcher.ts';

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

function shown(reading: Reading, store: Instruction, ending: string): (Span & { text: string }) | undefined {
  const line = reading.text.statement({ kind: 'run', at: store });
  const match = STATEMENT.exec(reading.text.source.code.slice(line.start, line.end));
  const { place, sign, value = '1', step } = match?.groups ?? {};
  const amount = sign === '-' || step === '--' ? `-(${value})` : value;
  const name = reading.dialect.terms.atomicAdd.replace(/Add$/, ending);
  return match
    ? { start: line.start, end: line.start + match[0].length, text: `${name}(${place}, ${amount});` }
    : undefined;
}

export function makeAtomic(patcher: Patcher, spans: readonly Span[]): void {
  const { reading, module, source } = patcher;
  const scope = patcher.constant(module.memoryModel === VULKAN_MEMORY_MODEL ? QUEUE_FAMILY_SCOPE : DEVICE_SCOPE);
  const relaxed = patcher.constant(0);
  const isUsedOnce = (value: Instruction): boolean => usersOf(module, value).length === 1;

  for (const store of new Set(spans.flatMap((span) => accessesAt(reading, span)).filter(({ op }) => op === 'Store'))) {
    const [pointer, sum] = [operand(store, 0), module.definition(operand(store, 1))];
    const [op, ending = ''] = UPDATES[sum.op] ?? [];
    const load = op && module.definition(operand(sum, 0));
    const isWord = module.typeOf(sum.result)?.op === 'TypeInt' && module.typeOf(sum.result)?.operands[0] === 32;
    const isUpdate = load?.op === 'Load' && load.type === sum.type && isSameValue(module, operand(load, 0), pointer);
    const edit = source && shown(reading, store, ending);
    if (!op || !load || !isUpdate || !isWord || ![load, sum].every(isUsedOnce) || (source && !edit)) {
      const { line } = locate(reading.text.source, reading.text.spanOf(store)?.start ?? 0);
      throw new CannotRewrite(`line ${line} is more than one operation on a 32-bit integer`);
    }
    patcher.replace(store).value(op, sum.type, [pointer, scope, relaxed, operand(sum, 1)]);
    if (edit) source?.replace(edit, edit.text);
  }
}
