/** The cells of a launch's buffers that some of its workgroups touched, as one bit each. */
import type { LaunchRun } from '../../../simulator/launch-run.ts';

export interface Cells {
  /** In words of 32 cells, where both sets start. Outside them nothing was touched. */
  readonly start: number;
  readonly touched: Uint32Array;
  readonly written: Uint32Array;
}

/** By the id of the memory that a region starts with. One that cannot race has none. */
export type Footprint = ReadonlyMap<number, Cells>;

function cellsIn(shadow: Int32Array): Cells {
  const count = shadow.length / 2;
  const [touched, written] = [new Uint32Array(Math.ceil(count / 32)), new Uint32Array(Math.ceil(count / 32))];
  let [first, last] = [-1, -1];
  for (let cell = 0; cell < count; cell++) {
    const writer = shadow[2 * cell] as number;
    if ((writer | (shadow[2 * cell + 1] as number)) === 0) continue;
    last = cell >>> 5;
    if (first < 0) first = last;
    (touched[last] as number) |= 1 << cell;
    if (writer !== 0) (written[last] as number) |= 1 << cell;
  }
  const start = Math.max(0, first);
  return { start, touched: touched.slice(start, last + 1), written: written.slice(start, last + 1) };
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

function unionOf(parts: readonly Cells[]): Record<'shared' | 'written', Uint32Array> {
  const length = Math.max(0, ...parts.map(({ start, touched }) => start + touched.length));
  const [once, shared, written] = [new Uint32Array(length), new Uint32Array(length), new Uint32Array(length)];
  for (const part of parts) {
    part.touched.forEach((bits, i) => {
      const at = part.start + i;
      (shared[at] as number) |= (once[at] as number) & bits;
      (once[at] as number) |= bits;
      (written[at] as number) |= part.written[i] as number;
    });
  }
  return { shared, written };
}

function partsOf(footprints: readonly Footprint[], id: number): Cells[] {
  return footprints.flatMap((footprint) => footprint.get(id) ?? []);
}

/** For each, whether it shares a cell with another that any of them wrote. */
export function contested(footprints: readonly Footprint[]): boolean[] {
  const found = footprints.map(() => false);
  for (const id of footprints[0]?.keys() ?? []) {
    const parts = partsOf(footprints, id);
    const { shared, written } = unionOf(parts);
    parts.forEach(({ start, touched }, part) => {
      found[part] ||= touched.some((bits, i) => bits & (shared[start + i] as number) & (written[start + i] as number));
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
