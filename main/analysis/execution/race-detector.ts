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
  /** Past the cell's own, for a component of a vector. */
  readonly offset: number;
}

/** The first example of one pair of sites, and what holds of all. */
export interface Race {
  readonly memory: Memory;
  /** In the order of the code. */
  readonly accesses: readonly [RaceAccess, RaceAccess];
  readonly cell: number;
  /** Two stores of one value, which is the result in either order. */
  readonly isSameValue: boolean;
  /** The accesses that raced with an earlier one. Each counts toward one race only, so counts can be added up. */
  count: number;
  /** The same, with those that count toward another race. */
  meetings: number;
  readonly crossesWorkgroups: boolean;
  /** The highest of the two threads' numbers XORed, which tells how large a subgroup holds both. */
  spread: number;
}

const [IGNORED, READS, WRITES, UPDATES] = [0, 1, 2, 3];

// A cell has a list of records, one for each site that has touched it. A toucher is a thread with a part of the cell.
const [NEXT, SITE] = [0, 1];
/** The latest phase, with its lowest and highest toucher and the cell's version after its first access. */
const [PHASE, LOWEST, HIGHEST, PHASE_VERSION] = [2, 3, 4, 5];
/** The first two workgroups, each followed by a toucher, and the cell's version after the first access of all. */
const [FIRST_GROUP, SECOND_GROUP, FIRST_VERSION] = [6, 8, 10];
const RECORD = 11;
const PART_BITS = 4;
/** Past this many, a variable that is known to race gets no more records. */
const MOST_RECORDS = 2 ** 21;

class Shadow {
  readonly heads: Int32Array;
  /** Counts the stores that changed a cell, or wrote another part of it than the last one did. */
  readonly versions: Int32Array;
  readonly parts: Uint8Array;
  records = new Int32Array(256 * RECORD);
  hasRace = false;
  /** No record is at 0, which ends a list. */
  private end = RECORD;

  constructor(
    cells: number,
    readonly shift: number,
  ) {
    [this.heads, this.versions, this.parts] = [new Int32Array(cells), new Int32Array(cells), new Uint8Array(cells)];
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
  readonly shadows: (Shadow | undefined)[];
  index: number;
}

class RaceDetector implements Observer {
  readonly races = new Map<number, Race>();
  private readonly groups = new Map<Workgroup, GroupState>();
  private readonly shared: (Shadow | undefined)[] = [];
  private readonly sites: readonly Site[];
  /** By site. */
  private readonly classes: Uint8Array;
  private phases = 0;
  private group: GroupState = { phases: { storage: 0, workgroup: 0, texture: 0 }, shadows: [], index: -1 };

  constructor(
    private readonly trial: Trial,
    private readonly memories: readonly Memory[],
  ) {
    const { deliberate } = atomicRoles(trial.program);
    this.sites = trial.program.sites;
    this.classes = Uint8Array.from(this.sites, (site) => {
      if (site.kind === 'load') return deliberate.has(site) ? IGNORED : READS;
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
    group.phases.storage = group.phases.workgroup = group.phases.texture = ++this.phases;
  }

  barrier({ space }: Barrier): void {
    this.group.phases[space] = ++this.phases;
  }

  access(id: number, thread: number, cell: number, offset: number, isSame: boolean): void {
    const own = this.classes[id] as number;
    if (own === IGNORED) return;
    const site = this.sites[id] as Site;
    const { id: memory, space } = site.memory as Memory;
    const shadow = this.group.shadows[memory] as Shadow;
    const { records, versions, parts } = shadow;
    const phase = this.group.phases[space as SharedSpace];
    const group = this.group.index;
    const index = cell >>> shadow.shift;
    const toucher = (thread << PART_BITS) | (offset - cell);
    if (own === WRITES) {
      const part = offset - cell + site.bytes * 8;
      if (!isSame || parts[index] !== part) (versions[index] as number)++;
      parts[index] = part;
    }
    const version = versions[index] as number;

    let mine = 0;
    let counted: Race | undefined;
    for (let at = shadow.heads[index] as number; at !== 0; at = records[at + NEXT] as number) {
      const other = records[at + SITE] as number;
      if (other === id) mine = at;
      if (this.classes[other] === own && own !== WRITES) continue;
      const areStores = this.classes[other] === own;
      if (records[at + PHASE] === phase) {
        const low = records[at + LOWEST] as number;
        const high = records[at + HIGHEST] as number;
        const far = ((low >>> PART_BITS) ^ thread) > ((high >>> PART_BITS) ^ thread) ? low : high;
        if (far >>> PART_BITS !== thread) {
          const isSameValue = areStores && records[at + PHASE_VERSION] === version;
          const race = this.note(id, toucher, other, far, group, cell, isSameValue);
          if (!counted || counted.isSameValue) counted = race;
        }
      }
      const theirs = at + (records[at + FIRST_GROUP] === group ? SECOND_GROUP : FIRST_GROUP);
      if (space !== 'workgroup' && records[theirs] !== group) {
        const isSameValue = areStores && records[at + FIRST_VERSION] === version;
        const far = records[theirs + 1] as number;
        const race = this.note(id, toucher, other, far, records[theirs] as number, cell, isSameValue);
        if (!counted || counted.isSameValue) counted = race;
      }
    }
    if (counted) counted.count++;
    shadow.hasRace ||= counted?.isSameValue === false;

    mine ||= shadow.add(index, id, group, toucher);
    if (mine !== 0) this.keep(shadow.records, mine, phase, toucher, version);
  }

  private keep(records: Int32Array, at: number, phase: number, toucher: number, version: number): void {
    if (records[at + PHASE] !== phase) {
      records[at + PHASE] = phase;
      records[at + LOWEST] = records[at + HIGHEST] = toucher;
      records[at + PHASE_VERSION] = version;
    } else if (toucher < (records[at + LOWEST] as number)) records[at + LOWEST] = toucher;
    else if (toucher > (records[at + HIGHEST] as number)) records[at + HIGHEST] = toucher;
    if (records[at + SECOND_GROUP] !== records[at + FIRST_GROUP]) return;
    records[at + SECOND_GROUP] = this.group.index;
    records[at + SECOND_GROUP + 1] = toucher;
  }

  private note(
    site: number,
    toucher: number,
    otherSite: number,
    otherToucher: number,
    otherGroup: number,
    cell: number,
    isSameValue: boolean,
  ): Race {
    const crossesWorkgroups = otherGroup !== this.group.index;
    const pair = Math.min(site, otherSite) * this.sites.length + Math.max(site, otherSite);
    const key = 4 * pair + (crossesWorkgroups ? 2 : 0) + (isSameValue ? 1 : 0);
    let race = this.races.get(key);
    if (!race) {
      const earlier = this.accessOf(otherSite, otherToucher, otherGroup);
      const later = this.accessOf(site, toucher, this.group.index);
      const accesses = otherSite <= site ? ([earlier, later] as const) : ([later, earlier] as const);
      const memory = later.site.memory as Memory;
      race = { memory, accesses, cell, isSameValue, count: 0, meetings: 0, crossesWorkgroups, spread: 0 };
      this.races.set(key, race);
    }
    race.meetings++;
    race.spread = Math.max(race.spread, (toucher ^ otherToucher) >>> PART_BITS);
    return race;
  }

  private accessOf(site: number, toucher: number, workgroup: number): RaceAccess {
    const offset = toucher % 2 ** PART_BITS;
    return { site: this.sites[site] as Site, thread: toucher >>> PART_BITS, workgroup, offset };
  }

  private shadowFor(memory: Memory): Shadow {
    const bound = this.trial.inputs.bound.get(memory.id);
    const [width = 1, height = 1, depth = 1] = bound instanceof TextureView ? bound.size(0) : [];
    const shift = cellShift(memory.type);
    const length = bound instanceof TextureView ? width * height * depth : (bound?.length ?? paddedSize(memory.type));
    return new Shadow(Math.ceil(length / 2 ** shift), shift);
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

/** Screens, and then looks closer. */
export function racesIn(trial: Trial, options: Partial<RunOptions>): Race[] {
  return findRaces(trial, trial.run({ ...options, flavour: { screens: true } }), options);
}
