// The changes to binary modules, as several compilers' settings lay them out.
import { describe, expect, test } from 'vitest';
import { proposeFix } from '../main/analysis/fixes/propose.ts';
import { findingsOf, glsl, HAS_COMPILER, JOB, run, tool, traceOf, words } from './spirv-support.ts';

const HEAD = `layout(local_size_x = 16) in;
layout(binding = 0) buffer A { uint a[]; };
layout(binding = 1) buffer B { uint b[]; };
shared uint t[16];`;

const KERNELS = {
  'a reduction in a helper': [
    `uint total(uint value) {
  uint i = gl_LocalInvocationIndex;
  t[i] = value;
  for (uint s = 8; s > 0; s /= 2) {
    if (i < s) {
      t[i] += t[i + s];
    }
  }
  return t[0];
}
void main() {
  b[gl_LocalInvocationIndex] = total(a[gl_LocalInvocationIndex]);
}`,
    words(16, () => 120),
  ],
  'a product in tiles': [
    `void main() {
  uint i = gl_LocalInvocationIndex;
  uint sum = 0;
  uint n = 0;
  while (n < a[3]) {
    t[i] = a[i] * n;
    sum += t[15 - i];
    n++;
  }
  b[i] = sum;
}`,
    words(16, (i) => 3 * (15 - i)),
  ],
  'a histogram': [
    `void main() {
  uint i = gl_LocalInvocationIndex;
  b[a[i] % 2] += i;
}`,
    words(16, (i) => [56, 64][i] ?? 0),
  ],
};

const buffers = () => ({ a: words(16, (i) => i), b: words(16) });

describe.runIf(HAS_COMPILER).each(['-g', '-O0', '-O', '-g --target-env=vulkan1.0'])('%s', (flags) => {
  test.each(Object.entries(KERNELS))('%s', async (_, [body, expected]) => {
    const code = glsl(`${HEAD}\n${body}`, ...flags.split(' '));
    const findings = (await findingsOf(code, buffers())).filter(({ kind }) => kind.endsWith('race'));
    const proposal = await proposeFix(traceOf(code, buffers()), { run: 1, family: 'race', findings }, JOB);
    expect(proposal).not.toHaveProperty('obstacle');
    const mended = proposal.shader.code;
    tool('spirv-val', ['--target-env', 'vulkan1.3', '-'], mended);
    expect((await findingsOf(mended, buffers())).filter(({ severity }) => severity !== 'note')).toEqual([]);
    expect(run(mended, buffers()).b).toEqual([...expected]);
  });
});
