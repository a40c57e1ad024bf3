// The cpu backend's sampling and packed formats, against the adapter's.
import { beforeAll, expect, test as always } from 'vitest';
import { hasTestTools, isCi, LAVAPIPE } from '../scripts/test-tools.ts';
import { json, program, record, recordCommand } from './support.ts';

const test = always.skipIf(!isCi && !hasTestTools());

const LINEAR = { magFilter: 'linear', minFilter: 'linear', mipmapFilter: 'linear' };
const WRAPPED = { addressModeU: 'repeat', addressModeV: 'mirror-repeat', addressModeW: 'repeat' };
const DEPTH = { format: 'depth16unorm', type: 'texture_depth_2d' };
const CUBE = { type: 'texture_cube<f32>', size: [4, 4, 6], view: { dimension: 'cube' } };
const ARRAY = { type: 'texture_2d_array<f32>', size: [8, 4, 3] };
const VOLUME = { type: 'texture_3d<f32>', size: [4, 4, 4], dimension: '3d' };
const LEVELS = { size: [8, 8], levels: 4 };
const level = (at = 'p.xy', rest = '0') => `textureSampleLevel(t, s, ${at}, ${rest})`;
const loaded = (format, type = 'f32') => ({
  format,
  type: `texture_2d<${type}>`,
  call: 'textureLoad(t, vec2(i % 8, i / 16), 0)',
});

// `p` runs from -1 to 2, and `d` from -1 to 1. Neither comes close to the edge of a texel.
const CASES = {
  nearest: { call: level() },
  linear: { call: level(), sampler: LINEAR },
  'wrapped, nearest': { call: level(), sampler: WRAPPED },
  'wrapped, with an offset': { call: level('p.xy', '0, vec2(-3, 2)'), sampler: { ...LINEAR, ...WRAPPED } },
  'between levels': { ...LEVELS, call: level('p.xy', 'f32(i % 16) / 4 - 0.5'), sampler: LINEAR },
  'nearest level': { ...LEVELS, call: level('p.xy', 'f32(i % 4) + 0.25 * f32(i % 2) - 0.375') },
  'clamped levels of a view': {
    ...LEVELS,
    view: { baseMipLevel: 1 },
    call: level('p.xy', 'f32(i % 4)'),
    sampler: { ...LINEAR, lodMinClamp: 0.5, lodMaxClamp: 1 },
  },
  'magnified and minified': { ...LEVELS, call: level('p.xy', 'f32(i % 2)'), sampler: { minFilter: 'linear' } },
  gradient: { ...LEVELS, call: 'textureSampleGrad(t, s, p.xy, vec2(0, f32(1u << (i % 4)) / 8), vec2(0.01, 0))' },
  layers: { ...ARRAY, call: level('p.xy', 'i32(i % 5) - 1, 0'), sampler: LINEAR },
  volume: { ...VOLUME, call: level('p'), sampler: { ...LINEAR, ...WRAPPED } },
  cube: { ...CUBE, call: level('d') },
  'cube, over its edges': { ...CUBE, call: level('d'), sampler: LINEAR },
  'cube array': {
    type: 'texture_cube_array<f32>',
    size: [4, 4, 12],
    view: { dimension: 'cube-array' },
    call: level('d', 'i % 2, 0'),
  },
  'clamped to the edge': { call: 'textureSampleBaseClampToEdge(t, s, p.xy)', sampler: { ...LINEAR, ...WRAPPED } },
  gather: { call: 'textureGather(2, t, s, p.xy, vec2(1, 0))', sampler: WRAPPED },
  'gather of integers': { format: 'rgba8uint', type: 'texture_2d<u32>', call: 'textureGather(1u, t, s, p.xy)' },
  'depth, loaded': { ...DEPTH, call: 'textureLoad(t, vec2(i % 8, i / 16), 0)' },
  'depth, sampled': { ...DEPTH, call: level() },
  'depth, gathered': { ...DEPTH, call: 'textureGather(t, s, p.xy)' },
  'depth, compared': {
    ...DEPTH,
    call: 'textureSampleCompareLevel(t, s, p.xy, 0.5)',
    sampler: { ...LINEAR, compare: 'less' },
  },
  'depth, gathered and compared': {
    ...DEPTH,
    call: 'textureGatherCompare(t, s, p.xy, 0.4)',
    sampler: { compare: 'greater' },
  },
  rgb10a2unorm: loaded('rgb10a2unorm'),
  rgb10a2uint: loaded('rgb10a2uint', 'u32'),
  rg11b10ufloat: loaded('rg11b10ufloat'),
  rgb9e5ufloat: loaded('rgb9e5ufloat'),
};

const SOURCE = `
let seed = 1;
for (const [label, one] of Object.entries(${JSON.stringify(CASES)})) {
  const { call, format = 'rgba8unorm', type = 'texture_2d<f32>', size = [8, 4], levels = 1, dimension, view, sampler } = one;
  const texture = device.createTexture({ size, format, dimension, mipLevelCount: levels, usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST });
  for (let mipLevel = 0; mipLevel < levels; mipLevel++) {
    const [width, height] = size.map((length) => length >> mipLevel);
    const bytes = Uint8Array.from({ length: 1024 }, () => (seed = (seed * 48271) % 2147483647) >> 8);
    device.queue.writeTexture({ texture, mipLevel }, bytes, { bytesPerRow: width * (format.includes('16') ? 2 : 4), rowsPerImage: height }, [width, height, size[2] ?? 1]);
  }
  const code = \`@group(0) @binding(0) var<storage, read_write> out: array<vec4f>;
@group(0) @binding(1) var t: \${type}; @group(0) @binding(2) var s: \${sampler?.compare ? 'sampler_comparison' : 'sampler'};
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
  let p = (vec3f((vec3(i) * vec3(5u, 11u, 17u) + vec3(0u, 3u, 7u)) % 24) + vec3(0.25, 0.375, 0.125)) / 8 - 1;
  let d = (p - 0.5) / 1.5;
  _ = s;
  out[i] = vec4f(\${call});
}\`;
  const isFiltered = Object.values(sampler ?? {}).includes('linear');
  const sampleType = format.includes('depth') ? 'depth' : format.includes('uint') ? 'uint' : 'float';
  const viewDimension = view?.dimension ?? dimension ?? (size[2] ? '2d-array' : '2d');
  const slots = [{ buffer: { type: 'storage' } }, { texture: { sampleType, viewDimension } }, { sampler: { type: sampler?.compare ? 'comparison' : isFiltered ? 'filtering' : 'non-filtering' } }];
  const layout = device.createBindGroupLayout({ entries: slots.map((slot, binding) => ({ binding, visibility: GPUShaderStage.COMPUTE, ...slot })) });
  const pipeline = device.createComputePipeline({ label, layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }), compute: { module: device.createShaderModule({ code }) } });
  const resources = [{ buffer: buffer(label, 1024) }, texture.createView(view), device.createSampler(sampler)];
  compute((pass) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout, entries: resources.map((resource, binding) => ({ binding, resource })) }));
    pass.dispatchWorkgroups(1);
  });
}
await device.queue.onSubmittedWorkDone();`;

let recorded, run;
beforeAll(async () => {
  // SwiftShader filters over a cube's edges in a way of its own.
  recorded = await recordCommand([process.execPath, program(SOURCE)], [], { env: LAVAPIPE });
  expect(await recorded.errors()).toEqual([]);
  ({ run } = await json('replay', recorded.trace, '--backend', 'cpu'));
});

test.for(Object.keys(CASES))('%s', async (label) => {
  const [adapter, cpu] = (await Promise.all([1, run].map((id) => recorded.values(label, '--run', id)))).map((values) =>
    values.flat(),
  );
  expect(new Set(adapter).size).toBeGreaterThan(1);
  // A GPU keeps 8 bits of a weight.
  const far = cpu.flatMap((value, i) =>
    value === adapter[i] || Math.abs(value - adapter[i]) < 1 / 128 ? [] : [[i, value, adapter[i]]],
  );
  expect(far).toEqual([]);
});

test('a kernel that samples is checked like any other', async () => {
  expect(await json('check', recorded.trace)).toMatchObject({ unchecked: [] });
  const { trace } = await record(
    program(`
const image = device.createTexture({ size: [2, 1], format: 'r8unorm', usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST });
device.queue.writeTexture({ texture: image }, Uint8Array.of(0, 255), {}, [2, 1]);
const code = \`@group(0) @binding(0) var<storage, read_write> lit: u32; @group(0) @binding(1) var t: texture_2d<f32>; @group(0) @binding(2) var s: sampler;
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) { if (textureSampleLevel(t, s, vec2(f32(i) / 8, 0), 0).r > 0.5) { lit += 1; } }\`;
const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module: device.createShaderModule({ code }) } });
const entries = [{ buffer: buffer('lit', 4) }, image.createView(), device.createSampler()].map((resource, binding) => ({ binding, resource }));
compute((pass) => { pass.setPipeline(pipeline); pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries })); pass.dispatchWorkgroups(1); });
await device.queue.onSubmittedWorkDone();`),
  );
  expect(await json('check', trace)).toMatchObject({
    findings: [{ kind: 'storage-race', variable: 'lit' }],
    unchecked: [],
  });
});
