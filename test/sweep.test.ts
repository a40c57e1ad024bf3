import { beforeAll, expect, test } from 'vitest';
import { engine, json, kernelscope, program, record } from './support.ts';
import { canRunVulkan, recordVulkan } from './vulkan-support.ts';

const CODE = `struct Params { n: u32, scale: vec2f }
@id(3) override THREADS = 4u;
override WASTE = 0u;
override SHARES = false;
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
var<workgroup> spare: u32;
@compute @workgroup_size(THREADS) fn scale(@builtin(global_invocation_id) id: vec3u) {
  var hash = id.x;
  for (var i = 0u; i < WASTE; i++) { hash = hash * 1664525u + (hash >> 7u) + i; }
  if (SHARES) { spare = id.x; hash += spare; }
  if (id.x < params.n && hash != 0x12345678u) { out[id.x] = f32(id.x) * params.scale.y; }
}`;

let scaled;
beforeAll(async () => {
  scaled = await record(
    program(`
const [params, out] = [buffer('params', new Uint32Array([8, 0, 0, 0x40000000])), buffer('out', 32)];
compute((pass) => kernel('scale', ${JSON.stringify(CODE)}, { WASTE: 400000 })(pass, params, out).dispatchWorkgroups(2));
await show(out, Float32Array);`),
  );
});

const sets = (...texts) => texts.flatMap((text) => ['--set', `scale:${text}`]);

test.each([
  [
    ['params.scale.y=0.5', 'params.n=6'],
    [0, 0.5, 1, 1.5, 2, 2.5, 0, 0],
    [2, 1, 1],
  ],
  [['THREADS=3'], [0, 2, 4, 6, 8, 10, 12, 14], [3, 1, 1]],
  [
    ['grid=1', 'THREADS=3'],
    [0, 2, 4, 0, 0, 0, 0, 0],
    [1, 1, 1],
  ],
])('%j', async (texts, values, grid) => {
  for (const backend of ['webgpu', 'cpu']) {
    const { run } = await json(
      'replay',
      scaled.trace,
      '--backend',
      backend,
      '--repeat',
      1,
      ...sets('WASTE=0', ...texts),
    );
    expect((await scaled.values('out', '--run', run)).flat()).toEqual(values);
    expect((await scaled.launches(run))[0].grid).toEqual(grid);
  }
});

test('a sweep names the fastest that is right, and has no new fault', { timeout: 120_000 }, async () => {
  const { rows, fastest } = await json('replay', scaled.trace, ...sets('WASTE=0', 'params.n=7,8', 'THREADS=2,5000'));
  expect(rows.map(({ equal, run }) => (run ? equal : 'refused'))).toEqual([false, 'refused', true, 'refused']);
  expect(fastest).toBe(2);
  const racing = await kernelscope(['replay', scaled.trace, ...sets('WASTE=0', 'SHARES=true,2')]);
  expect(racing.stdout).toMatch(/SHARES=true: workgroup-race[^]*that is no value of bool[^]*None is both right/);
});

test.each([
  ['scale:THREAD=2', 'no constant of that name'],
  ['scale:params.n=-1', 'that is no value of u32'],
  ['scale:grid=2.5', 'a grid is X'],
  ['scales:grid=2', 'no kernel "scales". Its kernels include scale.'],
  ['THREADS=2', 'It must be KERNEL:NAME=VALUE'],
])('%s is refused', async (text, why) => {
  const { status, stderr } = await kernelscope(['replay', scaled.trace, '--set', text]);
  expect(stderr).toContain(why);
  expect(status).toBe(2);
});

async function tunablesIn(trace, edit?) {
  const { shader } = await engine.call('getLaunch', { trace, run: 1, launch: 0 });
  const code = edit && `${edit}\n${shader.code}`;
  const [{ tunables }] = await engine.call('listTunables', { trace, module: shader.module.id, code });
  return tunables.map(({ name, value }) => `${name}=${value}`);
}

test('the app is told what can be set, with the recorded values and what an edit adds', async () => {
  expect(await tunablesIn(scaled.trace, 'override ADDED = 0.5;')).toEqual([
    ...['ADDED=0.5', 'THREADS=4', 'WASTE=400000', 'SHARES=false', 'grid=2'],
    ...['params.n=8', 'params.scale.x=0', 'params.scale.y=2'],
  ]);
});

test.runIf(canRunVulkan)('a specialization constant and a push constant', async () => {
  const { trace, values } = await recordVulkan('replayed', ['waiting']);
  const { run } = await json('replay', trace, '--repeat', 1, '--set', 'waiting:SCALE=3', '--set', 'waiting:extra=100');
  expect((await values('waiting', '--run', run)).flat()).toEqual([115, 116, 117, 118]);
  expect(await tunablesIn(trace)).toEqual(['SCALE=1', 'grid=1', 'extra=0']);
});
