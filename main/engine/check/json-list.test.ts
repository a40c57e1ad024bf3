import { expect, test } from 'vitest';
import { withoutItem } from './json-list.ts';

test.each([
  ['[1]', 0, '[]'],
  ['[1,2,3]', 1, '[1,3]'],
  ['[\n  1,\n  2\n]\n', 0, '[\n  2\n]\n'],
  ['[\n  1, // one, kept\n  2\n]\n', 1, '[\n  1 // one, kept\n]\n'],
  ['[\n  1,\n  2,\n]\n', 1, '[\n  1,\n]\n'],
  ['[\n  // why\n  1 /* a, b */ ,\n  2\n]', 0, '[\n  // why\n   /* a, b */ \n  2\n]'],
  ['\uFEFF[\r\n\t{\r\n\t\t"a": 1\r\n\t},\r\n\t2\r\n]\r\n', 0, '\uFEFF[\r\n\t2\r\n]\r\n'],
])('takes an item out of %j, and leaves the rest as it was', (text, index, expected) => {
  expect(withoutItem(text, 'list.json', index)).toBe(expected);
});
