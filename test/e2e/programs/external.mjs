// Reads an external texture, which the cpu backend cannot.
import { buffer, device, run } from './gpu.mjs';

const code = `@group(0) @binding(0) var<storage, read_write> color: vec4f;
@group(0) @binding(1) var image: texture_external;
@compute @workgroup_size(1)
fn main() { color = textureLoad(image, vec2(0)); }`;
const image = device.createTexture({ size: [1, 1], format: 'rgba8unorm', usage: GPUTextureUsage.TEXTURE_BINDING });
const resources = [{ buffer: buffer('color', new Float32Array(4)) }, image.createView()];
const module = device.createShaderModule({ code });
const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
const entries = resources.map((resource, binding) => ({ binding, resource }));
await run((pass) => {
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(1);
});
