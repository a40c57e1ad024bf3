import { beforeAll, expect, test } from 'vitest';
import { brief, expectSameThroughScreen, recordKernels, wgsl } from './kernel-cases.ts';
import { json } from './support.ts';

const WAIT = 'workgroupBarrier();';
const T = 'var<workgroup> t: array<u32, 64>;';
const COUNTERS = { b: 'array<atomic<u32>>', groups: [2] };
const IMAGE = { threads: '8, 8', declare: '@group(0) @binding(2) var image: texture_storage_2d<r32uint, read_write>;' };
const shared = (body, options = {}) => wgsl(body, { ...options, declare: `${options.declare ?? ''} ${T}` });

const tree = (first, each) =>
  shared(
    `t[i] = a[g];
${first}
for (var s = 32u; s > 0u; s >>= 1u) {
  if (i < s) {
    t[i] += t[i + s];
  }
  ${each}
}
if (i == 0u) { b[w] = t[0]; }`,
    { groups: [2] },
  );

const blelloch = (down) =>
  shared(`t[i] = a[i];
for (var d = 1u; d < 64u; d *= 2u) { ${WAIT} let k = (i + 1u) * 2u * d - 1u; if (k < 64u) { t[k] += t[k - d]; } }
${WAIT} if (i == 0u) { t[63] = 0u; } ${WAIT}
for (var d = 32u; d > 0u; d /= 2u) { ${down}
  let k = (i + 1u) * 2u * d - 1u;
  if (k < 64u) { let x = t[k - d]; t[k - d] = t[k]; t[k] += x; }
}
${WAIT} b[i] = t[i];`);

const bitonic = (each) =>
  shared(`t[i] = a[i] * 37u % 64u; ${WAIT}
for (var k = 2u; k <= 64u; k *= 2u) {
  for (var j = k / 2u; j > 0u; j /= 2u) { ${each}
    if ((i ^ j) > i) { let x = t[i]; let y = t[i ^ j]; if ((x > y) == ((i & k) == 0u)) { t[i] = y; t[i ^ j] = x; } }
  }
}
${WAIT} b[i] = t[i];`);

const matmul = (loaded, used) =>
  shared(
    `var sum = 0u;
for (var n = 0u; n < 16u; n += 8u) {
  t[i] = a[id.y * 16u + n + l.x];
  ${loaded}
  for (var k = 0u; k < 8u; k++) {
    sum += t[l.y * 8u + k] * a[(n + k) * 16u + id.x];
  }
  ${used}
}
b[id.y * 16u + id.x] = sum;`,
    { threads: '8, 8', groups: [2, 2] },
  );

const transpose = (between) =>
  wgsl(`tile[l.y][l.x] = a[i];\n${between}\nb[i] = tile[l.x][l.y];`, {
    threads: '8, 8',
    declare: 'var<workgroup> tile: array<array<u32, 9>, 8>;',
  });

const helpers = (between) =>
  shared(`put(&t[i], a[i]);\n${between}\nb[i] = take(63u - i);`, {
    declare: 'fn put(p: ptr<workgroup, u32>, v: u32) { *p = v; }\nfn take(k: u32) -> u32 { return t[k]; }',
  });

const bins = (cleared, filled) =>
  wgsl(
    `atomicStore(&bins[i], 0u);
${cleared}
atomicAdd(&bins[a[g] % 7u], 1u);
${filled}
atomicAdd(&b[i], atomicLoad(&bins[i]));`,
    { ...COUNTERS, declare: 'var<workgroup> bins: array<atomic<u32>, 64>;' },
  );

const locked = (inside) =>
  wgsl(
    `loop { if (atomicCompareExchangeWeak(&b[0], 0u, 1u).exchanged) { break; } }
${inside}
atomicStore(&b[0], 0u);`,
    { ...COUNTERS, threads: 1 },
  );

/** Each with its one finding, and parts of the message. */
const FAULTY = {
  stores_in_both_arms: [
    shared('if (i < 63u) { t[i] = i; } else { t[0] = 9u; }\nworkgroupBarrier();\nb[i] = t[i];'),
    'error workgroup-race t 1',
    'Let one thread write it',
  ],
  two_causes: [
    shared('t[i] = i;\nb[i] = t[63u - i];\nworkgroupBarrier();\nt[0] += 1u;'),
    'error workgroup-race t 1,2,4',
    'That is a first step: other accesses race too.',
  ],
  tree_without_first: [
    tree('', WAIT),
    'error workgroup-race t 1,5',
    'In workgroup 0, thread 32 writes t[32] at line 1, and thread 0 reads it at line 5',
    'Add workgroupBarrier() before line 3.',
  ],
  tree_without_each: [
    tree(WAIT, ''),
    'error workgroup-race t 5',
    'Add workgroupBarrier() before line 4, so that each iteration waits for the one before.',
  ],
  warp_synchronous: [
    shared(`t[i] = a[i]; ${WAIT}\nif (i < 2u) {\nt[i] += t[i + 2u];\nif (i == 0u) { b[0] = t[0] + t[1]; } }`),
    'error workgroup-race t 3,4',
    'between lines 3 and 4, outside any branch',
    'share a subgroup on every GPU',
  ],
  hillis_steele_in_one_step: [
    shared(
      `t[i] = a[i]; ${WAIT}\nfor (var d = 1u; d < 64u; d *= 2u) {\nif (i >= d) { t[i] += t[i - d]; }\n${WAIT} }\nb[i] = t[i];`,
    ),
    'error workgroup-race t 3',
    'Split line 3 so that every thread reads into a local, calls workgroupBarrier(), and then writes.',
  ],
  blelloch_down_sweep: [blelloch(''), 'error workgroup-race t 6', 'before line 6, so that each iteration'],
  bitonic_stages: [
    bitonic(''),
    'error workgroup-race t 4',
    'Add workgroupBarrier() before line 4, so that each iteration waits for the one before.',
  ],
  matmul_without_first: [
    matmul('', WAIT),
    'error workgroup-race t 3,6',
    'In workgroup (0, 0), thread (1, 0) writes t[1] at line 3, and thread (0, 0) reads it at line 6',
    'Add workgroupBarrier() before line 5.',
    'subgroups have 8 threads or more',
  ],
  matmul_without_second: [
    matmul(WAIT, ''),
    'error workgroup-race t 3,6',
    'Add workgroupBarrier() before line 3, so that each iteration waits',
  ],
  matmul_without_both: [
    matmul('', ''),
    'error workgroup-race t 3,6',
    'before line 3, so that each iteration waits for the one before, and before line 5.',
  ],
  transpose_unfenced: [
    transpose(''),
    'error workgroup-race tile 1,3',
    'Thread (0, 1) writes tile[1][0] at line 1, and thread (1, 0) reads it at line 3',
  ],
  storage_barrier_for_workgroup: [
    transpose('storageBarrier();'),
    'error workgroup-race tile 1,3',
    'The barrier at line 2 orders storage memory only. Add workgroupBarrier() before line 3.',
  ],
  workgroup_barrier_for_storage: [
    wgsl(`a[i] = i;\n${WAIT}\nb[i] = a[63u - i];`),
    'error storage-race a 1,3',
    'orders workgroup memory only. Add storageBarrier() before line 3.',
  ],
  through_helpers: [
    helpers(''),
    'error workgroup-race t 1,3,4,5',
    'at line 4, and thread',
    'Add workgroupBarrier() before line 3.',
  ],
  one_writer_many_readers: [
    shared('if (i == 63u) { t[0] = a[0]; }\nb[i] = t[0];'),
    'error workgroup-race t 1,2',
    'subgroups have 64 threads or more',
  ],
  stencil_in_place: [
    wgsl('let left = a[max(g, 1u) - 1u];\nstorageBarrier();\na[g] = left;', { groups: [2] }),
    'error storage-race a 1,3',
    'Thread 0 of workgroup 1 reads a[63] at line 1, and thread 63 of workgroup 0 writes it at line 3',
    'read from one buffer and write to another',
  ],
  first_visit: [
    wgsl('if (b[0] == 0u) {\n  b[0] = 1u;\n}', { groups: [2] }),
    'error storage-race b 1,2',
    'read and write it in one atomic call',
  ],
  into_the_next_row: [
    wgsl('if (id.y < 2u) { b[id.y * 5u + id.x] = id.x; }', { threads: '8, 8' }),
    'error storage-race b 1',
    'The threads whose global x is 5 or more run into the next row: have them skip it.',
  ],
  plain_histogram: [
    wgsl('b[a[g] % 8u] += 1u;', { groups: [2] }),
    'error storage-race b 1',
    'declare it atomic and use atomicAdd',
  ],
  plain_shared_counter: [shared(`t[0] += 1u;\n${WAIT} b[i] = t[0];`), 'error workgroup-race t 1', 'declare it atomic'],
  one_output_for_all: [wgsl('b[0] = a[i];'), 'error storage-race b 1', 'Let one thread write it'],
  components: [
    wgsl('b[i / 4u][i % 4u] = 0u;', { b: 'array<vec4u>' }),
    'error storage-race b 1',
    'different components',
    'an array of scalars',
  ],
  packed_halves: [
    wgsl('b[i / 2u][i % 2u] = half(i);', { b: 'array<vec2<half>>' }),
    'error storage-race b 1',
    'different components',
  ],
  whole_struct_and_member: [
    wgsl('b[i].y = 1u;\nlet other = b[i ^ 1u];\na[i] = other.x;', {
      b: 'array<P>',
      declare: 'struct P { x: u32, y: u32 }',
    }),
    'error storage-race b 1,2',
    'writes b[1].y at line 1',
  ],
  texels: [
    wgsl('textureStore(image, l.xy, vec4u(i));\nb[i] = textureLoad(image, l.yx).x;', IMAGE),
    'error storage-race image 1,2',
    'writes image at (0, 1)',
    'Add textureBarrier() before line 2.',
  ],
  bins_not_cleared: [
    bins('', WAIT),
    'warning workgroup-race bins 1,3',
    'depends on which comes first',
    'before line 3.',
  ],
  bins_read_early: [
    bins(WAIT, ''),
    'warning workgroup-race bins 3,5',
    'atomically reads it at line 5',
    'before line 5.',
  ],
  load_then_store: [
    wgsl('let n = atomicLoad(&b[0]);\natomicStore(&b[0], n + 1u);', COUNTERS),
    'warning storage-race b 1,2',
    'do both in one call',
  ],
  load_and_unrelated_add: [
    wgsl('a[g] = atomicLoad(&b[0]);\natomicAdd(&b[0], 1u);', COUNTERS),
    'warning storage-race b 1,2',
    'a launch of its own',
  ],
  load_feeds_another_address: [
    wgsl('atomicAdd(&b[0], 1u);\natomicAdd(&b[1], atomicLoad(&b[0]));', COUNTERS),
    'warning storage-race b 1,2',
    'atomically updates b[0]',
  ],
  clear_after_unrelated_loop: [
    wgsl(
      'loop { if (atomicCompareExchangeWeak(&b[g + 1u], 0u, 1u).exchanged) { break; } }\nif (g == 0u) { atomicStore(&b[0], 0u); }\natomicAdd(&b[0], 1u);',
      COUNTERS,
    ),
    'warning storage-race b 2,3',
    'atomically writes b[0]',
  ],
  plain_data_under_lock: [locked('a[0] += 1u;'), 'error storage-race a 2', 'Atomics are relaxed in WGSL'],
  same_value: [
    wgsl('if (a[g] > 9u) { b[0] = 1u; }', { groups: [2] }),
    'note storage-race b 1',
    'write the same value to b[0]',
  ],
  same_last_value: [
    wgsl('for (var k = i; k < 4u; k++) { b[0] = k; }'),
    'error storage-race b 1',
    'Let one thread write it',
  ],
};

const CORRECT = {
  tree: tree(WAIT, WAIT),
  blelloch: blelloch(WAIT),
  bitonic: bitonic(WAIT),
  matmul: matmul(WAIT, WAIT),
  transpose: transpose(WAIT),
  helpers: helpers(WAIT),
  bins: bins(WAIT, WAIT),
  hillis_steele: shared(`t[i] = a[i];
for (var d = 1u; d < 64u; d *= 2u) { ${WAIT} var x = 0u; if (i >= d) { x = t[i - d]; } ${WAIT} t[i] += x; }
b[i] = t[i];`),
  double_buffered: wgsl(
    `var p = 0u; two[0][i] = a[i];
for (var d = 1u; d < 64u; d *= 2u) { ${WAIT} two[1u - p][i] = two[p][i] + two[p][(i + d) % 64u]; p = 1u - p; }
b[i] = two[p][i];`,
    { declare: 'var<workgroup> two: array<array<u32, 64>, 2>;' },
  ),
  storage_within_workgroup: wgsl('let x = a[g ^ 63u]; storageBarrier(); a[g] = x;', { groups: [2] }),
  uniform_load: shared('if (i == 5u) { t[0] = a[0]; } b[i] = workgroupUniformLoad(&t[0]); t[i] = 1u;'),
  halves: wgsl('b[i] = half(i); b[i] += 1.0;', { b: 'array<half>' }),
  members: wgsl('if (i % 2u == 0u) { b[i / 2u].v = vec3u(i); } else { b[i / 2u].n = i; }', {
    b: 'array<P>',
    declare: 'struct P { v: vec3u, n: u32 }',
  }),
  columns: wgsl('b[i / 2u][i % 2u] = vec2f(f32(i));', { b: 'array<mat2x2f>' }),
  texels_fenced: wgsl(
    'textureStore(image, l.xy, vec4u(i)); textureBarrier(); b[i] = textureLoad(image, l.yx).x;',
    IMAGE,
  ),
  float_add: wgsl(
    `var old = atomicLoad(&b[g % 2u]);
loop { let r = atomicCompareExchangeWeak(&b[g % 2u], old, bitcast<u32>(bitcast<f32>(old) + 1.5)); if (r.exchanged) { break; } old = r.old_value; }`,
    COUNTERS,
  ),
  guarded_max: wgsl('if (a[g] > atomicLoad(&b[a[g] % 4u])) { atomicMax(&b[a[g] % 4u], a[g]); }', COUNTERS),
  early_out: wgsl(
    'if (atomicLoad(&b[0]) >= 10u) { return; } let k = atomicAdd(&b[0], 1u); if (k < 10u) { a[k] = g; }',
    COUNTERS,
  ),
  relaxation: wgsl('atomicMax(&b[(g + 1u) % 128u], atomicLoad(&b[g]) + a[g]);', COUNTERS),
  hash_insert: wgsl(
    `var slot = a[g] % 16u;
for (var n = 0; n < 256; n++) { if (atomicLoad(&b[slot]) == 0u && atomicCompareExchangeWeak(&b[slot], 0u, a[g]).exchanged) { break; } slot = (slot + 1u) % 256u; }`,
    COUNTERS,
  ),
  spin_lock: locked('atomicAdd(&b[1], 1u);'),
  wait_then_load: wgsl(
    `if (w == 0u) { atomicStore(&b[0], 7u); } else { while (atomicLoad(&b[0]) == 0u) {} a[0] = atomicLoad(&b[0]); }`,
    { ...COUNTERS, threads: 1 },
  ),
  look_back: shared(
    `if (i == 0u) { t[0] = atomicAdd(&b[0], 1u) + 1u; }
let part = workgroupUniformLoad(&t[0]);
if (i == 0u) {
  atomicStore(&b[part], 4u + select(1u, 2u, part == 1u));
  var sum = 0u;
  for (var back = part - 1u; back > 0u;) { let s = atomicLoad(&b[back]); if (s != 0u) { sum += s >> 2u; back = select(back - 1u, 0u, (s & 2u) != 0u); } }
  atomicStore(&b[part], 4u * (sum + 1u) + 2u); t[1] = sum;
}
${WAIT} a[(part - 1u) * 64u + i] = t[1];`,
    { ...COUNTERS, groups: [4] },
  ),
  last_block_resets: shared(
    `if (i == 0u) { t[0] = atomicAdd(&b[0], 1u); }
if (workgroupUniformLoad(&t[0]) == 1u && i == 0u) { atomicStore(&b[0], 0u); }`,
    COUNTERS,
  ),
  aggregated_append: wgsl(
    `let keeps = u32(g % 3u == 0u); let total = subgroupAdd(keeps); var base = 0u;
if (subgroupElect()) { base = atomicAdd(&b[0], total); }
let at = subgroupBroadcastFirst(base) + subgroupExclusiveAdd(keeps); if (keeps == 1u) { a[at] = g; }`,
    COUNTERS,
  ),
};

let report;
let recorded;
const of = (name) => report.findings.filter(({ kernel }) => kernel === name);
beforeAll(async () => {
  const faulty = Object.entries(FAULTY).map(([name, [kernel]]) => [name, kernel]);
  const { trace } = await recordKernels({ ...Object.fromEntries(faulty), ...CORRECT });
  recorded = trace;
  report = await json('check', trace, '--screen', 'never');
});

test('the screen leads to the same findings', () => expectSameThroughScreen(recorded, report));

test.each(Object.entries(FAULTY))('%s is found', (name, [, finding, ...parts]) => {
  expect(of(name).map(brief)).toEqual([finding]);
  for (const part of parts) expect(of(name)[0].message).toContain(part);
});

test('every kernel is checked, and the correct ones get nothing', () => {
  expect(report.unchecked).toEqual([]);
  expect(report.findings.filter(({ kernel }) => !(kernel in FAULTY))).toMatchObject([
    { kernel: 'wait_then_load', kind: 'portability', severity: 'note' },
  ]);
});

test('the picture has both threads and the place of the barrier', () => {
  expect(of('storage_barrier_for_workgroup')[0].race).toEqual({
    element: 'tile[1][0]',
    accesses: [
      { workgroup: [0, 0, 0], local: [0, 1, 0], line: 1, action: 'writes' },
      { workgroup: [0, 0, 0], local: [1, 0, 0], line: 3, action: 'reads' },
    ],
    extent: { workgroups: [1, 1, 1], threads: [8, 8, 1] },
    barriers: [{ line: 2, name: 'storageBarrier', ordersThis: false, lack: 'other-memory' }],
    missing: { name: 'workgroupBarrier', afterLine: 1, beforeLine: 3, wraps: false },
    hiddenFromSubgroupSize: 64,
  });
  expect(of('matmul_without_second')[0].race.missing).toMatchObject({ afterLine: 6, beforeLine: 3, wraps: true });
  expect(of('stencil_in_place')[0]).toMatchObject({ element: { offset: 252, size: 4 }, race: { missing: null } });
  expect(of('one_output_for_all')[0].race).toMatchObject({ missing: null, hiddenFromSubgroupSize: null });
});

test('the count is of accesses that race with an earlier one', () => {
  const counts = ['one_output_for_all', 'transpose_unfenced', 'plain_shared_counter'].map((name) => of(name)[0].count);
  expect(counts).toEqual([63, 56, 126]);
});

test('the picture tells a barrier that the racing workgroup skipped from one that it passed', async () => {
  const body = `t[i] = a[g];\nif (w == 0) { ${WAIT} }\nb[g] = t[63 - i];\n${WAIT}`;
  const { trace } = await recordKernels({ k: shared(body, { groups: [2] }) });
  const [{ race }] = (await json('check', trace)).findings;
  expect(race.barriers.map(({ line, ordersThis, lack }) => [line, ordersThis, lack])).toEqual([
    [2, false, 'skipped'],
    [4, true, null],
  ]);
});
