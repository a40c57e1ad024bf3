/** The threads and the memory of one workgroup at a time, and the order in which those threads run. */
import type { Grid } from '../../shared/model.ts';
import type { Barrier, Memory } from '../ir/lowered/program.ts';
import {
  DIVERGED,
  EXCHANGE_SLOTS,
  FACT,
  FACTS,
  FINISHED,
  OUT_OF_WORK,
  type Pause,
  type Threads,
} from './codegen/compile.ts';
import type { LaunchRun } from './launch-run.ts';
import { UNWRITTEN } from './leftovers.ts';
import type { Region } from './regions.ts';
import { runAcrossLanes } from './subgroup.ts';
import { newShadow, viewsOf, type Views } from './views.ts';

/** In one workgroup, on any GPU. */
export const MOST_THREADS = 1024;
/** How often its polling threads get a turn before another workgroup does. */
const POLLING_ROUNDS = 64;
/** What pausing a thread and resuming it costs, in operations. */
const PAUSE_WEIGHT = 8;

/** The first time that a workgroup's threads did not all reach one barrier, and in how many workgroups that began there. */
export interface Divergence {
  readonly workgroup: number;
  readonly barrier: Barrier;
  readonly waiting: readonly number[];
  /** These wait `elsewhere`, or else have ended. */
  readonly absent: readonly number[];
  readonly elsewhere: Barrier | null;
  count: number;
}

export class Workgroup {
  /** Its place in the grid, x fastest. */
  index = 0;
  /** By memory id. Local memory has a stretch for each thread if the kernel pauses, and otherwise one for all. */
  readonly views: readonly Views[];
  /** A bool is there as 0 or 1, and a 64-bit integer in the second. */
  readonly exchange: Float64Array;
  readonly longExchange: bigint[] = [];
  private readonly facts = new Int32Array(FACTS);
  private readonly threads: Threads;
  private readonly pcs: Int32Array;
  private readonly atBarrier: Uint8Array;
  private readonly running: Int32Array;
  /** The tracked masks of workgroup memory. */
  private readonly masks: readonly Uint8Array[];
  private hasDiverged = false;

  constructor(private readonly launch: LaunchRun) {
    const { size, compiled, setup, options } = launch;
    const isOwn = ({ members }: Region): boolean => [...members.keys()].every(({ id }) => !launch.views[id]);
    const own = new Map(launch.regions.filter(isOwn).flatMap((region) => this.ownViews(region)));
    this.views = setup.program.memories.map((memory) => launch.views[memory.id] ?? (own.get(memory) as Views));
    this.masks = setup.program.memories.flatMap(
      ({ id, space }) => (space === 'workgroup' && this.views[id]?.mask?.byte) || [],
    );
    this.exchange = new Float64Array(size * EXCHANGE_SLOTS);
    this.pcs = new Int32Array(size);
    this.atBarrier = new Uint8Array(size);
    this.running = new Int32Array(size);
    this.facts.set(setup.grid, FACT.num_workgroups);
    this.facts[FACT.subgroup_size] = launch.subgroupSize;
    this.threads = compiled.instantiate({
      views: this.views,
      facts: this.facts,
      work: launch.work,
      savedI: new Int32Array(size * compiled.savedSlots),
      savedF: new Float64Array(size * compiled.savedSlots),
      savedL: [],
      exchange: this.exchange,
      longExchange: this.longExchange,
      flagged: launch.flagged,
      host: launch.host,
      leftovers: launch.leftovers,
      observer: options.observer,
      nans: options.nans,
      marks: options.marks,
      hooks: launch.hooks,
    });
  }

  /** Workgroup memory, or local memory. The variables of such a region all start at its first byte. */
  private ownViews({ size: bytesEach, members }: Region): [Memory, Views][] {
    const { compiled, size, shifts, options } = this.launch;
    const memories = [...members.keys()];
    const [{ id, space }] = memories as [Memory];
    const bytes = new Uint8Array(bytesEach * (space === 'local' && compiled.pauses.length > 1 ? size : 1));
    const shift = shifts[id] ?? null;
    const shadow = shift === null ? null : newShadow(bytes.length, shift);
    const isTracked = memories.some((memory) => options.flavour?.tracked?.includes(memory.id));
    const mask = isTracked ? new Uint8Array(bytes.length) : undefined;
    return memories.map((memory) => [memory, viewsOf(memory, bytes, shadow, mask)]);
  }

  get id(): Grid {
    return [...this.facts.subarray(FACT.workgroup_id, FACT.workgroup_id + 3)] as unknown as Grid;
  }

  start(index: number): void {
    const { facts, launch } = this;
    const [x, y] = launch.setup.grid;
    this.index = index;
    facts[FACT.workgroup_id] = index % x;
    facts[FACT.workgroup_id + 1] = Math.floor(index / x) % y;
    facts[FACT.workgroup_id + 2] = Math.floor(index / x / y);
    facts[FACT.groupStart] = facts[FACT.storage] = facts[FACT.workgroup] = launch.nextStamp();
    for (const id of launch.zeroedMemories) this.views[id]?.int.fill(0);
    for (const mask of this.masks) mask.fill(UNWRITTEN);
    if (launch.isLockstep) this.pcs.fill(0);
    this.hasDiverged = false;
    launch.spend(launch.size * launch.compiled.weight);
  }

  /** Whether it has finished. If not, it is waiting for another workgroup. */
  advance(): boolean {
    if (this.launch.isLockstep) return this.advanceBySubgroups();
    const { order, size } = this.launch;
    for (let pc = 0; ; this.pass(this.pauseAt(pc))) {
      const next = this.threads(order, 0, size, pc);
      if (next === DIVERGED) return this.advanceApart(pc);
      if ((pc = next) === FINISHED) return true;
    }
  }

  /** Threads that went on together from `pc` have not stopped together, so from here each has a place of its own. */
  private advanceApart(pc: number): boolean {
    const [at = 0, earlier = 0, own = 0] = this.facts.subarray(FACT.parting);
    this.launch.order.forEach((thread, k) => {
      this.pcs[thread] = k < at ? earlier : k === at ? own : pc;
      this.atBarrier[thread] = Number(k <= at);
    });
    return this.advanceBySubgroups();
  }

  /** As most GPUs do, it lets all that wait go on, wherever they wait. */
  private passApart(): void {
    const { launch, pcs } = this;
    const places = [...new Set(pcs)].filter((pc) => pc !== FINISHED).sort((a, b) => a - b);
    const [first = 0, second = FINISHED] = places;
    const barrierAt = (pc: number): Barrier => (this.pauseAt(pc) as { barrier: Barrier }).barrier;
    const threadsAt = (pc: number): number[] => [...pcs.keys()].filter((thread) => pcs[thread] === pc);
    if (!this.hasDiverged) {
      const barrier = barrierAt(first);
      const known = launch.divergences.get(barrier) ?? {
        workgroup: this.index,
        barrier,
        waiting: threadsAt(first),
        absent: threadsAt(second),
        elsewhere: second === FINISHED ? null : barrierAt(second),
        count: 0,
      };
      known.count++;
      launch.divergences.set(barrier, known);
    }
    this.hasDiverged = true;
    for (const pc of places) this.pass(this.pauseAt(pc));
  }

  private pauseAt(pc: number): Pause {
    if (pc <= OUT_OF_WORK) throw this.launch.outOfWork(OUT_OF_WORK - pc);
    return this.launch.compiled.pauses[pc] as Pause;
  }

  private pass(pause: Pause): void {
    const { launch } = this;
    const { barrier } = pause as { barrier: Barrier };
    launch.spend(launch.size * PAUSE_WEIGHT);
    if (launch.isRemoved(barrier)) return;
    for (const space of barrier.orders) if (space !== 'texture') this.facts[FACT[space]] = launch.nextStamp();
    launch.options.observer?.barrier?.(barrier);
  }

  private advanceBySubgroups(): boolean {
    const { launch, pcs } = this;
    for (let rounds = 0; rounds < POLLING_ROUNDS;) {
      let isPolling = false;
      for (const lanes of launch.subgroups) isPolling = this.runSubgroup(lanes) || isPolling;
      if (isPolling) {
        rounds++;
        continue;
      }
      const pc = pcs[0] as number;
      if (pcs.some((other) => other !== pc)) this.passApart();
      else if (pc !== FINISHED) this.pass(this.pauseAt(pc));
      this.atBarrier.fill(0);
      if (pc === FINISHED && pcs.every((other) => other === pc)) return true;
    }
    return false;
  }

  /**
   * The threads that are furthest back go first, so that those which parted meet again. Once some have polled, only those
   * in later polling loops go on, since they may hold what the others wait for. Gives whether some are polling.
   */
  private runSubgroup(lanes: readonly number[]): boolean {
    const { launch, pcs, atBarrier } = this;
    const { pauses } = launch.compiled;
    for (let polled = 0; ;) {
      let pc = Infinity;
      for (const thread of lanes) {
        const own = pcs[thread] as number;
        const isReady = polled ? own > polled && pauses[own]?.kind === 'poll' : own !== FINISHED && !atBarrier[thread];
        if (isReady) pc = Math.min(pc, own);
      }
      if (pc === Infinity) return polled > 0;
      const active = lanes.filter((thread) => pcs[thread] === pc && !atBarrier[thread]);
      const pause = pauses[pc];
      if (pause?.kind === 'lanes') {
        const first = (lanes[0] as number) & -launch.subgroupSize;
        runAcrossLanes(
          pause.instruction,
          this,
          active.toSorted((a, b) => a - b),
          first,
        );
      }
      if (pause?.kind === 'subgroup-barrier' && !launch.isRemoved(pause.barrier))
        launch.options.observer?.subgroupBarrier?.(pause.barrier, active);
      this.goOn(active, pc);
      launch.spend(lanes.length * 4 * PAUSE_WEIGHT);
      if (pause?.kind === 'poll') polled = pc;
    }
  }

  /** Runs threads from one pause to their next, in as few calls as their paths allow. */
  private goOn(active: readonly number[], pc: number): void {
    const { facts, running } = this;
    running.set(active);
    for (let from = 0; from < active.length;) {
      const next = this.threads(running, from, active.length, pc);
      if (next !== DIVERGED) return this.arrive(from, active.length, next);
      const apart = facts[FACT.parting] as number;
      this.arrive(from, apart, facts[FACT.parting + 1] as number);
      this.arrive(apart, (from = apart + 1), facts[FACT.parting + 2] as number);
    }
  }

  /** For a stretch of the running threads. */
  private arrive(from: number, to: number, pc: number): void {
    const { launch, running } = this;
    const pause = pc === FINISHED ? null : this.pauseAt(pc);
    const waits = pause?.kind === 'barrier' && !(launch.options.runsPastRemoved && launch.isRemoved(pause.barrier));
    for (let i = from; i < to; i++) {
      this.pcs[running[i] as number] = pc;
      this.atBarrier[running[i] as number] = Number(waits);
    }
  }
}
