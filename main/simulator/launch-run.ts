/** Runs one launch on the CPU, a workgroup at a time. */
import { UserError } from '../../shared/errors.ts';
import { formatCount } from '../../shared/format.ts';
import type { Grid } from '../../shared/model.ts';
import { DEFAULT_WORK_LIMIT } from '../../shared/replay.ts';
import {
  constantBytes,
  zeroedWorkgroupMemories,
  type Barrier,
  type Program,
  type AccessSite,
} from '../ir/lowered/program.ts';
import { locate } from '../ir/source.ts';
import type { SkippedGrid } from '../trace/launch-memory.ts';
import type { AddressedBuffer } from './addresses.ts';
import type { SamplerDescriptor } from '../trace/textures.ts';
import { compileForCpu, type CompiledKernel } from './codegen/compile.ts';
import type { Flavour, Hook, Observer, ShadowShifts } from './flavour.ts';
import { Host } from './host.ts';
import type { Operation } from '../ir/lowered/flows.ts';
import { Leftovers, type Reader } from './leftovers.ts';
import type { NanTags } from './nan-tags.ts';
import { ordered, seeded, strided } from './random.ts';
import { canRace, regionsOf, shadowShift, type Bound, type Region } from './regions.ts';
import { newShadow, viewsOf, type Views } from './views.ts';
import { MOST_THREADS, Workgroup, type Divergence } from './workgroup.ts';

/** More workgroups than any GPU keeps waiting at once. */
const MOST_WAITING = 4096;
const LAST_STAMP = 2 ** 31 - 2048;
const UNHOOKED: Hook = (_thread, result) => result;

export interface LaunchSetup {
  readonly program: Program;
  readonly grid: Grid;
  /** What an indirect launch asked for, if that was too much and `grid` is empty. */
  readonly skipped?: SkippedGrid;
  /** The launch changes them in place. */
  readonly bound: Bound;
  /** By memory id. */
  readonly samplers?: ReadonlyMap<number, SamplerDescriptor>;
  /** The memories that device addresses lead into. */
  readonly addressed?: readonly AddressedBuffer[];
  /** By memory id, the masks of buffers that have unwritten bytes. A launch that tracks them changes them too. */
  readonly unwritten?: ReadonlyMap<number, Uint8Array>;
}

export interface RunOptions {
  /** Unless the kernel names its own. */
  readonly subgroupSize: number;
  /** Orders the workgroups, subgroups and threads: 1 forward, 2 backward, others at random. */
  readonly seed?: number;
  readonly firstWorkgroup?: number;
  /** Only these workgroups run, in this order for the first seed. A `firstWorkgroup` overrules it. */
  readonly chosen?: readonly number[];
  /** They are not all that need running. */
  readonly isSample?: boolean;
  /** The operations that may run without any workgroup finishing. */
  readonly workLimit?: number;
  readonly flavour?: Flavour;
  readonly observer?: Observer;
  readonly nans?: NanTags;
  /** By memory id, a byte for each word of those that the flavour marks. */
  readonly marks?: readonly (Uint8Array | undefined)[];
  hookFor?(operation: Operation): Hook | undefined;
  /** What a read out of bounds gives, in place of zero. */
  strayValue?(site: AccessSite, thread: number): number;
  /** The byte that a read of unwritten memory finds there, in place of what it holds. */
  leftoverByte?(reader: Reader): number | undefined;
  /** Barriers, by the start of their span, that order nothing as far as race checks go. */
  readonly removedBarriers?: ReadonlySet<number>;
  /** Subgroups do not wait at those either. Each one's threads still move together, as on a GPU. */
  readonly runsPastRemoved?: boolean;
}

/** The kernel cannot be run to its end. The message is a clause. */
export class KernelFault extends UserError {}
export class OutOfWork extends KernelFault {}

export class LaunchRun {
  readonly compiled: CompiledKernel;
  /** Threads in a workgroup. */
  readonly size: number;
  readonly workgroups: number;
  readonly subgroupSize: number;
  readonly subgroups: readonly (readonly number[])[];
  readonly order: Int32Array;
  /** Whether threads run a subgroup at a time, and not simply from barrier to barrier. */
  readonly isLockstep: boolean;
  /** By memory id; null for what each workgroup has its own of. */
  readonly views: readonly (Views | null)[];
  readonly regions: readonly Region[];
  readonly shifts: ShadowShifts;
  /** Those that each workgroup starts by clearing. */
  readonly zeroedMemories: readonly number[];
  /** The operations since a workgroup last finished, and the limit on them. */
  readonly work: Float64Array;
  /** By memory id: the screen saw what may be a race. */
  readonly flagged: Uint8Array;
  readonly host = new Host(this);
  readonly leftovers = new Leftovers(this);
  /** For each of the compiled kernel's `operations`. */
  readonly hooks: readonly Hook[];
  readonly divergences = new Map<Barrier, Divergence>();
  current: Workgroup | null = null;
  finished = 0;
  private spentBefore = 0;
  private started = 0;
  private next: number;
  private readonly stride: number;
  private readonly chosen: readonly number[] | undefined;
  /** How many workgroups are to run. */
  private readonly planned: number;
  private stamp = 1;
  private idle: Workgroup | undefined;
  private readonly waiting: Workgroup[] = [];

  constructor(
    readonly setup: LaunchSetup,
    readonly options: RunOptions,
  ) {
    const { program, grid, bound } = setup;
    const { seed = 1, flavour = {}, workLimit = DEFAULT_WORK_LIMIT } = options;
    this.regions = regionsOf(program, bound);
    const shifts: (number | null)[] = (this.shifts = program.memories.map(() => null));
    const isIdle = options.chosen?.length === 0 && options.firstWorkgroup === undefined;
    const shadows = new Map<number, Int32Array>();
    for (const region of flavour.screens ? this.regions : []) {
      const [first] = region.members.keys();
      if (first?.space === 'texture' || !canRace(program, region)) continue;
      const shift = shadowShift(program, region);
      const shadow = first?.space === 'workgroup' ? null : newShadow(isIdle ? 0 : region.size, shift);
      for (const [{ id }, offset] of region.members) {
        shifts[id] = shift;
        if (shadow) shadows.set(id, shadow.subarray(2 * (offset >>> shift)));
      }
    }
    const compiled = (this.compiled = compileForCpu(program, flavour, shifts));
    this.hooks = compiled.operations.map((operation) => options.hookFor?.(operation) ?? UNHOOKED);
    const size = (this.size = program.kernel.workgroupSize.reduce((product, length) => product * length));
    if (size > MOST_THREADS) throw new KernelFault(`a workgroup has ${size} threads, and may have ${MOST_THREADS}`);
    const lanes = (this.subgroupSize = program.kernel.subgroupSize ?? options.subgroupSize);
    const random = seeded(seed);
    this.subgroups = ordered(Math.ceil(size / lanes), seed, random).map((subgroup) =>
      ordered(Math.min(lanes, size - subgroup * lanes), seed, random).map((lane) => subgroup * lanes + lane),
    );
    this.order = Int32Array.from(this.subgroups.flat());
    this.isLockstep = !!options.runsPastRemoved || compiled.pauses.some((pause) => pause && pause.kind !== 'barrier');
    this.workgroups = grid[0] * grid[1] * grid[2];
    this.chosen = options.firstWorkgroup === undefined ? options.chosen : undefined;
    this.planned = this.chosen?.length ?? this.workgroups;
    // A workgroup that polls usually waits for an earlier one, and GPUs start them in order.
    const polls = compiled.pauses.some((pause) => pause?.kind === 'poll');
    const [first, stride] = strided(this.planned, polls && this.planned > MOST_WAITING ? 1 : seed, random);
    [this.next, this.stride] = [options.firstWorkgroup ?? first, stride];

    this.views = program.memories.map((memory) => {
      const given = memory.space === 'constant' ? constantBytes(memory) : bound.get(memory.id);
      const bytes = given instanceof Uint8Array ? given : new Uint8Array();
      return given ? viewsOf(memory, bytes, shadows.get(memory.id) ?? null, setup.unwritten?.get(memory.id)) : null;
    });
    this.zeroedMemories = zeroedWorkgroupMemories(program).map(({ id }) => id);
    this.work = Float64Array.of(0, workLimit);
    this.flagged = new Uint8Array(program.memories.length);
  }

  /** With `chosen` workgroups, whether those have. */
  get hasEnded(): boolean {
    return this.finished === this.planned;
  }

  get isDone(): boolean {
    return this.hasEnded && !this.options.isSample;
  }

  /** Operations so far; each takes about a nanosecond. */
  get spent(): number {
    return this.spentBefore + (this.work[0] as number);
  }

  /** Runs a workgroup until it ends, or has to wait for another. */
  step(): void {
    const canStart = this.started < this.planned && this.waiting.length < MOST_WAITING;
    const group = canStart ? (this.idle ?? new Workgroup(this)) : (this.waiting.shift() as Workgroup);
    if (canStart) {
      this.idle = undefined;
      group.start(this.chosen?.[this.next] ?? this.next);
      this.next = (this.next + this.stride) % this.planned;
      this.started++;
    }
    this.current = group;
    this.options.observer?.enter?.(group);
    if (group.advance()) {
      this.finished++;
      this.idle = group;
      this.spentBefore = this.spent;
      this.work[0] = 0;
    } else {
      this.waiting.push(group);
      // Stamps tell workgroups apart only while those run one after another.
      this.flagged.fill(1);
    }
  }

  /** Runs to the end, or for as long as `goesOn` says. */
  run(goesOn: (launch: LaunchRun) => boolean = () => true): this {
    while (!this.hasEnded && goesOn(this)) this.step();
    return this;
  }

  spend(operations: number): void {
    (this.work[0] as number) += operations;
  }

  /** The first of a new set of stamps: one for each thread, and one for several together. */
  nextStamp(): number {
    if (this.stamp > LAST_STAMP) this.flagged.fill(1);
    else this.stamp += this.size + 1;
    return this.stamp;
  }

  isRemoved({ span, isImplicit }: Barrier): boolean {
    return !isImplicit && !!this.options.removedBarriers?.has(span.start);
  }

  outOfWork(loop: number): KernelFault {
    const { kernel, loops } = this.setup.program;
    const { line } = locate(kernel.source, loops[loop]?.start ?? 0);
    const operations = formatCount(this.work[1] as number);
    return new OutOfWork(
      `the loop at line ${line} was still running in workgroup ${this.current?.id.join(', ')} after ${operations} operations, and may be endless`,
    );
  }
}
