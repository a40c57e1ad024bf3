import type { Diff } from '../../shared/api.ts';
import { SCALAR_SIZES } from '../../shared/data-type.ts';
import type { DiffRow, Moment } from '../../shared/model.ts';

export interface SelectedElement {
  readonly diff: Diff;
  readonly row: DiffRow;
}

export interface ElementAddress {
  readonly trace: string;
  readonly moment: Moment;
  readonly buffer: number;
  readonly offset: number;
}

export function sizeOf({ row }: SelectedElement): number {
  return row.left.length * (row.scalar === 'hex' ? 1 : SCALAR_SIZES[row.scalar]);
}

/** Where the element lies on one side of its diff. Null for a test's value that no buffer of the kernel's holds. */
export function addressOf({ diff, row }: SelectedElement, side: 'left' | 'right'): ElementAddress | null {
  const { trace, buffer, offset } = (side === 'right' && diff.other) || diff;
  if (row.storedAt === null) return null;
  return { trace, moment: diff[side], buffer, offset: row.storedAt ?? row.offset - diff.offset + offset };
}
