/** The reads of variables in registers that may come before any write, as far as the code alone tells. */
import type { DataType } from '../../../shared/data-type.ts';
import type { Variable } from '../ir.ts';
import type { Span } from '../source.ts';
import { partOffset, partType } from '../types.ts';
import { isAtom, type Atom, type Instruction, type Program, type Tree } from './program.ts';

/** One scalar of a variable. */
export interface HeldScalar {
  readonly variable: Variable;
  /** Were the variable in memory. */
  readonly offset: number;
}

export interface RegisterRead extends HeldScalar {
  readonly register: Atom;
  readonly span: Span;
}

export interface UnwrittenRegisters {
  /** Those that start with no value. */
  readonly held: ReadonlyMap<Atom, HeldScalar>;
  readonly reads: ReadonlyMap<Instruction, RegisterRead>;
}

function scalarsOf(tree: Tree, type: DataType, offset: number): [Atom, offset: number][] {
  if (isAtom(tree)) return [[tree, offset]];
  return tree.flatMap((part, i) => scalarsOf(part, partType(type, i), offset + partOffset(type, i)));
}

function find({ body }: Program): UnwrittenRegisters {
  const held = new Map<Atom, HeldScalar & { readonly bit: bigint }>();
  const reads = new Map<Instruction, RegisterRead>();
  /** By label, what is unwritten at any jump there. */
  const atBreaks = new Map<number, bigint>();

  /** Takes and gives a bit for each register that may be unwritten. An iteration only clears bits, so one pass does. */
  const follow = (instructions: readonly Instruction[], before: bigint): bigint =>
    instructions.reduce((unwritten, instruction) => {
      switch (instruction.op) {
        case 'undefine': {
          const { variable, held: where } = instruction;
          for (const [register, offset] of 'space' in where ? [] : scalarsOf(where, variable.type as DataType, 0)) {
            const bit = 1n << BigInt(held.size);
            held.set(register, { variable, offset, bit });
            unwritten |= bit;
          }
          return unwritten;
        }
        case 'set': {
          // A variable's registers are read and written only by moves.
          const { target, args, span } = instruction;
          const [register = target] = args;
          const [source, written] = [held.get(register), held.get(target)];
          if (source && unwritten & source.bit) reads.set(instruction, { ...source, register, span });
          return written ? unwritten & ~written.bit : unwritten;
        }
        case 'if':
          return follow(instruction.accept, unwritten) | follow(instruction.reject, unwritten);
        case 'block':
          return follow(instruction.body, unwritten) | (atBreaks.get(instruction.label) ?? 0n);
        case 'loop':
          follow(instruction.body, unwritten);
          return 0n;
        case 'break':
          atBreaks.set(instruction.label, unwritten | (atBreaks.get(instruction.label) ?? 0n));
          return 0n;
        default:
          return unwritten;
      }
    }, before);

  follow(body, 0n);
  return { held, reads };
}

const known = new WeakMap<Program, UnwrittenRegisters>();

export function unwrittenRegisters(program: Program): UnwrittenRegisters {
  const found = known.get(program) ?? find(program);
  known.set(program, found);
  return found;
}
