/**
 * Drops the races that a lock or a flag orders. The race detector goes by barriers alone, so this runs a launch once more
 * where that found races and the kernel releases anything. It judges the order in which the threads then met.
 */
import type { SharedSpace } from '../../ir/ir.ts';
import type { AccessSite, Barrier, Memory, Program } from '../../ir/lowered/program.ts';
import { isShared } from '../../ir/lowered/program.ts';
import type { Observer } from '../../simulator/flavour.ts';
import type { LaunchRun, RunOptions } from '../../simulator/launch-run.ts';
import { shadowShift, type Region } from '../../simulator/regions.ts';
import type { Workgroup } from '../../simulator/workgroup.ts';
import { HappensBefore, type Carried, type Group, type Moment, type Thread } from './happens-before.ts';
import type { Race, RaceAccess } from './race-detector.ts';
import type { Trial } from './trial.ts';

const PAGE_ENTRIES = 1024;
/** Once an access is known to race, so many older ones are looked at for a race of the other kind. */
const MOST_LOOKED_AT = 64;

/** One site's accesses to one entry, the latest first. Each drops those at the front that happened before it. */
interface Touch extends Moment {
  readonly offset: number;
  readonly earlier: Touch | undefined;
}

/** What is found of the races between two sites, either within workgroups or across them. */
interface Verdict {
  example?: Race['accesses'];
  count: number;
  isEverOrdered: boolean;
  lacksOnlyCoherence: boolean;
}

/** What is kept of one region, or of one workgroup's own. */
class Store {
  /** By offset. */
  readonly atomics = new Map<number, Carried>();
  private readonly pages = new Map<AccessSite, (Touch | undefined)[][]>();

  pageOf(site: AccessSite, entry: number): (Touch | undefined)[] {
    const pages = this.pages.get(site) ?? [];
    this.pages.set(site, pages);
    return (pages[Math.floor(entry / PAGE_ENTRIES)] ??= new Array<undefined>(PAGE_ENTRIES));
  }
}

interface Watched {
  readonly region: Region;
  readonly start: number;
  readonly shift: number;
}

const isCoherent = (site: AccessSite): boolean => site.isAtomic || !!site.isCoherent;

class Judge implements Observer {
  /** For each site and each that it races with, the verdicts within workgroups and across them. */
  readonly verdicts = new Map<AccessSite, Map<AccessSite, (Verdict | undefined)[]>>();
  readonly watched = new Map<Memory, Watched>();
  private readonly order: HappensBefore;
  private readonly stores = new Map<Region, Store>();
  private readonly groups = new Map<Workgroup, { group: Group; stores: Map<Region, Store> }>();
  private current!: { group: Group; stores: Map<Region, Store> };

  constructor(
    private readonly program: Program,
    { regions, size, subgroupSize }: LaunchRun,
    races: readonly Race[],
  ) {
    this.order = new HappensBefore(program, size, subgroupSize);
    for (const race of races) {
      const [a, b] = race.accesses.map(({ site }) => site) as [AccessSite, AccessSite];
      const both = this.verdicts.get(a)?.get(b) ?? [];
      both[Number(race.crossesWorkgroups)] = { count: 0, isEverOrdered: false, lacksOnlyCoherence: true };
      this.verdicts.set(a, (this.verdicts.get(a) ?? new Map()).set(b, both));
      this.verdicts.set(b, (this.verdicts.get(b) ?? new Map()).set(a, both));
    }
    const needed = new Set(
      program.sites.filter((site) => site.isAtomic || this.verdicts.has(site)).map(({ memory }) => memory),
    );
    for (const region of regions.filter(({ members }) => [...members.keys()].some((memory) => needed.has(memory)))) {
      const shift = shadowShift(program, region);
      for (const [memory, start] of region.members) this.watched.set(memory, { region, start, shift });
    }
  }

  enter(workgroup: Workgroup): void {
    const known = this.groups.get(workgroup);
    this.current =
      known?.group.index === workgroup.index
        ? known
        : { group: this.order.newGroup(workgroup.index), stores: new Map() };
    this.groups.set(workgroup, this.current);
  }

  barrier(barrier: Barrier): void {
    this.order.meet(this.current.group.threads, barrier);
  }

  subgroupBarrier(barrier: Barrier, threads: readonly number[]): void {
    this.order.meet(
      threads.map((thread) => this.thread(thread)),
      barrier,
    );
  }

  fence(fence: number, thread: number): void {
    this.order.fence(this.thread(thread), this.program.fences[fence] as Barrier);
  }

  access(id: number, index: number, cell: number, offset: number, isSame: boolean): void {
    const site = this.program.sites[id] as AccessSite;
    const memory = site.memory as Memory;
    const { region, start, shift } = this.watched.get(memory) as Watched;
    const stores = memory.space === 'workgroup' ? this.current.stores : this.stores;
    const store = stores.get(region) ?? new Store();
    stores.set(region, store);
    const thread = this.thread(index);
    const raced = new Set<Verdict>();
    for (let at = cell; this.verdicts.has(site) && at < cell + site.cellBytes; at += 2 ** shift)
      this.touch(store, (start + at) >>> shift, site, thread, offset, raced);
    for (const verdict of raced) verdict.count++;

    if (site.isAtomic) {
      const carried = store.atomics.get(start + offset) ?? new Map();
      this.order.atomic(thread, site, carried, site.kind === 'store' || (site.kind === 'update' && !isSame));
      if (carried.size > 0) store.atomics.set(start + offset, carried);
    } else if (site.kind === 'store') store.atomics.delete(start + offset);
  }

  private thread(index: number): Thread {
    return this.current.group.threads[index] as Thread;
  }

  private touch(
    store: Store,
    entry: number,
    site: AccessSite,
    thread: Thread,
    offset: number,
    raced: Set<Verdict>,
  ): void {
    const declared = (site.memory as Memory).space;
    const space: SharedSpace = isShared(declared) ? declared : 'storage';
    const slot = entry % PAGE_ENTRIES;
    let isSettled = true;
    for (const [other, both] of this.verdicts.get(site) ?? []) {
      let left = Infinity;
      for (let touch = store.pageOf(other, entry)[slot]; touch && left-- > 0; touch = touch.earlier) {
        const crosses = touch.thread.group !== thread.group;
        const verdict = (both[Number(crosses)] ?? both[Number(!crosses)]) as Verdict;
        const isBefore = this.order.isBefore(touch, thread, space);
        if (isBefore && (!crosses || (isCoherent(site) && isCoherent(other)))) {
          verdict.isEverOrdered ||= touch.thread !== thread;
          continue;
        }
        left = Math.min(left, MOST_LOOKED_AT);
        raced.add(verdict);
        verdict.lacksOnlyCoherence &&= isBefore;
        verdict.example ??= this.example(entry, [other, touch], [site, { thread, offset }]);
      }
      isSettled &&= both.every((verdict) => verdict?.example);
    }
    const page = store.pageOf(site, entry);
    let earlier = page[slot];
    while (earlier && this.order.isBefore(earlier, thread, space)) earlier = earlier.earlier;
    // Once all its races are shown, a site's lists grow no more.
    if (isSettled && earlier === page[slot]) return;
    page[slot] = { thread, epoch: thread.epoch, phase: thread.group.phases[space], offset, earlier };
  }

  private example(entry: number, ...sides: [AccessSite, Pick<Touch, 'thread' | 'offset'>][]): Race['accesses'] {
    const accesses = sides.map(([site, { thread, offset }]): RaceAccess => {
      const memory = site.memory as Memory;
      const { start, shift } = this.watched.get(memory) as Watched;
      return {
        site,
        memory,
        thread: thread.index,
        workgroup: thread.group.index,
        offset,
        shared: entry * 2 ** shift - start,
      };
    });
    return accesses.sort((a, b) => a.site.id - b.site.id) as [RaceAccess, RaceAccess];
  }
}

/** `screened` is a run with the same options. */
export function withoutHandOvers(
  trial: Trial,
  screened: LaunchRun,
  races: readonly Race[],
  options: Partial<RunOptions>,
): Race[] {
  const observer = new Judge(trial.program, screened, races);
  const observed = Array.from(observer.watched.keys(), ({ id }) => id);
  trial.run({ ...options, observer, flavour: { observed, observesFences: true } });
  return races.flatMap((race) => {
    const [a, b] = race.accesses;
    const verdict = observer.verdicts.get(a.site)?.get(b.site)?.[Number(race.crossesWorkgroups)];
    if (!verdict?.example) return [];
    const { example: accesses, count, isEverOrdered, lacksOnlyCoherence } = verdict;
    const crossesWorkgroups = accesses[0].workgroup !== accesses[1].workgroup;
    const own = isEverOrdered
      ? { accesses, crossesWorkgroups, count: Math.min(race.count, count), meetings: count }
      : {};
    return { ...race, ...own, lacksOnlyCoherence };
  });
}
