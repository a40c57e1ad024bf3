// The findings that come from running a kernel, other than races.
import { beforeAll, expect, test } from 'vitest';
import { brief, expectSameThroughScreen, recordKernels, wgsl } from './kernel-cases.ts';
import { json } from './support.ts';

const SHORT = { bytes: [200, 1024] };
const FLOATS = { a: 'array<f32>', b: 'array<f32>' };
const IMAGE = { declare: '@group(0) @binding(2) var image: texture_storage_2d<r32uint, read_write>;' };
const LANES = { inputs: ', @builtin(subgroup_size) size: u32, @builtin(subgroup_invocation_id) lane: u32' };
const SUM = { ...LANES, b: 'array<atomic<u32>>' };
const READ = { readsBack: true };
const P = 'struct P { v: vec3f, m: f32, n: u32 }';

/** Each with its findings, and parts of the first's message. */
const FAULTY = {
  tail_write: [
    wgsl('a[i] = i;', SHORT),
    'error out-of-bounds a 1',
    'Thread 50 writes `a[i]` at index 50, where there are 50 elements, and other accesses reach 63.',
  ],
  tail_read: [wgsl('b[i] = a[i];', SHORT), 'error out-of-bounds a 1', 'The output depends on the value'],
  tail_atomic: [wgsl('atomicAdd(&b[a[i] + 200u], 1u);', SUM), 'error out-of-bounds b 1', 'at index 256'],
  rows_into_each_other: [
    wgsl('atomicAdd(&b[id.y * 5u + id.x], 1u);', { ...SUM, threads: '8, 8', bytes: [4, 160] }),
    'error out-of-bounds b 1',
    'each coordinate too unless rows are meant to overlap: the threads whose global x is 5 or more run into the next row.',
  ],
  wrapped_index: [
    wgsl('b[i] = a[i - 1u];'),
    'error out-of-bounds a 1',
    'That is -1 as a signed integer',
    'cannot go below zero',
  ],
  negative_index: [
    wgsl('b[i] = a[i32(i) - 2];'),
    'error out-of-bounds a 1',
    'at index -2, where there are 256 elements.',
  ],
  compared_with_neighbour: [
    wgsl('if (i < 50u) { b[i] = u32(a[i] != a[i + 1u]); }', SHORT),
    'error out-of-bounds a 1',
    'reads `a[i + 1u]` at index 50',
  ],
  into_a_minimum: [
    wgsl('if (i < 50u) { b[i] = min(a[i], a[i + 1u]); }', SHORT),
    'error out-of-bounds a 1',
    'Thread 49',
  ],
  loop_bound: [
    wgsl('var n = 0u; for (var k = 0u; k < a[50u + i]; k++) { n += k; } b[i] = n;', { ...SHORT, threads: 1 }),
    'error out-of-bounds a 1',
    'at index 50',
  ],
  product_of_two: [
    wgsl('var x = array(1u, 2u); b[i] = a[50u + i] * x[2u + i];', { ...SHORT, threads: 1 }),
    ['error out-of-bounds a 1', 'error out-of-bounds x 1'],
    'at index 50',
  ],
  one_used_of_two: [
    wgsl('b[i] = select(0u, a[i], i < 50u);\nb[i] += a[i + 1u];', SHORT),
    'error out-of-bounds a 1,2',
    '`a[i + 1u]`',
  ],
  local_array: [
    wgsl('var stack: array<u32, 4>;\nstack[a[i]] = 1u;\nb[i] = stack[1];'),
    'error out-of-bounds stack 2',
    'Thread 3 writes `stack[a[i]]` at index 4',
  ],
  vector: [wgsl('let v = vec3u(a[i]);\nb[i] = v[i % 4u];'), 'error out-of-bounds v 2', 'where there are 3 elements'],
  row_of_a_tile: [
    wgsl('if (i == 0u) { b[0] = tile[0][a[7]]; }', { declare: 'var<workgroup> tile: array<array<u32, 8>, 8>;' }),
    'error out-of-bounds tile 1',
    'at index 8',
  ],
  unpadded_elements: [
    wgsl('b[i] = a[b[i] + i].x;', { a: 'array<vec3u>', bytes: [768, 1024], input: 'new Uint32Array(192)' }),
    'error out-of-bounds a 1',
    "would hold all 64 at 12 bytes each, but the kernel's stride is 16",
  ],
  texel_read: [
    wgsl('b[i] = textureLoad(image, vec2u(i, 0)).x;', IMAGE),
    'error out-of-bounds image 1',
    'at coordinate 8, where there are 8 texels',
  ],
  texel_write: [
    wgsl('textureStore(image, vec2u(i, 0), vec4u(1));', IMAGE),
    'note out-of-bounds image 1',
    'WGSL drops such a write',
  ],
  cancelling_reads: [
    wgsl('b[i] = a[i + 100u] - a[i + 99u];', SHORT),
    'error out-of-bounds a 1',
    'The output depends on the value',
  ],
  selected_away: [wgsl('b[i] = select(0u, a[i], i < 50u);', SHORT), 'note out-of-bounds a 1', 'The value is discarded'],
  tile_past_the_end: [
    wgsl('t[i] = a[i];\nworkgroupBarrier(); if (i < 50u) { b[i] = t[49u - i]; }', {
      ...SHORT,
      declare: 'var<workgroup> t: array<u32, 64>;',
    }),
    'note out-of-bounds a 1',
    'The value is discarded',
  ],

  negative_root: [
    wgsl('let r = sqrt(2.0 - a[i]);\nb[i] = r * 2.0 + 1.0;', FLOATS),
    'warning nan-origin b 1',
    '`sqrt(2.0 - a[i])` makes a NaN from -1 in thread 2, and it reaches b[2].',
    'bound it with max',
  ],
  zero_by_zero: [
    wgsl('b[i] = pow(a[i] - 1.0, 2.0) / (a[i] - 1.0);', FLOATS),
    'warning nan-origin b 1',
    'from 0 and 0 in thread 0',
    'Test the divisor',
  ],
  zero_vector: [
    wgsl('b[i].v = normalize(vec3f(a[i] - 3.0));', { ...FLOATS, b: 'array<P>', declare: P, threads: 8 }),
    'warning nan-origin b 1',
    'reaches b[2].v',
    'length zero',
  ],
  through_workgroup_memory: [
    wgsl('t[i] = acos(a[i] / 63.0);\nworkgroupBarrier(); b[i] = t[63u - i];', {
      ...FLOATS,
      declare: 'var<workgroup> t: array<f32, 64>;',
    }),
    'warning nan-origin b 1',
    'in thread 63, and it reaches b[0]',
  ],
  through_bitcast: [
    wgsl('b[i] = bitcast<u32>(log(1.5 - a[i]));', { a: 'array<f32>' }),
    'warning nan-origin b 1',
    'reaches b[1]',
  ],
  as_half: [
    wgsl('b[i] = half(sqrt(2.0 - a[i]));', { ...FLOATS, b: 'array<half>' }),
    'warning nan-origin b 1',
    'in thread 2',
  ],
  overflowing_softmax: [
    wgsl('let e = exp(a[i] * 2.0);\nb[i] = e / (e + 1.0);', FLOATS),
    'warning nan-origin b 2',
    'an earlier overflow',
  ],
  overflow_beside_an_infinity: [
    wgsl('let e = exp(a[1]);\nb[0] = e / e;', { ...FLOATS, threads: 1, input: 'Float32Array.of(Infinity, 99)' }),
    'warning nan-origin b 2',
    'an earlier overflow',
  ],
  infinity_outside_a_domain: [
    wgsl('b[i] = log(a[0]);', { ...FLOATS, input: 'Float32Array.of(-Infinity)' }),
    'warning nan-origin b 1',
    'must not be negative',
  ],
  infinity_came_in: [
    wgsl('b[i] = a[i] - a[0];', { ...FLOATS, input: 'Float32Array.of(-Infinity)' }),
    'note nan-origin b 1',
    "already in this launch's inputs",
  ],

  fixed_width: [
    wgsl('let s = subgroupAdd(a[i]);\nif (i % 32u == 0u) { atomicAdd(&b[0], s); }', { b: SUM.b }),
    'warning subgroup-size-dependence b 1,2',
    'with subgroups of',
  ],
  half_a_ballot: [
    wgsl('let n = countOneBits(subgroupBallot(true).x);\nif (subgroupElect()) { atomicAdd(&b[0], n); }', { b: SUM.b }),
    'warning subgroup-size-dependence b 1,2',
    'and 32 with subgroups of 64. It differs at sizes 64 and 128.',
  ],

  grid_rounded_down: [
    wgsl('b[g] = 1u;', { ...READ, groups: [3] }),
    'note unwritten-output b 1',
    '256 bytes that nothing wrote, such as b[192] to b[255]',
  ],
  member_left_out: [
    wgsl('b[i].v = vec3f(1); b[i].n = 1u;', { ...READ, b: 'array<P>', declare: P, threads: 32 }),
    'note unwritten-output b 1',
    '128 bytes that nothing wrote, such as b[0].m,',
  ],

  accumulator: [
    wgsl('for (var j = 0u; j < 64u; j++) {\nb[i] += a[j]; }'),
    'note redundant-access b 2',
    'The loop at line 1 loads and stores `b[i]`',
    '64 times in one thread',
  ],
  accumulator_but_for_self: [
    wgsl('for (var j = 0u; j < 64u; j++) {\nif (j != i) { b[i] += a[j]; } }'),
    'note redundant-access b 2',
    '63 times',
  ],
  invariant_load: [
    wgsl('var s = 0u; for (var j = 0u; j < 64u; j++) {\ns += a[j] * a[i]; } b[i] = s;'),
    'note redundant-access a 2',
    'Load it into a local',
  ],
  longer_in_a_later_launch: [
    wgsl('for (var j = 0u; j < 2u * a[0]; j++) {\nb[0] += j; } a[0] *= 4u;', { threads: 1, launches: 2 }),
    ['note redundant-access a 1', 'note redundant-access b 2'],
    'a[0]',
  ],
};

const OUTSIDE_DOMAINS = [
  'acos(x)',
  'asin(x)',
  'acosh(-x)',
  'atanh(x)',
  'log(-x)',
  'log2(-x)',
  'inverseSqrt(-x)',
  'pow(-x, x)',
  'x % (x - x)',
];
for (const [i, call] of OUTSIDE_DOMAINS.entries())
  FAULTY[`domain_${i}`] = [
    wgsl(`let x = a[1]; b[i] = ${call};`, FLOATS),
    'warning nan-origin b 1',
    `\`${call}\` makes a NaN`,
  ];

const CORRECT = {
  guarded: wgsl('if (i < arrayLength(&a)) { b[i] = a[i]; }', SHORT),
  short_circuit: wgsl('if (i > 0u && a[i - 1u] > 3u) { b[i] = 1u; }'),
  clamped: wgsl('b[i] = a[min(i + 1u, 49u)];', SHORT),
  nan_selected_away: wgsl('b[i] = select(0.0, sqrt(2.0 - a[i]), a[i] < 2.0);', FLOATS),
  nan_overwritten: wgsl('b[i] = sqrt(-a[i]); b[i] = 0.0;', FLOATS),
  nan_inherited: wgsl('b[i] = a[i] * 2.0 + 1.0;', { ...FLOATS, input: 'Float32Array.of(NaN)' }),
  nan_on_purpose: wgsl('b[i] = bitcast<f32>(0x7fc00000u | (i & 0u)) + a[i];', FLOATS),
  elected_sum: wgsl('let s = subgroupAdd(a[i]); if (lane == 0u) { atomicAdd(&b[0], s); }', SUM),
  rounded_sum: wgsl(
    `let s = subgroupAdd(1.0 / a[i]); if (lane == 0u) { t[i / size] = s; } workgroupBarrier();
if (i == 0u) { var sum = 0.0; for (var k = 0u; k * size < 64u; k++) { sum += t[k]; } b[0] = sum; }`,
    { ...FLOATS, ...LANES, declare: 'var<workgroup> t: array<f32, 16>;' },
  ),
  padded_vectors: wgsl('b[i] = vec3f(1);', { ...READ, b: 'array<vec3f>' }),
  padded_structs: wgsl('b[i] = P();', { ...READ, b: 'array<P>', declare: P, threads: 32 }),
  empty_bins: wgsl('atomicAdd(&b[i * 2u], 1u);', { ...READ, b: SUM.b }),
  never_read_back: wgsl('b[i] = 1u;'),
  filled_by_two_launches: wgsl('b[a[g] - 1u] = 1u; a[g] += 128u;', { ...READ, groups: [2], launches: 2 }),
  local_accumulator: wgsl('var s = 0u; for (var j = 0u; j < 64u; j++) { s += a[j]; } b[i] = s;'),
  seldom_stored: wgsl('for (var j = 0u; j < 256u; j++) { if (a[j] % 16u == 0u) { b[i] = j; } }'),
};

let report;
let recorded;
const of = (name) => report.findings.filter(({ kernel }) => kernel === name);
beforeAll(async () => {
  const faulty = Object.entries(FAULTY).map(([name, [kernel]]) => [name, kernel]);
  const partials = wgsl(
    `let s = subgroupAdd(a[i]);
if (subgroupElect()) { t[i / 32u] = s; }
workgroupBarrier(); if (i == 0u) { b[0] = t[0] + t[1]; }`,
    { declare: 'var<workgroup> t: array<u32, 2>;' },
  );
  const { trace } = await recordKernels({ ...Object.fromEntries(faulty), ...CORRECT, partials });
  recorded = trace;
  report = await json('check', trace, '--screen', 'never');
});

test('the screen leads to the same findings', () => expectSameThroughScreen(recorded, report));

test.each(Object.entries(FAULTY))('%s is found', (name, [, findings, ...parts]) => {
  expect(of(name).map(brief)).toEqual([findings].flat());
  for (const part of parts) expect(of(name)[0].message).toContain(part);
});

test('every kernel is checked, and the correct ones get nothing', () => {
  expect(report.unchecked).toEqual([]);
  expect(report.findings.filter(({ kernel }) => !(kernel in FAULTY) && kernel !== 'partials')).toEqual([]);
});

test('a race that only some subgroup sizes have does not hide its cause', () => {
  const sized = of('partials').filter(({ kind }) => kind === 'subgroup-size-dependence');
  expect(sized.map(brief)).toEqual(['warning subgroup-size-dependence b 1,2,3']);
  // Whether it races depends on the adapter's size.
  for (const { message } of of('partials')) expect(message).toContain('in place of a fixed width');
});

test('a finding counts the accesses, and names the thread and the bytes', () => {
  expect(of('tail_write')[0]).toMatchObject({ buffer: 'a', count: 14, thread: { local: [50, 0, 0] } });
  expect(of('negative_root')[0]).toMatchObject({ buffer: 'b', count: 62, element: { offset: 8, size: 4 } });
});
