import { expect, test } from 'vitest';
import { writableSlots } from './writable-slots.ts';

const slots = (code) => {
  const writable = writableSlots(code);
  return [0, 1].flatMap((group) =>
    [0, 1, 2].filter((binding) => writable(group, binding)).map((binding) => `${group}.${binding}`),
  );
};

test.each([
  ['@group(0) @binding(1) var<storage, read_write> a: u32; @group(0) @binding(2) var<storage> b: u32;', ['0.1']],
  ['struct S { x: u32 }\r\n@binding( 2u, )\r\n@ group(1) var < storage ,\r\n read_write , > s: S;', ['1.2']],
  ['// @group(1) @binding(1); /*\n@group(0) @binding(0) var<storage, /* ; /* } */ // */ read_write> a: u32;', ['0.0']],
  ['/* @group(1) @binding(1) var<storage, read_write> a: u32; */ @group(0) @binding(0) var<uniform> u: u32;', []],
  ['const k = 2*/* @group(1) */3; @group(0) @binding(2) var<storage, read_write> a: u32;', ['0.2']],
  ['const B = 1; @group(1) @binding(B + 1) var<storage, read_write> a: u32;', ['1.0', '1.1', '1.2']],
  ['@group(0x1) @binding(0) var<storage, read_write> a: u32;', ['0.0', '1.0']],
])('%j', (code, expected) => {
  expect(slots(code)).toEqual(expected);
});
