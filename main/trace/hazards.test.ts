import { expect, test } from 'vitest';
import { Dependencies } from './hazards.ts';

/** Each command is a list of [access, offset, size] on one buffer. */
function barriers(...commands) {
  const dependencies = new Dependencies();
  return commands.map((uses, position) =>
    dependencies
      .add(
        position,
        uses.map(([access, offset, size]) => ({ resource: 1, access, range: { offset, size } })),
      )
      .map(({ hazard, waitsOn, range }) => `${hazard} ${waitsOn} ${range.offset}+${range.size}`),
  );
}

test('names each hazard', () => {
  expect(barriers([['write', 0, 8]], [['write', 0, 8]], [['read', 0, 8]], [['read', 0, 8]], [['write', 0, 8]])).toEqual(
    [
      [],
      ['write-after-write 0 0+8'],
      ['read-after-write 1 0+8'],
      ['read-after-write 1 0+8'],
      ['write-after-read 3 0+8'],
    ],
  );
});

test('reads of untouched bytes, and disjoint ranges, need no barrier', () => {
  expect(barriers([['read', 0, 8]], [['read', 0, 8]], [['write', 8, 8]], [['read-write', 16, 8]]).flat()).toEqual([]);
});

test('a barrier covers the shared bytes alone, in one piece', () => {
  const [, , , last] = barriers([['write', 0, 32]], [['read', 8, 4]], [['write', 24, 16]], [['read', 4, 24]]);
  expect(last).toEqual(['read-after-write 0 4+20', 'read-after-write 2 24+4']);
});

test('a command does not wait on itself, nor twice for bytes that it binds twice', () => {
  const read = ['read', 0, 8];
  expect(barriers([['write', 0, 8]], [read, read, ['read-write', 8, 8]], [['read-write', 0, 16]])).toEqual([
    [],
    ['read-after-write 0 0+8'],
    ['read-after-write 0 0+8', 'write-after-read 1 0+8', 'read-after-write 1 8+8'],
  ]);
});

test('a read of many pieces waits for each write once, and a read of few for all of its own', () => {
  const writes = Array.from({ length: 20 }, (_, i) => [['write', 4 * i, 4]]);
  const [whole, part] = [[['read', 0, 84]], [['read', 8, 8]]];
  const [first, , second, third] = barriers(...writes, whole, [['write', 80, 4]], whole, part).slice(20);
  expect(first).toEqual(writes.map((_, i) => `read-after-write ${i} ${4 * i}+4`));
  expect(second).toEqual(['read-after-write 21 80+4']);
  expect(third).toEqual(['read-after-write 2 8+4', 'read-after-write 3 12+4']);
});
