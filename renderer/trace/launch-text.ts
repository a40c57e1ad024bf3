import type { Slot } from '../../shared/findings.ts';
import type { Grid } from '../../shared/model.ts';

export function formatGrid(grid: Grid): string {
  return grid.join(' × ');
}

export function volumeOf([x, y, z]: Grid): number {
  return x * y * z;
}

/** Group and binding, such as `0.2`. */
export function slotOf({ group, binding }: Slot): string {
  return `${group}.${binding}`;
}
