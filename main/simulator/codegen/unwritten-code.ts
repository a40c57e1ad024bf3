/** JavaScript that follows which variables in registers have been written, with a flag beside each. */
import { literal } from '../../ir/lowered/arithmetic.ts';
import { atomsOf, type Atom, type Instruction, type Program, type Tree } from '../../ir/lowered/program.ts';
import { unwrittenRegisters } from '../../ir/lowered/unwritten-reads.ts';
import type { Flavour } from '../flavour.ts';
import { atomCode, type ScalarCode } from './scalar-code.ts';

/** `call` is to `leftovers`, which may give the target another value. */
export function leftoverCode(call: string, target: Atom, scalars: ScalarCode): string {
  const value = target.scalar === 'bool' ? 'x !== 0' : scalars.fit('x', target.scalar);
  const bits = scalars.bits.give(target, '(castF[0] = x, castI[0])');
  return `{ const x = leftovers.${call}; if (x !== undefined) { ${atomCode(target)} = ${value};${bits} } }`;
}

export class UnwrittenFlags {
  private readonly flags = new Map<Atom, string>();
  private readonly reads = new Map<Instruction, number>();

  constructor(
    program: Program,
    { tracked, observesSteps }: Flavour,
    private readonly scalars: ScalarCode,
  ) {
    if (!tracked) return;
    const { held, reads } = unwrittenRegisters(program);
    for (const instruction of reads.keys()) this.reads.set(instruction, this.reads.size);
    for (const register of observesSteps ? held.keys() : Array.from(reads.values(), (read) => read.register))
      if ('id' in register) this.flags.set(register, `b${program.registers.length + register.id}`);
  }

  /** A register has to be set before a loop to be kept across the pauses in it. */
  undefine(place: Tree): string {
    const each = (register: Atom): string =>
      `${atomCode(register)} = ${atomCode(literal(register.scalar, 0))};${this.scalars.bits.give(register, '0')}${this.mark(register, true)}`;
    return atomsOf(place).map(each).join(' ');
  }

  afterSet(instruction: Extract<Instruction, { op: 'set' }>): string {
    const { target, args } = instruction;
    const id = this.reads.get(instruction);
    if (id === undefined) return this.mark(target, false);
    const leftover = leftoverCode(`inRegister(${id}, t)`, target, this.scalars);
    return ` if (${this.flags.get(args[0] as Atom)}) ${leftover}${this.mark(target, false)}`;
  }

  /** `code`, or null while the register is unwritten. */
  orNull(register: Atom, code: string): string {
    return this.flags.has(register) ? `${this.flags.get(register)} ? null : ${code}` : code;
  }

  private mark(register: Atom, isUnwritten: boolean): string {
    return this.flags.has(register) ? ` ${this.flags.get(register)} = ${isUnwritten};` : '';
  }
}
