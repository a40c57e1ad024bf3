/**
 * Finds the accesses that no barrier orders, byte by byte. It goes by barriers alone, so the order in which
 * the threads happened to run makes no difference. hand-overs.ts then drops what a lock or a flag orders.
 */
import type { Observer } from '../../simulator/flavour.ts';
import type { ThreadId } from '../../simulator/host.ts';
import type { LaunchRun, RunOptions } from '../../simulator/launch-run.ts';
import { canRace, shadowShift, type Region } from '../../simulator/regions.ts';
import { MOST_THREADS, type Workgroup } from '../../simulator/workgroup.ts';
import type { SharedSpace } from '../../ir/ir.ts';
import { atomicRoles } from '../../ir/lowered/atomic-roles.ts';
import { isShared, type Barrier, type Memory, type Program, type AccessSite } from '../../ir/lowered/program.ts';
import { withoutHandOvers } from './hand-overs.ts';
import { handsOver } from './happens-before.ts';
import type { Trial } from './trial.ts';

export interface RaceAccess extends ThreadId {
  readonly site: AccessSite;
  readonly memory: Memory;
  /** Into the site's variable: where the access starts, and the first byte that both may touch. */
  readonly offset: number;
  readonly shared: number;
}

/** The first example of one pair of sites, and what holds of all. */
export interface Race {
  readonly region: Region;
  /** In the order of the code. */
  readonly accesses: readonly [RaceAccess, RaceAccess];
  /** Two stores of one value, which is the result in either order. */
  readonly isSameValue: boolean;
  /** The accesses that raced with an earlier one. Each counts toward one race only, so counts can be added up. */
  count: number;
  /** The same, with those that count toward another race. */
  meetings: number;
  readonly crossesWorkgroups: boolean;
  /** The highest of the two threads' numbers XORed, which tells how large a subgroup holds both. */
  spread: number;
  /** A release and an acquire order the two, but one is not coherent. */
  readonly lacksOnlyCoherence?: boolean;
}

const [IGNORED, READS, WRITES, UPDATES] = [0, 1, 2, 3];

// Each entry of a shadow has a list of records, one for each site that has touched it. A toucher is a thread, with
// where its access starts as seen from the entry.
const [NEXT, SITE] = [0, 1];
/** The latest phase, with its lowest and highest toucher and the entry's version after its first access. */
const [PHASE, LOWEST, HIGHEST, PHASE_VERSION] = [2, 3, 4, 5];
/** The first two workgroups, each followed by a toucher, and the entry's version after the first access of all. */
const [FIRST_GROUP, SECOND_GROUP, FIRST_VERSION] = [6, 8, 10];
/** How many subgroup barriers the launch had passed at the latest access. */
const EPOCH = 11;
const RECORD = 12;
/** The largest vector has 32 bytes, and its access may start on either side of an entry. */
const [PART_BITS, PART_BIAS] = [6, 32];
/** Past this many, a variable that is known to race gets no more records. */
const MOST_RECORDS = 2 ** 21;

class Shadow {
  readonly heads: Int32Array;
  /** Counts the stores that changed an entry, or wrote another part of it than the last one did. */
  readonly versions: Int32Array;
  readonly parts: Uint16Array;
  records = new Int32Array(256 * RECORD);
  hasRace = false;
  /** No record is at 0, which ends a list. */
  private end = RECORD;

  constructor(
    readonly region: Region,
    readonly shift: number,
  ) {
    const length = Math.ceil(region.size / 2 ** shift);
    [this.heads, this.versions, this.parts] = [new Int32Array(length), new Int32Array(length), new Uint16Array(length)];
  }

  add(index: number, site: number, group: number, toucher: number): number {
    const at = this.end;
    if (this.hasRace && at >= MOST_RECORDS * RECORD) return 0;
    if (at === this.records.length) {
      const larger = new Int32Array(2 * at);
      larger.set(this.records);
      this.records = larger;
    }
    const { records, heads } = this;
    records[at + NEXT] = heads[index] as number;
    records[at + SITE] = site;
    records[at + FIRST_GROUP] = records[at + SECOND_GROUP] = group;
    records[at + FIRST_GROUP + 1] = toucher;
    records[at + FIRST_VERSION] = this.versions[index] as number;
    this.end += RECORD;
    return (heads[index] = at);
  }
}

interface GroupState {
  /** A phase lasts from one of a space's barriers to the next, in one workgroup. */
  readonly phases: Record<SharedSpace, number>;
  /** By thread, the number of the last subgroup barrier that it passed for a space. */
  readonly epochs: Partial<Record<SharedSpace, Int32Array>>;
  /** By memory id. */
  readonly shadows: (Shadow | undefined)[];
  index: number;
}

function newGroup(shadows: GroupState['shadows']): GroupState {
  return { phases: { storage: 0, workgroup: 0, texture: 0 }, epochs: {}, shadows, index: -1 };
}

function isOwnedByWorkgroup({ members }: Region): boolean {
  return [...members.keys()].some(({ space }) => space === 'workgroup');
}

class RaceDetector implements Observer {
  readonly races = new Map<number, Race>();
  private readonly groups = new Map<Workgroup, GroupState>();
  private readonly shared: (Shadow | undefined)[] = [];
  private readonly sites: readonly AccessSite[];
  /** By site. */
  private readonly classes: Uint8Array;
  private readonly isTolerant: Uint8Array;
  /** By memory id, its start in its region. */
  private readonly starts: Int32Array;
  private phases = 0;
  private epoch = 0;
  private group = newGroup([]);

  constructor(
    private readonly program: Program,
    private readonly regions: readonly Region[],
    private readonly subgroupSize: number,
  ) {
    const { deliberate, tolerant } = atomicRoles(program);
    this.sites = program.sites;
    this.classes = Uint8Array.from(this.sites, (site) => {
      if (site.kind === 'load') return deliberate.has(site) ? IGNORED : READS;
      return site.kind === 'update' || deliberate.has(site) ? UPDATES : WRITES;
    });
    this.isTolerant = Uint8Array.from(this.sites, (site) => Number(tolerant.has(site)));
    this.starts = new Int32Array(program.memories.length);
    for (const region of regions) {
      for (const [{ id }, start] of region.members) this.starts[id] = start;
      if (!isOwnedByWorkgroup(region)) this.addShadow(this.shared, region);
    }
  }

  enter(workgroup: Workgroup): void {
    let group = this.groups.get(workgroup);
    if (!group) {
      this.groups.set(workgroup, (group = newGroup([...this.shared])));
      for (const region of this.regions.filter(isOwnedByWorkgroup)) this.addShadow(group.shadows, region);
    }
    this.group = group;
    if (group.index === workgroup.index) return;
    group.index = workgroup.index;
    group.phases.storage = group.phases.workgroup = group.phases.texture = ++this.phases;
  }

  barrier({ orders }: Barrier): void {
    for (const space of orders) this.group.phases[space] = ++this.phases;
  }

  subgroupBarrier({ orders }: Barrier, threads: readonly number[]): void {
    this.epoch++;
    for (const space of orders) {
      const epochs = (this.group.epochs[space] ??= new Int32Array(MOST_THREADS));
      for (const thread of threads) epochs[thread] = this.epoch;
    }
  }

  access(id: number, thread: number, cell: number, offset: number, isSame: boolean): void {
    if (this.classes[id] === IGNORED) return;
    const site = this.sites[id] as AccessSite;
    const memory = (site.memory as Memory).id;
    const shadow = this.group.shadows[memory] as Shadow;
    const start = this.starts[memory] as number;
    let counted: Race | undefined;
    for (let at = cell, end = cell + site.cellBytes; at < end; at += 1 << shadow.shift) {
      const toucher = (thread << PART_BITS) | (offset - at + PART_BIAS);
      const race = this.touch(shadow, (start + at) >>> shadow.shift, site, toucher, isSame);
      if (race && (!counted || counted.isSameValue)) counted = race;
    }
    if (counted) counted.count++;
  }

  /** Gives the worst race of this access at one entry. */
  private touch(shadow: Shadow, index: number, site: AccessSite, toucher: number, isSame: boolean): Race | undefined {
    const { id } = site;
    const own = this.classes[id] as number;
    const { records, versions, parts } = shadow;
    const declared = (site.memory as Memory).space;
    // A uniform is watched only where it lies over storage.
    const space = isShared(declared) ? declared : 'storage';
    const phase = this.group.phases[space];
    const group = this.group.index;
    const thread = toucher >>> PART_BITS;
    if (own === WRITES) {
      const part = (toucher % 2 ** PART_BITS) + (site.bytes << PART_BITS);
      if (!isSame || parts[index] !== part) (versions[index] as number)++;
      parts[index] = part;
    }
    const version = versions[index] as number;

    let mine = 0;
    let worst: Race | undefined;
    for (let at = shadow.heads[index] as number; at !== 0; at = records[at + NEXT] as number) {
      const other = records[at + SITE] as number;
      if (other === id) mine = at;
      const isUnwritten = own !== WRITES && this.classes[other] !== WRITES;
      if (isUnwritten && (this.classes[other] === own || this.isTolerant[id] || this.isTolerant[other])) continue;
      const areStores = this.classes[other] === own;
      if (records[at + PHASE] === phase) {
        const low = records[at + LOWEST] as number;
        const high = records[at + HIGHEST] as number;
        const far = ((low >>> PART_BITS) ^ thread) > ((high >>> PART_BITS) ^ thread) ? low : high;
        if (far >>> PART_BITS !== thread && !this.isBehindSubgroupBarrier(records, at, space, thread)) {
          const isSameValue = areStores && records[at + PHASE_VERSION] === version;
          const race = this.note(shadow, index, id, toucher, other, far, group, isSameValue);
          if (!worst || worst.isSameValue) worst = race;
        }
      }
      const theirs = at + (records[at + FIRST_GROUP] === group ? SECOND_GROUP : FIRST_GROUP);
      if (space !== 'workgroup' && records[theirs] !== group) {
        const isSameValue = areStores && records[at + FIRST_VERSION] === version;
        const far = records[theirs + 1] as number;
        const race = this.note(shadow, index, id, toucher, other, far, records[theirs] as number, isSameValue);
        if (!worst || worst.isSameValue) worst = race;
      }
    }
    shadow.hasRace ||= worst?.isSameValue === false;

    mine ||= shadow.add(index, id, group, toucher);
    if (mine !== 0) this.keep(shadow.records, mine, space, toucher, version);
    return worst;
  }

  /** Whether a record's touchers are all of this thread's subgroup, and have since met it at a barrier. */
  private isBehindSubgroupBarrier(records: Int32Array, at: number, space: SharedSpace, thread: number): boolean {
    const epochs = this.epoch > 0 && this.group.epochs[space];
    if (!epochs) return false;
    const threads = [LOWEST, HIGHEST].map((field) => (records[at + field] as number) >>> PART_BITS);
    return [thread, ...threads].every(
      (each) => (each ^ thread) < this.subgroupSize && (epochs[each] as number) > (records[at + EPOCH] as number),
    );
  }

  private keep(records: Int32Array, at: number, space: SharedSpace, toucher: number, version: number): void {
    const phase = this.group.phases[space];
    if (records[at + PHASE] !== phase || this.isBehindSubgroupBarrier(records, at, space, toucher >>> PART_BITS)) {
      records[at + PHASE] = phase;
      records[at + LOWEST] = records[at + HIGHEST] = toucher;
      records[at + PHASE_VERSION] = version;
    } else if (toucher < (records[at + LOWEST] as number)) records[at + LOWEST] = toucher;
    else if (toucher > (records[at + HIGHEST] as number)) records[at + HIGHEST] = toucher;
    records[at + EPOCH] = this.epoch;
    if (records[at + SECOND_GROUP] !== records[at + FIRST_GROUP]) return;
    records[at + SECOND_GROUP] = this.group.index;
    records[at + SECOND_GROUP + 1] = toucher;
  }

  private note(
    { region, shift }: Shadow,
    index: number,
    site: number,
    toucher: number,
    otherSite: number,
    otherToucher: number,
    otherGroup: number,
    isSameValue: boolean,
  ): Race {
    const crossesWorkgroups = otherGroup !== this.group.index;
    const pair = Math.min(site, otherSite) * this.sites.length + Math.max(site, otherSite);
    const key = 4 * pair + (crossesWorkgroups ? 2 : 0) + (isSameValue ? 1 : 0);
    let race = this.races.get(key);
    if (!race) {
      const earlier = this.accessOf(otherSite, otherToucher, otherGroup, index * 2 ** shift);
      const later = this.accessOf(site, toucher, this.group.index, index * 2 ** shift);
      const accesses = otherSite <= site ? ([earlier, later] as const) : ([later, earlier] as const);
      race = { region, accesses, isSameValue, count: 0, meetings: 0, crossesWorkgroups, spread: 0 };
      this.races.set(key, race);
    }
    race.meetings++;
    race.spread = Math.max(race.spread, (toucher ^ otherToucher) >>> PART_BITS);
    return race;
  }

  /** `entry` is in bytes from the region's start. */
  private accessOf(id: number, toucher: number, workgroup: number, entry: number): RaceAccess {
    const site = this.sites[id] as AccessSite;
    const memory = site.memory as Memory;
    const shared = entry - (this.starts[memory.id] as number);
    const offset = shared + (toucher % 2 ** PART_BITS) - PART_BIAS;
    return { site, memory, thread: toucher >>> PART_BITS, workgroup, offset, shared };
  }

  private addShadow(shadows: GroupState['shadows'], region: Region): void {
    const shadow = new Shadow(region, shadowShift(this.program, region));
    for (const { id } of region.members.keys()) shadows[id] = shadow;
  }
}

/** `screened` is a run with the `screens` flavour and the same options. Only what that flagged is run again. */
export function findRaces(trial: Trial, screened: LaunchRun, options: Partial<RunOptions> = {}): Race[] {
  const { program } = trial;
  const isSuspect = ({ id, space }: Memory): boolean => screened.flagged[id] === 1 || space === 'texture';
  const suspects = screened.regions.filter(
    (region) => [...region.members.keys()].some(isSuspect) && canRace(program, region),
  );
  if (suspects.length === 0) return [];
  const observer = new RaceDetector(program, suspects, screened.subgroupSize);
  const observed = suspects.flatMap(({ members }) => Array.from(members.keys(), ({ id }) => id));
  trial.run({ ...options, observer, flavour: { observed } });
  const races = [...observer.races.values()];
  return races.length > 0 && handsOver(program) ? withoutHandOvers(trial, screened, races, options) : races;
}

/** Screens, and then looks closer. */
export function racesIn(trial: Trial, options: Partial<RunOptions>): Race[] {
  return findRaces(trial, trial.run({ ...options, flavour: { screens: true } }), options);
}

export function sitesOf({ accesses: [a, b] }: Race): [AccessSite, AccessSite] {
  return [a.site, b.site];
}

/** The space whose barriers would order it. */
export function spaceOf({ accesses }: Race): SharedSpace {
  return accesses.map(({ memory }) => memory.space).find(isShared) ?? 'storage';
}
