// Faults behind WGSL's buffer views.
import { beforeAll, expect, test } from 'vitest';
import { brief, expectSameThroughScreen, recordKernels, wgsl } from './kernel-cases.ts';
import { json } from './support.ts';

const RAW = { b: 'buffer', threads: 4 };
const CASES = {
  apart: [wgsl('*bufferView<vec2u>(&b, 8 * i) = vec2(a[i]); *bufferView<f32>(&b, 32 + 4 * i) = 1;', RAW), []],
  // Two threads share each word, once `half` is f16.
  halves: [wgsl('bufferView<array<half>>(&b, 4)[i] = half(i); a[i] = *bufferView<u32>(&b, 0);', RAW), []],
  overlapping: [
    wgsl('*bufferView<vec2u>(&b, 8 * i) = vec2(a[i]);\na[i] = *bufferView<u32>(&b, 8 * i + 12);', RAW),
    ['error storage-race b 1,2'],
  ],
  pastTheView: [wgsl('bufferArrayView<array<u32>>(&b, 16, 12)[i] = 1;', RAW), ['error out-of-bounds b 1']],
  pastTheBuffer: [wgsl('*bufferView<vec4u>(&b, 976 + 16 * i) = vec4(i);', RAW), ['error out-of-bounds b 1']],
};

let trace, report;
beforeAll(async () => {
  ({ trace } = await recordKernels(Object.fromEntries(Object.entries(CASES).map(([name, [one]]) => [name, one]))));
  report = await json('check', trace, '--screen', 'never');
});
const findingsIn = (name) => report.findings.filter(({ kernel }) => kernel === name);

test.each(Object.entries(CASES))('%s', (name, [, expected]) => {
  expect(report.unchecked).toEqual([]);
  expect(findingsIn(name).map(brief)).toEqual(expected);
});

test('a message tells an index past a view from a view past its buffer', () => {
  expect(findingsIn('pastTheView')[0].message).toContain('at index 3, where there are 3 elements');
  expect(findingsIn('pastTheBuffer')[0].message).toContain('through a view from byte 1,024, which does not fit');
});

test('the screen flags the same', () => expectSameThroughScreen(trace, report));
