import { expect, test } from 'vitest';
import { runtimeArray, scalarType } from '../../../shared/data-type.ts';
import { DEFAULT_TOLERANCE } from '../../../shared/replay.ts';
import { compareValues } from './values.ts';

function differing(left, right) {
  const side = (values) => ({ read: () => ({ bytes: new Uint8Array(Float32Array.from(values).buffer), missing: [] }) });
  const range = { offset: 0, size: 4 * left.length };
  const pair = { left: side(left), right: side(right), range, type: runtimeArray(scalarType('f32')), base: 0 };
  return compareValues(pair, DEFAULT_TOLERANCE).differing;
}

const same = (value) => Array(40).fill(value);
const about = (size, error = 0) => Array.from({ length: 40 }, (_, i) => (size + i) * (1 + error));

test.each([
  ['beside a mask', 0.5, -12345, same(-1e9), same(-1e9), 1],
  ['beside a mask', 0.5, 0.51, same(-1e9), same(-1e9), 1],
  ['beside a mask that is rounded', 0.5, 0.51, same(-1e9), same(-1.0001e9), 1],
  ['beside equal values of 2000', 1, 2, about(2000), about(2000), 1],
  ['beside rounded values of 2000', 1, 2, about(2000), about(2000, 1e-6), 1],
  ['beside values of 2000 that barely agree', 1, 2, about(2000), about(2000, 9e-4), 1],
  ['beside values that are small too', 1e-7, 2e-7, same(1e-6), same(1e-6), 1],
  ['anywhere', NaN, 0, about(2000), about(2000), 1],
  ['anywhere', Infinity, 3e38, about(2000), about(2000), 1],
  ['as a sum that cancels among rounded values', 0.002, -0.003, about(2000), about(2000, 1e-6), 0],
  ['as the sine of pi', 0, -8.7e-8, same(1), same(1), 0],
  ['by their own size', 1000, 1000.5, same(0), same(0), 0],
])('%s, %d against %d', (_, a, b, ours, theirs, count) => {
  const [left, right] = [
    [a, ...ours],
    [b, ...theirs],
  ];
  expect([differing(left, right), differing(right, left)]).toEqual([count, count]);
});

function compareBytes(type, left, right) {
  const side = (values) => ({ read: () => ({ bytes: new Uint8Array(values.buffer), missing: [] }) });
  const range = { offset: 0, size: left.byteLength };
  return compareValues({ left: side(left), right: side(right), range, type, base: 0 }, DEFAULT_TOLERANCE);
}

test('counts and names values of any width, up to the last byte', () => {
  const bytes = compareBytes(
    runtimeArray(scalarType('u8')),
    Uint8Array.of(0, 1, 2, 3, 4),
    Uint8Array.of(0, 9, 9, 3, 9),
  );
  expect(bytes.examples.map(({ path, left }) => `${path} ${left}`)).toEqual(['[1] 1', '[2] 2', '[4] 4']);
  const doubles = compareBytes(runtimeArray(scalarType('f64')), Float64Array.of(1, 0.1), Float64Array.of(1.00001, 0.7));
  expect(doubles).toMatchObject({ differing: 1, tolerated: 1, examples: [{ path: '[1]', right: '0.7' }] });
});

test('one array of a struct takes no allowance from the next', () => {
  const array = (count) => ({ ...runtimeArray(scalarType('f32')), count, size: 4 * count });
  const members = [
    { name: 'small', offset: 0, type: array(1) },
    { name: 'large', offset: 4, type: array(40) },
  ];
  const type = { kind: 'struct', name: 'both', size: 164, align: 4, members };
  const found = compareBytes(
    type,
    Float32Array.of(0.002, ...about(2000)),
    Float32Array.of(-0.003, ...about(2000, 1e-6)),
  );
  expect(found.examples.map(({ path }) => path)).toEqual(['small[0]']);
});
