import { Rejection } from '../../../ir/error.ts';
import { isIdOperand, type Form, type Op } from './opcodes.ts';

/** A place in the source that the module was compiled from. A column of 0 is not known. */
export interface SourceLine {
  /** The id of the file's name. */
  readonly file: number;
  readonly line: number;
  readonly column: number;
}

export interface Instruction {
  readonly op: Op;
  readonly opcode: number;
  readonly form: Form;
  /** Ids, or 0 where it has none. */
  readonly type: number;
  readonly result: number;
  readonly operands: readonly number[];
  /** In words, from the module's start. */
  readonly position: number;
  readonly from: SourceLine | null;
}

/** These two leave the place to whoever knows which instruction was being read. */
export function invalid(reason: string): never {
  throw new Rejection(`The SPIR-V is not valid: ${reason}`, 0, false);
}

export function refuse(feature: string): never {
  throw new Rejection(feature, 0, true);
}

export function nameOfOp({ op, opcode }: Pick<Instruction, 'op' | 'opcode'>): string {
  return op === 'Unknown' ? `Op${opcode}` : `Op${op}`;
}

export function operand(instruction: Instruction, index: number): number {
  return (
    instruction.operands[index] ??
    invalid(`the ${nameOfOp(instruction)} at word ${instruction.position} has too few operands`)
  );
}

export function idOperands({ op, operands }: Instruction): number[] {
  return operands.filter((_, index) => isIdOperand(op, index));
}

/** The string that starts at an operand, up to its zero byte. */
export function stringBytes({ operands }: Pick<Instruction, 'operands'>, index: number): Buffer {
  const bytes = Buffer.from(Uint32Array.from(operands.slice(index)).buffer);
  const end = bytes.indexOf(0);
  return end < 0 ? bytes : bytes.subarray(0, end);
}

export function stringOperand(instruction: Pick<Instruction, 'operands'>, index: number): string {
  return stringBytes(instruction, index).toString();
}
