// Watched expressions in binary modules, against what the compiler makes of the same text.
import { describe, expect, test } from 'vitest';
import { watch } from '../main/analysis/debugger/watch.ts';
import { watchRequest } from '../shared/watch.ts';
import { glsl, HAS_COMPILER, JOB, run, traceOf, words } from './spirv-support.ts';

const LINE = 13;
const kernelWith = (statement) => `layout(local_size_x = 4) in;
layout(binding = 0) buffer A { uint a[]; };
layout(binding = 1) buffer B { float b[]; };
layout(binding = 2) buffer P { int bias; vec3 at; } p;
layout(binding = 3) buffer Q { uint one; uint two; };
layout(constant_id = 0) const int STEP = 3;
shared uint t[4];
void finish(uint i, inout vec2 v) {
  int below = int(i) - 2 + p.bias + STEP * int(two);
  t[i] = a[i] * 3;
  barrier();
  ${statement}
}
void main() {
  vec2 v = vec2(gl_LocalInvocationIndex, 0.5);
  finish(gl_LocalInvocationIndex, v);
  for (int k = 1; k < 9; k *= 2) {
    a[gl_LocalInvocationIndex] += k;
  }
}`;
const buffers = () => ({
  a: words(8, (i) => 5 * i + 1),
  b: new Float32Array(4),
  p: Float32Array.of(0, 0, 0, 0, 1.5, -2, 4, 0),
  q: words(2, (i) => 1 - i),
});
const watched = (statement, request) =>
  watch(
    traceOf(glsl(kernelWith(statement), '-g'), buffers()),
    watchRequest.parse({ trace: '', run: 1, launch: 0, line: LINE, ...request }),
    JOB,
  );

describe.runIf(HAS_COMPILER)('in GLSL', () => {
  test.each([
    't[3 - i] + a[i + 1] * 0.5',
    'below / 2 + -below * STEP',
    'below >> 1',
    '(a[i] << 2 | 0x11u) ^ ~i & 0xFF',
    'below < 0 || i == 3u && !(one > 1)',
    'i + below',
    '(below - a.length()) / 010',
    'dot(p.at.zy, v * 2) + length(p.at)',
    'clamp(v.x, 1, 2.5) + max(below, -1) + abs(below)',
    'vec3(v, 1e1f)[i % 3] + uvec2(7).y',
    'a.length() + t.length() + gl_WorkGroupSize.x * gl_GlobalInvocationID.x',
    'floatBitsToUint(v.x) >> 23',
    'v == vec2(1, .5)',
    'isinf(1 / v.x)',
  ])('%s', async (expression) => {
    const statement = `b[i] = float(${expression});`;
    const { values } = await watched(statement, { expression });
    expect(values.map(({ value }) => Math.fround(Number(value)))).toEqual(
      run(glsl(kernelWith(statement)), buffers()).b,
    );
  });

  test.each([
    [{ expression: 'v', condition: 'below >= 0' }, ['(2, 0.5)', '(3, 0.5)']],
    [{ expression: 'a[6 + i]' }, ['31', '36', 'out of bounds', 'out of bounds']],
    [{ expression: 'k', line: 18, local: [1, 0, 0] }, ['1', '2', '4', '8']],
    [{ expression: 'below', line: 10 }, ['-2', '-1', '0', '1']],
  ])('%j', async (request, texts) => {
    expect((await watched('b[i] = 1;', request)).values.map(({ text }) => text)).toEqual(texts);
  });

  test.each([
    [{ expression: 'k' }, 'k is not declared there'],
    [{ expression: 'a[0] = 1' }, 'is not an expression'],
    [{ expression: 'i; i' }, 'must each be one expression'],
    [{ expression: 'i', condition: 'i' }, 'has to be a bool'],
    [{ expression: 'v.z' }, 'vec2 has no z'],
    [{ expression: 'v + p.at' }, 'types do not fit'],
    [{ expression: 'a' }, 'whole array'],
    [{ expression: 'finish(i, v)' }, 'can call only'],
    [{ expression: 'i', line: 3 }, 'no statement of this kernel starts at line 3'],
  ])('%j is refused', async (request, why) => {
    await expect(watched('b[i] = 1;', request)).rejects.toThrow(why);
  });
});
