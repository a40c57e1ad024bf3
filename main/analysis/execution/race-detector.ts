/**
 * Finds the accesses that no barrier orders, by WGSL's memory model. It goes by barriers alone, so the order in which
 * the threads happened to run makes no difference.
 */
import type { Observer } from '../../replay/cpu/flavour.ts';
import type { ThreadId } from '../../replay/cpu/host.ts';
import type { LaunchRun, RunOptions } from '../../replay/cpu/launch-run.ts';
import { canRace, cellShift } from '../../replay/cpu/memory-code.ts';
import { TextureView } from '../../replay/cpu/texture.ts';
import { paddedSize } from '../../replay/cpu/views.ts';
import type { Workgroup } from '../../replay/cpu/workgroup.ts';
import { atomicRoles } from '../../wgsl/lowered/atomic-roles.ts';
import type { Barrier, Memory, SharedSpace, Site } from '../../wgsl/lowered/program.ts';
import type { Trial } from './trial.ts';

export interface RaceAccess extends ThreadId {
  readonly site: Site;
}

/** The first example of one pair of sites, and what holds of all. */
export interface Race {
  readonly memory: Memory;
  /** In the order of the code. */
  readonly accesses: readonly [RaceAccess, RaceAccess];
  readonly cell: number;
  /** Two stores of one value, which is the result in either order. */
  readonly isSameValue: boolean;
  count: number;
  readonly crossesWorkgroups: boolean;
  /** The highest of the two threads' numbers XORed, which tells how large a subgroup holds both. */
  spread: number;
}

// Each cell keeps two records of each class of access. A record is a phase, and a site with a thread.
const [WRITES, READS, UPDATES] = [0, 4, 8];
const THREAD_BITS = 10;
const THREAD_MASK = 2 ** THREAD_BITS - 1;

interface Shadow {
  readonly records: Int32Array;
  /** Which bytes of the cell the last store wrote, since one to a component leaves the rest. */
  readonly parts: Uint8Array;
  readonly width: number;
  readonly shift: number;
}

interface GroupState {
  /** A phase lasts from one of a space's barriers to the next, in one workgroup. */
  readonly phases: Record<SharedSpace, number>;
  readonly shadows: (Shadow | undefined)[];
  index: number;
}

class RaceDetector implements Observer {
  readonly races = new Map<number, Race>();
  /** By phase; 0 is none. */
  private readonly workgroupOf: number[] = [-1];
  private readonly groups = new Map<Workgroup, GroupState>();
  private readonly shared: (Shadow | undefined)[] = [];
  private readonly sites: readonly Site[];
  /** By site; -1 for those that cannot race. */
  private readonly classes: Int8Array;
  private group: GroupState = { phases: { storage: 0, workgroup: 0, texture: 0 }, shadows: [], index: -1 };

  constructor(
    private readonly trial: Trial,
    private readonly memories: readonly Memory[],
  ) {
    const { deliberate } = atomicRoles(trial.program);
    this.sites = trial.program.sites;
    this.classes = Int8Array.from(this.sites, (site) => {
      if (site.kind === 'load') return deliberate.has(site) ? -1 : READS;
      return site.kind === 'update' || deliberate.has(site) ? UPDATES : WRITES;
    });
    for (const memory of memories) if (memory.space !== 'workgroup') this.shared[memory.id] = this.shadowFor(memory);
  }

  enter(workgroup: Workgroup): void {
    let group = this.groups.get(workgroup);
    if (!group) {
      const shadows = [...this.shared];
      for (const memory of this.memories) shadows[memory.id] ??= this.shadowFor(memory);
      this.groups.set(workgroup, (group = { phases: { storage: 0, workgroup: 0, texture: 0 }, shadows, index: -1 }));
    }
    this.group = group;
    if (group.index === workgroup.index) return;
    group.index = workgroup.index;
    group.phases.storage = group.phases.workgroup = group.phases.texture = this.workgroupOf.push(group.index) - 1;
  }

  barrier({ space }: Barrier): void {
    this.group.phases[space] = this.workgroupOf.push(this.group.index) - 1;
  }

  access(id: number, thread: number, cell: number, offset: number, isSame: boolean): void {
    const own = this.classes[id] as number;
    if (own < 0) return;
    const site = this.sites[id] as Site;
    const memory = site.memory as Memory;
    const { records, parts, width, shift } = this.group.shadows[memory.id] as Shadow;
    const phase = this.group.phases[memory.space as SharedSpace];
    const isLocal = memory.space === 'workgroup';
    const index = cell >>> shift;
    const base = index * width;
    const part = offset - cell + site.bytes * 4;

    for (let at = 0; at < width; at += 2) {
      const theirs = at & ~3;
      if ((own === theirs && own !== WRITES) || !this.isUnordered(records, base + at, phase, thread, isLocal)) continue;
      const isSameValue = own === WRITES && theirs === WRITES && isSame && parts[index] === part;
      this.note(site, thread, cell, records[base + at] as number, records[base + at + 1] as number, isSameValue);
    }
    if (own === WRITES) parts[index] = part;

    // The first record keeps an access that others may still race with. The second prefers another workgroup's.
    let at = base + own;
    if (this.isUnordered(records, at, phase, thread, isLocal)) {
      at += 2;
      if (!isLocal && records[at] !== 0 && this.workgroupOf[records[at] as number] !== this.group.index) return;
    }
    records[at] = phase;
    records[at + 1] = (id << THREAD_BITS) | thread;
  }

  private isUnordered(records: Int32Array, at: number, phase: number, thread: number, isLocal: boolean): boolean {
    const theirs = records[at] as number;
    if (theirs === phase) return ((records[at + 1] as number) & THREAD_MASK) !== thread;
    return !isLocal && theirs !== 0 && this.workgroupOf[theirs] !== this.group.index;
  }

  private note(site: Site, thread: number, cell: number, phase: number, packed: number, isSameValue: boolean): void {
    const other = this.sites[packed >>> THREAD_BITS] as Site;
    const [otherThread, otherGroup] = [packed & THREAD_MASK, this.workgroupOf[phase] as number];
    const crosses = otherGroup !== this.group.index;
    const pair = Math.min(site.id, other.id) * this.sites.length + Math.max(site.id, other.id);
    const key = 4 * pair + (crosses ? 2 : 0) + (isSameValue ? 1 : 0);
    let race = this.races.get(key);
    if (!race) {
      const both: [RaceAccess, RaceAccess] = [
        { site: other, thread: otherThread, workgroup: otherGroup },
        { site, thread, workgroup: this.group.index },
      ];
      const accesses = both.sort((a, b) => a.site.id - b.site.id);
      this.races.set(
        key,
        (race = {
          memory: site.memory as Memory,
          accesses,
          cell,
          isSameValue,
          count: 0,
          crossesWorkgroups: crosses,
          spread: 0,
        }),
      );
    }
    race.count++;
    race.spread = Math.max(race.spread, thread ^ otherThread);
  }

  private shadowFor(memory: Memory): Shadow {
    const bound = this.trial.inputs.bound.get(memory.id);
    const [width = 1, height = 1, depth = 1] = bound instanceof TextureView ? bound.size(0) : [];
    const shift = cellShift(memory.type);
    const length = bound instanceof TextureView ? width * height * depth : (bound?.length ?? paddedSize(memory.type));
    const cells = Math.ceil(length / 2 ** shift);
    const perCell = this.sites.some((site) => site.memory === memory && this.classes[site.id] === UPDATES)
      ? UPDATES + 4
      : UPDATES;
    return { records: new Int32Array(cells * perCell), parts: new Uint8Array(cells), width: perCell, shift };
  }
}

/** `screened` is a run with the `screens` flavour and the same options. Only what that flagged is run again. */
export function findRaces(trial: Trial, screened: LaunchRun, options: Partial<RunOptions> = {}): Race[] {
  const { program } = trial;
  const suspects = program.memories.filter(
    (memory) => (screened.flagged[memory.id] || memory.space === 'texture') && canRace(program, memory),
  );
  if (suspects.length === 0) return [];
  const observer = new RaceDetector(trial, suspects);
  trial.run({ ...options, observer, flavour: { observed: suspects.map(({ id }) => id) } });
  return [...observer.races.values()];
}
