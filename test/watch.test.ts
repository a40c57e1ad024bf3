import { beforeAll, expect, test } from 'vitest';
import { recordKernels, wgsl } from './kernel-cases.ts';
import { job, json, kernelscope } from './support.ts';
import { canRunVulkan, recordVulkan } from './vulkan-support.ts';

const BODY = `var sum = 0u;
for (var k = 0u; k < 3u; k++) {
  sum += twice(a[g + k]);
}

let pair = Pair(vec2f(f32(sum), 0.1), array(sum, i));
b[g] = sum;`;
const declare = `struct Pair { at: vec2f, list: array<u32, 2> }
fn twice(x: u32) -> u32 {
  return 2u * x;
}
fn spoil() -> u32 { a[0] = 9u; return 1u; }`;

let trace;
beforeAll(async () => ({ trace } = await recordKernels({ k: wgsl(BODY, { threads: 2, groups: [2], declare }) })));

const watch = (line, ...rest) => json('watch', trace, '--launch', 0, '--line', line, ...rest);
const valuesOf = ({ values }) => values.map(({ value }) => value);

test.each([
  [7, ['sum'], [12, 18, 24, 30]],
  [3, ['sum', '--if', 'g == 2'], [0, 6, 14]],
  [2, ['k', '--workgroup', '1', '--thread', '1'], [0, 1, 2]],
  [7, ['twice(a[g]) > 4'], [false, false, true, true]],
  [10, ['x', '--if', 'x > 5'], [6]],
  [6, ['pair', '--if', 'g == 1'], [{ at: [18, 0.1], list: [18, 1] }]],
  [7, ['1.0 / f32(g)', '--workgroup', '0'], ['Infinity', 1]],
])('line %i with %j', async (line, words, values) => {
  expect(valuesOf(await watch(line, ...words))).toEqual(values);
});

test('it counts what the limit leaves out', async () => {
  const { values, omitted } = await watch(3, 'k', '--limit', 5);
  expect([values.length, omitted]).toEqual([5, 7]);
  const { stdout } = await kernelscope(['watch', trace, '--launch', 0, '--line', 7, 'sum', '--limit', 1]);
  expect(stdout).toMatch(/^sum: u32, before line 7\nWorkgroup +Thread +Value\n +0 +0 +12\nThat is 1 of 4 values/);
});

test("each value has the debugger's step, whatever the expression calls", async () => {
  const { values } = await watch(3, 'twice(k)', '--if', 'twice(g) == 6');
  expect(values).toHaveLength(3);
  for (const { thread, step, value } of values) {
    const { path, window } = await job('debugThread', { trace, launch: 0, thread, at: step });
    const locals = window.steps[step - window.from].locals.map((index) => window.locals[index]);
    expect(path.statements[path.steps[step]].line).toBe(3);
    expect(locals.find(({ name }) => name === 'k').value).toBe(String(value / 2));
  }
});

test.each([
  [5, ['sum'], 'no statement of this kernel starts at line 5'],
  [7, ['summ'], "'summ' is not declared"],
  [7, ['spoil()'], 'it would change what the kernel does'],
  [7, ['1); a[0] = (5'], 'must each be one expression'],
  [7, ['sum', '--if', 'true) {} if (true'], 'must each be one expression'],
  [7, ['&sum'], 'it is a pointer'],
  [7, ['sum', '--workgroup', '2'], 'There is no workgroup (2, 0, 0)'],
])('line %i with %j is refused', async (line, words, why) => {
  const { status, stderr } = await kernelscope(['watch', trace, '--launch', 0, '--line', line, ...words]);
  expect(stderr).toContain(why);
  expect(status).toBe(2);
});

test('a read past the end is not shown as a value', async () => {
  const { values } = await json('watch', trace, '--launch', 0, '--line', 7, 'a[100000]', '--limit', 1);
  expect(values).toMatchObject([{ value: null, text: 'out of bounds' }]);
});

test.runIf(canRunVulkan)("a module's value leads to the debugger's step", async () => {
  const { trace } = await recordVulkan('replayed', ['racing']);
  const { values } = await json('watch', trace, '--launch', 0, '--line', 10, 'stride + 1', '--thread', '3');
  expect(values.map(({ value }) => value)).toEqual([3, 2]);
  const { path } = await job('debugThread', { trace, launch: 0, thread: values[0].thread });
  expect(values.map(({ step }) => path.statements[path.steps[step]].line)).toEqual([10, 10]);
});
