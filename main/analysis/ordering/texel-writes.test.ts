import { expect, test } from 'vitest';
import { TexelWrites } from './texel-writes.ts';

const copy = (mipLevel, x = 0, queue = 1) => {
  const copies = [{ destination: { texture: 7, mipLevel, origin: [x, 0, 0] }, size: [4, 4, 1] }];
  return { action: 'write', stage: 'copy', queue, command: { operation: { kind: 'texture', copies } } };
};

test.each([
  ['levels', [copy(0), copy(1), copy(2)], [true, true]],
  ['neighbours', [copy(0), copy(0, 4), copy(0, 7)], [true, false]],
  ['a level again, after another', [copy(0), copy(1), copy(0)], [true, false]],
  ['levels on two queues', [copy(0), copy(1, 0, 2)], [false]],
])('%s', (_, copies, expected) => {
  const writes = new TexelWrites({ api: { texelCopies: ({ copies }) => copies } });
  expect(copies.slice(1).map((later, i) => writes.areApart(7, copies[i], later))).toEqual(expected);
});
