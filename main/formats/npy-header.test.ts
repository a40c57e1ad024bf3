import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { hasTestPython, isCi, testPython } from '../../scripts/test-tools.ts';
import { npyHeader } from './npy-header.ts';

const tableOf = (count, field) => ({
  shape: [2],
  parts: [{ fields: Array.from({ length: count }, (_, i) => ({ path: field(i)[0], scalar: field(i)[1] })) }],
});
const mixed = (i) => (i % 2 ? 'u32' : 'f32');

test.skipIf(!isCi && !hasTestPython()).each([
  ['short names', (i) => [`f_${i}`, mixed(i)], 'f_599', undefined],
  ['an array', (i) => (i ? [`weights[${i - 1}]`, 'u32'] : ['id', 'f32']), 'weights', /each array is one field/],
  ['runs of one type', (i) => [`parameter${i}`, i < 300 ? 'f32' : 'u32'], 'parameter300..parameter599', /FIRST/],
  ['nothing to fold', (i) => [`parameter${i}`, mixed(i)], 'f599', /named f0, f1/],
])('NumPy opens 600 fields with its defaults: %s', (_, field, lastName, change) => {
  const { bytes, warning } = npyHeader(tableOf(600, field));
  const input = Buffer.concat([bytes, new Uint8Array(Uint32Array.from({ length: 1200 }, (_, i) => i).buffer)]);
  const script = `import io, sys, numpy; a = numpy.load(io.BytesIO(sys.stdin.buffer.read()))
print(a.shape, a.dtype.names[-1], a[a.dtype.names[-1]].ravel()[-1])`;
  expect(String(execFileSync(testPython, ['-c', script], { input }))).toBe(`(2,) ${lastName} 1199\n`);
  expect(warning).toEqual(change && expect.stringMatching(change));
});

test('a type that no header can hold is refused', () => {
  expect(() => npyHeader(tableOf(4000, (i) => [`p${i}`, mixed(i)]))).toThrow(/4,000 fields. Write CSV/);
});
