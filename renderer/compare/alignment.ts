/** Two runs' launches on one axis. A column holds a pair of launches that correspond, or a launch that one run lacks. */
import type { AlignedSpan } from '../../shared/comparison.ts';

export type Side = 'left' | 'right';
export type Column = Readonly<Record<Side, number | null>>;

export function countColumns(alignment: readonly AlignedSpan[]): number {
  return alignment.reduce((sum, { count }) => sum + count, 0);
}

export function columnsFrom(alignment: readonly AlignedSpan[], start: number, most: number): Column[] {
  const columns: Column[] = [];
  let passed = 0;
  for (const { left, right, count } of alignment) {
    for (let i = Math.max(0, start - passed); i < count && columns.length < most; i++) {
      columns.push({ left: left === null ? null : left + i, right: right === null ? null : right + i });
    }
    passed += count;
  }
  return columns;
}

export function columnOf(alignment: readonly AlignedSpan[], side: Side, launch: number | null): number | null {
  if (launch === null) return null;
  let passed = 0;
  for (const { [side]: first, count } of alignment) {
    if (first !== null && launch >= first && launch < first + count) return passed + launch - first;
    passed += count;
  }
  return null;
}
