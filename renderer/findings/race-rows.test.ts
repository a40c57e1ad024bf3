import { expect, test } from 'vitest';
import type { RacePicture } from '../../shared/findings.ts';
import { raceRows } from './race-rows.ts';

function rows(barrierLines: number[], missing: RacePicture['missing'], lack = null) {
  const thread = { workgroup: [0, 0, 0], local: [0, 0, 0] } as const;
  return raceRows({
    element: 'tile[0]',
    accesses: [
      { ...thread, line: 10, action: 'writes' },
      { ...thread, line: 20, action: 'reads' },
    ],
    barriers: barrierLines.map((line) => ({ line, name: 'storageBarrier', ordersThis: !lack, lack })),
    missing,
    hiddenFromSubgroupSize: null,
  });
}

function rowsOf(barrierLines: number[], missing: RacePicture['missing']): string[] {
  return rows(barrierLines, missing).map(({ kind, line }) =>
    kind === 'access' || kind === 'barrier' ? `${kind} ${line}` : kind,
  );
}

test('shows the barriers between the accesses, and the nearest on each side', () => {
  expect(rowsOf([2, 5, 15, 25, 30], null)).toEqual(['barrier 5', 'access 10', 'barrier 15', 'access 20', 'barrier 25']);
});

test('starts from the later line when the race goes round a loop', () => {
  const missing = { name: 'workgroupBarrier', afterLine: 20, beforeLine: 10, wraps: true };
  expect(rowsOf([15], missing)).toEqual(['barrier 15', 'access 20', 'missing', 'wrap', 'access 10', 'barrier 15']);
});

test('never says that a barrier between the accesses orders them', () => {
  const effects = (lack) => rows([5, 15], null, lack).flatMap((row) => row.effect ?? []);
  expect(effects(null)).toEqual(['orders this memory', 'is not passed between these two']);
  expect(effects('skipped')).toEqual(['is skipped by this workgroup', 'is skipped by this workgroup']);
});
