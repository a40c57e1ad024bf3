/**
 * What a launch would ask of a GPU whose warps run 32 threads in step. The simulator runs one thread at a time, so
 * threads are put back together: they are in step where they run the same code in the same iteration of every loop.
 */
import { atomicRoles } from '../../ir/lowered/atomic-roles.ts';
import { everyInstruction, type AccessSite, type Program } from '../../ir/lowered/program.ts';
import { stretchesOf, type Stretch } from '../../ir/lowered/stretches.ts';
import type { Span } from '../../ir/source.ts';
import type { Flavour, Observer } from '../../simulator/flavour.ts';
import { KernelFault } from '../../simulator/launch-run.ts';

export const WARP = 32;
export const SECTOR_BYTES = 32;
const BANKS = 32;
/** In the pool: its site, how many lanes have joined it, and their offsets. */
const REQUEST = 2 + WARP;
/** In words. */
const MOST_POOLED = 2 ** 25;

export interface SiteCount {
  readonly site: AccessSite;
  /** One for each thread, and one for each warp. */
  accesses: number;
  requests: number;
  /** Sectors of a buffer, or cycles of workgroup memory; and the fewest that could serve those addresses. */
  cost: number;
  least: number;
  /** Atomics that wait for another lane's at the same address. */
  contended: number;
}

export interface StretchCount {
  readonly stretch: Stretch;
  /** How often a warp ran it, the lanes that those warps have, and how many of them took part. */
  issued: number;
  lanes: number;
  active: number;
}

export class WarpCounter implements Observer {
  readonly flavour: Flavour;
  readonly sites: readonly SiteCount[];
  readonly stretches: readonly StretchCount[];
  private readonly threads: number;
  /** Otherwise all of a warp's threads come before the next warp's, up to a barrier. */
  private readonly interleaves: boolean;

  /**
   * A step is one warp's iteration of a loop, or its code outside all. It starts with a link to the next iteration, and
   * has a slot for each stretch, site and loop that is directly in it.
   */
  private pool = new Int32Array(2 ** 14);
  private used = 1;
  private readonly requests: number[] = [];
  /** By level, which is a loop's id, or one past the last for the outside. */
  private readonly stepSizes: number[];
  private readonly levels: Record<'stretch' | 'site' | 'loop', number[]> = { stretch: [], site: [], loop: [] };
  private readonly slots: Record<'stretch' | 'site' | 'loop', number[]> = { stretch: [], site: [], loop: [] };
  /** By level and thread: its step, and where the link to its next is. Zero if it has had none since the pool was emptied. */
  private readonly steps: Int32Array;
  private readonly links: Int32Array;
  /** By level and warp: the step that a barrier left it in. */
  private readonly resumed: Int32Array;
  private warp = 0;

  /** `onRequest` gets each access of a warp, with its lanes' offsets in order. */
  constructor(
    program: Program,
    private readonly onRequest?: (site: AccessSite, offsets: Uint32Array) => void,
  ) {
    const { all, outerLoops } = stretchesOf(program);
    const outside = program.loops.length;
    const observed = program.memories.filter(({ space }) => ['storage', 'uniform', 'workgroup'].includes(space));
    this.flavour = { observed: observed.map(({ id }) => id), observesLoops: true, observesStretches: true };
    this.threads = program.kernel.workgroupSize.reduce((product, length) => product * length);
    this.interleaves =
      program.barriers.some(({ waitsFor }) => waitsFor === 'subgroup') ||
      atomicRoles(program).pollingLoops.size > 0 ||
      [...everyInstruction(program.body)].some(({ op }) => op === 'lanes');
    this.sites = program.sites.map((site) => ({ site, accesses: 0, requests: 0, cost: 0, least: 0, contended: 0 }));
    this.stretches = all.map((stretch) => ({ stretch, issued: 0, lanes: 0, active: 0 }));

    this.stepSizes = new Array<number>(outside + 1).fill(1);
    const place = (what: keyof WarpCounter['slots'], id: number, loop: number | null): void => {
      this.levels[what][id] = loop ?? outside;
      this.slots[what][id] = (this.stepSizes[loop ?? outside] as number)++;
    };
    for (const { id, loop } of all) place('stretch', id, loop);
    for (const { id, loop } of program.sites) place('site', id, loop);
    outerLoops.forEach((outer, id) => place('loop', id, outer));
    this.steps = new Int32Array((outside + 1) * this.threads);
    this.links = new Int32Array(outside * this.threads);
    this.resumed = new Int32Array((outside + 1) * Math.ceil(this.threads / WARP));
  }

  enter(): void {
    this.settle();
  }

  barrier(): void {
    this.settle();
  }

  loop(loop: number, thread: number, isIteration: boolean): void {
    const at = loop * this.threads + thread;
    if (!isIteration) {
      this.links[at] = this.slotOf('loop', loop, thread);
      return;
    }
    this.turnTo(thread);
    const link = this.links[at] || this.stepOf(loop, thread);
    const step = this.pool[link] || this.allocate(this.stepSizes[loop] as number);
    this.pool[link] = this.steps[at] = this.links[at] = step;
  }

  stretch(id: number, thread: number): void {
    const slot = this.slotOf('stretch', id, thread);
    const count = this.stretches[id] as StretchCount;
    count.active++;
    if (this.pool[slot]) return;
    this.pool[slot] = 1;
    count.issued++;
    count.lanes += Math.min(WARP, this.threads - thread + (thread % WARP));
  }

  access(site: number, thread: number, _cell: number, offset: number): void {
    const slot = this.slotOf('site', site, thread);
    let request = this.pool[slot] as number;
    if (request === 0 || this.pool[request + 1] === WARP) {
      request = this.allocate(REQUEST);
      this.pool[slot] = request;
      this.pool[request] = site;
      this.requests.push(request);
    }
    this.pool[request + 2 + (this.pool[request + 1] as number)++] = offset;
  }

  /** Call after the run, before the counts are read. */
  settle(): void {
    const { pool } = this;
    for (const request of this.requests) {
      const offsets = new Uint32Array(pool.buffer, 4 * (request + 2), pool[request + 1]).sort();
      const count = this.sites[pool[request] as number] as SiteCount;
      tally(count, offsets);
      this.onRequest?.(count.site, offsets);
    }
    this.requests.length = 0;
    pool.fill(0, 0, this.used);
    this.used = 1;
    for (const table of [this.steps, this.links, this.resumed]) table.fill(0);
  }

  private turnTo(thread: number): void {
    const warp = (thread / WARP) | 0;
    if (warp === this.warp) return;
    this.warp = warp;
    if (!this.interleaves) this.settle();
  }

  private slotOf(what: keyof WarpCounter['slots'], id: number, thread: number): number {
    this.turnTo(thread);
    return this.stepOf(this.levels[what][id] as number, thread) + (this.slots[what][id] as number);
  }

  private stepOf(level: number, thread: number): number {
    const warps = this.resumed.length / this.stepSizes.length;
    return (this.steps[level * this.threads + thread] ||= this.resumed[level * warps + this.warp] ||=
      this.allocate(this.stepSizes[level] as number));
  }

  private allocate(size: number): number {
    if (this.used + size > this.pool.length) {
      if (this.used > MOST_POOLED) throw new KernelFault('one warp makes too many accesses to hold');
      const larger = new Int32Array(2 * (this.used + size));
      larger.set(this.pool);
      this.pool = larger;
    }
    return (this.used += size) - size;
  }
}

const perBank = new Int32Array(BANKS);

/** `offsets` are sorted. */
function tally(count: SiteCount, offsets: Uint32Array): void {
  const { memory, kind, bytes } = count.site;
  const isShared = memory?.space === 'workgroup';
  const unit = isShared ? 4 : SECTOR_BYTES;
  let [distinct, units, last, busiest] = [0, 0, -1, 0];
  perBank.fill(0);
  offsets.forEach((offset, lane) => {
    if (offset !== offsets[lane - 1]) distinct++;
    const end = Math.floor((offset + bytes - 1) / unit);
    for (last = Math.max(last, Math.floor(offset / unit) - 1); last < end; units++)
      busiest = Math.max(busiest, ++(perBank[++last % BANKS] as number));
  });
  // A vec3 cannot help bringing its padding along.
  const needed = Math.ceil((distinct * 2 ** Math.ceil(Math.log2(bytes))) / (isShared ? 4 * BANKS : SECTOR_BYTES));
  const cost = isShared ? busiest : units;
  count.accesses += offsets.length;
  count.requests++;
  count.cost += cost;
  count.least += Math.min(cost, needed);
  if (kind === 'update') count.contended += offsets.length - distinct;
}

/** For each branch or loop, the operations that lanes sat out because of it. */
export function idleByFork(
  counts: readonly StretchCount[],
  operationsIn = ({ arithmetic }: Stretch): number => arithmetic.length,
): Map<Span, number> {
  const idle = new Map<Span, number>();
  const shareOf = ({ id }: Stretch): number => {
    const { active, lanes } = counts[id] as StretchCount;
    return active / lanes;
  };
  for (const { stretch, lanes } of counts) {
    let share = shareOf(stretch);
    for (let { fork } = stretch; fork && share < 1; fork = fork.before.fork) {
      const before = shareOf(fork.before);
      if (!(before > share) || !fork.span) continue;
      idle.set(fork.span, (idle.get(fork.span) ?? 0) + (before - share) * lanes * operationsIn(stretch));
      share = before;
    }
  }
  return idle;
}
