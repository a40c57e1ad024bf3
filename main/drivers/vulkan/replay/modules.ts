/** What replay has to know of a SPIR-V module, beyond its reflection. */
import { DECORATION, STORAGE } from '../../../languages/spirv/binary/enumerants.ts';
import type { Instruction } from '../../../languages/spirv/binary/instruction.ts';
import type { Module } from '../../../languages/spirv/binary/module.ts';

const IN_BUFFERS: readonly number[] = [STORAGE.uniform, STORAGE.storageBuffer, STORAGE.physical];
const BOOLEAN_BYTES = 4;

/** The bytes that each specialization constant takes, by its id. */
export function constantSizes(module: Module): Map<number, number> {
  const sizes = new Map<number, number>();
  for (const { result } of module.globals) {
    const id = module.decoration(result, DECORATION.specId);
    const [bits] = module.typeOf(result)?.operands ?? [];
    if (id !== undefined) sizes.set(id, bits ? bits / 8 : BOOLEAN_BYTES);
  }
  return sizes;
}

/** Whether it declares a pointer, a 64-bit integer or a pair of words in any buffer. */
export function mayKeepAddresses(module: Module): boolean {
  const holders = new Set<number>();
  const holds = ({ op, operands }: Instruction): boolean => {
    const [first = 0, second] = operands;
    if (op === 'TypeInt') return first === 64;
    if (op === 'TypePointer') return first === STORAGE.physical;
    if (op === 'TypeStruct') return operands.some((member) => isHolder(member));
    if (op === 'TypeVector' && second === 2 && module.definitions.get(first)?.op === 'TypeInt') return true;
    return (op === 'TypeVector' || op === 'TypeArray' || op === 'TypeRuntimeArray') && isHolder(first);
  };
  // Only a pointer can be declared after its use.
  const isHolder = (id: number): boolean => holders.has(id) || module.definitions.get(id)?.op === 'TypePointer';
  for (const type of module.globals) if (holds(type)) holders.add(type.result);
  return module.globals.some(
    ({ op, operands: [storage = 0, pointee = 0] }) =>
      op === 'TypePointer' && IN_BUFFERS.includes(storage) && isHolder(pointee),
  );
}
