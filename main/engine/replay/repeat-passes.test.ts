import { expect, test, vi } from 'vitest';
import { repeatPasses } from './repeat-passes.ts';

vi.mock('../../trace/runs.ts', () => ({ RECORDING: 1, getRun: () => ({ launches: 1 }) }));

const TIMED = { timestamps: true };
const BARE = { timestamps: false };
const OPTIONAL = { timestamps: false, isOptional: true };

/** How many passes of each variant were run, and how many were kept. */
async function passes(seconds, variants, repeats = null) {
  const ran = variants.map(() => 0);
  let nowMs = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
  const session = {
    catalog: {},
    start: () => variants.map((_, index) => ({ index, survey: { launches: [] } })),
    run(_message, _backend, { index }) {
      ran[index]++;
      nowMs += 1000 * seconds;
      return 1e9 * seconds;
    },
  };
  const { samples } = await repeatPasses(session as never, {} as never, { variants, repeats } as never);
  clock.mockRestore();
  return ran.map((count, i) => `${samples[i].length} of ${count}`);
}

test('short passes are warmed up and repeated', async () => {
  expect(await passes(0.05, [TIMED, OPTIONAL])).toEqual(['15 of 18', '15 of 18']);
  expect(await passes(0.9, [TIMED, OPTIONAL])).toEqual(['3 of 4', '3 of 4']);
});

test('past a second, only the passes with timestamps are', async () => {
  expect(await passes(2, [TIMED, OPTIONAL, TIMED])).toEqual(['3 of 4', '1 of 1', '3 of 4']);
  expect(await passes(2, [BARE, BARE])).toEqual(['1 of 2', '1 of 1']);
  expect(await passes(2, [TIMED, OPTIONAL], 5)).toEqual(['5 of 6', '1 of 1']);
});

test('a very long pass is timed once, unless repeats are asked for', async () => {
  expect(await passes(4, [TIMED, OPTIONAL, TIMED])).toEqual(['1 of 1', '0 of 0', '1 of 1']);
  expect(await passes(4, [BARE, BARE])).toEqual(['1 of 1', '1 of 1']);
  expect(await passes(4, [TIMED, OPTIONAL], 2)).toEqual(['2 of 3', '0 of 0']);
});
