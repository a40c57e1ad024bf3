/** Where a launch's buffers, masks and marks lie in the screen's arenas. */
import { between, endOf, type Range } from '../../../shared/ranges.ts';
import { constantBytes, type Memory } from '../../ir/lowered/program.ts';
import {
  HEADER_WORDS,
  type Arena,
  type Fact,
  type ScreenKernel,
  type ScreenShape,
} from '../../ir/lowered/screen/contract.ts';
import { isOwn } from '../../ir/lowered/screen/instrument.ts';
import { hasStoragePhases } from '../../ir/lowered/screen/race-marks.ts';
import { runtimeLength } from '../../ir/types.ts';
import type { LaunchSetup } from '../../simulator/launch-run.ts';
import { canRace, regionsOf, shadowShift, type Region } from '../../simulator/regions.ts';
import { writtenMemories } from '../execution/trial.ts';
import type { Reach } from './reach.ts';

/** The most that workgroups may take for what does not fit their own memory. Fewer then run in each dispatch. */
const SPILL_BYTES = 2 ** 26;

export type WatchedRegion = Region & Omit<ScreenShape['regions'][number], 'members'>;

export function watchedRegions({ program, bound }: LaunchSetup): WatchedRegion[] {
  const written = writtenMemories(program);
  return regionsOf(program, bound).map((region) => ({
    ...region,
    isWritten: written.some((memory) => region.members.has(memory)),
    shift: canRace(program, region) ? shadowShift(program, region) : null,
  }));
}

export class Placement {
  readonly facts = new Map<Fact, number>();
  readonly sizes: Record<Arena, number>;
  readonly uploads: { readonly arena: Arena; readonly offset: number; readonly bytes: Uint8Array }[] = [];
  /** In `marks`: the header with the flags, the words that were touched, the cells of storage, and what each dispatch starts by clearing. */
  readonly flags: Range;
  readonly reach: Range;
  readonly cells: Range;
  readonly scratch: Range;
  /** Those within `reach`. */
  readonly maps: (Range & Omit<Reach, 'bits'>)[] = [];
  /** How many workgroups have room in one dispatch. */
  readonly slots: number;

  constructor(setup: LaunchSetup, regions: readonly WatchedRegion[], { facts, spillWords }: ScreenKernel) {
    const { program, grid, bound, unwritten } = setup;
    const workgroups = grid[0] * grid[1] * grid[2];
    this.sizes = { given: 4 * facts.length, changed: 0, marks: 4 * (HEADER_WORDS + workgroups) };
    this.flags = between(0, this.sizes.marks);
    grid.forEach((count, axis) => this.facts.set(`grid ${axis}`, count));
    const bytesOf = (memory: Memory): Uint8Array =>
      memory.space === 'constant' ? constantBytes(memory) : (bound.get(memory.id) as Uint8Array);
    const buffers = regions.filter(({ members }) => ![...members.keys()].some(isOwn));
    for (const region of buffers) {
      this.upload(region, 'data', bytesOf);
      this.upload(region, 'mask', ({ id }) => unwritten?.get(id));
      for (const memory of region.members.keys())
        this.facts.set(`length ${memory.id}`, runtimeLength(memory.type, bytesOf(memory).length));
    }
    for (const { memory, kind } of program.sites) {
      const fact: Fact = `${kind} ${memory?.id ?? -1}`;
      if (!memory || !facts.includes(fact) || this.facts.has(fact)) continue;
      const size = 4 * Math.ceil(bytesOf(memory).length / 4 / 32);
      const offset = this.take('marks', size);
      this.facts.set(fact, offset / 4);
      this.maps.push({ memory, kind, offset, size });
    }
    this.reach = between(this.flags.size, this.sizes.marks);
    for (const region of buffers) this.mark(region, 'marks');
    this.cells = between(endOf(this.reach), this.sizes.marks);
    const scratchStart = this.sizes.marks;
    if (hasStoragePhases(program)) for (const region of buffers) this.mark(region, 'phases');
    this.slots = Math.max(1, Math.min(workgroups, Math.floor(SPILL_BYTES / 4 / spillWords)));
    this.facts.set('spill', this.take('marks', 4 * spillWords * this.slots) / 4);
    this.scratch = between(scratchStart, this.sizes.marks);
  }

  /** In bytes. */
  startOf(fact: Fact): number {
    return 4 * (this.facts.get(fact) as number);
  }

  private take(arena: Arena, bytes: number): number {
    const start = this.sizes[arena];
    this.sizes[arena] += 4 * Math.ceil(bytes / 4);
    return start;
  }

  private upload(
    region: WatchedRegion,
    part: 'data' | 'mask',
    bytesOf: (memory: Memory) => Uint8Array | undefined,
  ): void {
    const { members, size, isWritten } = region;
    const [[first, start]] = [...members] as [[Memory, number]];
    const given = bytesOf(first);
    if (!given) return;
    let bytes = new Uint8Array(given.buffer, given.byteOffset - start, members.size > 1 ? size : given.length);
    if (bytes.length % 4 !== 0) bytes = Buffer.concat([bytes], 4 * Math.ceil(bytes.length / 4));
    const arena = isWritten ? 'changed' : 'given';
    const offset = this.take(arena, size);
    this.uploads.push({ arena, offset, bytes });
    for (const [{ id }, within] of members) this.facts.set(`${part} ${id}`, (offset + within) / 4);
  }

  private mark({ members, size, shift }: WatchedRegion, part: 'marks' | 'phases'): void {
    if (shift === null) return;
    const offset = this.take('marks', 4 * Math.ceil(size / 2 ** shift));
    for (const [{ id }, within] of members) this.facts.set(`${part} ${id}`, offset / 4 + (within >>> shift));
  }
}
