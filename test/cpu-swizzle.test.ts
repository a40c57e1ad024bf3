import { expect, test } from 'vitest';
import { json, program, record } from './support.ts';

const SOURCE = `
const FEATURE = 'texture-component-swizzle';
const own = await navigator.gpu.requestAdapter();
if (!own.features.has(FEATURE)) process.exit(0);
const gpu = await own.requestDevice({ requiredFeatures: [FEATURE] });
const out = gpu.createBuffer({ label: 'out', size: 1024, usage: STORAGE });
const code = \`@group(0) @binding(0) var image: texture_2d<u32>;
@group(0) @binding(1) var<storage, read_write> out: vec4u;
@compute @workgroup_size(1) fn main() { out = textureLoad(image, vec2(0, 0), 0); }\`;
const pipeline = gpu.createComputePipeline({ layout: 'auto', compute: { module: gpu.createShaderModule({ code }) } });
const encoder = gpu.createCommandEncoder();
const pass = encoder.beginComputePass();
pass.setPipeline(pipeline);
[['rgba8uint', 'abgr'], ['rgba8uint', 'g01g'], ['rg8uint', 'abgr'], ['rgba8uint']].forEach(([format, swizzle], i) => {
  const texture = gpu.createTexture({ size: [1, 1], format, usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST });
  gpu.queue.writeTexture({ texture }, Uint8Array.of(10, 20, 30, 40), {}, [1, 1]);
  const resources = [texture.createView({ swizzle }), { buffer: out, offset: 256 * i, size: 16 }];
  const entries = resources.map((resource, binding) => ({ binding, resource }));
  pass.setBindGroup(0, gpu.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(1);
});
pass.end();
gpu.queue.submit([encoder.finish()]);
await gpu.queue.onSubmittedWorkDone();`;

test("a view's swizzle applies after a missing channel gets its default, as on the adapter", async ({ skip }) => {
  const { trace, values, launches } = await record(program(SOURCE));
  skip((await launches()).length === 0, 'The adapter has no texture-component-swizzle.');
  const { run } = await json('replay', trace, '--backend', 'cpu');
  for (const id of [1, run]) {
    const words = await values('out', '--run', id);
    expect([0, 64, 128, 192].map((at) => words.slice(at, at + 4))).toEqual([
      [40, 30, 20, 10],
      [20, 0, 1, 20],
      [1, 0, 20, 10],
      [10, 20, 30, 40],
    ]);
  }
});
