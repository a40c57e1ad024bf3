/** How many elements a launch indexes, from its grid, its arguments and the kernel's guards. */
import type { Grid } from '../../../../shared/model.ts';
import { endOf } from '../../../../shared/ranges.ts';
import { READ_SCALAR } from '../../../../shared/scalars.ts';
import type { Variable } from '../../../ir/ir.ts';
import { highestValue, sameQuantity, type Inputs, type Interval } from '../../../ir/static/quantities.ts';
import type { BoundSlot } from './bound-slot.ts';
import { hasFragileStride, type ElementCounts } from './stride.ts';

export interface LaunchShape {
  /** Null for an indirect launch. */
  readonly grid: Grid | null;
  readonly workgroupSize: Grid;
  readonly slots: readonly BoundSlot[];
}

function lengthOf({ array, size }: BoundSlot): number | null {
  return array && Math.floor((size - array.offset) / array.stride);
}

function inputsOf({ grid, workgroupSize, slots }: LaunchShape): Inputs {
  const exactly = (value: number | null | undefined): Interval | null =>
    typeof value === 'number' && value >= 0 ? [Math.trunc(value), Math.trunc(value)] : null;
  const below = (count: number): Interval | null => (count > 0 ? [0, count - 1] : null);
  const product = ([x, y, z]: Grid): number => x * y * z;
  const slotOf = (variable: Variable): BoundSlot | undefined => slots.find((slot) => slot.variable === variable);

  return (leaf) => {
    if (leaf.kind === 'input') {
      const [groups = 0, threads = 0] = [grid?.[leaf.axis], workgroupSize[leaf.axis]];
      if (leaf.input === 'global_invocation_id') return below(groups * threads);
      if (leaf.input === 'global_invocation_index') return grid && below(product(grid) * product(workgroupSize));
      if (leaf.input === 'local_invocation_id') return below(threads);
      if (leaf.input === 'local_invocation_index') return below(product(workgroupSize));
      if (leaf.input === 'workgroup_id') return below(groups);
      if (leaf.input === 'workgroup_index') return grid && below(product(grid));
      return leaf.input === 'num_workgroups' && grid ? exactly(groups) : null;
    }
    const slot = slotOf(leaf.variable);
    if (!slot) return null;
    if (leaf.kind === 'length') return exactly(lengthOf(slot));
    const sample = slot.data.samples.find((window) => window.offset <= leaf.offset && leaf.offset + 4 <= endOf(window));
    return exactly(sample && Number(READ_SCALAR[leaf.scalar](sample.view, leaf.offset - sample.offset)));
  };
}

export function countElements(slot: BoundSlot, launch: LaunchShape): ElementCounts {
  const inputs = inputsOf(launch);
  const indices = slot.accesses.flatMap(({ element, conditions }) => (element ? [{ element, conditions }] : []));
  const highest = indices.map(({ element, conditions }) => highestValue(element, conditions, inputs));
  const known = highest.filter((index) => index !== null);
  // A constant index beside one that is not understood says nothing of the length.
  const isKnown =
    known.length === highest.length ||
    indices.some(({ element }, i) => element.kind !== 'constant' && highest[i] !== null);

  const dynamic = indices.map(({ element }) => element).filter(({ kind }) => kind !== 'constant');
  const isAlongside = (other: BoundSlot): boolean =>
    !hasFragileStride(other.array) &&
    other.accesses.some(({ element }) => element && dynamic.some((index) => sameQuantity(index, element)));
  const threads = dynamic.flatMap((index) => highestValue(index, [], inputs) ?? []).map((index) => index + 1);
  return {
    indexed: isKnown && known.length > 0 ? Math.max(...known) + 1 : null,
    alongside: launch.slots.filter(isAlongside).flatMap((other) => lengthOf(other) ?? []),
    fitsGrid: (count) => threads.some((total) => count <= total && count > total - launch.workgroupSize[0]),
  };
}
