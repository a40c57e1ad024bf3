// Inverts a patch of a 600 × 400 gradient, 100 texels wide or as the argument says. Neither texture has a label.
import { device, run } from './gpu.mjs';

const size = [600, 400];
const { TEXTURE_BINDING, STORAGE_BINDING, COPY_SRC, COPY_DST } = GPUTextureUsage;
const [photo, image] = [TEXTURE_BINDING | COPY_SRC, STORAGE_BINDING].map((usage) =>
  device.createTexture({ size, format: 'rgba8unorm', usage: usage | COPY_DST }),
);
const texels = new Uint8Array(4 * 600 * 400);
for (let i = 0; i < 600 * 400; i++) texels.set([(i % 600) % 256, Math.floor(i / 600) % 256, 51, 255], 4 * i);
device.queue.writeTexture({ texture: photo }, texels, { bytesPerRow: 2400 }, size);
const encoder = device.createCommandEncoder();
encoder.copyTextureToTexture({ texture: photo }, { texture: image }, size);
device.queue.submit([encoder.finish()]);

const code = `@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(1) var image: texture_storage_2d<rgba8unorm, write>;
@compute @workgroup_size(1, 50)
fn invert(@builtin(global_invocation_id) id: vec3u) {
  let at = id.xy + vec2u(255, 102);
  textureStore(image, at, vec4f(1 - textureLoad(photo, at, 0).rgb, 1));
}`;
const pipeline = device.createComputePipeline({
  layout: 'auto',
  compute: { module: device.createShaderModule({ code }) },
});
const entries = [photo, image].map((texture, binding) => ({ binding, resource: texture.createView() }));
await run((pass) => {
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(Number(process.argv[2] ?? 100));
});
