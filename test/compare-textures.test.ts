import { beforeAll, expect, test } from 'vitest';
import { json, program, record, recordFaithfully, write } from './support.ts';

const paint = (format, texel) => `@group(0) @binding(0) var<uniform> shade: vec4f;
@group(0) @binding(1) var image: texture_storage_2d<${format}, write>;
@compute @workgroup_size(5, 3) fn main(@builtin(local_invocation_id) id: vec3u) { textureStore(image, id.xy, ${texel}); }`;
const SHADED = paint('rgba8unorm', 'shade * f32(id.x * id.y) / 8');

/** Paints level 1, which is 5 by 3. */
const painter = (shade, format = 'rgba8unorm', code = SHADED) => `
const image = device.createTexture({ label: 'canvas', size: [10, 6], mipLevelCount: 2, format: '${format}', usage: GPUTextureUsage.STORAGE_BINDING });
const pipeline = device.createComputePipeline({ label: 'paint', layout: 'auto', compute: { module: device.createShaderModule({ code: ${JSON.stringify(code)} }) } });
const resources = [{ buffer: buffer('shade', Float32Array.of(${shade})) }, image.createView({ baseMipLevel: 1 })];
compute((pass) => {
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: resources.map((resource, binding) => ({ binding, resource })) }));
  pass.dispatchWorkgroups(1);
});
await device.queue.onSubmittedWorkDone();`;

let first;
beforeAll(async () => ({ trace: first } = await record(program(painter([1, 1, 0, 1])))));

test('a texture that differs is named with its texel and the input behind it', async () => {
  const { trace } = await record(program(painter([1, 1, 8, 1])));
  expect(await json('compare', first, trace)).toMatchObject({
    equal: false,
    launches: { differing: 1, uncompared: 0 },
    firstDivergence: {
      launch: 0,
      buffer: 'canvas',
      cause: 'input',
      explanation: expect.stringMatching(/after launch 0 \(paint\): image\(1, 1\)\.b is 0 in .* and 1 in /),
    },
  });
});

test('replays keep textures too, and one step of rounding is allowed between unlike runs only', async () => {
  for (const backend of ['webgpu', 'cpu']) {
    const { run } = await json('replay', first, '--backend', backend);
    expect(await json('compare', first, 1, run), backend).toMatchObject({ equal: true, unchecked: [] });
  }
  const brighter = async (steps, ...flags) => {
    const code = write('.wgsl', SHADED.replace('/ 8', `/ 8 + vec4f(0, 0, ${steps}.0 / 255, 0)`));
    const { run } = await json('replay', first, '--shader', `paint=${code}`);
    return (await json('compare', first, 1, run, ...flags)).equal;
  };
  expect([await brighter(1), await brighter(2), await brighter(1, '--tolerance', 0)]).toEqual([true, false, false]);
});

test('integers are compared exactly, with their sign', async () => {
  const code = paint('rg32sint', 'vec4i(shade)');
  const [left, right] = await Promise.all(
    [-5, -6].map((value) => record(program(painter([7, value, 0, 0], 'rg32sint', code)))),
  );
  const { firstDivergence } = await json('compare', left.trace, right.trace);
  expect(firstDivergence.explanation).toMatch(/image\(0, 0\)\.g is -5 in .* and -6 in /);
});

test('the program cannot tell that its texture can be copied', async () => {
  const { stdout } = await recordFaithfully(`${painter([1, 1, 0, 1])}
const other = device.createTexture({ size: [10, 6], format: 'rgba8unorm', usage: GPUTextureUsage.COPY_DST });
console.log(image.usage);
for (const copy of [
  (encoder) => encoder.copyTextureToBuffer({ texture: image }, { buffer: buffer('out', 4096), bytesPerRow: 256 }, [1, 1]),
  (encoder) => encoder.copyTextureToTexture({ texture: image }, { texture: other }, [1, 1]),
]) {
  device.pushErrorScope('validation');
  const encoder = device.createCommandEncoder();
  copy(encoder);
  encoder.finish();
  console.log((await device.popErrorScope()).message.split('\\n')[0]);
}`);
  expect(stdout).toMatch(/^8\n(.*"canvas".*CopySrc.*\n){2}$/);
});
