/** A kernel's straight stretches of code, each of which a thread runs whole or not at all. */
import { kindOf } from '../scalars.ts';
import type { Span } from '../source.ts';
import type { Operation } from './flows.ts';
import { bodiesOf, type Instruction, type Program } from './program.ts';

export interface Arithmetic {
  readonly operation: Operation;
  /** Two for a fused multiply-add. */
  readonly flops: number;
}

export interface Stretch {
  readonly id: number;
  /** The innermost loop around it. */
  readonly loop: number | null;
  readonly arithmetic: Arithmetic[];
  /** The stretch before the branch or the loop that it is in or follows, and where that is. */
  readonly fork: { readonly before: Stretch; readonly span: Span | undefined } | null;
}

interface Stretches {
  readonly all: Stretch[];
  readonly startingAt: Map<Instruction, Stretch>;
  /** By loop, the one around it. */
  readonly outerLoops: (number | null)[];
}

/** These only rename a value. */
const FREE = ['move', 'bitcast'];
/** These give a float without computing one. */
const PICKS = ['select', 'convert'];

const known = new WeakMap<Program, Stretches>();

function find(program: Program): Stretches {
  const found: Stretches = { all: [], startingAt: new Map(), outerLoops: [] };
  let latest: Span | undefined;
  const visit = (body: readonly Instruction[], loop: number | null, entry: Stretch['fork']): void => {
    let [fork, stretch] = [entry, undefined as Stretch | undefined];
    for (const instruction of body) {
      if (!stretch) {
        stretch = { id: found.all.length, loop, arithmetic: [], fork };
        found.all.push(stretch);
        found.startingAt.set(instruction, stretch);
      }
      if ('span' in instruction) latest = instruction.span;
      if (instruction.op === 'set' && !FREE.includes(instruction.primitive)) {
        const { primitive, target } = instruction;
        const isFlop = kindOf(target.scalar) === 'float' && !PICKS.includes(primitive);
        stretch.arithmetic.push({ operation: instruction, flops: isFlop ? (primitive === 'fma' ? 2 : 1) : 0 });
      }
      const inner = bodiesOf(instruction);
      if (inner.length === 0) continue;
      if (instruction.op === 'loop') found.outerLoops[instruction.id] = loop;
      fork = { before: stretch, span: instruction.op === 'loop' ? program.loops[instruction.id] : latest };
      for (const each of inner) visit(each, instruction.op === 'loop' ? instruction.id : loop, fork);
      stretch = undefined;
    }
  };
  visit(program.body, null, null);
  return found;
}

export function stretchesOf(program: Program): Stretches {
  const stretches = known.get(program) ?? find(program);
  known.set(program, stretches);
  return stretches;
}
