import type { Diff } from '../../shared/api.ts';
import type { RunAddress } from '../../shared/comparison.ts';
import { SCALAR_SIZES } from '../../shared/data-type.ts';
import type { DiffRow } from '../../shared/model.ts';

export interface SelectedElement {
  readonly diff: Diff;
  readonly row: DiffRow;
}

export interface ElementAddress extends RunAddress {
  readonly buffer: number;
  readonly offset: number;
}

export function sizeOf({ row }: SelectedElement): number {
  return row.left.length * (row.scalar === 'hex' ? 1 : SCALAR_SIZES[row.scalar]);
}

/** Where the element lies on one side of its diff. */
export function addressOf({ diff, row }: SelectedElement, side: 'left' | 'right'): ElementAddress {
  const { trace, buffer, offset } = (side === 'right' && diff.other) || diff;
  return { trace, run: diff[side].run, buffer, offset: row.offset - diff.offset + offset };
}
