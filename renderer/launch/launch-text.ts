import type { Slot } from '../../shared/findings.ts';
import { formatCount } from '../../shared/format.ts';
import type { Grid } from '../../shared/model.ts';

export function formatGrid(grid: Grid): string {
  return grid.join(' × ');
}

export function volumeOf([x, y, z]: Grid): number {
  return x * y * z;
}

export function formatByteRange({ offset, size }: { offset: number; size: number }): string {
  return size === 0 ? 'no bytes' : `bytes ${formatCount(offset)} to ${formatCount(offset + size - 1)}`;
}

/** Group and binding, such as `0.2`. */
export function slotOf({ group, binding }: Slot): string {
  return `${group}.${binding}`;
}
