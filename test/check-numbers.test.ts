// Wrong numbers, each kind with correct kernels that look like it.
import { beforeAll, describe, expect, test } from 'vitest';
import { recordKernels, wgsl, WHEN_CHECKED } from './kernel-cases.ts';
import { json, program, record } from './support.ts';

const FLOATS = { a: 'array<f32>', b: 'array<f32>' };
const INTS = { a: 'array<i32>', b: 'array<i32>' };
const floats = (body, input?, options = {}) =>
  wgsl(body, {
    ...FLOATS,
    ...(input && { input: `Float32Array.from({ length: 256 }, (_, i) => ${input})` }),
    ...options,
  });
const words = (body, input, options = {}) =>
  wgsl(body, { input: `Uint32Array.from({ length: 256 }, (_, i) => ${input})`, ...options });
const ATOMIC = { b: 'array<atomic<u32>>' };
const WAITING = { ...ATOMIC, threads: 1, groups: [3] };

/** Each has its finding, its first line, and part of its message. */
const FAULTY = {
  exp_without_maximum: [
    floats('let x = a[i];\nb[i] = exp(x * 2.0);'),
    'warning infinity-origin 2',
    'makes Infinity from 90 in thread 44, and it reaches b[44]',
  ],
  inverse_distance: [
    floats('let d = a[i] - a[3];\nb[i] = 5.0 * inverseSqrt(d * d) + 1.0;'),
    'warning infinity-origin 2',
    'Test for zero',
  ],
  squares_in_half: [
    floats('let x = half(a[i] * 5.0);\nb[i] = f32(x * x);'),
    'warning infinity-origin 2',
    'f16 ends at 65,504',
  ],
  log_of_zero: [floats('b[i] = log(a[i] - 1.0);'), 'note infinity-origin 1', 'logarithm of a probability'],

  difference_of_roots: [
    floats('let x = a[i];\nb[i] = sqrt(x + 1.0) - sqrt(x);', '1e8 + 64 * i'),
    'warning precision-loss 2',
    'Nearly equal values cancel',
  ],
  ripple_on_an_offset: [
    floats('let x = a[i] * 1e-3;\nb[i] = (x + 1e7) - 1e7;'),
    'warning precision-loss 2',
    'Nearly equal values cancel',
  ],
  one_less_cosine: [
    floats('let x = a[i] * 1e-6;\nb[i] = (1.0 - cos(x)) / (x * x);'),
    'warning precision-loss 2',
    'Nearly equal values cancel',
  ],
  count_in_half: [
    floats('var sum: half = 0;\nfor (var k = 0; k < 6000; k++) { sum += half(a[0]); }\nb[0] = f32(sum);', 1, {
      threads: 1,
    }),
    'warning precision-loss 2',
    'b[0] is then 2048, and 6000 in double precision',
  ],
  scan_through_floats: [
    words('var sum = 0.0;\nfor (var k = 0u; k <= i; k++) { sum += f32(a[k]); }\nb[i] = u32(sum);', '1000001 + 2 * i'),
    'warning precision-loss 2',
    'only up to 2^24',
  ],

  midpoint: [
    wgsl('let low = a[i] + 2000000000;\nb[i] = (low + low) / 2;', INTS),
    'warning integer-overflow 2',
    'does not fit i32. b[0] is then -147483647, and 2000000001 without the wrap',
  ],
  mask_of_all_bits: [
    wgsl('let n = min(a[i], 32u);\nb[i] = (1u << n) - 1u;'),
    'warning integer-overflow 2',
    'Treat a count of 32 apart',
  ],
  clamped_too_late: [
    wgsl('b[i] = min(max(i - 2u, 0u), 63u);'),
    'warning integer-overflow 1',
    'b[0] is then 63, and 0 without the wrap',
  ],
  percent_of_bytes: [
    words('b[i] = a[i] * 100u / a[255];', '1e7 * (i + 1)'),
    'warning integer-overflow 1',
    'Divide before multiplying',
  ],
  squares_stored: [wgsl('let x = a[i] * 1000;\nb[i] = x * x;', INTS), 'warning integer-overflow 2', 'b[46]'],

  layers_ignored: [
    wgsl('b[id.y * 16u + id.x] = a[id.x];', { threads: '8, 8', groups: [2, 2, 3] }),
    'warning unused-grid-axis 1',
    'along z, so each does what 2 others do',
  ],
  local_id_as_index: [
    wgsl('b[i] = a[i] * 2u;', { groups: [4], readsBack: true }),
    'warning unused-grid-axis 1',
    "Add the workgroup's id",
  ],
  folded_update: [wgsl('b[g] += a[g];', { groups: [2, 2] }), 'warning unused-grid-axis 1', 'unfold it in the kernel'],

  barrier_over_the_grid: [
    wgsl(`atomicAdd(&b[0], 1u);\nwhile (${WHEN_CHECKED} && atomicLoad(&b[0]) < 3u) {}\na[w] = 0u;`, WAITING),
    'note portability 2',
    'Run by itself, workgroup 2 waits',
  ],
  one_try_at_a_claim: [
    wgsl('if (atomicCompareExchangeWeak(&b[i], 0u, 7u).exchanged) { a[i] = 0u; }', ATOMIC),
    'note portability 1',
    'may fail though the values match',
  ],
  bits_through_arithmetic: [
    wgsl('b[i] = bitcast<u32>(bitcast<f32>(a[i]) * 2.0);', { a: 'array<u32>' }),
    'note portability 1',
    'subnormal',
  ],

  scan_by_local_id: [
    wgsl('b[i] = subgroupShuffleUp(a[i], 1u) * u32(i % 4u != 0u);'),
    'note portability 1',
    'In the opposite order',
  ],

  tanh_of_a_logit: [floats('b[i] = 30.0 * tanh(a[i] * 2.0);'), 'warning driver-mismatch 1', 'Clamp its argument'],
  catenary: [floats('b[i] = cosh(a[i]) * 1e-30;', '88 + i / 50'), 'warning driver-mismatch 1', 'within ±88'],
  sinh_near_its_end: [
    floats('b[i] = sinh(-a[i]) * 1e-30;', '88 + i / 50'),
    'warning driver-mismatch 1',
    'overflows sooner',
  ],

  mask_by_zero: [
    floats('b[i] = a[i] * f32(i != 5u);', 'i === 5 ? NaN : i'),
    'warning nan-origin 1',
    'multiplying by zero does not end it',
  ],
  own_infinity: [
    floats(
      'var bits = 0xff800000u;\nlet floor = bitcast<f32>(bits);\nb[i] = exp(floor - max(floor, a[i]));',
      'i ? i : -Infinity',
    ),
    'warning nan-origin 3',
    'an infinity of its own',
  ],
  carried_counter: [
    wgsl('a[atomicAdd(&b[0], 1u)] = i;', { ...ATOMIC, launches: 2 }),
    'note stale-input 1',
    'finds 64 in b[0], left by launch',
  ],
};

const CORRECT = {
  sigmoid: floats('b[i] = 1.0 / (1.0 + exp(a[i] * 4.0));'),
  mask_passed_on: floats('b[i] = a[i] + 1.0 / (1.0 + exp(f32(i) * 4.0));', 'i % 2 ? -Infinity : i'),
  spelled_infinity: floats('var zero = 0.0;\nb[i] = select(a[i], -1.0 / zero, i > 9u);'),

  kahan: floats(
    'var sum = 0.0; var lost = 0.0;\nfor (var k = 0u; k < 256u; k++) { let y = a[k] - lost; let t = sum + y; lost = (t - sum) - y; sum = t; }\nb[0] = lost;',
    '0.1 * i',
    { threads: 1 },
  ),
  residual: floats('b[i] = a[i] * a[i] - a[i + 64u];', 'i < 64 ? Math.sqrt(i + 2.3) : i - 61.7'),
  sine_hash: floats('b[i] = fract(sin(f32(i) * 912.9898) * 43758.5453);'),
  logistic_map: floats(
    'var x = f32(i + 1u) / 70.0;\nfor (var k = 0; k < 200; k++) { x = 3.9 * x * (1.0 - x); }\nb[i] = x;',
  ),
  magic_rounding: floats('let x = a[i] / 32.0;\nb[i] = (x + 12582912.0) - 12582912.0;'),
  random_index: words('b[i] = u32(f32(a[i]) / 4294967296.0 * 4000000.0);', '2654435761 * (i + 1)'),

  pcg: wgsl('let state = a[i] * 747796405u + 2891336453u;\nb[i] = ((state >> ((state >> 28u) + 4u)) ^ state) % 1000u;'),
  string_hash: wgsl('var h = 7u;\nfor (var k = 0u; k < 7u; k++) { h = h * 32u + h + a[i + k]; }\nb[i] = h % 13u;'),
  generator_output: words(
    'let x = a[i]; let y = a[i + 64u];\nb[i] = (x + y) >> 9u;\na[i] = x ^ y;',
    '2654435761 * (i + 1)',
  ),
  rotate: words('let by = i % 32u;\nb[i] = (a[i] << by) | (a[i] >> (32u - by));', '2654435761 * (i + 1)'),
  bounds_test: wgsl('if (i - 1u < 62u) { b[i] = a[i - 1u]; }'),
  ring_of_sixteen: wgsl('b[i] = a[(i - 1u) % 16u];'),
  negative_offset: wgsl('let step = u32(i32(i % 3u) - 1);\nb[i] = (i + 5u + step) / 3u;'),
  bit_set: wgsl('b[i] = (a[i / 32u] >> i) & 1u;'),
  differences: wgsl('b[i] = a[i] - a[i + 1u];'),

  flattened: wgsl('b[(group.y * 2u + w) * 64u + i] = 1u;', { groups: [2, 2] }),
  work_from_a_counter: wgsl('a[atomicAdd(&b[0], 1u)] = i;', { ...ATOMIC, groups: [2, 2] }),
  one_row_of_workgroups: wgsl('b[g] = a[g];', { groups: [4, 1, 1] }),

  clamped_tanh: floats('b[i] = 30.0 * tanh(clamp(a[i] * 2.0, -9.0, 9.0));'),
  tanh_left_unused: floats('b[i] = select(1.0, tanh(a[i] * 2.0), a[i] < 5.0);'),
  nan_passed_on: floats('b[i] = tanh(a[i] / 64.0);', 'i === 5 ? NaN : i'),

  quad_sum: wgsl('b[i] = a[i] + subgroupShuffleXor(a[i], 1u);'),
  tickets: wgsl(
    'let turn = atomicAdd(&b[0], 1u);\nwhile (atomicLoad(&b[1]) < turn) {}\natomicAdd(&b[1], 1u);',
    WAITING,
  ),
  retried_claim: wgsl(
    'loop {\nlet r = atomicCompareExchangeWeak(&b[i], 0u, 7u);\nif (r.exchanged || r.old_value != 0u) { break; }\n}',
    ATOMIC,
  ),
  decay: floats('b[i] = 1.0 + exp(-40.0 - a[i]);'),
  mask_by_select: floats('b[i] = select(0.0, a[i], i != 5u);', 'i === 5 ? NaN : i'),
  running_total: wgsl('atomicAdd(&b[0], a[i]);', { ...ATOMIC, launches: 2 }),
};

let report;
const of = (name) => report.findings.filter(({ kernel, kind }) => kernel === name && kind !== 'redundant-access');
beforeAll(async () => {
  const faulty = Object.entries(FAULTY).map(([name, [kernel]]) => [name, kernel]);
  report = await json('check', (await recordKernels({ ...Object.fromEntries(faulty), ...CORRECT })).trace);
});

test.each(Object.entries(FAULTY))('%s is found', (name, [, expected, part]) => {
  expect(of(name).map(({ severity, kind, locations }) => `${severity} ${kind} ${locations[0].line}`)).toEqual([
    expected,
  ]);
  expect(of(name)[0].message).toContain(part);
  expect(of(name)[0].facts.length).toBeGreaterThan(1);
});

test.each(Object.keys(CORRECT))('%s gets nothing', (name) => {
  expect(of(name).map(({ message }) => message)).toEqual([]);
  expect(report.checked.map(({ kernel }) => kernel)).toContain(name);
});

describe('across commands', () => {
  const KERNELS = `
const on = (label, declarations, body) => kernel(label, declarations.map((text, i) => \`@group(0) @binding(\${i}) \${text};\`).join('') +
  \`@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { \${body} }\`);
const OUT = 'var<storage, read_write> out: array<u32>';
const run = (launch, ...buffers) => compute((pass) => launch(pass, ...buffers).dispatchWorkgroups(1));
const fill = on('fill', [OUT], 'out[i] = 1u;');
const sum = on('sum', ['var<storage> terms: array<u32>', OUT], 'out[i] = terms[i] + terms[i + 4u];');
const weigh = on('weigh', ['var<uniform> w: array<vec3f, 4>', 'var<storage, read_write> out: array<f32>'], 'out[i] = w[i].x;');
const ramp = (length) => Float32Array.from({ length }, (_, i) => i + 2);
const upload = (target, data) => (device.queue.writeBuffer(target, 0, data), target);
const toTexture = (rows) => submit((encoder) => encoder.copyBufferToTexture({ buffer: rows, bytesPerRow: 256 },
  { texture: device.createTexture({ size: [40, 3], format: 'r32float', usage: GPUTextureUsage.COPY_DST }) }, [40, 3]));
const padded = (data, from, to) => Float32Array.from({ length: data.length / from * to }, (_, i) => (i % to < from ? data[i] ?? 1 : 0));`;

  test.each([
    [
      `const out = buffer('late', 16), encoder = device.createCommandEncoder(), pass = encoder.beginComputePass();
fill(pass, out).dispatchWorkgroups(1); pass.end();
await show(out); device.queue.submit([encoder.finish()]);
await show(buffer('forgotten', 16));
const grid = buffer('grid', 12);
compute((pass) => fill(pass, buffer('x', 16)).dispatchWorkgroupsIndirect(grid, 0));
const pooled = buffer('pooled', 16);
run(on('floats', ['var<storage, read_write> out: array<f32>'], 'out[i] = 0.5;'), pooled);
run(on('count', [OUT], 'out[i] += 1u;'), pooled);
run(sum, upload(buffer('terms', new Uint32Array(8).fill(3)), Uint32Array.of(1, 2, 3, 4, 5)), buffer('y', 16));
run(weigh, upload(buffer('fixed', 64), ramp(12)), buffer('z', 16));
toTexture(upload(buffer('rows', 768), ramp(120)));`,
      [
        'warning uninitialized-read late',
        'note uninitialized-read forgotten',
        'note uninitialized-read grid',
        'note stale-input pooled',
        'note stale-input terms',
        'warning layout-mismatch fixed',
        'warning layout-mismatch rows',
      ],
    ],
    [
      `const out = buffer('out', 16);
run(fill, out); await show(out);
const cleared = buffer('cleared', 16);
submit((encoder) => encoder.clearBuffer(cleared)); await show(cleared);
compute((pass) => fill(pass, buffer('x', 16)).dispatchWorkgroupsIndirect(out, 0));
const pooled = buffer('pooled', 16);
run(on('floats', ['var<storage, read_write> out: array<f32>'], 'out[i] = 0.5;'), pooled);
run(on('overwrite', [OUT], 'out[i] = i; out[i] += 1u;'), pooled);
run(sum, upload(buffer('terms', new Uint32Array(8).fill(3)), new Uint32Array(8).fill(4)), buffer('y', 16));
run(weigh, upload(buffer('first three', padded(ramp(12), 3, 4)), padded(ramp(9), 3, 4)), buffer('z', 16));
toTexture(upload(buffer('rows', 768), padded(ramp(120), 40, 64)));`,
      [],
    ],
  ])('program %#', async (source, expected) => {
    const { findings } = await json('check', (await record(program(KERNELS + source))).trace);
    expect(findings.map(({ severity, kind, buffer }) => `${severity} ${kind} ${buffer}`).sort()).toEqual(
      expected.sort(),
    );
  });
});

test('a NaN is followed back to the launch or the upload where its infinity began', async () => {
  const source = `
const step = (label, body, from, to) => compute((pass) => kernel(label, \`@group(0) @binding(0) var<storage> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> b: array<f32>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { b[i] = \${body}; }\`)(pass, from, to).dispatchWorkgroups(1));
const [raw, inverse, scaled, centred, masked] = ['raw', 'inverse', 'scaled', 'centred', 'masked'].map((label) => buffer(label, 16));
device.queue.writeBuffer(raw, 0, Float32Array.of(1, 2, 0, 4));
step('invert', '1.0 / a[i]', raw, inverse);
step('scale', '2.0 * a[i]', inverse, scaled);
step('centre', 'a[i] - a[2]', scaled, centred);
step('mask', 'a[i] * f32(i != 1u)', buffer('given', Float32Array.of(1, NaN, 3, 4)), masked);`;
  const { findings } = await json('check', (await record(program(source))).trace);
  const about = (name) => findings.find(({ kernel }) => kernel === name);
  expect(findings.map(({ kind, kernel }) => `${kind} ${kernel}`).sort()).toEqual([
    'infinity-origin invert',
    'nan-origin centre',
    'nan-origin mask',
  ]);
  expect(about('centre').message).toMatch(
    /It came from launch 1 .*goes back to launch 0 .*invert.*, whose inputs were all finite\.$/,
  );
  expect(about('mask').message).toMatch(/It came from an earlier upload/);
  expect(about('mask').sites.map(({ role }) => role)).toContain('began at');
});

test("an element that is a struct's member is named with its dot", async () => {
  const { trace } = await record(
    program(`
const claim = kernel('claim', \`struct State { owner: atomic<u32> } @group(0) @binding(0) var<storage, read_write> state: State;
@compute @workgroup_size(1) fn main() { _ = atomicCompareExchangeWeak(&state.owner, 0u, 7u); }\`);
const state = buffer('state', 4);
compute((pass) => claim(pass, state).dispatchWorkgroups(1));
await show(state);`),
  );
  const { findings } = await json('check', trace);
  expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining('state.owner is 0, and not 7')]);
});
