/**
 * What each thread knows to have happened, by releases and acquires. It is Vulkan's memory model, but for one thing in
 * which it follows GLSL and the hardware: threads that wait for each other share all that their fences and atomics gave them.
 */
import { THREAD_SCOPES, type Ordering, type SharedSpace, type ThreadScope } from '../../ir/ir.ts';
import type { AccessSite, Barrier, Program } from '../../ir/lowered/program.ts';
import { joined, timeOf, type Clock } from './clocks.ts';

type BySpace = Partial<Record<SharedSpace, Clock>>;
/** What may reach the threads of each scope. */
type ByScope = Partial<Record<ThreadScope, BySpace>>;
/** For one atomic variable: by the key of a subgroup, a workgroup or the device, what its value carries to their threads. */
export type Carried = Map<number, BySpace>;

const DEVICE = 0;
const RELAXED: Ordering = { scope: 'device', releases: [], acquires: [] };

export interface Group {
  readonly key: number;
  readonly index: number;
  /** Each counts the barriers that have ordered its space. */
  readonly phases: Record<SharedSpace, number>;
  readonly threads: Thread[];
}

export interface Thread {
  readonly key: number;
  readonly index: number;
  readonly group: Group;
  readonly subgroupKey: number;
  /** Counts its releases. */
  epoch: number;
  known: BySpace;
  /** What its last fences released, which any atomic store passes on, and what its atomic loads hold for the next fence. */
  fenced: ByScope;
  seen: ByScope;
}

/** When a thread made an access. */
export interface Moment {
  readonly thread: Thread;
  readonly epoch: number;
  readonly phase: number;
}

function bySpace(a: BySpace = {}, b: BySpace = {}, spaces = Object.keys(b) as readonly SharedSpace[]): BySpace {
  let both = a;
  for (const space of a === b ? [] : spaces) {
    const clock = joined(a[space], b[space]);
    if (clock !== a[space]) both = { ...both, [space]: clock };
  }
  return both;
}

function byScope(a: ByScope, b: ByScope): ByScope {
  if (a === b) return a;
  return Object.fromEntries(THREAD_SCOPES.map((scope) => [scope, bySpace(a[scope], b[scope])]));
}

/** Whether anything but its barriers can order the program's accesses. */
export function handsOver({ sites, barriers, fences }: Program): boolean {
  const wider = barriers.filter(({ scope, waitsFor }) => scope !== waitsFor);
  return [...sites.map(({ ordering }) => ordering), ...wider, ...fences].some((each) => each?.releases.length);
}

export class HappensBefore {
  private keys = DEVICE;
  /** Those that the program names. A wider one serves wherever a narrower would. */
  private readonly scopes: readonly ThreadScope[];

  constructor(
    { sites, barriers, fences }: Program,
    private readonly threads: number,
    private readonly subgroupSize: number,
  ) {
    const orderings = [...sites.map(({ ordering }) => ordering), ...barriers, ...fences];
    const named = new Set([...orderings.map((each) => each?.scope), ...barriers.map(({ waitsFor }) => waitsFor)]);
    this.scopes = THREAD_SCOPES.filter((scope) => named.has(scope));
  }

  newGroup(index: number): Group {
    const group: Group = { key: ++this.keys, index, phases: { storage: 0, workgroup: 0, texture: 0 }, threads: [] };
    for (let thread = 0, subgroupKey = 0; thread < this.threads; thread++) {
      if (thread % this.subgroupSize === 0) subgroupKey = ++this.keys;
      group.threads.push({
        key: ++this.keys,
        index: thread,
        group,
        subgroupKey,
        epoch: 1,
        known: {},
        fenced: {},
        seen: {},
      });
    }
    return group;
  }

  isBefore({ thread, epoch, phase }: Moment, now: Thread, space: SharedSpace): boolean {
    const { group } = thread;
    if (thread === now || (group === now.group && phase < group.phases[space])) return true;
    return timeOf(now.known[space], thread.key) >= epoch || timeOf(now.known[space], group.key) > phase;
  }

  fence(thread: Thread, ordering: Ordering): void {
    this.acquire(thread, thread.seen, ordering);
    thread.fenced = byScope(thread.fenced, this.release(thread, ordering));
  }

  /** `threads` are a whole workgroup, or those of a subgroup that are there. */
  meet(threads: readonly Thread[], barrier: Barrier): void {
    const { orders, releases, waitsFor } = barrier;
    const [first] = threads as [Thread];
    // What a whole workgroup has ordered takes one entry of a clock, and not one for each thread.
    const phased = waitsFor === 'workgroup' ? orders : [];
    const each = { ...barrier, releases: releases.filter((space) => !phased.includes(space)) };
    let { known, fenced, seen } = first;
    for (const thread of threads) {
      fenced = byScope(byScope(fenced, thread.fenced), each.releases.length > 0 ? this.release(thread, each) : fenced);
      [known, seen] = [bySpace(known, thread.known), byScope(seen, thread.seen)];
    }
    for (const space of phased) first.group.phases[space]++;
    first.known = bySpace(known, fenced[waitsFor ?? 'device']);
    this.acquire(first, seen, barrier);
    fenced = byScope(
      fenced,
      this.release(first, { ...barrier, releases: releases.filter((space) => phased.includes(space)) }),
    );
    for (const thread of threads) [thread.known, thread.fenced, thread.seen] = [first.known, fenced, seen];
  }

  /** A store starts a new release sequence, and an update goes on with the one that it read. */
  atomic(thread: Thread, { kind, ordering = RELAXED }: AccessSite, carried: Carried, isWritten: boolean): void {
    const keyOf = (scope: ThreadScope): number =>
      scope === 'device' ? DEVICE : scope === 'workgroup' ? thread.group.key : thread.subgroupKey;
    const scopes = this.within(ordering.scope);
    if (kind === 'store') carried.clear();
    else if (carried.size > 0) {
      const read = Object.fromEntries(scopes.map((scope) => [scope, carried.get(keyOf(scope))]));
      thread.seen = byScope(thread.seen, read);
      this.acquire(thread, read, ordering);
    }
    if (!isWritten) return;
    const given = byScope(thread.fenced, ordering.releases.length > 0 ? this.release(thread, ordering) : thread.fenced);
    for (const scope of scopes)
      if (given[scope]) carried.set(keyOf(scope), bySpace(carried.get(keyOf(scope)), given[scope]));
  }

  private within(widest: ThreadScope): ThreadScope[] {
    return this.scopes.filter((scope) => THREAD_SCOPES.indexOf(scope) <= THREAD_SCOPES.indexOf(widest));
  }

  private acquire(thread: Thread, from: ByScope, { scope, acquires }: Ordering): void {
    for (const each of acquires.length > 0 ? this.within(scope) : [])
      thread.known = bySpace(thread.known, from[each], acquires);
  }

  private release(thread: Thread, { scope, releases }: Ordering): ByScope {
    const { key, group, known } = thread;
    const own = { key, time: thread.epoch++ };
    const given = Object.fromEntries(
      releases.map((space) => [
        space,
        joined(joined(known[space], own), { key: group.key, time: group.phases[space] }),
      ]),
    );
    return Object.fromEntries(this.within(scope).map((each) => [each, given]));
  }
}
