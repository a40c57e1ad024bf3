import { expect, test } from 'vitest';
import { ADD_ONE, json, kernelscope, program, record, write } from './support.ts';

const PASTED = ADD_ONE.replace('data[id.x] +=', '/* é😀 */ data[id.x]\u00a0+=');
const launching = (code) =>
  program(`const data = buffer('data', 16);
compute((pass) => kernel('add', ${JSON.stringify(code)})(pass, data).dispatchWorkgroups(1)); await show(data);`);

test('a no-break space in WGSL is named, in a recording and in an edit', async () => {
  const { findings } = await json('check', (await record(launching(PASTED))).trace);
  expect(findings[0].message).toContain('invalid character found (line 2). It is a no-break space (U+00A0).');

  const { trace } = await record(launching(ADD_ONE));
  for (const backend of ['cpu', 'webgpu']) {
    const edit = ['--shader', `add=${write('.wgsl', PASTED)}`, '--backend', backend];
    expect((await kernelscope(['replay', trace, ...edit])).stderr).toContain('a no-break space (U+00A0)');
  }
});
