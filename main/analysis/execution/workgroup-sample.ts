/** Which workgroups to run, where not all can be. Faults gather at a grid's edges, and races between neighbours. */
import type { Grid } from '../../../shared/model.ts';
import { seeded, strided } from '../../simulator/random.ts';

const SEED = 3;

function* shuffled(count: number): Generator<number> {
  const [first, step] = strided(count, SEED, seeded(SEED));
  for (let i = 0, at = first; i < count; i++, at = (at + step) % count) yield at;
}

function* corners([x, y, z]: Grid): Generator<number> {
  yield* [x * y * z - 1, 0];
  for (const k of [z - 1, 0]) for (const j of [y - 1, 0]) for (const i of [x - 1, 0]) yield i + x * (j + y * k);
}

/** A workgroup from each face in turn. */
function* faces(grid: Grid): Generator<number> {
  const [x, y, z] = grid;
  const sides = [1, x, x * y].flatMap((stride, axis) => {
    const length = grid[axis] as number;
    const side = (at: number): { stride: number; length: number; at: number; places: Generator<number> } => ({
      ...{ stride, length, at },
      places: shuffled((x * y * z) / length),
    });
    return length > 1 ? [side(length - 1), side(0)] : [];
  });
  for (let hasMore = true; hasMore;) {
    hasMore = false;
    for (const { stride, length, at, places } of sides) {
      const { value, done } = places.next();
      if (done) continue;
      hasMore = true;
      yield (value % stride) + stride * (at + length * Math.floor(value / stride));
    }
  }
}

function* pairs(count: number): Generator<number> {
  for (const first of shuffled(count)) yield* [first, (first + 1) % count];
}

/** By index: the last, the first and the other corners, then up to half from the edges, then a seeded spread. */
export function sampleWorkgroups(grid: Grid, count: number): number[] {
  const chosen = new Set<number>();
  const take = (candidates: Iterable<number>, upTo: number): void => {
    for (const index of candidates) {
      if (chosen.size >= upTo) return;
      chosen.add(index);
    }
  };
  take(corners(grid), count);
  take(faces(grid), count / 2);
  take(pairs(grid[0] * grid[1] * grid[2]), count);
  return [...chosen];
}

function workgroupsAt(grid: Grid, placesIn: (length: number) => number[]): number[] {
  const [xs, ys, zs] = grid.map((length) => [...new Set(placesIn(length))].filter((at) => at >= 0 && at < length)) as [
    number[],
    number[],
    number[],
  ];
  return zs.flatMap((z) => ys.flatMap((y) => xs.map((x) => x + grid[0] * (y + grid[1] * z))));
}

/** The first two and the last two along each axis, in order: those that show how rows begin, end and meet. */
export function edgeWorkgroups(grid: Grid): number[] {
  return workgroupsAt(grid, (length) => [0, 1, length - 2, length - 1]);
}

/** Their neighbours are among the edges. */
export function cornerWorkgroups(grid: Grid): number[] {
  return workgroupsAt(grid, (length) => [0, length - 1]);
}
