import { expect, test } from 'vitest';
import { tabSeparated } from './tab-separated.ts';

test('keeps numbers, and makes text of anything that a spreadsheet would run', () => {
  const rows = [
    ['-1.5', '-2e-7', '+3', '-1,024'],
    ['=1+1', ' @SUM(A1)', '-1+A1', '"=1"', 'a\t=b\nc'],
  ];
  expect(tabSeparated(rows)).toBe(`-1.5\t-2e-7\t+3\t-1,024\n'=1+1\t'@SUM(A1)\t'-1+A1\t'"=1"\ta =b c`);
});
