/** The cells of a launch's buffers that some of its workgroups touched, as one bit each. */
import type { LaunchRun } from '../../../simulator/launch-run.ts';

export interface Cells {
  /** In words of 32 cells, where the sets start. Outside them nothing was touched. */
  readonly start: number;
  readonly touched: Uint32Array;
  readonly written: Uint32Array;
  /** By atomics, where plain loads may meet them. */
  readonly updated: Uint32Array;
}

/** By the id of the memory that a region starts with. One that cannot race has none. */
export type Footprint = ReadonlyMap<number, Cells>;

type Four = [Uint32Array, Uint32Array, Uint32Array, Uint32Array];
const bitSets = (length: number): Four => Array.from({ length: 4 }, () => new Uint32Array(length)) as Four;

function cellsIn(shadow: Int32Array): Cells {
  const count = shadow.length / 2;
  const [touched, written, updated] = bitSets(Math.ceil(count / 32));
  let [first, last] = [-1, -1];
  for (let cell = 0; cell < count; cell++) {
    const writer = shadow[2 * cell] as number;
    const reader = shadow[2 * cell + 1] as number;
    if ((writer | reader) === 0) continue;
    last = cell >>> 5;
    if (first < 0) first = last;
    (touched[last] as number) |= 1 << cell;
    if (writer !== 0) (written[last] as number) |= 1 << cell;
    if (reader < 0) (updated[last] as number) |= 1 << cell;
  }
  const start = Math.max(0, first);
  const used = (bits: Uint32Array): Uint32Array => bits.slice(start, last + 1);
  return { start, touched: used(touched), written: used(written), updated: used(updated) };
}

/** `run` has the `screens` flavour. */
export function footprintOf({ regions, views }: LaunchRun): Footprint {
  const footprint = new Map<number, Cells>();
  for (const { members } of regions) {
    const [[{ id }]] = [...members] as unknown as [[{ id: number }]];
    const shadow = views[id]?.shadow;
    if (shadow) footprint.set(id, cellsIn(shadow));
  }
  return footprint;
}

/** `contested` are those that several touched, and not all in the same harmless way. */
function unionOf(parts: readonly Cells[]): Record<'contested' | 'written', Uint32Array> {
  const length = Math.max(0, ...parts.map(({ start, touched }) => start + touched.length));
  const [once, contested, written, updated] = bitSets(length);
  for (const part of parts) {
    part.touched.forEach((bits, i) => {
      const at = part.start + i;
      const isUnlike = (updated[at] as number) ^ (part.updated[i] as number);
      (written[at] as number) |= part.written[i] as number;
      (contested[at] as number) |= (once[at] as number) & bits & ((written[at] as number) | isUnlike);
      (once[at] as number) |= bits;
      (updated[at] as number) |= part.updated[i] as number;
    });
  }
  return { contested, written };
}

function partsOf(footprints: readonly Footprint[], id: number): Cells[] {
  return footprints.flatMap((footprint) => footprint.get(id) ?? []);
}

/** For each, whether it shares a cell with another that any of them wrote, or that one loaded and another updated. */
export function contested(footprints: readonly Footprint[]): boolean[] {
  const found = footprints.map(() => false);
  for (const id of footprints[0]?.keys() ?? []) {
    const parts = partsOf(footprints, id);
    const cells = unionOf(parts).contested;
    parts.forEach(({ start, touched }, part) => {
      found[part] ||= touched.some((bits, i) => bits & (cells[start + i] as number));
    });
  }
  return found;
}

/** By memory id, whether any of them wrote the cell with this number. `run` is any of the launch's that screens. */
export function storesOf(
  footprints: readonly Footprint[],
  { regions, shifts }: LaunchRun,
): Map<number, (cell: number) => boolean> {
  const stores = new Map<number, (cell: number) => boolean>();
  for (const { members } of regions) {
    const [first] = members.keys();
    const { written } = unionOf(partsOf(footprints, first?.id ?? -1));
    for (const [{ id }, offset] of members) {
      const start = offset >>> (shifts[id] ?? 0);
      stores.set(id, (cell) => ((written[(start + cell) >>> 5] ?? 0) & (1 << (start + cell))) !== 0);
    }
  }
  return stores;
}
