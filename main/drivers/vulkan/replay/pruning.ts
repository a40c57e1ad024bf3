/**
 * Taichi declares every type and float atomic that its device has in every module, used or not. Those that the replay's
 * driver lacks and the code does not use are taken out, so that the module runs there.
 */
import { capabilityName } from '../../../languages/spirv/binary/enumerants.ts';
import { stringOperand, type Instruction } from '../../../languages/spirv/binary/instruction.ts';
import { Module } from '../../../languages/spirv/binary/module.ts';

const [NAME, EXTENSION, CAPABILITY] = [5, 10, 17];
const HEADER_WORDS = 5;

/** Each with the capabilities that it brings. */
const ATOMIC_EXTENSIONS: Readonly<Record<string, RegExp>> = {
  SPV_EXT_shader_atomic_float_add: /^AtomicFloat\d+Add/,
  SPV_EXT_shader_atomic_float16_add: /^AtomicFloat16Add/,
  SPV_EXT_shader_atomic_float_min_max: /^AtomicFloat\d+MinMax/,
};
const PRUNABLE = /^((Int|Float)\d+|Int64Atomics|AtomicFloat\d+(Add|MinMax)EXT)$/;

/** The capability that a scalar type needs, such as `Int8`. */
function capabilityOfType({ op, operands }: Instruction): string | undefined {
  return op === 'TypeInt' || op === 'TypeFloat' ? `${op.slice('Type'.length)}${operands[0]}` : undefined;
}

function typesIn({ op, type, operands }: Instruction): readonly number[] {
  if (op === 'TypeStruct' || op === 'TypeFunction' || op === 'Unknown') return [type, ...operands];
  if (op === 'TypePointer') return operands.slice(1);
  return op.startsWith('Type') && op !== 'TypeInt' && op !== 'TypeFloat' ? operands.slice(0, 1) : [type];
}

function usedBy(module: Module): Set<string> {
  const bodies = [...module.functions.values()].flatMap(({ definition, parameters, variables, blocks }) => [
    definition,
    ...parameters,
    ...variables,
    ...[...blocks.values()].flatMap(({ phis, body }) => [...phis, ...body]),
  ]);
  const used = new Set<string | undefined>();
  const typeNamed = (id: number): string | undefined => {
    const type = module.definitions.get(id);
    return type && capabilityOfType(type);
  };
  for (const instruction of [...module.globals, ...bodies]) {
    const { op, operands } = instruction;
    for (const id of typesIn(instruction)) used.add(typeNamed(id));
    if (!op.startsWith('Atomic')) continue;
    const scalar = typeNamed(module.typeOf(operands[0] ?? 0)?.operands[1] ?? 0);
    used.add(
      op.startsWith('AtomicF') ? `Atomic${scalar}${op === 'AtomicFAddEXT' ? 'Add' : 'MinMax'}EXT` : `${scalar}Atomics`,
    );
  }
  return new Set([...used].flatMap((name) => name ?? []));
}

/** Of these capabilities and extensions, those that a module can do without. */
export function unusedOf(code: Uint8Array, declared: readonly string[]): string[] {
  if (declared.length === 0) return [];
  const used = usedBy(new Module(code));
  return declared.filter((name) => {
    const brings = ATOMIC_EXTENSIONS[name];
    return brings ? ![...used].some((each) => brings.test(each)) : PRUNABLE.test(name) && !used.has(name);
  });
}

export function without(code: Uint8Array, unused: readonly string[]): Uint8Array {
  if (unused.length === 0) return code;
  const types = new Module(code).globals.filter((type) => unused.includes(capabilityOfType(type) ?? ''));
  const words = new Uint32Array(Uint8Array.from(code).buffer);
  const kept = [words.subarray(0, HEADER_WORDS)];
  for (let at = HEADER_WORDS; at < words.length; at += (words[at] as number) >>> 16) {
    const whole = words.subarray(at, at + ((words[at] as number) >>> 16));
    const [opcode, first = 0] = [(whole[0] as number) & 0xffff, whole[1]];
    const goes =
      (opcode === CAPABILITY && unused.includes(capabilityName(first))) ||
      (opcode === EXTENSION && unused.includes(stringOperand({ operands: [...whole] }, 1))) ||
      types.some(({ position, result }) => position === at || (opcode === NAME && first === result));
    if (!goes) kept.push(whole);
  }
  return Buffer.concat(
    kept.map(({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength)),
  );
}
