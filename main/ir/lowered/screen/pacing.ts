/** Bounds the work of one dispatch, so that neither a long launch nor an endless loop sets off a GPU's watchdog. */
import { workgroupBarrier } from '../../ir.ts';
import { literal } from '../arithmetic.ts';
import { everyInstruction, type Atom, type Instruction, type Register } from '../program.ts';
import { FLAG, HEADER, HEADER_WORDS, WORK_UNIT } from './contract.ts';
import { word, type Area, type WordBuilder } from './words.ts';

/** In operations. A thread waits for each of these. */
const [STORAGE_WEIGHT, BARRIER_WEIGHT] = [48, 16];

export function weigh(body: readonly Instruction[]): number {
  let weight = 1;
  for (const instruction of everyInstruction(body)) {
    if (instruction.op === 'barrier') weight += BARRIER_WEIGHT;
    else if ('place' in instruction && instruction.place.memory.space === 'storage') weight += STORAGE_WEIGHT;
    else if (instruction.op !== 'step') weight++;
  }
  return weight;
}

export class Pacing {
  /** A loop with a barrier has to be left by all threads at once, so those loops share fuel that no other burns. */
  private readonly fuels: { readonly together: Register; readonly alone: Register };
  private readonly admitted: Area;
  private readonly slowest: Area;

  constructor(private readonly b: WordBuilder) {
    const full = b.early(() => b.decode(b.fact('fuel'), 'i32'));
    this.fuels = { together: b.variable(full), alone: b.variable(full) };
    [this.admitted, this.slowest] = [b.own('workgroup', 1), b.own('workgroup', 1)];
  }

  /** A loop that repeats `work`, which does what `like` does. */
  loop(like: readonly Instruction[], work: (leave: () => void) => void): void {
    const { b } = this;
    const waits = [...everyInstruction(like)].some((each) => each.op === 'barrier' && each.barrier.waitsFor);
    const fuel = this.fuels[waits ? 'together' : 'alone'];
    b.loop(b.span, (leave) => {
      b.branch(b.op('<', fuel, 0), leave);
      b.set(fuel, '-', [fuel, literal('i32', weigh(like))]);
      work(leave);
    });
  }

  /** Runs `work` unless an earlier dispatch has, or this one has used its allowance. */
  admit(thread: Atom, workgroup: Atom, work: () => void): void {
    const { b, admitted } = this;
    const marks = b.arena('marks');
    const flags = b.sum(word(HEADER_WORDS), workgroup);
    b.branch(b.op('==', thread, 0), () =>
      b.branch(b.op('==', b.op('&', b.load(marks, flags, true), FLAG.done), 0), () =>
        b.branch(
          b.op('>', b.load(marks, word(HEADER.spent), true), b.fact('allowance')),
          () => b.store(marks, word(HEADER.deferred), word(1), true),
          () => {
            b.update(marks, flags, '|', word(FLAG.done));
            b.store(admitted, word(0), word(1));
          },
        ),
      ),
    );
    const wait = (): void => b.barrier(workgroupBarrier('', 'workgroup'), true);
    wait();
    const isAdmitted = b.op('!=', b.load(admitted, word(0)), 0);
    wait();
    b.branch(isAdmitted, () => {
      work();
      this.account(marks);
    });
  }

  private account(marks: Area): void {
    const { b } = this;
    const { together, alone } = this.fuels;
    b.branch(b.op('<', b.op('min', together, alone), 0), () => b.store(marks, word(HEADER.gaveUp), word(1), true));
    const units = b.op('/', b.op('-', b.op('*', b.fact('fuel'), 2), b.encode(b.op('+', together, alone))), WORK_UNIT);
    b.branch(b.op('>', units, b.load(this.slowest, word(0), true)), () => {
      const before = b.update(this.slowest, word(0), 'max', units);
      b.branch(b.op('>', units, before), () => b.update(marks, word(HEADER.spent), '+', b.op('-', units, before)));
    });
  }
}
