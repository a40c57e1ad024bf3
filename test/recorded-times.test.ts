// The times are written into the traces, so no test depends on how long anything took.
import { readFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { judgeLaunchTimes } from '../main/analysis/profile/launch-ratio.ts';
import { json, kernelscope, program, record } from './support.ts';

const change = (trace, sql) => new Database(trace).exec(`DELETE FROM seals; ${sql}`).close();

/** Each kernel is a label, what it adds, and its launches' times. */
async function timed(...kernels) {
  const launches = kernels.map(
    ([label, step, times]) => `{
  const module = device.createShaderModule({ code: ADD_ONE.replace('1u', '${step}u') });
  const pipeline = device.createComputePipeline({ label: '${label}', layout: 'auto', compute: { module } });
  const entries = [{ binding: 0, resource: { buffer: data } }];
  compute((pass) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    for (let i = 0; i < ${times.length}; i++) pass.dispatchWorkgroups(1);
  });
}`,
  );
  const source = `const data = buffer('data', new Uint32Array(4));\n${launches.join('\n')}\nawait show(data);`;
  const { trace } = await record(program(source));
  const times = JSON.stringify(kernels.flatMap(([, , each]) => each));
  change(trace, `UPDATE commands SET duration_ns = '${times}' ->> launch WHERE launch IS NOT NULL`);
  return trace;
}

const steady = (ns) => [9e9, ns, ns, ns];
const ratiosOf = ({ ratios }) => ratios.map(({ kernel, ratio, withheld }) => [kernel, ratio ?? withheld]);

test('two recordings are set side by side, and neither is changed', async () => {
  const slow = await timed(['force', 1, steady(6000)], ['move', 2, steady(2000)]);
  const fast = await timed(['move', 2, steady(2000)], ['force', 3, steady(2000)]);
  const bytes = readFileSync(slow);
  const { status, stdout } = await kernelscope(['profile', slow, fast]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/force +4 +6(\.0+)? µs +18(\.0+)? µs +4 +2(\.0+)? µs +6(\.0+)? µs +B is 3\.00x faster/);
  expect(stdout).toMatch(/move .* no measurable difference\nAll with a ratio .* B is 2\.00x faster/);
  expect(readFileSync(slow).equals(bytes)).toBe(true);
  expect((await json('profile', slow, fast)).hardware.sameGpu).toBe(null);

  change(fast, "UPDATE devices SET adapter = json_set(adapter, '$.device', 'another'); UPDATE runs SET complete = 0");
  expect((await json('profile', slow, fast)).hardware.sameGpu).toBe(false);
  expect(await kernelscope(['profile', slow, fast])).toMatchObject({
    status: 3,
    stdout: expect.stringContaining('B: The recording is incomplete.'),
  });
});

test('kernels that share a label are paired by their code, not their number', async () => {
  const first = await timed(['step', 1, steady(8000)], ['step', 2, steady(3000)], ['own', 3, steady(1000)]);
  const second = await timed(['step', 2, steady(1000)], ['step', 1, steady(4000)]);
  const step = expect.stringMatching(/^step #/);
  expect(ratiosOf(await json('profile', first, second))).toEqual([
    [step, 2],
    [step, 3],
    ['own', 'only A has it'],
    [null, 2.2],
  ]);
  const unlike = await timed(['other', 1, steady(1000)]);
  expect((await kernelscope(['profile', first, unlike])).status).toBe(3);
  expect((await kernelscope(['profile', first, unlike, '--allow-unchecked'])).status).toBe(0);
});

test('a recording without times, and an option that would do nothing, are refused', async () => {
  const trace = await timed(['step', 1, steady(1000)]);
  const untimed = await timed(['step', 1, [null]]);
  for (const [args, message] of [
    [[untimed], `${untimed} holds no GPU times`],
    [[trace, '--repeat', 3], '--repeat is for one trace'],
  ]) {
    const refused = { status: 2, stderr: expect.stringContaining(message) };
    expect(await kernelscope(['profile', trace, ...args])).toMatchObject(refused);
  }
});

test.each([
  ['the numbers of launches differ', [1, 5, 5, 5, 5], [1, 5, 5, 5]],
  ['under 4 launches', [9, 9, 9], [1, 1, 1]],
  ['some launches have no time', [5, 5, 5, 5], [5, 5, NaN, 5]],
  ['too short for the timer', [5, 5, 5, 5], [0, 0, 0, 0]],
  ['the launches scatter', [16.9, 13.1, 7.5, 13.1, 12], [7.4, 6.7, 13, 12, 6.7]],
  ['the launches scatter', [7, 12.9, 11.9, 13, 10.7], [7.1, 6.7, 6.8, 6.7, 6.7]],
  ['a few launches make the difference', [5, 5, 500, 5], [5, 5, 5, 5]],
])('a ratio is withheld: %s', (withheld, first, second) => {
  expect(judgeLaunchTimes(first, second)).toMatchObject({ ratio: null, withheld });
});

test('long launches decide, and a slight difference is none', () => {
  expect(judgeLaunchTimes([1, 1, 1, 1, 1497], [1, 1, 1, 1, 497])).toMatchObject({ ratio: 3, withinNoise: false });
  expect(judgeLaunchTimes([1, 11, 11, 11, 10, 11], [1, 10, 10, 10, 10, 10])).toMatchObject({ withinNoise: true });
});
