import { expect, test } from 'vitest';
import { engine, json, program, record } from './support.ts';

const SOURCE = `
const usage = GPUTextureUsage.STORAGE_BINDING | GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT;
const field = device.createTexture({ size: [8, 4, 2], mipLevelCount: 2, format: 'r32float', usage });
const at = (mipLevel, ...origin) => ({ texture: field, mipLevel, origin });
device.queue.writeTexture(at(1, 1, 0, 1), Float32Array.of(9, 1, 2, 9, 3, 4), { offset: 4, bytesPerRow: 12 }, [2, 2]);
const staged = buffer('staged', Float32Array.of(0, 5));
submit((encoder) => {
  encoder.copyBufferToTexture({ buffer: staged, offset: 4 }, at(1, 2, 1, 1), [1, 1]);
  encoder.copyTextureToTexture(at(1, 0, 0, 1), at(0, 4, 2, 0), [4, 2]);
});
const code = \`@group(0) @binding(0) var field: texture_storage_2d<r32float, write>;
@group(0) @binding(1) var<storage> staged: array<f32>;
@compute @workgroup_size(1) fn main() { textureStore(field, vec2(1, 1), vec4f(staged[1] / staged[0])); }\`;
const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module: device.createShaderModule({ code }) } });
const view = field.createView({ dimension: '2d', baseMipLevel: 1, mipLevelCount: 1, baseArrayLayer: 1 });
const entries = [view, { buffer: staged }].map((resource, binding) => ({ binding, resource }));
compute((pass) => {
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(1);
});
submit((encoder) => encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] }).end());
await device.queue.onSubmittedWorkDone();`;

async function recordField(flags = []) {
  const { trace, launch } = await record(program(SOURCE), flags);
  const [bound] = (await launch(0)).bindings;
  const side = (at, run) => ({ trace, texture: bound.resource.id, moment: { run, at, launch: 0 } });
  const diff = (right = 'after', run = 1) => ({
    left: side('before', run),
    right: side(right, run),
    level: 1,
    layer: 1,
  });
  return { trace, bound, diff };
}

const texelsOf = (diff, side, x = 0, y = 0) =>
  Promise.all(
    [0, 1, 2, 3, 4, 5, 6, 7].map(async (i) => {
      const values = await engine.call('getTexel', { ...diff, texel: { x: x + (i % 4), y: y + (i >> 2) } });
      return values[side]?.channels[0] ?? '?';
    }),
  ).then((texts) => texts.join(' '));

test('a level is pieced together from uploads, copies and launches, in a replay too', async () => {
  const { trace, bound, diff } = await recordField();
  expect(bound.view).toEqual({ level: 1, layer: 1 });
  await json('replay', trace);
  for (const run of [1, 2]) {
    expect(await texelsOf(diff('after', run), 'left')).toBe('0 1 2 0 0 3 5 0');
    expect(await texelsOf(diff('after', run), 'right')).toBe('0 1 2 0 0 Infinity 5 0');
    expect(await texelsOf({ ...diff('after', run), level: 0, layer: 0 }, 'right', 4, 2)).toBe('0 1 2 0 0 3 5 0');
  }

  // One cell for each 2 × 2 texels, of which the infinity is not the first.
  const window = { x: 0, y: 0, width: 4, height: 2 };
  const { left, right, difference } = await engine.call('getTexturePictures', { ...diff(), window, cells: 2 });
  const colors = ({ rgba }) => Buffer.from(rgba, 'base64').toString('hex');
  expect([left, right, difference].map(colors)).toEqual(['000000ffffffffff', 'ff00ffffffffffff', 'ff00ffff000000ff']);
  expect(right).toMatchObject({ min: 0, max: 2, tally: { infinite: 1, firstNonFinite: 5 } });
});

test('what was drawn or not recorded is missing, until a replay supplies it', async () => {
  const { trace, diff } = await recordField(['--light']);
  const summary = (right?) => engine.call('getTextureSummary', diff(right));
  expect(await summary()).toEqual({ changed: 0, missing: 8, next: null, left: 'recorded', right: 'missing' });
  await json('replay', trace);
  expect(await summary()).toEqual({
    changed: 1,
    missing: 0,
    next: { x: 1, y: 1 },
    left: 'recorded',
    right: 'replayed',
  });
  expect(await summary('end')).toMatchObject({ missing: 8, right: 'missing' });
});

test('a query that is cancelled stops reading', async () => {
  const { trace, launch } = await record(
    program(`const add = kernel('add_one', ADD_ONE);
compute((pass) => add(pass, buffer('data', 4_000_000)).dispatchWorkgroups(1));
await device.queue.onSubmittedWorkDone();`),
  );
  const [left, right] = ['before', 'after'].map((at) => ({ run: 1, at, launch: 0 }));
  const diff = { trace, buffer: (await launch(0)).bindings[0].resource.id, offset: 0, size: 4_000_000, left, right };
  const view = { as: 'scalar', scalar: 'u32' };
  const [{ name: channel }] = await engine.call('listChannels', { ...diff, view });
  const plot = { ...diff, view, series: ['right'], channel, bins: 2 };
  const [cancelled, kept] = ['a', 'b'].map((ticket) => engine.call('getHistograms', { ...plot, ticket }));
  await new Promise(setImmediate);
  await engine.call('cancelQuery', { ticket: 'a' });
  await expect(cancelled).rejects.toThrow('Cancelled.');
  expect((await kept)[0].tally.finite.max).toBe(1);
});
