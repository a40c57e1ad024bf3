/** What the accesses of some workgroups ask of each level of a GPU's memory. */
import type { AccessSite, Memory } from '../../ir/lowered/program.ts';
import type { LaunchSetup } from '../../simulator/launch-run.ts';
import { SECTOR_BYTES } from '../execution/warp-counts.ts';
import type { KeptWork } from './kept-work.ts';

export const LINE_BYTES = 128;

export interface SiteTraffic {
  /** The cache lines of each request, which are served one at a time. */
  lines: number;
  /** Sectors that its workgroup had not loaded yet, and those that none had. */
  newToWorkgroup: number;
  newToLaunch: number;
}

/** The loads of one buffer, or its stores. */
interface Footprint {
  /** By sector: the last workgroup to touch it, counting from 1. */
  readonly touchedBy: Int32Array;
  sectors: number;
  /** `sectors` after each workgroup. */
  readonly growth: number[];
}

/** The atomics at one sector. A sector's addresses are updated together, and one address by a lane at a time. */
export interface Queue {
  turns: number;
  readonly bySite: Map<AccessSite, number>;
  readonly firstWorkgroup: number;
  isShared: boolean;
}

export class Traffic {
  readonly sites = new Map<AccessSite, SiteTraffic>();
  private readonly footprints = { loads: new Map<Memory, Footprint>(), stores: new Map<Memory, Footprint>() };
  private readonly queues = new Map<number, Queue>();
  private finished = 0;

  constructor(
    private readonly setup: LaunchSetup,
    private readonly kept: KeptWork,
  ) {}

  /** One warp's, with its lanes' offsets in order. */
  add(site: AccessSite, offsets: Uint32Array): void {
    const { memory, kind, bytes } = site;
    if (memory?.space !== 'storage') return;
    const traffic = this.sites.get(site) ?? { lines: 0, newToWorkgroup: 0, newToLaunch: 0 };
    this.sites.set(site, traffic);
    const footprint = this.footprintOf(memory, kind === 'load' ? 'loads' : 'stores');
    const [{ touchedBy }, workgroup] = [footprint, this.finished + 1];
    let lastLine = -1;
    for (const offset of offsets) {
      const line = Math.floor(offset / LINE_BYTES);
      if (line !== lastLine) traffic.lines++;
      lastLine = line;
      for (let sector = Math.floor(offset / SECTOR_BYTES); sector * SECTOR_BYTES < offset + bytes; sector++) {
        const before = touchedBy[sector];
        if (before === workgroup) continue;
        touchedBy[sector] = workgroup;
        traffic.newToWorkgroup++;
        if (before !== 0) continue;
        traffic.newToLaunch++;
        footprint.sectors++;
      }
    }
    if (kind === 'update') this.enqueue(site, memory, offsets);
  }

  /** Says that so many workgroups have finished. */
  reach(finished: number): void {
    for (; this.finished < finished; this.finished++)
      for (const { growth, sectors } of this.allFootprints()) growth.push(sectors);
  }

  /** For the whole launch: each workgroup that was not counted adds what the later half of the counted ones did. */
  deviceBytes(workgroups: number): number {
    const { finished } = this;
    const half = Math.floor(finished / 2);
    const sectors = this.allFootprints().map(({ touchedBy, sectors: counted, growth }) => {
      const each = (counted - (growth[half - 1] ?? 0)) / (finished - half);
      return Math.min(touchedBy.length, counted + each * (workgroups - finished));
    });
    return SECTOR_BYTES * sectors.reduce((sum, each) => sum + each, 0);
  }

  /** For the whole launch. The workgroups that were not counted join only a queue that the counted ones share. */
  longestQueue(workgroups: number): Pick<Queue, 'turns' | 'bySite'> {
    let longest = { turns: 0, bySite: new Map<AccessSite, number>() };
    for (const { turns: counted, bySite, isShared } of this.queues.values()) {
      const turns = isShared ? (counted * workgroups) / this.finished : counted;
      if (turns > longest.turns) longest = { turns, bySite };
    }
    return longest;
  }

  private enqueue(site: AccessSite, { id }: Memory, offsets: Uint32Array): void {
    const isCombined = this.kept.combinable.has(site) && offsets[0] === offsets.at(-1);
    let [run, longestRun] = [0, 0];
    offsets.forEach((offset, lane) => {
      run = offset === offsets[lane - 1] ? run + 1 : 1;
      longestRun = Math.max(longestRun, run);
      const sector = Math.floor(offset / SECTOR_BYTES);
      if (sector === Math.floor((offsets[lane + 1] ?? -1) / SECTOR_BYTES)) return;
      const key = id * 2 ** 32 + sector;
      const queue = this.queues.get(key) ?? {
        turns: 0,
        bySite: new Map(),
        firstWorkgroup: this.finished,
        isShared: false,
      };
      this.queues.set(key, queue);
      const turns = isCombined ? 1 : longestRun;
      queue.turns += turns;
      queue.bySite.set(site, (queue.bySite.get(site) ?? 0) + turns);
      queue.isShared ||= queue.firstWorkgroup !== this.finished;
      longestRun = 0;
    });
  }

  private allFootprints(): Footprint[] {
    return [...this.footprints.loads.values(), ...this.footprints.stores.values()];
  }

  private footprintOf(memory: Memory, way: keyof Traffic['footprints']): Footprint {
    let footprint = this.footprints[way].get(memory);
    if (footprint) return footprint;
    const { length = 0 } = (this.setup.bound.get(memory.id) as Uint8Array | undefined) ?? {};
    const touchedBy = new Int32Array(Math.ceil(length / SECTOR_BYTES));
    footprint = { touchedBy, sectors: 0, growth: new Array<number>(this.finished).fill(0) };
    this.footprints[way].set(memory, footprint);
    return footprint;
  }
}
