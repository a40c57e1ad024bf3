import { expect, test } from 'vitest';
import { seeded } from '../test/corpus/seeded.mjs';
import { EVERY_BYTE, RangeMap } from './range-map.ts';

test('agrees with an array of bytes through sets and copies, and stays balanced', () => {
  const SIZE = 2000;
  const below = seeded(1);
  const map = new RangeMap(0);
  const model = Array.from({ length: SIZE }, (_, origin) => `0 ${origin}`);
  for (let step = 1; step <= 3000; step++) {
    const size = 1 + below(step % 50 === 0 ? 200 : 4);
    const [offset, from] = [below(SIZE - size), below(SIZE - size)];
    const isCopy = step % 5 === 0;
    if (isCopy) map.paste(offset, map.slice({ offset: from, size }));
    else map.set({ offset, size }, step % 3);
    const fresh = Array.from({ length: size }, (_, i) => `${step % 3} ${offset + i}`);
    model.splice(offset, size, ...(isCopy ? model.slice(from, from + size) : fresh));
  }
  const bytes = map
    .within({ offset: 0, size: SIZE })
    .flatMap(({ size, state, origin }) => Array.from({ length: size }, (_, i) => `${state} ${origin + i}`));
  expect(bytes).toEqual(model);
  const { height, leaves } = map.slice(EVERY_BYTE);
  expect(height).toBeLessThan(1.45 * Math.log2(leaves));
});

test('joins neighbours of one state, and is not cut by a look', () => {
  const map = new RangeMap(false);
  for (const offset of [0, 8, 4]) map.set({ offset, size: 4 }, true);
  map.within({ offset: 2, size: 4 });
  expect(map.within({ offset: 0, size: 16 }).map(({ size, state }) => [size, state])).toEqual([
    [12, true],
    [4, false],
  ]);
});
