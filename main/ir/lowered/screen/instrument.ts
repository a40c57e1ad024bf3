/**
 * Turns a kernel into one that also flags, for each workgroup, whatever the simulator might report there. It holds for a
 * kernel whose threads all reach the same barriers, which the device has to make sure of.
 */
import { withLocatedErrors } from '../../error.ts';
import { bitsOf, bytesOf, kindOf } from '../../scalars.ts';
import { paddedSize } from '../../types.ts';
import { literal } from '../arithmetic.ts';
import { atomicRoles } from '../atomic-roles.ts';
import { operandsOf } from '../operands.ts';
import { atomsOf, everyInstruction } from '../program.ts';
import type { Address, Atom, Instruction, Memory, MemoryPlace, MemorySpace, Program, Register } from '../program.ts';
import { unwrittenRegisters } from '../unwritten-reads.ts';
import { FLAG, HEADER_WORDS, WORK_UNIT, type ScreenKernel, type ScreenShape } from './contract.ts';
import { FloatWatch } from './float-watch.ts';
import { Pacing, weigh } from './pacing.ts';
import { RaceMarks, type Watcher } from './race-marks.ts';
import { Reach } from './reach.ts';
import { word, WordBuilder, type Area } from './words.ts';

type Access = Extract<Instruction, { place: MemoryPlace }>;
type Update = Extract<Instruction, { op: 'update' }>;

const OWN_SPACES: readonly MemorySpace[] = ['workgroup', 'local'];
const KNOWN_SPACES: readonly MemorySpace[] = [...OWN_SPACES, 'storage', 'uniform', 'immediate', 'constant'];

export const isOwn = ({ space }: Memory): boolean => OWN_SPACES.includes(space);

/** Why a kernel cannot be screened on any device, as a clause. */
export function obstacleIn(program: Program): string | undefined {
  const other = program.memories.find(({ space }) => !KNOWN_SPACES.includes(space));
  if (other) return `it uses ${other.space} memory`;
  if (program.usesSubgroups) return 'it uses subgroups, and only the simulator can try every size';
  if (atomicRoles(program).pollingLoops.size > 0) return 'it has a loop that may wait for another thread';
  const atoms = [...program.registers, ...[...everyInstruction(program.body)].flatMap(operandsOf)];
  const wide = atoms.find(({ scalar }) => bitsOf(scalar) > 32);
  return wide && `it computes in ${wide.scalar}`;
}

function isNative({ update, target: { scalar } }: Update): boolean {
  if (bitsOf(scalar) !== 32 || update === '*') return false;
  if (update === 'min' || update === 'max') return scalar === 'u32';
  return update === 'exchange' || kindOf(scalar) !== 'float';
}

class Instrumenter implements Watcher {
  readonly b: WordBuilder;
  readonly threads: number;
  readonly thread: Atom;
  readonly workgroup: Atom;
  private readonly flags: Register;
  private readonly pacing: Pacing | null;
  private readonly races: RaceMarks;
  private readonly floats: FloatWatch;
  private readonly reach: Reach | null;
  private readonly data = new Map<Memory, Area>();
  /** Laid out as its memory is. A buffer's has zeros where it is written, and any other's ones. */
  private readonly masks = new Map<Memory, Area>();
  /** For each variable's register that may be read too early, whether that would be now. */
  private readonly unset = new Map<Atom, Register>();
  private readonly exits = new Map<number, () => void>();

  constructor(
    private readonly program: Program,
    shape: ScreenShape,
  ) {
    const b = (this.b = new WordBuilder(program, shape.workgroupBytes));
    this.threads = program.kernel.workgroupSize.reduce((product, length) => product * length);
    this.thread = b.early(() => b.input('local_invocation_index'));
    this.workgroup = b.early(() => b.sum(b.fact('first'), b.input('workgroup_id')));
    this.flags = b.variable(word(0));
    const repeats = (each: Instruction): boolean => each.op === 'loop' || (each.op === 'update' && !isNative(each));
    this.pacing = [...everyInstruction(program.body)].some(repeats) ? new Pacing(b) : null;

    const areaFor = (memory: Memory, part: 'data' | 'mask'): Area => {
      if (isOwn(memory)) return b.own(memory.space as 'workgroup' | 'local', paddedSize(memory.type) / 4);
      const isWritten = shape.regions.some(({ members, isWritten }) => isWritten && members.includes(memory.id));
      return b.arena(isWritten ? 'changed' : 'given', `${part} ${memory.id}`);
    };
    for (const memory of program.memories) this.data.set(memory, areaFor(memory, 'data'));
    this.races = new RaceMarks(b, program, shape, this);
    for (const memory of program.memories)
      if (shape.tracked.includes(memory.id)) this.masks.set(memory, areaFor(memory, 'mask'));
    for (const { register } of unwrittenRegisters(program).reads.values())
      if (!this.unset.has(register)) this.unset.set(register, b.variable(literal('bool', false)));
    this.reach = shape.gathersReach ? new Reach(b) : null;
    this.floats = new FloatWatch(b, program, shape.toleratesNonFinite);
  }

  flag(flag: number, condition?: Atom): void {
    const { b, flags } = this;
    b.set(flags, '|', [flags, condition ? b.op('select', word(0), flag, condition) : word(flag)]);
  }

  run(): void {
    const { b, flags, workgroup } = this;
    const work = (): void => {
      this.all(this.program.body);
      this.flag(FLAG.nonFinite, this.floats.hasSeenAny());
      b.branch(b.op('!=', flags, 0), () =>
        b.update(b.arena('marks'), b.sum(word(HEADER_WORDS), workgroup), '|', flags),
      );
    };
    if (this.pacing) this.pacing.admit(this.thread, workgroup, work);
    else work();
  }

  private all(body: readonly Instruction[]): void {
    for (const instruction of body) this.one(instruction);
  }

  private move(target: Atom, value: Atom | number): void {
    this.b.set(target as Register, 'move', [typeof value === 'number' ? literal(target.scalar, value) : value]);
  }

  private one(instruction: Instruction): void {
    const { b } = this;
    switch (instruction.op) {
      case 'set': {
        const read = unwrittenRegisters(this.program).reads.get(instruction);
        if (read) this.flag(FLAG.unwritten, this.unset.get(read.register));
        this.noteSet(instruction.target, false);
        return this.floats.emit(instruction);
      }
      case 'input':
        return b.early(() => this.move(instruction.target, this.input(instruction)));
      case 'length':
        return this.move(instruction.target, b.fact(`length ${instruction.memory.id}`));
      case 'load':
      case 'store':
      case 'update':
        return this.access(instruction);
      case 'zero':
        return b.emit({ op: 'zero', memory: (this.data.get(instruction.memory) as Area).memory });
      case 'undefine': {
        const { held } = instruction;
        const mask = 'space' in held && this.masks.get(held);
        if (mask) b.emit({ op: 'zero', memory: mask.memory });
        for (const register of 'space' in held ? [] : atomsOf(held)) {
          this.move(register, 0);
          this.noteSet(register, true);
        }
        return;
      }
      case 'stray':
        for (const target of instruction.targets) this.move(target, 0);
        return this.flag(FLAG.outOfBounds);
      case 'barrier': {
        const { barrier } = instruction;
        if (!barrier.waitsFor) return;
        const orders = b.spillWords > 0 ? (['workgroup', 'storage'] as const) : barrier.orders;
        b.emit({ op: 'barrier', barrier: { ...barrier, orders } });
        return this.races.pass(barrier);
      }
      case 'if':
        return b.branch(
          instruction.condition,
          () => this.all(instruction.accept),
          () => this.all(instruction.reject),
        );
      case 'loop':
        return this.pacing?.loop(instruction.body, () => this.all(instruction.body));
      case 'block':
        return b.block((leave) => {
          this.exits.set(instruction.label, leave);
          this.all(instruction.body);
        });
      case 'break':
        return this.exits.get(instruction.label)?.();
      case 'print':
      case 'step':
        return;
      default:
        throw new Error(`The screen was given a kernel with ${instruction.op}`);
    }
  }

  private noteSet(register: Atom, isUnset: boolean): void {
    const state = this.unset.get(register);
    if (state) this.move(state, Number(isUnset));
  }

  private input({ input, axis }: Extract<Instruction, { op: 'input' }>): Atom {
    const { b } = this;
    const grid = (along: number): Atom => b.fact(`grid ${along}`);
    if (input === 'local_invocation_index') return this.thread;
    if (input === 'num_workgroups') return grid(axis);
    const extent =
      input === 'workgroup_id' ? grid : (along: number) => word(this.program.kernel.workgroupSize[along] ?? 1);
    let index = input === 'workgroup_id' ? this.workgroup : this.thread;
    for (let along = 0; along < axis; along++) index = b.op('/', index, extent(along));
    return b.op('%', index, extent(axis));
  }

  /** In units of `bytes`, which divides every term. */
  private offsetOf({ offset, indices }: Address, bytes: number): Atom {
    const { b } = this;
    const terms = indices.map(({ value, stride }) => b.op('*', b.encode(value), stride / bytes));
    return b.sum(...terms, word(offset / bytes));
  }

  private access(access: Access): void {
    const { b } = this;
    const { place, site } = access;
    const { memory } = place;
    const values = access.op === 'load' ? access.targets : access.op === 'store' ? access.args : [access.target];
    const bytes = bytesOf((values[0] as Atom).scalar);
    const area = this.data.get(memory) as Area;
    const isInside = place.indices
      .map(({ value, count }) => b.op('<', b.encode(value), count ?? b.fact(`length ${memory.id}`)))
      .reduce<Atom | null>((all, test) => (all ? b.op('&', all, test) : test), null);
    const orZero = (value: Atom): Atom => (isInside ? b.op('select', word(0), value, isInside) : value);
    const first = orZero(this.offsetOf(place, bytes));
    const places = values.map((value, i) => [value, b.sum(first, word(i))] as const);

    const inside = (): void => {
      this.races.touch(site, (unit) => this.offsetOf(place.vector ?? place, unit));
      if (memory.variable?.slot) this.reach?.touch(site, b.op('*', first, bytes));
      for (const [value, at] of places) {
        this.track(access, at, bytes);
        if (access.op === 'store') b.storeBits(area, at, bytes, b.encode(value), site.isAtomic);
        if (access.op === 'update') this.update(access, area, at, bytes);
      }
    };
    if (access.op === 'update') this.move(access.target, 0);
    if (isInside) {
      this.flag(FLAG.outOfBounds, b.op('!', isInside));
      b.branch(isInside, inside);
    } else inside();
    // Without a branch around it, a load can start early.
    for (const [target, at] of access.op === 'load' ? places : [])
      this.move(target, b.decode(orZero(b.loadBits(area, at, bytes, site.isAtomic)), target.scalar));
  }

  private track({ op, place: { memory } }: Access, at: Atom, bytes: number): void {
    const { b } = this;
    const mask = this.masks.get(memory);
    if (!mask) return;
    const written = word(isOwn(memory) ? 2 ** (8 * bytes) - 1 : 0);
    if (op !== 'store') this.flag(FLAG.unwritten, b.op('!=', b.loadBits(mask, at, bytes), written));
    if (op !== 'load') b.storeBits(mask, at, bytes, written);
  }

  private update(access: Update, area: Area, at: Atom, bytes: number): void {
    const { b } = this;
    const { target, update, args } = access;
    if (isNative(access))
      return this.move(
        target,
        b.decode(b.update(area, at, update, ...args.map((arg) => b.encode(arg))), target.scalar),
      );
    const index = b.wordOf(at, bytes);
    const [operand, replacement] = args as [Atom, Atom];
    this.pacing?.loop([access, access], (leave) => {
      const whole = b.load(area, index, true);
      this.move(target, b.decode(b.extract(whole, at, bytes), target.scalar));
      const next = b.register(target.scalar);
      if (update === 'compare') b.set(next, 'select', [target, replacement, b.op('==', target, operand)]);
      else if (update === 'exchange') this.move(next, operand);
      else
        this.floats.emit({ op: 'set', target: next, primitive: update, args: [target, operand], span: b.span }, true);
      const changed = b.insert(whole, b.encode(next), at, bytes);
      b.branch(b.op('==', changed, whole), leave);
      b.branch(b.op('==', b.update(area, index, 'compare', whole, changed), whole), leave);
    });
  }
}

/**
 * For a kernel with no obstacle.
 *
 * @throws UnsupportedError if the result is too large.
 */
export function instrument(program: Program, shape: ScreenShape): ScreenKernel {
  return withLocatedErrors(program.kernel.source.code, () => {
    const instrumenter = new Instrumenter(program, shape);
    const { b, threads } = instrumenter;
    const body = b.collect(() => instrumenter.run());
    const { prologue, memories, facts, spillWords } = b;
    const weight = weigh(body) + (b.loops.length > 0 ? WORK_UNIT : 0);
    return { body: [...prologue, ...body], memories, threads, facts: [...facts.keys()], spillWords, weight };
  });
}
