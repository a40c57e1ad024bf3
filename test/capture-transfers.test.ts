import { expect, test } from 'vitest';
import { recordFaithfully } from './support.ts';

test('uploads keep their bytes and array type, however they are given', async () => {
  const recorded = await recordFaithfully(`
const data = buffer('data', 32);
const source = Float32Array.of(9, 1.5, 2.5, 9);
device.queue.writeBuffer(data, 0, source, 1, 2);
source.fill(3.5);
device.queue.writeBuffer(data, 8, source.subarray(3), 0, null);
device.queue.writeBuffer(data, 12, Float32Array.of(9, 4.5).buffer, 4);
device.queue.writeBuffer(data, 16, new Uint8Array(Float32Array.of(9, 9, 5.5, 9).buffer, 4), 4, 4);
await show(data, Float32Array);`);
  expect(await recorded.values('data', '--as', 'f32')).toEqual([1.5, 2.5, 3.5, 4.5, 5.5, 0, 0, 0]);
  expect(
    recorded
      .query("SELECT operation ->> 'arrayType' AS type FROM commands WHERE kind = 'upload'")
      .map(({ type }) => type),
  ).toEqual(['Float32Array', 'Float32Array', 'ArrayBuffer', 'Uint8Array']);
});

test('mapped writes, copies and clears', async () => {
  const recorded = await recordFaithfully(`
const data = device.createBuffer({ label: 'data', size: 32, usage: STORAGE | COPY_SRC | COPY_DST, mappedAtCreation: true });
new Uint32Array(data.getMappedRange(0, 8)).set([1, 2]);
new Uint32Array(data.getMappedRange(16)).set([5, 6, 7, 8]);
data.unmap();
const staging = device.createBuffer({ label: 'staging', size: 16, usage: MAP_WRITE | COPY_SRC });
for (const value of [40, 50]) {
  await staging.mapAsync(GPUMapMode.WRITE, 8);
  new Uint32Array(staging.getMappedRange(8, 8))[value === 40 ? 0 : 1] = value;
  staging.unmap();
}
const twin = buffer('twin', 32);
submit((encoder) => {
  encoder.copyBufferToBuffer(staging, 8, data, 8, 8);
  encoder.clearBuffer(data, 20, 4);
  encoder.copyBufferToBuffer(data, twin);
  encoder.clearBuffer(data, 28);
});
staging.destroy();
await show(data); await show(twin);`);
  expect(recorded.stdout).toBe('1,2,40,50,5,0,7,0\n1,2,40,50,5,0,7,8\n');
  for (const run of [recorded, recorded.light]) {
    expect(await run.values('data')).toEqual([1, 2, 40, 50, 5, 0, 7, 0]);
    expect(await run.values('twin')).toEqual([1, 2, 40, 50, 5, 0, 7, 8]);
  }
});

test('a mapping behaves as it does unrecorded', async () => {
  const recorded = await recordFaithfully(`
device.onuncapturederror = (event) => event.preventDefault();
const data = buffer('data', 16);
const staging = device.createBuffer({ size: 16, usage: MAP_READ | COPY_DST });
const addOne = kernel('add_one', ADD_ONE);
const work = () => {
  compute((pass) => addOne(pass, data).dispatchWorkgroups(1));
  submit((encoder) => encoder.copyBufferToBuffer(data, 0, staging, 0, 16));
};
const outcome = (promise) => promise.then(() => 'resolved', (error) => error.name);
work();
const order = [];
const mapping = staging.mapAsync(GPUMapMode.READ).then(() => order.push('map ' + staging.mapState));
console.log(staging.mapState, await outcome(staging.mapAsync(GPUMapMode.READ)));
await Promise.all([mapping, device.queue.onSubmittedWorkDone().then(() => order.push('done'))]);
console.log(order, await outcome(staging.mapAsync(GPUMapMode.READ)), staging.mapState, new Uint32Array(staging.getMappedRange()));
staging.unmap();
work();
await Promise.all([device.queue.onSubmittedWorkDone(), staging.mapAsync(GPUMapMode.READ)].map((wait, i) => wait.then(() => console.log(i))));
staging.unmap();
const aborted = outcome(staging.mapAsync(GPUMapMode.READ));
staging.unmap();
console.log(await aborted, staging.mapState, await outcome(staging.mapAsync(GPUMapMode.WRITE)), staging.mapState);
await show(data);`);
  expect(recorded.stdout).toContain("[ 'map mapped', 'done' ] OperationError mapped");
  expect(recorded.stdout).toContain('AbortError unmapped OperationError unmapped\n2,2,2,2');
});

test('textures and samplers are bound, and a copy out of a texture is recorded', async () => {
  const recorded = await recordFaithfully(`
const { TEXTURE_BINDING, STORAGE_BINDING } = GPUTextureUsage;
const input = device.createTexture({ label: 'input', size: [2, 1], format: 'rgba8unorm', usage: TEXTURE_BINDING | GPUTextureUsage.COPY_DST });
const output = device.createTexture({ label: 'output', size: { width: 2 }, format: 'r32uint', usage: STORAGE_BINDING | GPUTextureUsage.COPY_SRC });
device.queue.writeTexture({ texture: input }, Uint8Array.of(9, 9, 9, 9, 10, 0, 0, 0, 20, 0, 0, 0), { offset: 4 }, [2, 1]);
const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module: device.createShaderModule({ code: \`
  @group(0) @binding(0) var source: texture_2d<f32>;
  @group(0) @binding(1) var nearest: sampler;
  @group(0) @binding(2) var sink: texture_storage_2d<r32uint, write>;
  @compute @workgroup_size(2) fn sample(@builtin(local_invocation_index) i: u32) {
    let red = textureSampleLevel(source, nearest, vec2f(0.25 + 0.5 * f32(i), 0.5), 0.0).r;
    textureStore(sink, vec2u(i, 0), vec4u(u32(round(red * 255.0)) + 1u));
  }\` }) } });
const resources = [input.createView(), device.createSampler({ label: 'nearest' }), output];
const texels = buffer('texels', 8);
submit((encoder) => {
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: resources.map((resource, binding) => ({ binding, resource })) }));
  pass.dispatchWorkgroups(1);
  pass.end();
  encoder.copyTextureToBuffer({ texture: output }, { buffer: texels }, [2, 1]);
});
await show(texels);`);
  expect(recorded.stdout).toBe('11,21\n');
  expect(await recorded.values('texels')).toEqual([11, 21]);
  expect(await recorded.launch(0)).toMatchObject({
    bindings: [
      { kind: 'texture', typeName: 'texture_2d<f32>', resource: { label: 'input' }, range: null },
      { kind: 'sampler', resource: { label: 'nearest' } },
      { kind: 'storage-texture', access: 'write', resource: { label: 'output' } },
    ],
    barriers: [{ hazard: 'read-after-write', range: null, waitsOn: { description: 'writeTexture' } }],
  });
});

test('buffers that a render pass writes stay truthful, through a bundle too', async () => {
  const recorded = await recordFaithfully(`
const data = buffer('data', 16);
const module = device.createShaderModule({ code: \`@group(0) @binding(0) var<storage, read_write> pixels: atomic<u32>;
  @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return vec4f(f32(i / 2) * 4 - 1, f32(i % 2) * 4 - 1, 0, 1); }
  @fragment fn count() -> @location(0) vec4f { atomicAdd(&pixels, 1u); return vec4f(1); }\` });
const pipeline = device.createRenderPipeline({ layout: 'auto', vertex: { module }, fragment: { module, targets: [{ format: 'rgba8unorm' }] } });
const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: { buffer: data } }] });
const view = device.createTexture({ size: [4, 4], format: 'rgba8unorm', usage: GPUTextureUsage.RENDER_ATTACHMENT }).createView();
const draw = (target) => { target.setPipeline(pipeline); target.setBindGroup(0, group); target.draw(3); return target; };
const bundle = draw(device.createRenderBundleEncoder({ colorFormats: ['rgba8unorm'] })).finish();
const addOne = kernel('add_one', ADD_ONE);
for (const work of [draw, (pass) => pass.executeBundles([bundle])]) {
  submit((encoder) => {
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] });
    work(pass);
    pass.end();
  });
  compute((pass) => addOne(pass, data).dispatchWorkgroups(1));
}
await show(data);`);
  expect(recorded.stdout).toBe('34,2,2,2\n');
  expect(await recorded.values('data', '--before', 0)).toEqual([16, 0, 0, 0]);
  expect(await recorded.values('data', '--before', 1)).toEqual([33, 1, 1, 1]);
  expect((await recorded.launch(1)).barriers).toMatchObject([{ waitsOn: { description: 'render pass' } }]);
});

test("the program's own timestamps still span its whole pass", async () => {
  const recorded = await recordFaithfully(`
const timed = await (await navigator.gpu.requestAdapter()).requestDevice({ requiredFeatures: ['timestamp-query'] });
const querySet = timed.createQuerySet({ type: 'timestamp', count: 2 });
const stamps = timed.createBuffer({ label: 'stamps', size: 16, usage: QUERY_RESOLVE | COPY_SRC });
const staging = timed.createBuffer({ size: 16, usage: MAP_READ | COPY_DST });
const data = timed.createBuffer({ size: 16, usage: STORAGE });
const pipeline = timed.createComputePipeline({ layout: 'auto', compute: { module: timed.createShaderModule({ code: ADD_ONE }) } });
const encoder = timed.createCommandEncoder();
const pass = encoder.beginComputePass({ timestampWrites: { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 } });
pass.setPipeline(pipeline);
pass.setBindGroup(0, timed.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: { buffer: data } }] }));
for (let i = 0; i < 3; i++) pass.dispatchWorkgroups(1);
pass.end();
encoder.resolveQuerySet(querySet, 0, 2, stamps, 0);
encoder.copyBufferToBuffer(stamps, 0, staging, 0, 16);
timed.queue.submit([encoder.finish()]);
await staging.mapAsync(GPUMapMode.READ);
const [begin, end] = new BigUint64Array(staging.getMappedRange());
console.log(timed.features.has('timestamp-query'), end > begin);`);
  expect(recorded.stdout).toBe('true true\n');
  const [begin, end] = (await recorded.values('stamps', '--as', 'u64')).map(BigInt);
  const launches = await recorded.launches();
  expect(Number(end - begin)).toBeGreaterThanOrEqual(launches.reduce((sum, { durationNs }) => sum + durationNs, 0));
  expect(launches.map(({ durationNs }) => durationNs > 0)).toEqual([true, true, true]);
  expect(await recorded.light.values('stamps', '--as', 'u64')).toHaveLength(2);
});

test('what the recorder adds underneath cannot be seen', async () => {
  const recorded = await recordFaithfully(`
console.log(device.features.has('timestamp-query'), device.features.size, [...device.features], [...device.features.keys()]);
try { device.createQuerySet({ type: 'timestamp', count: 2 }); } catch (error) { console.log(error.name); }
class Descriptor { secret = 'hunter2'; self = this; get size() { return 16; } get usage() { return STORAGE; } get label() { return 'private'; } }
const hidden = device.createBuffer(new Descriptor());
console.log(hidden.usage, hidden.size, hidden.label, Reflect.ownKeys(hidden), device.createBuffer.name);
const target = buffer('target', 16);
device.pushErrorScope('validation');
submit((encoder) => encoder.copyBufferToBuffer(hidden, 0, target, 0, 16));
console.log((await device.popErrorScope()).message);
const pass = device.createCommandEncoder().beginComputePass({ label: 'mine' });
console.log(pass instanceof GPUComputePassEncoder, pass.label, typeof new Error().stack, Error.stackTraceLimit);`);
  expect(recorded.stdout).toMatch(/^false .*\nTypeError\n128 16 private/);
  expect(recorded.stdout).toContain("doesn't include BufferUsage::CopySrc");
  expect(recorded.query("SELECT descriptor FROM objects WHERE label = 'private'")).toEqual([
    { descriptor: '{"label":"private","size":16,"usage":128}' },
  ]);
});
