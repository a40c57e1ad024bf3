/** What an instruction itself reads and sets, without those that it holds. */
import type { Atom, Instruction, Register } from './program.ts';

export function operandsOf(instruction: Instruction): Atom[] {
  const operands = 'args' in instruction ? [...instruction.args] : [];
  if ('place' in instruction) operands.push(...instruction.place.indices.map(({ value }) => value));
  if (instruction.op === 'if') operands.push(instruction.condition);
  if (instruction.op === 'stray') operands.push(instruction.index);
  if (instruction.op === 'stray' && typeof instruction.count !== 'number') operands.push(instruction.count);
  if (instruction.op === 'texture-size') operands.push(instruction.level);
  return operands;
}

export function targetsOf(instruction: Instruction): readonly Register[] {
  return 'target' in instruction ? [instruction.target] : 'targets' in instruction ? instruction.targets : [];
}
