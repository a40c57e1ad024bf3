import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import { describe, expect, test } from 'vitest';
import { trySchedules } from '../main/analysis/fixes/schedules.ts';
import { withTrace } from '../main/engine/open-traces.ts';
import { recordKernels, wgsl } from './kernel-cases.ts';
import { example, inspect, json, kernelscope, program, record, recordCommand, scratchFile } from './support.ts';
import { canRunVulkan, recordVulkan } from './vulkan-support.ts';

const T = { declare: 'var<workgroup> t: array<u32, 64>;' };
const TWO = { groups: [2] };
const TAIL = { groups: [2], bytes: [400, 400] };
const FLOATS = { a: 'array<f32>', b: 'array<f32>' };
const count = (length, value) => Array.from({ length }, (_, i) => value(i));
const sumOf = (first, last) =>
  `t[i] = ${first};\nworkgroupBarrier();\nvar n = 0u;\nfor (var k = 0u; k < 64u; k++) { n += t[k]; }\nif (i == 0u) { b[w] = ${last}; }`;

/** Has `fix` try one kernel. `b` gives the buffer as the fix leaves it. */
async function fixed(kernel, flags = []) {
  const { trace } = await recordKernels({ k: kernel }, flags);
  const report = await json('fix', trace);
  const fix = report.fixes.at(-1);
  const b = async (length) => (await inspect(trace).values('b', '--run', fix.run)).flat().slice(0, length);
  return { ...report, ...fix, trace, b };
}

describe('it mends', () => {
  test.each([
    [
      'a statement that reads and writes',
      wgsl('t[i] = a[i];\nworkgroupBarrier();\nt[i] = t[63u - i];\nb[i] = t[i];', T),
      '\nlet t_before = t[63u - i];\nworkgroupBarrier();\nt[i] = t_before;\n',
      count(64, (i) => 64 - i),
    ],
    [
      'a scan in place, in a branch',
      wgsl(
        't[i] = 1u;\nfor (var d = 1u; d < 64u; d *= 2u) {\n  if (i >= d) {\n    let k = i - d;\n    t[i] += t[k];\n  }\n}\nb[i] = t[i];',
        T,
      ),
      '  if (i >= d) { let k = i - d; t_before = t[k]; }\n  workgroupBarrier();\n  if (i >= d) {',
      count(64, (i) => i + 1),
    ],
    [
      'a reduction that trusts a subgroup to move in step',
      wgsl(
        't[i] = a[i];\nworkgroupBarrier();\nif (i < 2u) {\n  t[i] += t[i + 2u];\n  t[i] += t[i + 1u];\n}\nif (i == 0u) { b[0] = t[0]; }',
        T,
      ),
      '  t[i] += t[i + 2u];\n}\nvar t_before: u32;\nworkgroupBarrier();\n',
      [10],
    ],
    [
      'an update under a condition that it changes',
      wgsl('t[i] = i;\nworkgroupBarrier();\nif (t[i] < 40u) {\n  t[i] += 30u;\n  b[i] = t[i ^ 1u];\n}', T),
      'let taken = t[i] < 40u;\nif (taken) {\n  t[i] += 30u;\n}\nworkgroupBarrier();\nif (taken) {',
      count(42, (i) => (i < 40 ? (i ^ 1) + 30 : 0)),
    ],
    [
      'a swap by the two sides of a branch',
      wgsl(
        't[i] = i;\nworkgroupBarrier();\nif (i % 2u == 0u) { t[i] = t[i + 1u]; } else { t[i] = t[i - 1u]; }\nb[i] = t[i];',
        T,
      ),
      'workgroupBarrier();\nif (i % 2u == 0u) { t[i] = t_before_2; } else { t[i] = t_before; }',
      count(64, (i) => i ^ 1),
    ],
    [
      'a read behind a short circuit',
      wgsl('t[i] = i;\nworkgroupBarrier();\nt[i] = u32(i > 0u && t[i - 1u] > 9u);\nb[i] = t[i];', T),
      'if (i > 0u) { t_before = t[i - 1u]; }',
      count(64, (i) => Number(i > 10)),
    ],
    [
      'a statement in a helper that is called twice',
      wgsl('t[i] = i;\nturn(i);\nturn(i);\nb[i] = t[i];', {
        declare: `${T.declare}\nfn turn(i: u32) { t[i] = t[(i + 1u) % 64u]; }`,
      }),
      'let t_before = t[(i + 1u) % 64u];',
      count(64, (i) => (i + 2) % 64),
    ],
    [
      'an append, whose slot comes from the atomic',
      wgsl('if (i % 2u == 1u) {\n  b[a[0]] = 7u;\n  a[0]++;\n}'),
      '{\n  let slot = atomicAdd(&a[0], 1);\n  b[slot] = 7u;\n}',
      count(34, (i) => (i > 0 && i < 33 ? 7 : 0)),
    ],
    ...[
      'let slot = b[0];\nb[0] = slot + 1u;\na[slot] = 7u;',
      'var slot = 0u;\nif (i < 99u) {\n  slot = b[0];\n  b[0] += 1u;\n}\na[slot] = 7u;',
    ].map((body) => [`an append as ${JSON.stringify(body)}`, wgsl(body), 'slot = atomicAdd(&b[0], 1u);', [64]]),
    [
      'a minimum by a branch',
      wgsl('let v = -i32(a[g]);\nif (b[0] >= v) { b[0] = v; }', { b: 'array<i32>', ...TWO }),
      'atomicMin(&b[0], v);',
      [-128],
    ],
    ['a histogram', wgsl('b[a[g] % 4u] += 1u;', TWO), 'atomicAdd(&b[a[g] % 4u], 1u);', [32, 32, 32, 32]],
    ['a count with ++', wgsl('b[0]++;', TWO), 'atomicAdd(&b[0], 1);', [128]],
    ['a maximum', wgsl('b[0] = max(a[g], b[0]);', TWO), 'atomicMax(&b[0], a[g]);', [128]],
    [
      'a sum of floats',
      wgsl('b[g % 2u] += (a[g] - 1.0);', { ...FLOATS, ...TWO }),
      'bitcast<f32>(old) +',
      [...new Uint32Array(Float32Array.of(4032, 4096).buffer)],
    ],
    ['a longer update', wgsl('b[0] = b[0] + 1u + a[g];'), 'old, old + 1u + a[g])', [2144]],
    [
      "a struct's counter, and its other uses",
      wgsl('if (i == 0u) { s.n = 5; }\ns.n -= 1;\nb[i] = u32(-s.n);', {
        declare: 'struct S { other: f32, n: i32 } alias A = S; var<workgroup> s: A;',
      }),
      'n: atomic<i32> }',
      [59, 59],
    ],
    [
      'a tail, by returning',
      wgsl('let x = a[g];\nb[g] = x * 2u;', TAIL),
      'if (g >= arrayLength(&b)) { return; } let x',
      count(100, (i) => 2 * i + 2),
    ],
    [
      'a tail around a barrier',
      wgsl('t[i] = a[g];\nworkgroupBarrier();\nb[g] = t[63u - i];', { ...T, ...TAIL }),
      'if (g < arrayLength(&b)) { b[g] = t[63u - i]; }',
      count(100, (i) => (i < 64 ? 64 - i : i < 92 ? 0 : 192 - i)),
    ],
    [
      'a tail that would be counted in a bin',
      wgsl('atomicAdd(&b[a[g] % 4u], 1u);', { ...TAIL, b: 'array<atomic<u32>>' }),
      'if (g >= arrayLength(&a)) { return; }',
      [25, 25, 25, 25],
    ],
    [
      'a tail that would be counted in a bin of workgroup memory',
      wgsl(
        '\n\nlet v = a[g];\nlet bin = v % 4u;\natomicAdd(&h[bin], 1u);\nworkgroupBarrier();\nif (i < 4u) { b[4u * w + i] = atomicLoad(&h[i]); }',
        {
          ...TAIL,
          declare: 'var<workgroup> h: array<atomic<u32>, 4>;',
        },
      ),
      'if (g < arrayLength(&a)) {\n  let v = a[g];\n  let bin = v % 4u;\n  atomicAdd(&h[bin], 1u);\n}\nworkgroupBarrier();',
      [16, 16, 16, 16, 9, 9, 9, 9],
    ],
    ...[
      ['sum', 'r + t[k]', 'select(u32(), a[', [2080, 2970]],
      ['minimum', 'min(r, t[k])', 't[i] = a[min(g, arrayLength(&a) - 1u)];', [1, 65]],
    ].map(([name, step, text, values]) => [
      `the tail of a ${name}`,
      wgsl(
        `t[i] = a[g];\nworkgroupBarrier();\nvar r = t[0];\nfor (var k = 1u; k < 64u; k++) { r = ${step}; }\nif (i == 0u) { b[w] = r; }`,
        { ...T, ...TAIL },
      ),
      text,
      values,
    ]),
    [
      'a scatter, whose tail also races',
      wgsl('b[a[g] - min(a[g], 1u)] = g + 1u;', TAIL),
      '{ return; }',
      count(100, (i) => i + 1),
    ],
    ...[
      ['is ragged on both sides', 10, 'if (id.x >= width) { return; }'],
      ['fits its rows', 16, 'id.x;\nif (at >= arrayLength(&b)) { return; }\nb[at]'],
    ].map(([name, width, text]) => [
      `a grid that ${name}`,
      wgsl(`let width = ${width}u;\nlet at = id.y * width + id.x;\nb[at] = 100u * id.y + id.x;`, {
        threads: '8, 8',
        groups: [2, 2],
        bytes: [4, 40 * width],
      }),
      text,
      count(10 * width, (i) => 100 * Math.floor(i / width) + (i % width)),
    ]),
    ...[
      ['an update', 'let at = id.xy;\nb[at.y * 10u + at.x] += 1u;', 'array<u32>', 'if (at.x >= 10u)'],
      ['an atomic', 'atomicAdd(&b[id.x + 10u * id.y], 1u);', 'array<atomic<u32>>', 'if (id.x >= 10u)'],
    ].map(([name, body, b, text]) => [
      `${name} that runs into the next row`,
      wgsl(body, { b, threads: '8, 8', groups: [2, 2], bytes: [4, 400] }),
      text,
      count(100, () => 1),
    ]),
    [
      'a read for a bin that runs into the next row',
      wgsl('atomicAdd(&b[a[id.y * 10u + id.x] % 2u], 1u);', {
        ...{ b: 'array<atomic<u32>>', threads: '8, 8' },
        ...{ groups: [2, 2], bytes: [400, 8] },
      }),
      'if (id.x >= 10u)',
      [50, 50],
    ],
    [
      'a product of matrices with no guard',
      wgsl(
        'var n = 0u;\nfor (var k = 0u; k < 5u; k++) { n += a[id.y * 5u + k] * a[k * 5u + id.x]; }\nb[id.y * 5u + id.x] = n;',
        { threads: '8, 8', bytes: [100, 100] },
      ),
      'if (id.x >= 5u) { return; }',
      [215, 230, 245, 260, 275, 490],
    ],
    [
      'a row whose spare threads have work before it',
      wgsl('a[id.y * 8u + id.x] = 0u;\nb[id.y * 5u + id.x] = id.x;', { threads: '8, 8', bytes: [256, 160] }),
      '= 0u;\nif (id.x >= 5u) { return; }',
      count(40, (i) => i % 5),
    ],
    [
      'the tail of a sum with two elements for each thread',
      wgsl(sumOf('a[i] + a[i + 64u]', 'n'), { ...T, bytes: [400, 4] }),
      'select(u32(), a[',
      [5050],
    ],
    [
      'the tail of a sum of squares',
      wgsl(sumOf('a[g] * a[g]', 'n'), { ...T, ...TAIL }),
      'select(u32(), a[',
      [89440, 248910],
    ],
    [
      'a volume that is ragged on every side',
      wgsl('let n = a[2];\nb[id.x + id.y * n + id.z * n * n] += 1u;', { threads: '4, 4, 4', bytes: [400, 108] }),
      'if (id.x >= n) { return; }\nif (id.y >= n) { return; }',
      count(27, () => 1),
    ],
    [
      "a tail that reads a loop's bounds past the end",
      wgsl('var n = 0u;\nfor (var j = a[g]; j < a[g + 1u]; j++) { n += j; }\nb[g] = n;', { ...TWO, bytes: [404, 400] }),
      'if (g >= arrayLength(&b)) { return; }\nfor',
      count(100, (i) => i + 1),
    ],
    [
      'the tail of sums that one thread each makes',
      wgsl('var n = 0u;\nfor (var k = 0u; k < 4u; k++) { n += a[4u * g + k]; }\nb[g] = n;', {
        threads: 2,
        bytes: [24, 8],
      }),
      'if (4u * g + k < arrayLength(&a)) { n +=',
      [10, 11],
    ],
    [
      'a tail whose threads have other work',
      wgsl('a[g] = 1u;\nb[g] = 7u;', { groups: [2], bytes: [400, 512] }),
      'if (g < arrayLength(&a)) { a[g] = 1u; }',
      count(128, () => 7),
    ],
  ])('%s', async (_, kernel, text, values) => {
    const { proven, proof, change, code, patch, fixes, b, mended } = await fixed(kernel);
    expect(proven, `${change} ${proof} ${patch}`).toBe(true);
    expect(code).toContain(text);
    expect(fixes.reduce((text, each) => applyPatch(text, each.patch), kernel.code)).toBe(code);
    expect(await b(values.length)).toEqual(values);
    expect(mended).toBe(true);
  });

  test('a loop that sums in storage, and measures the gain', async () => {
    const loop = 'for (var j = 0u; j < 4096u; j++) {\n  b[g] += a[g] * a[j % 256u];\n}';
    const { code, speedup, proof, b, findings } = await fixed(
      wgsl(`b[g] = 0u;\n${loop}\n`, { groups: [4], launches: 3 }),
    );
    expect(code).toMatch(
      / var b_g: u32 = 0u;\nlet a_g = a\[g\];\n[^]* {2}b_g \+= a_g \* a\[j % 256u\];\n}\nb\[g\] = b_g;\n/,
    );
    expect(findings.map(({ variable }) => variable).sort()).toEqual(['a', 'b']);
    expect(speedup).toBeGreaterThan(0);
    expect(proof).toMatch(/The output is the same.* The median launch went from/);
    if (proof.endsWith('recorded inputs.')) expect(await b(2)).toEqual([526336, 1052672]);
  });

  test('a tail whose use a race hides in one order', async () => {
    const body =
      't[i] = a[g];\nworkgroupBarrier();\nfor (var d = 32u; d > 0u; d /= 2u) {\n  if (i < d) { t[i] += t[i + d]; }\n}\nif (i == 0u) { b[w] = t[0]; }';
    const { fixes, b } = await fixed(wgsl(body, { ...T, ...TAIL }));
    expect(fixes.map(({ kind, proven }) => `${kind} ${proven}`)).toEqual(['workgroup-race true', 'out-of-bounds true']);
    expect(await b(2)).toEqual([2080, 2970]);
  });

  test('two faults of one shader, each on top of the last', async () => {
    const { fixes, code } = await fixed(wgsl('t[i] = i;\nb[g] = t[63u - i];', { ...T, ...TAIL }));
    expect(fixes.map(({ kind, proven }) => `${kind} ${proven}`)).toEqual(['workgroup-race true', 'out-of-bounds true']);
    expect(code).toContain('workgroupBarrier();\nif (g < arrayLength(&b)) {');
  });

  test.each([[[]], [['--light']]])('a race that only a later launch has, recorded with %j', async (flags) => {
    const body = 't[i] = i;\nif (b[0] > 0u) { a[i] = t[63u - i]; }\nstorageBarrier();\nif (i == 0u) { b[0] = 1u; }';
    expect(await fixed(wgsl(body, { ...T, launches: 2 }), flags)).toMatchObject({
      proven: true,
      proof: expect.stringMatching(/all 2 launches of k.* Each launch gave the same output/),
    });
  });
});

describe('with too little time for other schedules', () => {
  const LOOP = 'var sum = 0u;\nfor (var j = 0u; j < 100u; j++) { sum = sum * 3u + a[j]; }';
  async function outcomeOf(last, { isRaceFree = true, full = false } = {}) {
    const kernel = wgsl(`${LOOP}\n${last}`, {
      declare: 'var<workgroup> n: atomic<u32>;',
      groups: [200],
      bytes: [400, 51200],
      launches: 2,
    });
    const { trace } = await recordKernels({ k: kernel });
    const request = { run: 1, launches: [0, 1], isRaceFree, full, seconds: 0.003 };
    const job = { signal: new AbortController().signal, progress() {} };
    return withTrace(trace, (catalog) => trySchedules(catalog, request, job));
  }

  test('a sample does for a kernel that no order can change, unless all is asked for', async () => {
    const { problem, wholeLaunches, workgroups } = await outcomeOf('b[g] = sum;');
    expect([problem, wholeLaunches]).toEqual([null, 0]);
    expect(workgroups).toBeGreaterThan(1);
    expect(await outcomeOf('b[g] = sum;', { full: true })).toMatchObject({ wholeLaunches: 2, workgroups: 400 });
  });

  test.each([
    ['an atomic', 'b[g] = sum + atomicAdd(&n, 0u);', {}],
    ['a race', 'b[g] = sum;', { isRaceFree: false }],
  ])('nothing is claimed for a kernel with %s', async (_, last, options) => {
    expect((await outcomeOf(last, options)).problem).toMatch(/^Launch 0 was not tried under other schedules.*`--full`/);
  });
});

describe('it claims nothing for', () => {
  test.each([
    ['a race between workgroups', wgsl('a[g] = g;\nstorageBarrier();\nb[g] = a[127u - g];', TWO), /between workgroups/],
    ['stores that collide', wgsl('b[0] = i;'), /several threads write one element at line 1/],
    [
      'threads that have returned',
      wgsl('if (i > 31u) { return; }\nt[i] = i;\nb[i] = t[31u - i];', T),
      /no place between lines 2 and 3/,
    ],
    ['an index that is wrong everywhere', wgsl('b[i * 8u + w] = 1u;', { groups: [4] }), /not merely run past/],
    ['an index below zero', wgsl('b[g] = a[g - 1u];'), /goes below zero/],
    ...[
      ['a count', 'a[g]', 'u32(t[k] < 80u)'],
      ['a sum of squared differences', '(a[g] - 10u) * (a[g] - 10u)', 't[k]'],
      ['a sum of two squared differences', '(a[i] - 10u) * (a[i] - 10u) + (a[g] - 10u) * (a[g] - 10u)', 't[k]'],
      ['a sum of clamped values, which is no minimum', 'min(a[g], 5u)', 't[k]'],
    ].map(([name, shared, term]) => [
      `the tail of ${name}`,
      wgsl(
        `t[i] = ${shared};\nworkgroupBarrier();\nvar n = 0u;\nfor (var k = 0u; k < 64u; k++) { n += ${term}; }\nif (i == 0u) { b[w] = n; }`,
        { ...T, ...TAIL },
      ),
      /known to count for nothing/,
    ]),
    [
      'one side of a branch that reads what the other writes, where either value may be meant',
      wgsl('if (i == 0u) { t[0] += 5u; } else { t[i] = t[0]; }\nb[i] = t[i];', T),
      /cannot be/,
    ],
    [
      'a butterfly in place, whose second store would get the new values',
      wgsl('t[i] = t[2u * i] + t[2u * i + 1u];\nt[i + 32u] = t[2u * i] - t[2u * i + 1u];', { ...T, threads: 32 }),
      /line 2 reads t again where line 1 overwrites it/,
    ],
    ['a NaN', wgsl('b[g] = sqrt(-a[g]);', FLOATS), /No fix is sought/],
  ])('%s', async (_, kernel, why) => {
    const { trace, mended, fixes } = await fixed(kernel);
    expect(fixes).toMatchObject([{ proven: false, patch: null, code: null, change: expect.stringMatching(why) }]);
    expect(mended).toBe(false);
    expect((await json('info', trace)).runs).toHaveLength(1);
  });

  test.each([
    [
      'a stencil',
      wgsl('b[g] = a[g] + a[g + 1u];', { bytes: [256, 256] }),
      /Several threads use the same elements of a/,
    ],
    [
      'rows that are summed into each other',
      wgsl(sumOf('a[50u * w + i]', 'n'), { ...T, ...TAIL }),
      /reads past the edge reaches the output/,
    ],
    ['a ring that lacks its modulo', wgsl('b[40u + g] = a[g];', { bytes: [256, 256] }), /has data of its own, a\[24\]/],
    [
      'frames that may be meant to overlap',
      wgsl('b[id.y * 48u + id.x] += a[id.y * 64u + id.x];', { groups: [1, 2], bytes: [512, 384] }),
      /also read a\[48\], which no other does/,
    ],
    [
      'rows beside a halo',
      wgsl('b[id.y * 6u + id.x + 1u] = id.x;', { threads: '8, 8', bytes: [4, 196] }),
      /does not start at a row's start/,
    ],
    [
      'rows of two widths',
      wgsl('b[id.y * 7u + id.x] = a[id.y * 5u + id.x];', { threads: '8, 8', bytes: [160, 224] }),
      /a has narrower rows/,
    ],
    [
      'a counter that may be meant to step once',
      wgsl('let base = n;\nb[base + i] = i;\nn += 1u;', { declare: 'var<workgroup> n: u32;' }),
      /if it is meant to change once/,
    ],
    ['a mean', wgsl(sumOf('a[g]', 'n / 64u'), { ...T, ...TAIL }), /What line 1 reads is scaled down/],
    [
      'a mean of floats by one thread',
      wgsl('var n = 0.0;\nfor (var k = 0u; k < 4u; k++) { n += a[4u * g + k]; }\nb[g] = n / 4.0;', {
        ...FLOATS,
        ...{ threads: 2, bytes: [24, 8] },
      }),
      /What line 2 reads is scaled down/,
    ],
  ])('a change that ends the finding, but is a guess, for %s', async (_, kernel, why) => {
    const { fixes, mended } = await fixed(kernel);
    expect(mended).toBe(false);
    expect(fixes[0]).toMatchObject({ proven: false, proof: expect.stringMatching(why), patch: expect.any(String) });
  });

  test('a sort, which zeros past the end would spoil', async () => {
    const pass =
      'if (i % 2u == k % 2u && i < 63u && t[i] > t[i + 1u]) { let x = t[i]; t[i] = t[i + 1u]; t[i + 1u] = x; }';
    const body = `t[i] = a[i];\nfor (var k = 0u; k < 64u; k++) {\nworkgroupBarrier();\n${pass}\n}\nworkgroupBarrier();\nif (i < 50u) { b[i] = t[i]; }`;
    expect(await fixed(wgsl(body, { ...T, bytes: [200, 200] }))).toMatchObject({ proven: false, patch: null });
  });

  test("a buffer's length, where another launch is given a smaller count", async () => {
    const code = `@group(0) @binding(0) var<storage, read_write> b: array<u32>;
struct P { gain: u32, count: u32 } @group(0) @binding(1) var<uniform> p: P;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { b[id.x] += p.gain; }`;
    const { trace } = await record(
      program(`const [add, b] = [kernel('add', ${JSON.stringify(code)}), buffer('b', new Uint32Array(100))];
for (const n of [100, 40]) compute((pass) => add(pass, b, buffer('p', Uint32Array.of(1, n))).dispatchWorkgroups(Math.ceil(n / 64)));`),
    );
    expect((await json('fix', trace)).fixes).toMatchObject([
      { proven: false, proof: expect.stringContaining('p.count is the length of b here, but 40 of its 100') },
    ]);
  });

  test('an atomic that another entry point could not take', async () => {
    const code = `@group(0) @binding(0) var<storage, read_write> n: array<u32, 2>;
fn first(p: ptr<storage, array<u32, 2>, read_write>) -> u32 { return (*p)[0]; }
@compute @workgroup_size(1) fn other() { n[1] = first(&n); }
@compute @workgroup_size(4) fn count() { n[0] += 1u; }`;
    const { trace } = await record(
      program(`const module = device.createShaderModule({ code: ${JSON.stringify(code)} });
const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module, entryPoint: 'count' } });
const entries = [{ binding: 0, resource: { buffer: buffer('n', 8) } }];
compute((pass) => {
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(1);
});`),
    );
    expect((await json('fix', trace)).fixes[0].change).toContain('with an atomic, other would not compile');
  });

  test('an update whose result depends on the order', async () => {
    const { proven, proof, patch, run } = await fixed(wgsl('b[0] = b[0] * 3u + i;'));
    expect({ proven, run }).toEqual({ proven: false, run: null });
    expect(proof).toMatch(/does not hold under every schedule: in launch 0, b\[0\] is \d+, but \d+/);
    expect(patch).toContain('atomicCompareExchangeWeak');
  });

  test('a local that would hide a write from another read', async () => {
    const { fixes } = await fixed(wgsl('for (var j = 0u; j < 16u; j++) { b[i * 2u] += b[i * 2u + j % 2u] + 1u; }'));
    expect(fixes).toMatchObject([{ kind: 'redundant-access', proven: false, patch: null }]);
  });

  test.each([
    ['a test', 'for (var j = 0u; j < 64u; j++) { if (g < arrayLength(&b)) { b[g] += a[j]; } }'],
    ["the loop's bounds", 'for (var j = g; j < 64u; j++) { b[g] += a[j]; }'],
  ])('a local that would escape %s, though the recorded grid fits', async (_, body) => {
    const { fixes } = await fixed(wgsl(body, { bytes: [256, 256] }));
    expect(fixes).toMatchObject([{ patch: null, change: expect.stringContaining('keeps it within bounds') }]);
  });

  test('an append with a test for room, where a barrier would give all threads one slot', async () => {
    const { proven, proof } = await fixed(
      wgsl('if (n < 99u) { b[n] = 7u; n++; }', { declare: 'var<workgroup> n: u32;' }),
    );
    expect(proven, proof).toBe(false);
  });

  test('launches that there was no time to check', async () => {
    const { trace } = await recordKernels({
      k: wgsl('t[i] = i;\nb[w % 256u] = 0u * t[63u - i];', { ...T, groups: [60000] }),
    });
    const { fixes } = await json('fix', trace, '--seconds', '0.001');
    expect(fixes).toMatchObject([{ proven: false, proof: expect.stringContaining('`--full`') }]);
  });
});

test.each([
  ['t[i] = i; b[i] = t[63u - i];', 'Add workgroupBarrier() within line 1, after its access to t.'],
  [
    'for (var j = 0u; j < 4u; j++) {\n  let o = i ^ 1u;\n  if (i > 50u) { continue; }\n  if (i % 4u == j) { t[o] = t[i] + 1u; }\n}',
    'That is a first step: WGSL cannot tell that all threads reach line',
  ],
])('advice that is not enough as it stands says so: %s', async (body, advice) => {
  const { findings } = await json('check', (await recordKernels({ k: wgsl(body, T) })).trace);
  expect(findings[0].message).toContain(advice);
});

describe('--apply', () => {
  const SHADER = `@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(4)
fn count() {
\tdata[0] += 1u; // één
}`;
  const MENDED = SHADER.replace('<u32>', '<atomic<u32>>').replace('data[0] += 1u', 'atomicAdd(&data[0], 1u)');
  const LAUNCH = `compute((pass) => kernel('count', code)(pass, buffer('data', 4)).dispatchWorkgroups(1));`;

  test("changes the program's file, and nothing else in it", async () => {
    const file = program(`const code = \`${SHADER}\`;\n${LAUNCH}`);
    const saved = `\uFEFF${readFileSync(file, 'utf8').replaceAll('\n', '\r\n')}`;
    writeFileSync(file, saved);
    const { trace } = await record(file);
    await json('fix', trace);
    expect(readFileSync(file, 'utf8')).toBe(saved);
    expect((await json('fix', trace, '--apply')).applied).toEqual([{ shader: 'count', file, problem: null }]);
    const crlf = (text) => text.replaceAll('\n', '\r\n');
    expect(readFileSync(file, 'utf8')).toBe(saved.replace(crlf(SHADER), crlf(MENDED)));
    expect((await json('check', (await record(file)).trace)).passed).toBe(true);
  });

  test('needs the text exactly once', async () => {
    const cwd = scratchFile('');
    mkdirSync(cwd);
    const [one, two] = ['one.wgsl', 'two.wgsl'].map((name) => join(cwd, name));
    const shader = `${SHADER}\n// In a file.\n`;
    for (const file of [one, two]) writeFileSync(file, shader);
    const reading = `const code = (await import('node:fs')).readFileSync(${JSON.stringify(one)}, 'utf8');`;
    const { trace } = await record(program(`${reading}\n${LAUNCH}`));

    const twice = await kernelscope(['fix', trace, '--apply'], { cwd });
    expect(twice.stdout).toContain(`was not applied: its recorded text is found more than once, in ${one}, ${two}.`);
    expect(twice.status).toBe(2);
    expect((await kernelscope(['fix', trace, '--apply', one])).status).toBe(0);
    expect([one, two].map((file) => readFileSync(file, 'utf8'))).toEqual([shader.replace(SHADER, MENDED), shader]);
    expect((await kernelscope(['fix', trace, '--apply', one])).stdout).toContain(`its recorded text is not in ${one}`);
  });
});

test('an overwritten upload gets a submit, which sorts the keys', async () => {
  const { trace, values } = await recordCommand([process.execPath, example('sort')], [], { env: { KEYS: '301' } });
  const { stdout, status } = await kernelscope(['fix', trace]);
  expect(stdout).toMatch(/Proven fix.*\n {2}Before each upload at .*sort\.mjs:47, add:\n {4}device\.queue\.submit/);
  expect(status).toBe(0);
  const [recorded, mended] = [await values('keys'), await values('keys', '--run', 2)].map((keys) => keys.flat());
  expect(mended).not.toEqual(recorded);
  expect(mended).toEqual(recorded.toSorted((a, b) => a - b));
});

describe.runIf(canRunVulkan)('under Vulkan', () => {
  test.each([
    ['one_argument', 'overwritten-upload', 'vkQueueSubmit', 'total', 10],
    ['in_flight', 'missing-wait', 'vkDeviceWaitIdle', 'total', 10],
    ['unordered', 'missing-barrier', 'VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_COMPUTE', 'unordered', 5],
  ])('%s gets the call that it lacks', async (scene, kind, call, buffer, value) => {
    const { trace, values } = await recordVulkan('replayed', [scene]);
    const { fixes, mended } = await json('fix', trace);
    expect(fixes[0]).toMatchObject({ kind, proven: true, calls: [{ code: expect.stringContaining(call) }] });
    expect(fixes[0].calls[0].site.stack.map((frame) => frame.function)).toContain(scene);
    expect(mended).toBe(true);
    expect((await values(buffer, '--run', fixes[0].run)).flat()[0]).toBe(value);
  });

  test('a module gets barriers and an atomic, which are shown in its source', async () => {
    const { trace, values } = await recordVulkan('replayed', ['racing']);
    const [{ proven, proof, patch, run }] = (await json('fix', trace)).fixes;
    expect(proven, proof).toBe(true);
    expect(patch.split('\n').filter((line) => /^[-+] /.test(line))).toEqual([
      '+    barrier();',
      '-  target[4 + i % 2] += source[i];',
      '+  atomicAdd(target[4 + i % 2], source[i]);',
    ]);
    expect((await values('raced', '--run', run)).flat()).toEqual([10, 1, 2, 3, 8, 11, 6, 7]);
  });
});
