import { expect, test } from 'vitest';
import type { RacePicture } from '../../shared/findings.ts';
import { raceRows } from './race-rows.ts';

function rowsOf(barrierLines: number[], missing: RacePicture['missing']): string[] {
  const thread = { workgroup: [0, 0, 0], local: [0, 0, 0] } as const;
  const rows = raceRows({
    element: 'tile[0]',
    accesses: [
      { ...thread, line: 10, action: 'writes' },
      { ...thread, line: 20, action: 'reads' },
    ],
    barriers: barrierLines.map((line) => ({ line, name: 'storageBarrier', ordersThis: false })),
    missing,
    hiddenFromSubgroupSize: null,
  });
  return rows.map(({ kind, line }) => (kind === 'access' || kind === 'barrier' ? `${kind} ${line}` : kind));
}

test('shows the barriers between the accesses, and the nearest on each side', () => {
  expect(rowsOf([2, 5, 15, 25, 30], null)).toEqual(['barrier 5', 'access 10', 'barrier 15', 'access 20', 'barrier 25']);
});

test('starts from the later line when the race goes round a loop', () => {
  const missing = { name: 'workgroupBarrier', afterLine: 20, beforeLine: 10, wraps: true };
  expect(rowsOf([15], missing)).toEqual(['barrier 15', 'access 20', 'missing', 'wrap', 'access 10', 'barrier 15']);
});
