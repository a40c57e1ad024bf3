// What the cpu backend does that no GPU can be asked to, through the command line.
import { beforeAll, describe, expect, test } from 'vitest';
import { example, json, kernelscope, program, record, recordCommand, write } from './support.ts';

const OUT = '@group(0) @binding(0) var<storage, read_write> out';
const MAIN = `fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u,
  @builtin(global_invocation_id) id: vec3u`;

/** The body starts on line 3. */
function shader(body, { type = 'atomic<u32>', size = 32, head = '', inputs = '' } = {}) {
  return `${head} ${OUT}: array<${type}>; @compute @workgroup_size(${size}) ${MAIN}${inputs}) { _ = &out;\n${body}\n}`;
}

async function valuesOf(recording, buffer, ...flags) {
  const { run } = await json('replay', recording.trace, '--backend', 'cpu', ...flags);
  return recording.values(buffer, '--run', run, '--as', 'u32');
}

/** Four workgroups of a harmless kernel, which each test replaces: Dawn would hang on some, and lacks f16 here. */
let blank;
beforeAll(async () => {
  blank = await record(
    program(`
const out = buffer('out', 1024);
compute((pass) => kernel('main', ${JSON.stringify(shader(''))})(pass, out).dispatchWorkgroups(4));
await read(out, Uint32Array);`),
  );
});

const edit = (code) => ['--shader', `main=${write('.wgsl', code)}`];
const run = (code, ...flags) => valuesOf(blank, 'out', ...edit(code), ...flags);
const counting = (length) => Array.from({ length }, (_, i) => i);

async function failure(code, ...flags) {
  const { status, stderr } = await kernelscope(['replay', blank.trace, '--backend', 'cpu', ...edit(code), ...flags]);
  expect(status, stderr).toBe(2);
  return stderr;
}

test('a seed fixes the order of an append, and other seeds give other orders', async () => {
  const append = shader('atomicStore(&out[atomicAdd(&out[128], 1)], id.x);');
  const orders = [];
  for (const seed of [1, 2, 3, 4, 3]) orders.push((await run(append, '--seed', seed)).slice(0, 128));
  expect(orders[0]).toEqual(counting(128));
  expect(orders[1]).toEqual(counting(128).reverse());
  expect(orders[4]).toEqual(orders[2]);
  expect(new Set(orders.map(String)).size).toBe(4);
  expect(orders[3].toSorted((a, b) => a - b)).toEqual(counting(128));
});

test.for([4, 8, 16, 32, 64, 128])('subgroups of %i, the last of them short', async (size) => {
  const code = shader(
    `let votes = dot(countOneBits(subgroupBallot(true)), vec4(1));
if (t % 2 == 1) { let rank = subgroupInclusiveAdd(1u); if (group.x == 0) { out[t] = pack4xU8(vec4(size, lane, votes, rank)); } }`,
    {
      type: 'u32',
      size: 250,
      head: 'enable subgroups; diagnostic(off, subgroup_uniformity);',
      inputs: ', @builtin(subgroup_size) size: u32, @builtin(subgroup_invocation_id) lane: u32',
    },
  );
  const expected = counting(250).map((t) => {
    const lane = t % size;
    const fields = [size, lane, Math.min(size, 250 - t + lane), (lane + 1) / 2];
    return t % 2 ? fields.reduce((word, field, i) => word + field * 256 ** i) : 0;
  });
  expect((await run(code, '--subgroup-size', size, '--seed', 5)).slice(0, 250)).toEqual(expected);
});

test.for([
  ['loop', 'for (var i = 0u; i != 1; i += 2) {}'],
  ['loop with a barrier', 'for (var i = 0u; i != 1; i += 2) { workgroupBarrier(); }'],
  ['loop with a subgroup operation', 'while (subgroupAny(true)) {}'],
  ['poll', 'while (atomicLoad(&out[0]) == 0) {}'],
])('an endless %s ends with a message', async ([, body]) => {
  expect(await failure(shader(body, { head: 'enable subgroups;' }), '--work-limit', '1e6')).toMatch(
    /launch 0.*the loop at line 3 was still running .* after 1,000,000 operations.*--work-limit/s,
  );
});

describe.for([1, 2, 3])('with seed %i, there is progress', (seed) => {
  const flags = ['--seed', seed, '--work-limit', '1e8'];

  test('when workgroups wait for earlier ones, and then for later ones', async () => {
    const chains = shader(`if (t == 7) {
  while (atomicLoad(&out[0]) != group.x) {}
  atomicStore(&out[2 + atomicAdd(&out[0], 1)], group.x);
  while (atomicLoad(&out[1]) != 3 - group.x) {}
  atomicStore(&out[6 + atomicAdd(&out[1], 1)], group.x);
}`);
    expect((await run(chains, ...flags)).slice(0, 10)).toEqual([4, 4, 0, 1, 2, 3, 3, 2, 1, 0]);
  });

  test('when one thread polls for its workgroup, between barriers', async () => {
    const lookBack = shader(
      `loop {
  if (t == 0) { seen = atomicLoad(&out[0]); }
  if (workgroupUniformLoad(&seen) >= 32 * (3 - group.x)) { break; }
}
atomicMax(&out[1 + group.x], atomicAdd(&out[0], 1));`,
      { head: 'var<workgroup> seen: u32;' },
    );
    expect((await run(lookBack, ...flags)).slice(0, 5)).toEqual([128, 127, 95, 63, 31]);
  });

  test('under a spin lock whose holder waits for another workgroup', async () => {
    const lock = shader(`if (group.x == 2) { atomicStore(&out[2], 1); return; }
while (!atomicCompareExchangeWeak(&out[0], 0, 1).exchanged) {}
let before = atomicLoad(&out[1]);
for (var i = 0; i < 3 || atomicLoad(&out[2]) == 0; i++) {}
atomicStore(&out[1], before + 1);
atomicStore(&out[0], 0);`);
    expect((await run(lock, ...flags)).slice(0, 2)).toEqual([0, 96]);
  });
});

test('the fixed sort sorts, and breaks without its barriers', async () => {
  const sort = await recordCommand([process.execPath, example('sort'), '--fixed'], [], { env: { KEYS: '1001' } });
  const descents = (keys) => keys.filter((key, i) => key < keys[i - 1]).length;
  expect(sort.stdout).toContain('All 1001 keys are in order.');
  expect(await valuesOf(sort, 'keys', '--seed', 3)).toEqual(await sort.values('keys'));
  expect(descents(await valuesOf(sort, 'keys', '--sync', 'none'))).toBeGreaterThan(0);
});

test('aliased bindings run by the rule of each API', async () => {
  const right = [0, 233, 466, 699, 932, 1165];
  const aliased = await record(example('aliased'));
  expect(await valuesOf(aliased, 'sums')).toEqual([0, 0, 0, 0, 0, 0]);
  expect(await valuesOf(aliased, 'sums', '--alias', 'vulkan')).toEqual(right);
  expect(await valuesOf(aliased, 'sums', '--alias', 'd3d11')).toEqual([3495, 0, 0, 0, 0, 0]);
  expect(await valuesOf(aliased, 'sums', '--alias', 'd3d11', '--null-slot', 'lower')).toEqual([0, 0, 0, 0, 0, 0]);
  expect((await record(example('aliased'), [], ['--fixed'])).stdout).toContain(right.join(', '));
});

test('f16 rounds after every operation', async () => {
  const code = shader(
    `if (id.x > 0) { return; }
let one = f16(t + 1);
let results = array(2048 * one + one, 2048 * one + 3, one / 3, 0.1 * one, 65504 * one + 15, 65504 * one + 16,
  0x1p-14h * one / 1024, 0x1p-14h * one / 2048, -(one - 1), sqrt(2 * one), f16(f32(one) + 0x1p-11f), f16(t + 2051));
for (var i = 0; i < 12; i++) { out[2 * i] = results[i]; }`,
    { type: 'f16', head: 'enable f16;' },
  );
  expect((await run(code)).slice(0, 12)).toEqual([
    0x6800, 0x6802, 0x3555, 0x2e66, 0x7bff, 0x7c00, 1, 0, 0x8000, 0x3da8, 0x3c00, 0x6802,
  ]);
});

// Dawn on Vulkan gives 1, 2, 3, so the corpus cannot have this.
test('a variable without an initializer is zero in every iteration', async () => {
  const code = shader(
    'for (var i = 0; i < 3; i++) { var n: u32; var list: array<u32, 2>; n++; list[1] += n; out[i] = list[1]; }',
    { type: 'u32' },
  );
  expect((await run(code)).slice(0, 3)).toEqual([1, 1, 1]);
});

test('an f32 that is only passed along keeps its bits, even those of a signalling NaN', async () => {
  const code = shader(
    `var item = vec4(1, 2, 3, bitcast<f32>(0xff800001 + t));
item.x += 1;
items[t] = select(vec4f(), item, t != 1);
workgroupBarrier();
let other = items[t ^ 1];
workgroupBarrier();
out[t] = other.w;
out[32 + t] = f32(bitcast<u32>(other[3 + t / 32]) >> 16);`,
    { type: 'f32', head: 'var<workgroup> items: array<vec4f, 32>;' },
  );
  const values = await run(code);
  expect([...values.slice(0, 4), values[33]]).toEqual([0, 0xff800001, 0xff800004, 0xff800003, 0x477f8000]);
});

test('an index out of bounds reads zero and writes nothing', async () => {
  const code = shader(
    `if (id.x > 0) { return; }
var list = array(1u, 2, 3); var v = vec2(4u, 5);
out[255] = 9; out[t + 256] = 7; out[i32(t) - 1] = 7; list[t + 3] = 7; v[t + 2] = 7;
out[0] = 100 + out[t + 256] + list[t + 3] + v[t + 2] + list[t + 0x40000000]; out[1] = list[2] + v.y;`,
    { type: 'u32' },
  );
  expect((await run(code)).filter(Boolean)).toEqual([100, 8, 9]);
});

test('a kernel of 200,000 operations runs', async () => {
  const doubling = counting(14).map((i) => `fn f${i + 1}(x: u32) -> u32 { return f${i}(f${i}(x)); }`);
  const head = `fn f0(x: u32) -> u32 { return x${' + 1'.repeat(12)}; } ${doubling.join(' ')}`;
  expect((await run(shader('out[group.x] = f14(group.x);', { type: 'u32', size: 1, head })))[3]).toBe(3 + 12 * 2 ** 14);
});

test('all that is unsupported is named, and nothing runs', async () => {
  const recording = await record(
    program(`
const out = buffer('out', 16);
const { TEXTURE_BINDING } = GPUTextureUsage;
const launch = (label, declarations, value, format, ...more) => {
  const code = \`${OUT}: f32; @group(0) @binding(1) var image: texture_2d<f32>; \${declarations}
@compute @workgroup_size(1) fn main() { out = \${value}.x; }\`;
  const pipeline = device.createComputePipeline({ label, layout: 'auto', compute: { module: device.createShaderModule({ code }) } });
  const view = device.createTexture({ label: format, format, size: [4, 4], usage: TEXTURE_BINDING }).createView({ aspect: /depth/.test(format) ? 'depth-only' : 'all' });
  const entries = [{ buffer: out }, view, ...more].map((resource, binding) => ({ binding, resource }));
  compute((pass) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.dispatchWorkgroups(1);
  });
};
launch('packed', '', 'textureLoad(image, vec2(0), 0)', 'depth24plus-stencil8');
launch('video', '@group(0) @binding(2) var frame: texture_external;', '(textureLoad(image, vec2(0), 0) + textureLoad(frame, vec2(0)))', 'rgba8unorm',
  device.createTexture({ format: 'rgba8unorm', size: [4, 4], usage: TEXTURE_BINDING }).createView());
await read(out, Float32Array);`),
  );
  const { status, stderr } = await kernelscope(['replay', recording.trace, '--backend', 'cpu']);
  expect(status).toBe(2);
  expect(stderr).toMatch(/has the format depth24plus-stencil8, which is not supported/);
  expect(stderr).toMatch(/video: .*texture_external.* is not supported/);
  expect((await json('info', recording.trace)).runs).toHaveLength(1);
});
