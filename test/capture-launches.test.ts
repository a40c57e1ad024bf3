import { expect, test } from 'vitest';
import { example, json, program, record, recordFaithfully } from './support.ts';

test('each launch of one pass has its own contents, time, site and barriers', async () => {
  const recorded = await recordFaithfully(`
const data = buffer('data', Uint32Array.of(10, 20, 30, 40));
const addOne = kernel('add_one', ADD_ONE);
compute((pass) => {
  addOne(pass, data).dispatchWorkgroups(1);
  pass.pushDebugGroup('outer'); pass.pushDebugGroup('inner');
  pass.dispatchWorkgroups(1);
  pass.popDebugGroup(); pass.insertDebugMarker('mark');
  pass.dispatchWorkgroups(1, 1, 1);
  pass.popDebugGroup();
});
await show(data);`);
  expect(recorded.stdout).toBe('13,23,33,43\n');
  expect(await recorded.values('data', '--before', 0)).toEqual([10, 20, 30, 40]);
  expect(await recorded.values('data', '--before', 2)).toEqual([12, 22, 32, 42]);
  expect(await recorded.values('data', '--after', 2)).toEqual([13, 23, 33, 43]);
  expect(await recorded.values('data readback')).toEqual([13, 23, 33, 43]);

  const launches = await Promise.all([0, 1, 2].map((n) => recorded.launch(n)));
  expect(launches.map(({ site }) => [site.frame.file, site.frame.line])).toEqual(
    [5, 7, 9].map((line) => [recorded.file, line]),
  );
  expect(launches.map(({ debugGroups }) => debugGroups)).toEqual([[], ['outer', 'inner'], ['outer']]);
  expect(launches.map(({ barriers }) => barriers.map(({ waitsOn }) => waitsOn.description))).toEqual([
    ['upload to data'],
    ['launch 0 (add_one)'],
    ['launch 1 (add_one)'],
  ]);
  for (const launch of launches) {
    expect(launch.durationNs).toBeGreaterThan(0);
    expect(launch.startNs).toBeGreaterThanOrEqual(launch.submit.timeNs);
  }
  expect(launches[1]).toMatchObject({
    grid: [1, 1, 1],
    workgroupSize: [4, 1, 1],
    bindings: [{ name: 'data', typeName: 'array<u32>', access: 'read-write', range: { offset: 0, size: 16 } }],
  });
  expect(await recorded.run()).toMatchObject({
    complete: true,
    launches: 3,
    barriers: 4,
    waits: 1,
    withoutContents: 0,
    withoutTime: 0,
  });
  expect(await recorded.light.run()).toMatchObject({ launches: 3, barriers: 4, withoutContents: 3, withoutTime: 3 });
});

test('launches are numbered as submitted, and those never submitted never run', async () => {
  const recorded = await recordFaithfully(`
const data = buffer('data', Uint32Array.of(1));
const make = (name, body) => {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  kernel(name, '@group(0) @binding(0) var<storage, read_write> x: u32; @compute @workgroup_size(1) fn f() {' + body + '}')(pass, data).dispatchWorkgroups(1);
  pass.end();
  return encoder.finish();
};
const [triple, , addFive] = [make('triple', 'x *= 3u;'), make('never', 'x = 0u;'), make('add_five', 'x += 5u;')];
device.queue.submit([addFive]);
await show(data);
device.queue.submit([triple]);
await show(data);`);
  expect(recorded.stdout).toBe('6\n18\n');
  expect((await recorded.launches()).map(({ kernel }) => kernel)).toEqual(['add_five', 'triple']);
  expect([await recorded.values('data', '--after', 0), await recorded.values('data', '--after', 1)]).toEqual([
    [6],
    [18],
  ]);
  expect((await recorded.launch(1)).encodedNs).toBeLessThan((await recorded.launch(0)).encodedNs);
  expect((await recorded.run()).unsubmitted).toBe(1);
  expect(recorded.query("SELECT count(*) AS n FROM calls WHERE name = 'dispatchWorkgroups'")).toEqual([{ n: 3 }]);
});

test('explicit layouts, dynamic offsets, overrides and async pipelines', async () => {
  const recorded = await recordFaithfully(`
const arena = device.createBuffer({ label: 'arena', size: 1024, usage: STORAGE });
const spare = buffer('spare', 16);
const dynamic = { type: 'storage', hasDynamicOffset: true };
const layout = device.createBindGroupLayout({ entries: [
  { binding: 5, visibility: 4, buffer: dynamic }, { binding: 1, visibility: 4, buffer: dynamic },
  { binding: 7, visibility: 4, buffer: { type: 'storage' } }] });
const module = device.createShaderModule({ code: \`const SECOND = 5; override step: u32; @id(3) override base = 0u;
  @group(0) @binding(1) var<storage, read_write> first: u32;
  @group(0) @binding(SECOND) var<storage, read_write> second: u32;
  @compute @workgroup_size(1) fn main() { first += step; second += base; }\` });
const pipeline = await device.createComputePipelineAsync({
  layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }), compute: { module, constants: { step: 2, 3: 100 } } });
pipeline.label = 'late name';
const word = { buffer: arena, size: 4 };
const group = device.createBindGroup({ layout, entries: [{ binding: 1, resource: word }, { binding: 5, resource: word }, { binding: 7, resource: spare }] });
compute((pass) => {
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group, [0, 256]);
  pass.dispatchWorkgroups(1);
  pass.setBindGroup(0, group, Uint32Array.of(9, 256, 768, 9), 1, 2);
  pass.dispatchWorkgroups(1);
  pass.dispatchWorkgroups(1);
});
await device.queue.onSubmittedWorkDone();
console.log(arena.usage === STORAGE);`);
  expect(recorded.stdout).toBe('true\n');
  const words = async (launch) => (await recorded.values('arena', '--after', launch)).filter((_, i) => i % 64 === 0);
  expect([await words(0), await words(2)]).toEqual([
    [2, 100, 0, 0],
    [2, 104, 0, 200],
  ]);
  expect(await recorded.launch(1)).toMatchObject({
    kernel: 'late name',
    overrides: { step: 2, 3: 100 },
    bindings: [
      { binding: 1, name: 'first', range: { offset: 256, size: 4 } },
      { binding: 5, name: 'second', range: { offset: 768, size: 4 } },
      { binding: 7, name: null },
    ],
    barriers: [{ hazard: 'read-after-write', range: { offset: 256, size: 4 }, waitsOn: { launch: 0 } }],
  });
  expect((await recorded.run()).withoutContents).toBe(0);
});

test('immediates survive the splitting of a pass', async () => {
  const recorded = await recordFaithfully(`
const data = buffer('data', 4);
const add = kernel('add', \`requires immediate_address_space; var<immediate> amount: vec2u;
  @group(0) @binding(0) var<storage, read_write> x: u32; @compute @workgroup_size(1) fn add() { x += amount.x * amount.y; }\`);
compute((pass) => {
  add(pass, data).setImmediates(0, Uint32Array.of(2, 3));
  pass.dispatchWorkgroups(1);
  pass.setImmediates(4, Uint32Array.of(0, 10), 1);
  pass.dispatchWorkgroups(1);
  pass.dispatchWorkgroups(1);
});
await show(data);`);
  expect(recorded.stdout).toBe('46\n');
  expect(await recorded.values('data', '--after', 1)).toEqual([26]);
});

test('an indirect launch shows the grid that the GPU computed', async () => {
  const recorded = await record(example('particles'));
  const [landed] = await recorded.values('landed', '--before', 5);
  expect(landed).toBe(586);
  const bounce = await recorded.launch(5);
  expect(bounce).toMatchObject({
    kernel: 'bounce',
    grid: null,
    indirect: { buffer: { label: 'grid' }, grid: [10, 1, 1] },
  });
  expect(bounce.barriers.map(({ resource, waitsOn }) => [resource.label, waitsOn.launch])).toContainEqual(['grid', 4]);
});

test('several devices keep their own queues', async () => {
  const recorded = await recordFaithfully(`
const other = await (await navigator.gpu.requestAdapter()).requestDevice({ label: 'other' });
const theirs = other.createBuffer({ label: 'theirs', size: 16, usage: STORAGE });
const pipeline = other.createComputePipeline({ layout: 'auto', compute: { module: other.createShaderModule({ code: ADD_ONE }) } });
const encoder = other.createCommandEncoder();
const pass = encoder.beginComputePass();
pass.setPipeline(pipeline);
pass.setBindGroup(0, other.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: { buffer: theirs } }] }));
pass.dispatchWorkgroups(1); pass.dispatchWorkgroups(1); pass.end();
const ours = buffer('ours', Uint32Array.of(7, 7, 7, 7));
compute((pass) => kernel('add_one', ADD_ONE)(pass, ours).dispatchWorkgroups(1));
other.queue.submit([encoder.finish()]);
await Promise.all([show(ours), other.queue.onSubmittedWorkDone()]);
theirs.destroy(); other.destroy();
console.log((await other.lost).reason);`);
  expect(recorded.stdout).toBe('8,8,8,8\ndestroyed\n');
  expect(await recorded.values('theirs')).toEqual([2, 2, 2, 2]);
  const run = await recorded.run();
  expect(run).toMatchObject({ errors: 0, withoutTime: 0, devices: [{ label: '' }, { label: 'other' }] });
  expect(run.devices[0].features).not.toContain('timestamp-query');
});

test('a buffer larger than a page of scratch memory is whole, and its unchanged parts are stored once', async () => {
  const recorded = await record(
    program(`
const data = buffer('data', Uint32Array.from({ length: 2_500_000 }, (_, i) => Math.imul(i, 2654435761)));
const small = buffer('small', 16);
const addOne = kernel('add_one', ADD_ONE);
compute((pass) => { for (const target of [small, data, small, data]) addOne(pass, target).dispatchWorkgroups(1); });
await device.queue.onSubmittedWorkDone();`),
  );
  const values = await recorded.values('data');
  expect(values.length).toBe(2_500_000);
  expect(values.findIndex((value, i) => value !== (Math.imul(i, 2654435761) + (i < 4 ? 2 : 0)) >>> 0)).toBe(-1);
  expect((await json('info', recorded.trace)).bytes).toBeLessThan(12_000_000);
});

test('past the budget, launches are recorded without their output', async () => {
  const recorded = await record(
    program(`
const data = buffer('data', 400 * 1024);
const addOne = kernel('add_one', ADD_ONE);
compute((pass) => { for (let i = 0; i < 4; i++) addOne(pass, data).dispatchWorkgroups(1); });
await device.queue.onSubmittedWorkDone();`),
    ['--budget', 1],
  );
  expect(await recorded.run()).toMatchObject({ launches: 4, withoutContents: 2, withoutTime: 0 });
  expect(await json('dump', recorded.trace, '--buffer', 'data', '--after', 1, '--count', 1)).toMatchObject({
    values: [2],
    source: 'recorded',
  });
});

test('a program that never waits loses contents, not launches, and the ones it keeps are right', async () => {
  const recorded = await record(
    program(`
const data = buffer('data', 128 * 1024);
const addOne = kernel('add_one', ADD_ONE);
for (let i = 0; i < 800; i++) compute((pass) => addOne(pass, data).dispatchWorkgroups(1));
await device.queue.onSubmittedWorkDone();
compute((pass) => addOne(pass, data).dispatchWorkgroups(1));`),
  );
  const run = await recorded.run();
  expect(run).toMatchObject({ launches: 801, withoutTime: 0, complete: true });
  expect(run.withoutContents).toBeGreaterThan(200);
  expect(run.withoutContents).toBeLessThan(500);
  expect(await recorded.values('data', '--after', 39, '--count', 1)).toEqual([40]);
  expect(await recorded.values('data', '--count', 1)).toEqual([801]);
});

test('more launches than one query set holds are all timed', async () => {
  const recorded = await record(
    program(`
const data = buffer('data', 16);
compute((pass) => { kernel('add_one', ADD_ONE)(pass, data); for (let i = 0; i < 5000; i++) pass.dispatchWorkgroups(1); });
await show(data);`),
  );
  expect(recorded.stdout).toBe('5000,5000,5000,5000\n');
  expect(await recorded.run()).toMatchObject({ withoutTime: 0, withoutContents: 0 });
  expect(await recorded.values('data', '--after', 4096)).toEqual([4097, 4097, 4097, 4097]);
});

test('a layout that is taken back from a pipeline keeps its dynamic offsets', async () => {
  const { trace, values, launch } = await recordFaithfully(`
const data = buffer('data', 272);
const entries = [{ binding: 0, visibility: GPUShaderStage.COMPUTE, buffer: { type: 'storage', hasDynamicOffset: true } }];
const layout = device.createPipelineLayout({ bindGroupLayouts: [device.createBindGroupLayout({ entries })] });
const descriptor = { layout, compute: { module: device.createShaderModule({ code: ADD_ONE }) } };
const first = device.createComputePipeline(descriptor);
const derived = device.createPipelineLayout({ bindGroupLayouts: [first.getBindGroupLayout(0)] });
for (const pipeline of [first, await device.createComputePipelineAsync({ ...descriptor, layout: derived })]) {
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: { buffer: data, size: 16 } }] });
  compute((pass) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group, [256]);
    pass.dispatchWorkgroups(1);
  });
}
await show(data);`);
  for (const number of [0, 1]) {
    expect((await launch(number)).bindings).toMatchObject([{ range: { offset: 256, size: 16 } }]);
    expect(await values('data', '--after', number, '--start', 64)).toEqual(Array(4).fill(number + 1));
  }
  const small = (await json('reduce', trace, '--launch', 1)).path;
  for (const args of [[trace, '--backend', 'cpu'], [small]])
    expect(await json('replay', ...args)).toMatchObject({ matchesRecording: true });
});
