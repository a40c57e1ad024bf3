/** Builds a `WordKernel`: hands out its memory, and reaches scalars of any width through whole words. */
import { runtimeArray, scalarType } from '../../../../shared/data-type.ts';
import type { Update } from '../../ir.ts';
import { bitsOf, unsignedOf, type AnyScalar } from '../../scalars.ts';
import { literal } from '../arithmetic.ts';
import { Builder } from '../builder.ts';
import type { AccessSite, Atom, Instruction, Memory, MemoryPlace, Program, Register } from '../program.ts';
import { ARENAS, type Arena, type Fact } from './contract.ts';

const WORD = scalarType('u32');
/** Devices count each variable of a workgroup in multiples of this. */
const VARIABLE_BYTES = 16;

export const word = (value: number): Atom => literal('u32', value);

/** The words of a memory from `start` on. */
export interface Area {
  readonly memory: Memory;
  readonly start: Atom;
}

export class WordBuilder extends Builder {
  readonly facts = new Map<Fact, Atom>();
  /** What every thread works out first, wherever it was asked for. */
  readonly prologue: Instruction[] = [];
  spillWords = 0;
  private readonly arenas = ARENAS.map(() => this.memory('storage', runtimeArray(WORD), null));

  /** The program's registers stay as they are. */
  constructor(
    program: Program,
    private freeBytes: number,
  ) {
    super(program.kernel.rules);
    for (const register of program.registers) this.registers.push(register);
  }

  early<T>(work: () => T): T {
    let result: T | undefined;
    const body = this.collect(() => (result = work()));
    this.prologue.push(...body);
    return result as T;
  }

  variable(initial: Atom): Register {
    return this.early(() => this.set(this.register(initial.scalar), 'move', [initial]));
  }

  fact(name: Fact): Atom {
    const value = this.facts.get(name) ?? this.early(() => this.load(this.arena('given'), word(this.facts.size)));
    this.facts.set(name, value);
    return value;
  }

  arena(arena: Arena, start?: Fact): Area {
    return { memory: this.arenas[ARENAS.indexOf(arena)] as Memory, start: start ? this.fact(start) : word(0) };
  }

  /** Starts as zero. A workgroup's is in `marks` once its own memory is full. */
  own(space: 'workgroup' | 'local', words: number): Area {
    const bytes = VARIABLE_BYTES * Math.ceil((4 * words) / VARIABLE_BYTES);
    if (space === 'local' || bytes <= this.freeBytes) {
      if (space === 'workgroup') this.freeBytes -= bytes;
      const type = { ...runtimeArray(WORD), count: words, size: 4 * words };
      return { memory: this.memory(space, type, null), start: word(0) };
    }
    const { memory, start } = this.arena('marks', 'spill');
    const before = this.spillWords;
    this.spillWords += words;
    // The dispatch's workgroups lie side by side within each such area.
    return this.early(() => {
      const earlier = this.op('*', this.input('num_workgroups'), before);
      return { memory, start: this.sum(start, earlier, this.op('*', this.input('workgroup_id'), words)) };
    });
  }

  sum(...terms: readonly Atom[]): Atom {
    const [first = word(0), ...rest] = terms.filter((term) => !('value' in term) || term.value !== 0);
    return rest.reduce((total, term) => this.op('+', total, term), first);
  }

  load(area: Area, index: Atom, isAtomic = false): Atom {
    const target = this.register('u32');
    const canChange = area.memory !== this.arena('given').memory;
    this.emit({ op: 'load', targets: [target], ...this.reach(area, index, 'load', isAtomic && canChange) });
    return target;
  }

  store(area: Area, index: Atom, value: Atom, isAtomic = false): void {
    this.emit({ op: 'store', args: [value], ...this.reach(area, index, 'store', isAtomic) });
  }

  update(area: Area, index: Atom, update: Update, ...args: Atom[]): Atom {
    const target = this.register('u32');
    this.emit({ op: 'update', target, update, args, ...this.reach(area, index, 'update', true) });
    return target;
  }

  /** The scalar's bits, at the low end of a word. */
  encode(value: Atom): Atom {
    if (value.scalar === 'bool') return this.cast('convert', value, 'u32');
    return this.cast('convert', this.cast('bitcast', value, unsignedOf(bitsOf(value.scalar))), 'u32');
  }

  decode(bits: Atom, scalar: AnyScalar): Atom {
    if (scalar === 'bool') return this.op('!=', bits, 0);
    return this.cast('bitcast', this.cast('convert', bits, unsignedOf(bitsOf(scalar))), scalar);
  }

  /** `at` counts units of `bytes`, which is 1, 2 or 4, here and below. */
  wordOf(at: Atom, bytes: number): Atom {
    return bytes === 4 ? at : this.op('/', at, 4 / bytes);
  }

  extract(whole: Atom, at: Atom, bytes: number): Atom {
    return bytes === 4 ? whole : this.op('extractBits', whole, this.bitOf(at, bytes), 8 * bytes);
  }

  insert(whole: Atom, bits: Atom, at: Atom, bytes: number): Atom {
    return bytes === 4 ? bits : this.op('insertBits', whole, bits, this.bitOf(at, bytes), 8 * bytes);
  }

  loadBits(area: Area, at: Atom, bytes: number, isAtomic = false): Atom {
    return this.extract(this.load(area, this.wordOf(at, bytes), isAtomic), at, bytes);
  }

  storeBits(area: Area, at: Atom, bytes: number, bits: Atom, isAtomic = false): void {
    const index = this.wordOf(at, bytes);
    if (bytes === 4) return this.store(area, index, bits, isAtomic);
    if (area.memory.space === 'local')
      return this.store(area, index, this.insert(this.load(area, index), bits, at, bytes));
    // Another thread may have the rest of the word.
    this.update(area, index, '&', this.insert(word(-1), word(0), at, bytes));
    this.update(area, index, '|', this.insert(word(0), bits, at, bytes));
  }

  private bitOf(at: Atom, bytes: number): Atom {
    return this.op('*', this.op('%', at, 4 / bytes), 8 * bytes);
  }

  private reach(
    { memory, start }: Area,
    index: Atom,
    kind: AccessSite['kind'],
    isAtomic: boolean,
  ): { place: MemoryPlace; site: AccessSite } {
    const indices = [{ value: this.sum(start, index), stride: 4, count: null }];
    return {
      place: { memory, type: WORD, offset: 0, indices, vector: null },
      site: this.site({ kind, isAtomic, memory, name: '', bytes: 4, cellBytes: 4 }),
    };
  }
}
