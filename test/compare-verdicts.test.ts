import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { ADD_ONE, json, kernelscope, program, query, record, write } from './support.ts';

async function verdict(...args) {
  const { status, stdout, stderr } = await kernelscope([...args, '--json']);
  expect(stdout, stderr).not.toBe('');
  return { status, ...JSON.parse(stdout) };
}

const WAIT = 'await device.queue.onSubmittedWorkDone();';
const counting = (times, end) =>
  program(`
const data = buffer('data', Uint32Array.of(1, 2, 3, 4));
const add = kernel('add_one', ADD_ONE);
for (let i = 0; i < ${times}; i++) compute((pass) => add(pass, data).dispatchWorkgroups(1));
${end}`);
const shader = (declarations, body) =>
  `${declarations.map((text, i) => `@group(0) @binding(${i}) var<storage, read_write> ${text};`).join('\n')}
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) t: u32) { ${body} }`;
/** Launches each shader once, in one submit, on buffers `a` and `b`. */
const launching = (...codes) =>
  record(
    program(`
const buffers = [buffer('a', 256), buffer('b', 256)];
const codes = ${JSON.stringify(codes)};
compute((pass) => codes.forEach((code, i) =>
  kernel('k' + i, code)(pass, ...buffers.slice(0, code.split('@binding').length - 1)).dispatchWorkgroups(1)));
await show(buffers[0]);`),
  );
const edit = (code, name = 'k0') => ['--shader', `${name}=${write('.wgsl', code)}`];
const markKilled = (trace) =>
  new Database(trace).exec("UPDATE runs SET complete = 0, ending = 'killed'; DELETE FROM seals").close();

describe('what was not compared is not called equal:', () => {
  test('a texture that a light recording did not keep', async () => {
    const paint = (colour) =>
      record(
        program(`
const image = device.createTexture({ size: [1, 1], format: 'r32uint', usage: GPUTextureUsage.STORAGE_BINDING });
const module = device.createShaderModule({ code: \`@group(0) @binding(0) var<uniform> colour: vec4u;
@group(0) @binding(1) var image: texture_storage_2d<r32uint, write>;
@compute @workgroup_size(1) fn main() { textureStore(image, vec2(0), colour); }\` });
const pipeline = device.createComputePipeline({ label: 'paint', layout: 'auto', compute: { module } });
const resources = [{ buffer: buffer('colour', new Uint32Array(4).fill(${colour})) }, image.createView()];
compute((pass) => {
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: resources.map((resource, binding) => ({ binding, resource })) }));
  pass.dispatchWorkgroups(1);
});
${WAIT}`),
        ['--light'],
      );
    const [left, right] = [await paint(1), await paint(2)];
    expect(await verdict('compare', left.trace, right.trace)).toMatchObject({
      status: 3,
      equal: null,
      launches: { uncompared: 1 },
      summary: expect.stringMatching(/could not be compared\. The textures written by 1 launch/),
    });
    expect(await verdict('compare', left.trace, right.trace, '--allow-unchecked')).toMatchObject({
      status: 0,
      equal: null,
    });
  });

  test('nothing at all, or what a killed program never got to', async () => {
    const empty = await record(counting(0, ''));
    expect(await verdict('compare', empty.trace, empty.trace)).toMatchObject({ status: 3, equal: null });

    const [short, long] = [
      await record(counting(1, 'await show(data);')),
      await record(
        counting(1, 'await show(data); compute((pass) => add(pass, data).dispatchWorkgroups(1)); await show(data);'),
      ),
    ];
    expect(await verdict('compare', short.trace, long.trace)).toMatchObject({ status: 1, equal: false });
    markKilled(short.trace);
    expect(await verdict('compare', short.trace, long.trace)).toMatchObject({
      status: 3,
      equal: null,
      readbacks: { compared: 1, uncompared: 1 },
      unchecked: [
        expect.stringMatching(/is incomplete: killed/),
        expect.stringMatching(/1 launch came after/),
        expect.stringMatching(/1 readback/),
      ],
    });
    expect(await verdict('replay', short.trace)).toMatchObject({
      status: 3,
      matchesRecording: null,
      verdict: expect.stringMatching(/incomplete/),
    });
  });

  test('the outputs of a light recording that read nothing back', async () => {
    const { trace } = await record(counting(2, WAIT), ['--light']);
    expect(await verdict('replay', trace, '--repeat', 2, '--light')).toMatchObject({
      status: 3,
      distinct: null,
      equal: null,
      matchesRecording: null,
      summary: expect.stringMatching(/^2 replays could not be compared/),
    });
    expect(await verdict('compare', trace, '--sync')).toMatchObject({
      status: 3,
      equal: null,
      launches: { uncompared: 2 },
    });
    expect(await verdict('replay', trace, ...edit(ADD_ONE, 'add_one'), '--backend', 'cpu')).toMatchObject({
      status: 0,
      comparison: { equal: true },
    });
    expect(await verdict('replay', trace)).toMatchObject({ status: 3, matchesRecording: null });
    expect(await verdict('replay', trace, '--allow-unchecked')).toMatchObject({ status: 0 });
  });

  test('a buffer that only one kernel writes', async () => {
    const both = shader(['a: array<u32>', 'b: array<u32>'], 'a[t] = 1; b[t] = 2;');
    const one = shader(['a: array<u32>'], 'a[t] = 1;');
    const [left, right] = [await launching(both), await launching(one)];
    expect(await verdict('compare', right.trace, left.trace)).toMatchObject({ status: 3, equal: null });
    const differs = { equal: false, firstDivergence: { buffer: 'b', cause: 'kernel' } };
    expect((await json('replay', left.trace, ...edit(one))).comparison).toMatchObject(differs);
    expect(await json('compare', left.trace, 2, 1)).toMatchObject(differs);
  });
});

test('an edit, its readbacks and a later comparison all go by one rule', async () => {
  const scores = (value) => shader(['a: array<f32>'], `a[t] = select(-1e9, ${value}, t < 24u);`);
  const { trace } = await launching(scores(0.5));
  for (const [value, equal] of [
    [-12345, false],
    [0.50001, true],
  ]) {
    const { run, matchesRecording, comparison } = await json('replay', trace, ...edit(scores(value)));
    expect([matchesRecording, comparison.equal, (await json('compare', trace, 1, run)).equal]).toEqual([
      equal,
      equal,
      equal,
    ]);
  }
});

describe('a cause', () => {
  const RACE = shader(['a: array<u32>'], 'a[0] = t;');
  const APPEND = 'let i = atomicAdd(&count, 1u);';
  const appending = (body) => shader(['a: array<u32>', 'count: atomic<u32>'], `${APPEND} ${body}`);
  /** Of the threads run forward, against backward. */
  async function reversed({ trace }, ...flags) {
    await json('replay', trace, '--backend', 'cpu');
    const { run } = await json('replay', trace, '--backend', 'cpu', '--seed', 2, ...flags);
    return json('compare', trace, 2, run);
  }
  const UNKNOWN = { cause: 'unexplained', explanation: expect.stringMatching(/The cause is not known/) };

  test('is not the barriers, for a launch that differs with them too', async () => {
    for (const codes of [[RACE], [RACE, shader(['a: array<u32>'], 'a[1] = 1;')]])
      expect((await reversed(await launching(...codes), '--sync', 'none')).firstDivergence).toMatchObject(UNKNOWN);
  });

  test('is the barriers when they cure it, and that test leaves no run', async () => {
    const { trace } = await record(
      program(`
const data = buffer('data', 1024);
const step = kernel('step', \`@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) { data[id.x] += 1; }\`);
compute((pass) => { for (let i = 0; i < 8; i++) step(pass, data).dispatchWorkgroups(64); });
await show(data);`),
    );
    const { firstDivergence } = await json('compare', trace, '--sync', 'none', '--backend', 'cpu');
    expect(firstDivergence).toMatchObject({ launch: 0, cause: 'barriers' });
    expect(query(trace, 'SELECT id FROM runs')).toEqual([{ id: 1 }, { id: 2 }]);
  });

  test('is the order of atomics only when no more than an order differs', async () => {
    expect((await reversed(await launching(appending('a[i] = t;')))).firstDivergence.cause).toBe('atomic-order');
    expect((await reversed(await launching(appending('a[i / 2] = t;')))).firstDivergence).toMatchObject(UNKNOWN);
  });

  test('that is an edit is not hidden by the order of atomics before it', async () => {
    const adding = (amount) => shader(['a: array<u32>'], `a[t] += ${amount};`);
    const recorded = await launching(appending('a[i] = t;'), adding(1));
    expect(await reversed(recorded, ...edit(adding(2), 'k1'))).toMatchObject({
      firstDivergence: { cause: 'atomic-order' },
      laterDivergence: { launch: 1, explanation: expect.stringMatching(/code differs/) },
    });
  });
});

test('a kernel that magnifies the rounding of its inputs is named for that, and one that differs by itself is not', async () => {
  const fill = (value) => shader(['a: array<f32>'], `a[t] = ${value};`);
  const causeWith = async (second) => {
    const { trace } = await launching(fill('2.99999'), shader(['a: array<f32>', 'b: array<u32>'], second));
    const { run } = await json('replay', trace, ...edit(fill('3.00001')));
    return (await verdict('compare', trace, 1, run)).firstDivergence;
  };
  expect(await causeWith('b[t] = u32(a[t]);')).toMatchObject({ launch: 1, cause: 'rounding' });
  // The adapter clamps this index, and the CPU reads zero.
  expect(await causeWith('b[t] = u32(a[t + 64u]);')).toMatchObject({ launch: 1, cause: 'unexplained' });
});
