import { fork } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { builtScript } from '../main/host/paths.ts';
import {
  ADD_ONE,
  CLI,
  engine,
  events,
  example,
  inspect,
  json,
  kernelscope,
  program,
  query,
  record,
  recordCommand,
  scratchFile,
  start,
  write,
} from './support.ts';
import Database from 'better-sqlite3';

const sort = (args = [], flags = [], KEYS = '1001') =>
  recordCommand([process.execPath, example('sort'), ...args], flags, { env: { KEYS } });
const isSorted = (keys) => keys.every((key, i) => i === 0 || key >= keys[i - 1]);
const lineOf = (file, text) =>
  readFileSync(file, 'utf8')
    .split('\n')
    .findIndex((line) => line.includes(text)) + 1;

const COUNT = `
const data = buffer('data', Uint32Array.of(1, 2, 3, 4));
const add = kernel('add_one', ADD_ONE);
for (let i = 0; i < 3; i++) compute((pass) => add(pass, data).dispatchWorkgroups(1));
await show(data);`;

const ENDLESS = `@group(0) @binding(0) var<storage, read_write> data: array<atomic<u32>>;
@compute @workgroup_size(1) fn add_one() { loop { if (atomicAdd(&data[0], 0u) == 99u) { break; } } }`;

describe('a sort that needs a sync', () => {
  test('fails again in a replay, is sorted with syncs, and the comparison names the upload', async () => {
    const { trace, stdout, values } = await sort([], [], '100001');
    expect(stdout).toMatch(/keys are out of order/);
    const recording = query(trace, 'SELECT * FROM contents WHERE run = 1');

    expect(await json('replay', trace)).toMatchObject({ run: 2, matchesRecording: true });
    expect(await json('compare', trace, 1, 2)).toMatchObject({ equal: true, firstDivergence: null, tolerance: null });

    const { status, stdout: printed } = await kernelscope(['compare', trace, '--sync', '--json']);
    const { firstDivergence, right, syncCost, launches } = JSON.parse(printed);
    expect(status).toBe(1);
    expect(firstDivergence).toMatchObject({ launch: 0, buffer: 'keys', cause: 'input' });
    expect(firstDivergence.explanation).toMatch(/overwrote the one meant for the launch/);
    const frame = { file: example('sort'), line: lineOf(example('sort'), 'writeBuffer') };
    expect(firstDivergence.inputs).toMatchObject([
      {
        variable: 'args',
        examples: [{ path: 'p', left: '65536', right: '1' }],
        leftWriter: { description: 'upload to args', site: { frame } },
      },
    ]);
    expect(launches).toMatchObject({ paired: 153, differing: 153, uncompared: 0 });
    expect(syncCost.changedNs).toBeGreaterThan(0);

    const [unsorted, sorted] = [await values('keys'), await values('keys', '--run', right.run)];
    expect(isSorted(unsorted)).toBe(false);
    expect(sorted).toEqual(unsorted.toSorted((a, b) => a - b));
    expect(query(trace, 'SELECT * FROM contents WHERE run = 1')).toEqual(recording);
  });

  test('compares equal once it is fixed, and differs from the faulty trace at its arguments', async () => {
    const [faulty, fixed] = await Promise.all([sort(), sort(['--fixed'])]);
    expect(await json('compare', fixed.trace, '--sync')).toMatchObject({ equal: true, launches: { paired: 55 } });
    const { firstDivergence } = await json('compare', faulty.trace, fixed.trace);
    expect(firstDivergence).toMatchObject({ launch: 0, buffer: 'keys', inputs: [{ variable: 'args' }] });
  });

  test('is right when it submits after every stage, and breaks when those are batched', async () => {
    const { trace, values, run } = await sort(['--submit-each']);
    const { firstDivergence } = await json('compare', trace, '--sync', 'batched');
    expect(firstDivergence).toMatchObject({ launch: 0, explanation: expect.stringMatching(/submits merged/) });
    expect([isSorted(await values('keys')), isSorted(await values('keys', '--run', 2))]).toEqual([true, false]);
    expect(await run(2)).toMatchObject({ submits: 1, launches: 55, replay: { matchesRecording: false } });
  });
});

test('syncs change nothing in a program that writes its argument after encoding', async () => {
  const { trace, stdout } = await record(
    program(`
const [sum, amount] = [buffer('sum', 4), buffer('amount', 16)];
const add = kernel('add', \`@group(0) @binding(0) var<storage, read_write> sum: u32;
@group(0) @binding(1) var<uniform> amount: u32; @compute @workgroup_size(1) fn add() { sum = 10u * sum + amount; }\`);
for (const step of [1, 2, 3]) compute((pass) => {
  add(pass, sum, amount).dispatchWorkgroups(1);
  device.queue.writeBuffer(amount, 0, Uint32Array.of(step));
});
await show(sum);`),
  );
  expect(stdout).toBe('123\n');
  expect(await json('compare', trace, '--sync')).toMatchObject({ equal: true });
});

test('with syncs, launches submitted out of order each see their own upload, and work on it in place', async () => {
  const { trace, stdout, values } = await record(
    program(`
const [data, log] = [buffer('data', 16), buffer('log', 32)];
const add = kernel('add_one', ADD_ONE);
const encode = (value, launches, slot) => {
  device.queue.writeBuffer(data, 0, new Uint32Array(4).fill(value));
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  for (let i = 0; i < launches; i++) add(pass, data).dispatchWorkgroups(1);
  pass.end();
  encoder.copyBufferToBuffer(data, 0, log, 4 * slot, 4);
  return encoder.finish();
};
const [first, second] = [encode(10, 2, 0), encode(20, 3, 1)];
device.queue.writeBuffer(data, 0, new Uint32Array(4).fill(30));
device.queue.submit([second, first]);
await show(log);`),
  );
  expect(stdout).toBe('35,33,0,0,0,0,0,0\n');
  await json('replay', trace, '--sync', 'each');
  expect((await values('log', '--run', 2)).slice(0, 2)).toEqual([12, 23]);
  expect(await values('data', '--run', 2)).toEqual([30, 30, 30, 30]);
});

test('textures, render passes, bundles, queries, mapped memory and dynamic offsets replay bit for bit', async () => {
  const file = program(`
const { RENDER_ATTACHMENT, TEXTURE_BINDING, COPY_DST: TO } = GPUTextureUsage;
const [drawn, written] = [RENDER_ATTACHMENT, TO].map((use) => device.createTexture({ size: [4, 1], format: 'r32uint', usage: use | TEXTURE_BINDING }));
device.queue.writeTexture({ texture: written }, Uint32Array.of(5, 6, 7, 8), {}, [4]);
const module = device.createShaderModule({ code: \`
@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return vec4f(f32(i & 1u) * 4 - 1, f32(i >> 1u) * 4 - 1, 0, 1); }
@fragment fn paint(@builtin(position) at: vec4f) -> @location(0) u32 { return 100u * u32(at.x); }
@group(0) @binding(0) var drawn: texture_2d<u32>;
@group(0) @binding(1) var written: texture_2d<u32>;
@group(0) @binding(2) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(4) fn sum(@builtin(local_invocation_index) i: u32) {
  out[i] += textureLoad(drawn, vec2(i, 0), 0).x + textureLoad(written, vec2(i, 0), 0).x;
}\` });
const bundler = device.createRenderBundleEncoder({ colorFormats: ['r32uint'] });
bundler.setPipeline(device.createRenderPipeline({ layout: 'auto', vertex: { module }, fragment: { module, targets: [{ format: 'r32uint' }] } }));
bundler.draw(3);
const visibility = GPUShaderStage.COMPUTE;
const layout = device.createBindGroupLayout({ entries: [0, 1].map((binding) => ({ binding, visibility, texture: { sampleType: 'uint' } })).concat({ binding: 2, visibility, buffer: { type: 'storage', hasDynamicOffset: true } }) });
const pipeline = device.createComputePipeline({ layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }), compute: { module } });
const out = buffer('out', 272);
const staging = device.createBuffer({ size: 16, usage: MAP_WRITE | COPY_SRC, mappedAtCreation: true });
new Uint32Array(staging.getMappedRange()).fill(1000);
staging.unmap();
const occlusionQuerySet = device.createQuerySet({ type: 'occlusion', count: 1 });
const seen = device.createBuffer({ label: 'seen', size: 8, usage: QUERY_RESOLVE | COPY_SRC });
submit((encoder) => {
  encoder.copyBufferToBuffer(staging, 0, out, 256, 16);
  const drawing = encoder.beginRenderPass({ occlusionQuerySet, colorAttachments: [{ view: drawn.createView(), loadOp: 'clear', storeOp: 'store' }] });
  drawing.beginOcclusionQuery(0);
  drawing.executeBundles([bundler.finish()]);
  drawing.endOcclusionQuery();
  drawing.end();
  encoder.resolveQuerySet(occlusionQuerySet, 0, 1, seen, 0);
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  const resources = [drawn.createView(), written.createView(), { buffer: out, size: 16 }];
  pass.setBindGroup(0, device.createBindGroup({ layout, entries: resources.map((resource, binding) => ({ binding, resource })) }), [256]);
  pass.dispatchWorkgroupsIndirect(buffer('grid', Uint32Array.of(1, 1, 1)), 0);
  pass.end();
});
await read(out, Uint32Array);
await read(seen, Uint32Array);`);
  const expected = [1005, 1106, 1207, 1308];
  for (const flags of [[], ['--light']]) {
    const { trace, values } = await record(file, flags);
    expect(await json('replay', trace)).toMatchObject({
      matchesRecording: true,
      verdict: expect.stringMatching(/1 readback, bit for bit/),
    });
    expect(await values('out', '--run', 2, '--start', 64)).toEqual(expected);

    const small = (await json('reduce', trace, '--launch', 0)).path;
    await json('replay', small);
    expect(await inspect(small).values('out', '--run', 2, '--start', 64)).toEqual(expected);
  }
});

test('contents that were not recorded are rebuilt once, and say so', async () => {
  const { trace, query } = await record(program(COUNT), ['--light']);
  const dump = (...flags) => json('dump', trace, '--buffer', 'data', ...flags);
  expect(await dump('--before', 0)).toMatchObject({ values: [1, 2, 3, 4], source: 'recorded' });
  expect(await dump('--after', 0)).toMatchObject({ values: [2, 3, 4, 5], source: 'replayed' });
  expect(await dump('--after', 1)).toMatchObject({ values: [3, 4, 5, 6], source: 'replayed' });
  expect(query('SELECT id FROM runs')).toHaveLength(2);

  // Run 2 cannot vouch for itself.
  expect(await json('compare', trace, 1, 2)).toMatchObject({
    equal: true,
    left: { rebuilt: true },
    launches: { uncompared: 0 },
  });
  expect(query('SELECT id FROM runs')).toHaveLength(3);
  await json('replay', trace, '--light');
  expect(await json('compare', trace, 2, 4)).toMatchObject({
    launches: { uncompared: 3 },
    summary: expect.stringMatching(/not compared/),
  });
});

test('a program that reads nothing back is not called a match', async () => {
  const { trace } = await record(
    program(COUNT.replace('await show(data)', 'await device.queue.onSubmittedWorkDone()')),
  );
  expect(await json('replay', trace)).toMatchObject({ matchesRecording: null });
});

test('a read-only trace is replayed and compared, and stays as it was', async () => {
  const { trace } = await sort([], ['--light']);
  chmodSync(trace, 0o444);
  const bytes = readFileSync(trace);
  expect(await json('replay', trace)).toMatchObject({ matchesRecording: true });
  expect(await json('compare', trace, '--sync')).toMatchObject({ firstDivergence: { launch: 0 } });
  expect((await kernelscope(['delete', trace, 2])).stderr).toMatch(/read-only/);
  expect(readFileSync(trace).equals(bytes)).toBe(true);
});

test('deleting a run gives its space back and leaves the others whole', async () => {
  const { trace, values, query } = await sort([], [], '20001');
  const [before, chunks, objects] = [
    await values('keys'),
    query('SELECT id FROM chunks'),
    query('SELECT id FROM objects'),
  ];
  const code = (await inspect(trace).launch(0)).shader.code.replace('low > high', 'low < high');
  await json('replay', trace, '--sync', 'each', '--shader', `sort_stage=${write('.wgsl', code)}`);
  const grown = statSync(trace).size;
  expect((await kernelscope(['delete', trace, 2, 1])).stderr).toMatch(/recording, which cannot be deleted/);
  expect((await json('delete', trace, 2, 3)).runs.map(({ id }) => id)).toEqual([1]);
  expect([query('SELECT id FROM chunks'), query('SELECT id FROM objects')]).toEqual([chunks, objects]);
  expect(statSync(trace).size).toBeLessThan(grown / 2);
  expect(await values('keys')).toEqual(before);
  expect((await json('replay', trace)).run).toBe(4);
});

describe('an edited shader', () => {
  const edit = (trace, code, ...flags) =>
    kernelscope(['replay', trace, '--shader', `add_one=${write('.wgsl', code)}`, ...flags]);

  test('is replayed, compared and timed, also from a file saved on Windows', async () => {
    const { trace, values, launch } = await record(program(COUNT));
    const { stdout } = await edit(trace, `\uFEFF${ADD_ONE.replace('1u', '10u').replaceAll('\n', '\r\n')}`, '--json');
    const { matchesRecording, comparison, times } = JSON.parse(stdout);
    expect(matchesRecording).toBe(false);
    expect(comparison.firstDivergence).toMatchObject({ launch: 0, cause: 'kernel' });
    expect(times).toEqual([
      {
        kernel: 'add_one',
        launches: 3,
        originalNs: expect.any(Number),
        editedNs: expect.any(Number),
        withinNoise: expect.any(Boolean),
      },
    ]);
    expect(await values('data', '--run', 2)).toEqual([31, 32, 33, 34]);
    expect([(await launch(0, 2)).shader.code.includes('10u'), (await launch(0)).shader.code]).toEqual([true, ADD_ONE]);
  });

  test('names its compile errors, and what the adapter lacks, before anything runs', async () => {
    const { trace, query } = await record(program(COUNT));
    const objects = query('SELECT id FROM objects');
    for (const [code, message] of [
      [ADD_ONE.replace('1u', 'missing'), /add_one:2:\d+: unresolved value 'missing'/],
      [
        ADD_ONE.replace('size(4)', 'size(2048, 2)'),
        /maxComputeInvocationsPerWorkgroup is [\d,]+, and kernel add_one has 4,096/,
      ],
      [ADD_ONE.replace('binding(0)', 'binding(3)'), /add_one:1: the program binds nothing to data/],
    ]) {
      expect(await edit(trace, code)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
    }
    expect([query('SELECT id FROM runs'), query('SELECT id FROM objects')]).toEqual([[{ id: 1 }], objects]);
    expect((await kernelscope(['replay', trace, '--shader', 'nope=x.wgsl'])).stderr).toMatch(
      /no shader or kernel "nope".*add_one/,
    );
    expect(await engine.call('compileShader', { trace, code: '\nfn f() { oops }' })).toMatchObject([
      { severity: 'error', line: 2 },
    ]);
  });

  test('can cure a launch that WebGPU refused', async () => {
    const twice = ADD_ONE.replace(
      '@compute',
      '@group(0) @binding(1) var<storage, read_write> again: array<u32>; @compute',
    ).replace('1u', '1u + again[0]');
    const { trace, values, run } = await record(
      program(
        `device.onuncapturederror = () => {};${COUNT.replace('ADD_ONE', JSON.stringify(twice)).replace('pass, data', 'pass, data, data')}`,
      ),
    );
    await json('replay', trace);
    await edit(trace, ADD_ONE);
    expect([await run(2), await run(3)]).toMatchObject([
      { refused: 3, replay: { matchesRecording: true } },
      { refused: 0 },
    ]);
    expect(await values('data', '--run', 3)).toEqual([4, 5, 6, 7]);
  });

  test('that hangs ends its run with a message', async () => {
    const { trace, run } = await record(program(COUNT));
    const { status, stderr } = await edit(trace, ENDLESS, '--timeout', 1, '--sync', 'each');
    expect([status, stderr]).toEqual([
      2,
      expect.stringMatching(/Run 2 ended early: launch 0 \(add_one\) had not finished after 1 s/),
    ]);
    expect(await run(2)).toMatchObject({
      complete: false,
      launches: 1,
      ending: expect.stringMatching(/hung/),
      replay: { matchesRecording: null },
    });
  });

  test('can be cancelled, which leaves no run', async () => {
    const { trace, launch, query } = await record(program(COUNT));
    const edits = [{ module: (await launch(0)).shader.module.id, code: ENDLESS }];
    const { job } = await engine.call('replay', { trace, settings: { edits } });
    const find = (type) =>
      events.find((event) => event.job === job && event.type === type && !/^(Starting|Compiling)/.test(event.message));
    await expect.poll(() => find('progress'), { timeout: 60_000 }).toBeDefined();
    await engine.call('cancelJob', { job });
    await expect.poll(() => find('failed')?.message, { timeout: 60_000 }).toBe('Cancelled.');
    expect(query('SELECT id FROM runs')).toEqual([{ id: 1 }]);
  });

  test.runIf(process.platform === 'linux')('whose driver crashes ends its run with a message', async () => {
    const { trace, run } = await record(program(COUNT));
    const { child, ended } = start(process.execPath, [
      CLI,
      'replay',
      trace,
      '--shader',
      `add_one=${write('.wgsl', ENDLESS)}`,
    ]);
    await expect.poll(async () => (await run(2))?.devices.length, { timeout: 60_000 }).toBe(1);
    process.kill(Number(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8')), 'SIGSEGV');
    expect(await ended).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/Run 2 ended early: .*crashed.*SIGSEGV/),
    });
    expect(query(trace, 'PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
  });
});

test('WebGPU says that it cannot drop its barriers', async () => {
  const { trace } = await record(program(COUNT));
  expect(await kernelscope(['replay', trace, '--sync', 'none'])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/WebGPU cannot/),
  });
});

test('repeats of a steady program leave one run', async () => {
  const { trace, query } = await record(program(COUNT));
  expect(await json('replay', trace, '--repeat', 3)).toMatchObject({
    run: 2,
    distinct: 1,
    matchesRecording: true,
    results: [{ count: 3 }],
  });
  expect(query('SELECT id FROM runs')).toEqual([{ id: 1 }, { id: 2 }]);
});

describe('two traces', () => {
  const pipeline = (steps, first = '1, 2, 3, 4') =>
    record(
      program(`
const data = buffer('data', Float32Array.of(${first}));
const step = (name, body) => kernel(name, \`@group(0) @binding(0) var<storage, read_write> data: array<f32>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { \${body} }\`);
const kernels = { double: step('double', 'data[i] *= 2;'), keep: step('keep', 'data[i] *= 1;'), raise: step('raise', 'data[i] += 1;') };
for (const name of '${steps}'.split(' ')) compute((pass) => kernels[name](pass, data).dispatchWorkgroups(1));
await show(data);`),
    );

  test('are aligned around a launch that only one has', async () => {
    const [left, right] = await Promise.all([pipeline('double raise double'), pipeline('double keep raise double')]);
    expect(await json('compare', left.trace, right.trace)).toMatchObject({
      alignment: [
        { left: 0, right: 0, count: 1 },
        { left: null, right: 1, count: 1 },
        { left: 1, right: 2, count: 2 },
      ],
      launches: { paired: 3, differing: 0, onlyRight: 1 },
      firstDivergence: { cause: 'missing-launch', rightLaunch: 1, kernel: 'keep' },
    });
  });

  test('compare floats exactly on one adapter, and within the tolerance across two', async () => {
    const [left, right] = await Promise.all([pipeline('double'), pipeline('double', '1, 2, 3.00001, 4')]);
    const { firstDivergence, tolerance } = await json('compare', left.trace, right.trace);
    expect([tolerance, firstDivergence.output.examples]).toEqual([
      null,
      [{ path: '[2]', offset: 8, left: '6', right: '6.00002' }],
    ]);
    const { rows } = await engine.call('getDiffPage', { ...firstDivergence.output.diff, start: 2, count: 1 });
    expect(rows).toMatchObject([{ left: ['6'], right: ['6.00002'], changed: [true] }]);

    const db = new Database(right.trace);
    db.exec(`UPDATE devices SET adapter = json_set(adapter, '$.device', 'another'); DELETE FROM seals`).close();
    expect(await json('compare', left.trace, right.trace)).toMatchObject({
      equal: true,
      summary: expect.stringMatching(/tolerance/),
    });
    expect(await json('compare', left.trace, right.trace, '--tolerance', '1e-7')).toMatchObject({ equal: false });
  });
});

test("an element's history lists what changed it, and nothing else", async () => {
  const { trace, launch } = await record(
    program(`
const data = buffer('data', Uint32Array.of(1, 2, 3, 4, 5, 6, 7, 8));
const add = kernel('add_one', ADD_ONE);
for (const groups of [2, 1, 2]) compute((pass) => add(pass, data).dispatchWorkgroups(groups));
submit((encoder) => encoder.clearBuffer(data, 16));
await show(data);`),
  );
  const buffer = (await launch(0)).bindings[0].resource.id;
  const { entries, place, earlier, later, writer } = await engine.call('getHistory', {
    trace,
    moment: { run: 1, at: 'after', launch: 1 },
    buffer,
    offset: 20,
    scalar: 'u32',
    components: 1,
  });
  expect([place, earlier, writer]).toEqual([2, null, { launch: 0, buffer, offset: 20 }]);
  expect([entries.map(({ command, value }) => `${command.description}: ${value}`), later]).toEqual([
    ['upload to data: 6', 'launch 0 (add_one): 7', 'launch 2 (add_one): 8', 'clear of data: 0'],
    null,
  ]);
});

test('a reduced trace holds one launch with its exact inputs, and replaces no file unasked', async () => {
  const { trace, values } = await sort(['--fixed']);
  const small = scratchFile('.ktrace');
  await json('reduce', trace, '--launch', 7, '-o', small);
  const reduced = inspect(small);
  expect(await reduced.run()).toMatchObject({ launches: 1, complete: true });
  expect(reduced.query("SELECT label FROM objects WHERE kind = 'buffer'")).toEqual([
    { label: 'keys' },
    { label: 'args p=8 k=4' },
  ]);
  expect(await reduced.values('keys', '--before', 0)).toEqual(await values('keys', '--before', 7));
  expect(await json('replay', small)).toMatchObject({ matchesRecording: true });
  expect(await reduced.values('keys', '--run', 2)).toEqual(await values('keys', '--after', 7));

  expect((await kernelscope(['reduce', trace, '--launch', 8, '-o', small])).stderr).toMatch(/already exists/);
  expect((await kernelscope(['reduce', trace, '--launch', 8, '-o', trace, '--force'])).status).toBe(2);
  expect((await json('reduce', trace, '--launch', 8, '-o', small, '--force')).runs).toHaveLength(1);
});

test('--until-fail keeps the trace of the run that fails, and none if all pass', async () => {
  const counter = write('.txt', '');
  const flaky = program(`
import { appendFileSync, statSync } from 'node:fs';
appendFileSync(${JSON.stringify(counter)}, '.');
const attempt = statSync(${JSON.stringify(counter)}).size;
await show(buffer('attempt', Uint32Array.of(attempt)));
process.exit(attempt === 3 ? 7 : 0);`);
  const failed = await recordCommand([process.execPath, flaky], ['--until-fail', 5]);
  expect([failed.status, failed.stdout, await failed.values('attempt')]).toEqual([7, '1\n2\n3\n', [3]]);
  const passed = await recordCommand([process.execPath, flaky], ['--until-fail', 2]);
  expect([passed.status, passed.stdout, existsSync(passed.trace)]).toEqual([0, '4\n5\n', false]);
});

test('the process that runs kernels ends if the engine goes while it is loading', async () => {
  const worker = fork(builtScript('replay.worker'), { execArgv: [] });
  worker.disconnect();
  expect(await once(worker, 'exit')).toEqual([null, 'SIGKILL']);
});
