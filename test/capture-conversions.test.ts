// Arguments that WebGPU converts, and layouts that it shares. The trace must hold what ran.
import { expect, test } from 'vitest';
import { ADD_ONE, json, program, record, recordFaithfully, write } from './support.ts';

const EXPLICIT = `
const slot = (binding, hasDynamicOffset) => ({ binding, visibility: GPUShaderStage.COMPUTE, buffer: { type: 'storage', hasDynamicOffset } });
const layout = device.createPipelineLayout({ bindGroupLayouts: [device.createBindGroupLayout({ entries: [slot(0, true), slot(1, false)] })] });
const [first, second] = ['first', 'second'].map((label) => device.createComputePipeline({ label, layout, compute: { module: device.createShaderModule({ code: ADD_ONE }) } }));
const resources = [{ buffer: data, size: 16 }, buffer('unused', 4)];
const group = device.createBindGroup({ layout: first.getBindGroupLayout(0), entries: resources.map((resource, binding) => ({ binding, resource })) });
const run = (pipeline, offset) => compute((pass) => { pass.setPipeline(pipeline); pass.setBindGroup(0, group, [offset]); pass.dispatchWorkgroups(1); });`;

const recordWith = (source) => record(program(`const data = buffer('data', 272);\n${source}\nawait show(data);`));

test.each([
  [
    'code in a Buffer',
    `compute((pass) => kernel('k', Buffer.from(ADD_ONE))(pass, data).dispatchWorkgroups(1));`,
    0,
    [1, 1, 1, 1],
  ],
  ['a null count', `compute((pass) => kernel('k', ADD_ONE)(pass, data).dispatchWorkgroups(1, null));`, 0, [0, 0, 0, 0]],
  [
    'an inherited override',
    `compute((pass) => kernel('k', 'override k = 1u;' + ADD_ONE.replace('1u', 'k'), Object.create({ k: 7 }))(pass, data).dispatchWorkgroups(1));`,
    0,
    [7, 7, 7, 7],
  ],
  ['a fractional dynamic offset', `${EXPLICIT} run(first, 513 / 2);`, 64, [1, 1, 1, 1]],
  ["another pipeline's explicit layout", `${EXPLICIT} run(second, 0);`, 0, [1, 1, 1, 1]],
  [
    'a fractional texture copy',
    `const texture = device.createTexture({ size: [4.5, 2], format: 'r32uint', usage: 6 });
device.queue.writeTexture({ texture, origin: [1.5, 0.5] }, Uint32Array.of(5, 6, 7, 8), { bytesPerRow: 8 }, [2.5, 2.5]);
const code = ADD_ONE.replace('1u', 'textureLoad(image, vec2(id.x, 1), 0).x') + '@group(0) @binding(1) var image: texture_2d<u32>;';
const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module: device.createShaderModule({ code }) } });
const entries = [data, texture.createView()].map((resource, binding) => ({ binding, resource }));
compute((pass) => { pass.setPipeline(pipeline); pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries })); pass.dispatchWorkgroups(1); });`,
    0,
    [0, 7, 8, 0],
  ],
])('%s is recorded and replayed as it ran', async (_, source, start, expected) => {
  const { trace, values } = await recordWith(source);
  expect(await values('data', '--after', 0, '--start', start, '--count', 4)).toEqual(expected);
  for (const backend of ['webgpu', 'cpu'])
    expect(await json('replay', trace, '--backend', backend)).toMatchObject({ matchesRecording: true });
  expect((await json('check', trace)).unchecked).toEqual([]);
});

test('a kernel with an explicit layout can be edited', async () => {
  const { trace } = await recordWith(`${EXPLICIT} run(first, 256);`);
  const edit = `first=${write('.wgsl', `${ADD_ONE} // edited`)}`;
  expect(await json('replay', trace, '--shader', edit)).toMatchObject({ matchesRecording: true });
});

test('an indirect launch that WebGPU skips is a finding', async () => {
  const { trace } = await recordWith(
    `compute((pass) => kernel('k', ADD_ONE)(pass, data).dispatchWorkgroupsIndirect(buffer('grid', Uint32Array.of(70000, 1, 1)), 0));`,
  );
  expect((await json('check', trace)).findings).toContainEqual(
    expect.objectContaining({
      kind: 'validation-error',
      launch: 0,
      message: expect.stringContaining('70,000 x 1 x 1'),
    }),
  );
});

test('an iterator given as a sequence fares as it does unrecorded', async () => {
  const { stdout } = await recordFaithfully(`
for (const attempt of [
  () => device.queue.submit([device.createCommandEncoder().finish()].values()),
  () => device.createBindGroupLayout({ entries: new Set() }),
  () => device.createTexture({ size: [2, 2].values(), format: 'r32uint', usage: 6 }),
  async () => (await navigator.gpu.requestAdapter()).requestDevice({ requiredFeatures: adapter.features }),
]) console.log(await Promise.resolve().then(attempt).then(() => 'taken', (error) => error.name));`);
  expect(stdout.trim().split('\n')).toHaveLength(4);
});
