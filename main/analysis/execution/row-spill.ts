/** Where a grid was rounded up and nothing tests it, the threads past a row's end stay in bounds and run into the next row. */
import type { Grid } from '../../../shared/model.ts';
import { coordinatesOf, perAxis } from '../../../shared/thread-text.ts';
import type { AccessSite } from '../../ir/lowered/program.ts';
import { KernelFault } from '../../simulator/launch-run.ts';
import type { Workgroup } from '../../simulator/workgroup.ts';
import { requireIndex, type Trial } from './trial.ts';

const AXES = [0, 1, 2] as const;

export interface Spill {
  readonly axis: (typeof AXES)[number];
  /** The threads along it that have an element. */
  readonly width: number;
  /** The first thread's element is not the first of a row, as beside a halo. */
  readonly isShifted: boolean;
}

interface Reached {
  /** The thread's place in the whole grid. */
  readonly at: Grid;
  readonly offset: number;
}

/** The first thread's offset, and the bytes that a step along each axis adds. Undefined unless that holds for all threads. */
function layoutOf(reached: ReadonlyMap<string, Reached>): { start: number; strides: Grid } | undefined {
  const all = [...reached.values()];
  const strides = perAxis((axis) => {
    for (const { at, offset } of all) {
      const next = reached.get(at.with(axis, at[axis] + 1).join());
      if (next) return next.offset - offset;
    }
    return 0;
  });
  const [start, other] = new Set(
    all.map(({ at, offset }) => AXES.reduce<number>((rest, i) => rest - strides[i] * at[i], offset)),
  );
  return start === undefined || other !== undefined ? undefined : { start, strides };
}

function spillIn(reached: ReadonlyMap<string, Reached>, grid: Grid, size: Grid): Spill | undefined {
  const { start = 0, strides } = layoutOf(reached) ?? {};
  for (const axis of AXES) {
    const step = strides?.[axis] ?? 0;
    const width = strides
      ?.map((stride) => Math.abs(stride) / step)
      .find((ratio) => Number.isInteger(ratio) && ratio > 1 && Math.ceil(ratio / size[axis]) === grid[axis]);
    if (width && [...reached.values()].some(({ at }) => at[axis] >= width))
      return { axis, width, isShifted: Math.floor(start / step) % width !== 0 };
  }
  return undefined;
}

/** From one near the start to the last along each axis. Where a workgroup is one row, the first may skip a border. */
function telltaleWorkgroups(grid: Grid, size: Grid): number[] {
  const base = perAxis((axis) => Number(size[axis] === 1 && grid[axis] > 1));
  const places = AXES.flatMap((axis) =>
    [...(size[axis] === 1 ? [0, 1, 2] : [0]), grid[axis] - 1]
      .filter((at) => at < grid[axis])
      .map((at) => perAxis((i) => (i === axis ? at : base[i]))),
  );
  return [...new Set(places.map((at) => requireIndex(grid, at, 'workgroup')))].sort((a, b) => a - b);
}

/** Judged by where each thread of a few workgroups first touches a buffer there. */
export function spillsAt(trial: Trial, sites: readonly AccessSite[]): Map<AccessSite, Spill> {
  const { grid } = trial.inputs;
  const size = trial.program.kernel.workgroupSize;
  const watched = sites.filter(({ memory }) => memory?.space === 'storage');
  const spills = new Map<AccessSite, Spill>();
  if (watched.length === 0 || AXES.filter((axis) => grid[axis] * size[axis] > 1).length < 2) return spills;

  const reached = new Map(
    watched.map(({ id }) => [id, { threads: new Set<number>(), all: new Map<string, Reached>() }]),
  );
  let group: Grid = [0, 0, 0];
  const enter = ({ index }: Workgroup): void => {
    group = coordinatesOf(index, grid);
    for (const { threads } of reached.values()) threads.clear();
  };
  const access = (id: number, thread: number, _cell: number, offset: number): void => {
    const own = reached.get(id);
    if (!own || own.threads.has(thread)) return;
    own.threads.add(thread);
    const local = coordinatesOf(thread, size);
    const at = perAxis((axis) => group[axis] * size[axis] + local[axis]);
    own.all.set(at.join(), { at, offset });
  };
  try {
    const observed = [...new Set(watched.map(({ memory }) => memory?.id ?? 0))];
    trial
      .aside({ chosen: telltaleWorkgroups(grid, size), isSample: true })
      .run({ flavour: { observed }, observer: { enter, access } });
  } catch (error) {
    if (error instanceof KernelFault) return spills;
    throw error;
  }
  for (const site of watched) {
    const spill = spillIn(reached.get(site.id)?.all ?? new Map(), grid, size);
    if (spill) spills.set(site, spill);
  }
  return spills;
}

export function spillAt(trial: Trial, site: AccessSite): Spill | undefined {
  return spillsAt(trial, [site]).get(site);
}

/** As a clause. */
export function describeSpill({ axis, width }: Spill): string {
  const name = 'xyz'[axis];
  return `the threads whose global ${name} is ${width} or more run into the next ${axis === 0 ? 'row' : 'row or slice'}`;
}
