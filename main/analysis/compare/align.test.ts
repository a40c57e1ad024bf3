import fc from 'fast-check';
import { expect, test } from 'vitest';
import { align } from './align.ts';

const keys = (text) => text.split(' ').map((word) => [word, word[0]]);

test('a launch whose grid changed is still paired, by its kernel', () => {
  expect(align(keys('a1 b1 c1 d1'), keys('a1 x1 b2 d1'))).toEqual([
    { left: 0, right: 0, count: 1 },
    { left: null, right: 1, count: 1 },
    { left: 1, right: 2, count: 1 },
    { left: 2, right: null, count: 1 },
    { left: 3, right: 3, count: 1 },
  ]);
});

test('every item appears once and in order, and only like items are paired', () => {
  const items = fc.array(fc.constantFrom('a1', 'a2', 'b1', 'c1').map((word) => [word, word[0]]));
  fc.assert(
    fc.property(items, items, (left, right) => {
      let [l, r] = [0, 0];
      for (const span of align(left, right)) {
        expect([span.left ?? l, span.right ?? r]).toEqual([l, r]);
        for (let i = 0; span.left !== null && span.right !== null && i < span.count; i++)
          expect(left[l + i][1]).toBe(right[r + i][1]);
        if (span.left !== null) l += span.count;
        if (span.right !== null) r += span.count;
      }
      expect([l, r]).toEqual([left.length, right.length]);
    }),
    { seed: 1 },
  );
});
