/** Where a grid was rounded up and nothing tests it, the threads past a row's end stay in bounds and run into the next row. */
import type { Grid } from '../../../shared/model.ts';
import { coordinatesOf, perAxis } from '../../../shared/thread-text.ts';
import type { AccessSite } from '../../ir/lowered/program.ts';
import { KernelFault } from '../../simulator/launch-run.ts';
import type { Trial } from './trial.ts';
import { edgeWorkgroups } from './workgroup-sample.ts';

const AXES = [0, 1, 2] as const;

export interface Spill {
  readonly axis: (typeof AXES)[number];
  /** The threads along it that have an element. */
  readonly width: number;
  /** The last row's run past the buffer's end. Otherwise rows may be meant to overlap, as the frames of a signal do. */
  readonly leavesBuffer: boolean;
}

interface Reached {
  /** The thread's place in the whole grid. */
  readonly at: Grid;
  readonly offset: number;
}

/** The bytes that a step along each axis moves the access. Undefined unless that is the same for all threads. */
function stridesOf(reached: ReadonlyMap<string, Reached>): Grid | undefined {
  const all = [...reached.values()];
  const strides = perAxis((axis) => {
    for (const { at, offset } of all) {
      const next = reached.get(at.with(axis, at[axis] + 1).join());
      if (next) return next.offset - offset;
    }
    return 0;
  });
  const starts = all.map(({ at, offset }) => AXES.reduce<number>((rest, i) => rest - strides[i] * at[i], offset));
  return new Set(starts).size === 1 ? strides : undefined;
}

export function spillAt(trial: Trial, site: AccessSite): Spill | undefined {
  const { grid } = trial.inputs;
  const size = trial.program.kernel.workgroupSize;
  const extent = perAxis((axis) => grid[axis] * size[axis]);
  if (site.memory?.space !== 'storage' || extent.filter((length) => length > 1).length < 2) return undefined;

  const reached = new Map<string, Reached>();
  let group: Grid = [0, 0, 0];
  const access = (id: number, thread: number, _cell: number, offset: number): void => {
    if (id !== site.id) return;
    const local = coordinatesOf(thread, size);
    const at = perAxis((axis) => group[axis] * size[axis] + local[axis]);
    if (!reached.has(at.join())) reached.set(at.join(), { at, offset });
  };
  let leavesBuffer: boolean;
  try {
    const { host } = trial.aside({ chosen: edgeWorkgroups(grid), isSample: true }).run({
      flavour: { observed: [site.memory.id] },
      observer: { enter: ({ index }) => (group = coordinatesOf(index, grid)), access },
    });
    leavesBuffer = [...host.strays.values()].some((stray) => stray.site === site);
  } catch (error) {
    if (error instanceof KernelFault) return undefined;
    throw error;
  }

  const strides = stridesOf(reached);
  for (const axis of AXES) {
    const width = strides
      ?.map((stride) => stride / strides[axis])
      .find((ratio) => Number.isInteger(ratio) && ratio > 1 && Math.ceil(ratio / size[axis]) === grid[axis]);
    if (width && [...reached.values()].some(({ at }) => at[axis] >= width)) return { axis, width, leavesBuffer };
  }
  return undefined;
}

/** As a clause. */
export function describeSpill({ axis, width }: Spill): string {
  const name = 'xyz'[axis];
  return `the threads whose global ${name} is ${width} or more run into the next ${axis === 0 ? 'row' : 'row or slice'}`;
}
