/** Flags NaNs and infinities where they are made, so that a GPU which loses one on its way to a buffer hides nothing. */
import type { Primitive } from '../../primitives.ts';
import { kindOf } from '../../scalars.ts';
import { everyInstruction, type Atom, type Instruction, type Program, type Register } from '../program.ts';
import { operandsOf } from '../operands.ts';
import { word, type WordBuilder } from './words.ts';

type Operation = Extract<Instruction, { op: 'set' }>;
type Test = (b: WordBuilder, x: Atom, y: Atom) => Atom;

/** An f32's bits without the sign, moved up. A NaN is above this, and a number below. */
const INFINITY = 0xff000000;

const PASSING: readonly Primitive[] = ['move', 'select', 'bitcast', 'min', 'max', 'negate', 'abs'];
/** A NaN or an infinity among the operands leaves one in the result. */
const CARRYING: readonly Primitive[] = ['+', '-', '*', 'fma'];
/** These are trusted to follow IEEE 754 on an infinity. */
const EXACT: readonly Primitive[] = [...CARRYING, '/', 'convert', 'exp', 'exp2'];

const beyond =
  (limit: number): Test =>
  (b, x) =>
    b.op('>', b.op('abs', x), limit);

/** Where the simulator gives a NaN or an infinity, and a GPU may give anything. */
const OUTSIDE_DOMAIN: Partial<Record<Primitive, Test>> = {
  '/': (b, _x, y) => b.op('==', y, 0),
  '%': (b, _x, y) => b.op('==', y, 0),
  sqrt: (b, x) => b.op('<', x, 0),
  inverseSqrt: (b, x) => b.op('<=', x, 0),
  log: (b, x) => b.op('<=', x, 0),
  log2: (b, x) => b.op('<=', x, 0),
  pow: (b, x, y) => b.op('|', b.op('<', x, 0), b.op('&', b.op('==', x, 0), b.op('<', y, 0))),
  acos: beyond(1),
  asin: beyond(1),
  atanh: (b, x) => b.op('>=', b.op('abs', x), 1),
  acosh: (b, x) => b.op('<', x, 1),
  exp: (b, x) => b.op('>', x, 88),
  exp2: (b, x) => b.op('>', x, 127),
  sinh: beyond(88),
  cosh: beyond(88),
};

const isFloat = ({ scalar }: Atom): boolean => kindOf(scalar) === 'float';

/** The registers that something reads without carrying them into its result. A compiler may fold `x - x` and `x * 0`. */
function lastInChains({ body }: Program): Set<Atom> {
  const last = new Set<Atom>();
  for (const instruction of everyInstruction(body)) {
    const operands = operandsOf(instruction);
    const carries =
      instruction.op === 'set' &&
      CARRYING.includes(instruction.primitive) &&
      !(instruction.primitive === '-' && operands[0] === operands[1]) &&
      !operands.some((operand) => 'value' in operand && operand.value === 0);
    if (!carries) for (const operand of operands) last.add(operand);
  }
  return last;
}

export class FloatWatch {
  private readonly highest: Register;
  /** Null when every result has to be compared with its operands. */
  private readonly last: ReadonlySet<Atom> | null;

  constructor(
    private readonly b: WordBuilder,
    program: Program,
    toleratesNonFinite: boolean,
  ) {
    this.highest = b.variable(word(0));
    this.last = toleratesNonFinite ? null : lastInChains(program);
  }

  hasSeenAny(): Atom {
    return this.b.op('>=', this.highest, INFINITY);
  }

  /** Emits the operation, with its tests. `isAdded` says that it is not one of the program's own. */
  emit(operation: Operation, isAdded = false): void {
    const { b, last } = this;
    const { target, primitive, args } = operation;
    if (!isFloat(target) || PASSING.includes(primitive)) return b.emit(operation);
    const operands = args.filter(isFloat);
    const outside = OUTSIDE_DOMAIN[primitive]?.(b, args[0] as Atom, args[1] as Atom);
    if (outside) this.noteIf(outside);
    if (!EXACT.includes(primitive)) for (const operand of operands) this.note(this.magnitudeOf(operand));
    if (last) {
      b.emit(operation);
      if (isAdded || last.has(target)) this.note(this.magnitudeOf(target));
      return;
    }
    const worst = operands.reduce((most, operand) => b.op('max', most, this.magnitudeOf(operand)), word(INFINITY - 1));
    b.emit(operation);
    this.noteIf(b.op('>', b.op('min', this.magnitudeOf(target), INFINITY + 1), worst));
  }

  private magnitudeOf(value: Atom): Atom {
    return this.b.op('<<', this.b.encode(this.b.cast('convert', value, 'f32')), 1);
  }

  private note(magnitude: Atom): void {
    this.b.set(this.highest, 'max', [this.highest, magnitude]);
  }

  private noteIf(condition: Atom): void {
    this.b.set(this.highest, 'select', [this.highest, word(INFINITY), condition]);
  }
}
