import { expect, test } from 'vitest';
import { tabSeparated } from './tab-separated.ts';

test('keeps numbers, and makes text of anything that a spreadsheet would run', () => {
  const rows = [
    ['-1.5', '-2e-7', '+3', '-1,024'],
    ['=1+1', ' @SUM(A1)', '-1+A1', '"=1"', 'a\t=b\nc'],
  ];
  expect(tabSeparated(rows)).toBe(`-1.5\t-2e-7\t+3\t-1,024\n'=1+1\t'@SUM(A1)\t'-1+A1\t'"=1"\ta =b c`);
});

test('keeps vectors that start with a minus, and lets none become a sum', () => {
  const cells = ['-1\n0.5\n-2e-7', '-Infinity NaN ??', '-1 -2', '-1 A1', '-1 +cmd|x!A0'];
  expect(tabSeparated([cells]).split('\t')).toEqual([
    '-1 0.5 -2e-7',
    '-Infinity NaN ??',
    '-1, -2',
    "'-1 A1",
    "'-1 +cmd|x!A0",
  ]);
});
