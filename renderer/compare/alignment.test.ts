import { expect, test } from 'vitest';
import { columnOf, columnsFrom, countColumns } from './alignment.ts';

// The left run has an extra launch 2, and the right run two extra at its end.
const alignment = [
  { left: 0, right: 0, count: 2 },
  { left: 2, right: null, count: 1 },
  { left: 3, right: 2, count: 1_000_000 },
  { left: null, right: 1_000_002, count: 2 },
];

test('gives a column to each pair, and to each launch that one run lacks', () => {
  expect(countColumns(alignment)).toBe(1_000_005);
  expect(columnsFrom(alignment, 1, 3)).toEqual([
    { left: 1, right: 1 },
    { left: 2, right: null },
    { left: 3, right: 2 },
  ]);
  expect(columnsFrom(alignment, 1_000_004, 3)).toEqual([{ left: null, right: 1_000_003 }]);
});

test('finds the column of a launch of either run', () => {
  expect(columnOf(alignment, 'left', 2)).toBe(2);
  expect(columnOf(alignment, 'right', 2)).toBe(3);
  expect(columnOf(alignment, 'left', 1_000_003)).toBeNull();
});
