// What launches ask of each roof, against counts worked out on paper. The times and the roofs here are made up.
import { beforeAll, describe, expect, test } from 'vitest';
import { countKernels, spreadWorkgroups } from '../main/analysis/profile/count-kernels.ts';
import { diagnose } from '../main/analysis/profile/diagnose.ts';
import { launchOverhead } from '../main/analysis/profile/overhead.ts';
import { CHAIN_KERNEL, CHAIN_STEPS, ROOF_KERNELS } from '../main/analysis/profile/roof-kernels.ts';
import { measureRoofs } from '../main/analysis/profile/roofs.ts';
import { BACKENDS } from '../main/drivers/drivers.ts';
import { withTrace } from '../main/engine/open-traces.ts';
import { runReplayTask } from '../main/engine/replay/tasks.ts';
import { ROOF_NAMES } from '../shared/bounds.ts';
import { formatAmount } from '../shared/bounds-text.ts';
import { recordKernels, wgsl } from './kernel-cases.ts';
import { json, kernelscope } from './support.ts';

const THREADS = 4096;
const WARPS = THREADS / 32;
const large = (body, options = {}) => wgsl(body, { groups: [64], bytes: [2 ** 18, 2 ** 18], ...options });
const FLOATS = { a: 'array<f32>', b: 'array<f32>' };
const ATOMIC = { b: 'array<atomic<u32>>' };
const loop = (body, times = 10) => `for (var k = 0u; k < ${times}u; k++) { ${body} }`;

const KERNELS = {
  copy: large('b[g] = a[g];'),
  strided: large('let x = a[g * 16u];\nb[g] = x;'),
  dot: large(`var s = 0.0;\n${loop('s += a[k * 4096u + g] * a[k];')}\nb[g] = s;`, FLOATS),
  repeats: large(`var s = 0.0;\n${loop('s = s * (a[g] / 3.0 + sin(a[g])) + sqrt(s) * sqrt(s);')}\nb[g] = s;`, FLOATS),
  parted: large(`var s = g;\nif (i % 4u == 0u) {\n${loop('s = (s >> 3u) ^ s;', 100)} }\nb[g] = s;`),
  banks: large(`var s = 0u;\n${loop('s ^= t[(i % 32u) * 32u + k];')}\nt[i] = s;\nb[g] = s;`, {
    declare: 'var<workgroup> t: array<u32, 1024>;',
  }),
  two_bins: large('atomicAdd(&b[g % 2u], 1u);', ATOMIC),
  one_total: large('atomicAdd(&b[0], 1u);', ATOMIC),
  exchanged: large('atomicAdd(&b[a[0]], 1u);\natomicExchange(&b[1], g);', ATOMIC),
  own_bins: large('atomicAdd(&b[g], 1u);', ATOMIC),
  few: wgsl('b[g] = a[g];'),
};
const job = { signal: new AbortController().signal, progress: () => {} };

let trace, counted;
beforeAll(async () => {
  ({ trace } = await recordKernels(KERNELS));
  const launches = Object.keys(KERNELS).map((_, launch) => launch);
  counted = await withTrace(trace, (catalog) => countKernels(catalog, { run: 1, launches }, job));
});

const asked = (name) =>
  Object.fromEntries(ROOF_NAMES.map((roof) => [roof, counted.demands.get(name).roofs[roof].asked]));

test.each([
  ['copy', { deviceMemory: 8 * THREADS, sharedCache: 4 * THREADS, loads: WARPS, stores: WARPS, operations: 0 }],
  ['strided', { deviceMemory: 36 * THREADS, loads: 16 * WARPS }],
  // A multiply-add is one, and indices and counters are none. `a[k]` lies in the two sectors that workgroup 0 loads anyway.
  [
    'dot',
    { operations: 10 * THREADS, loads: 20 * WARPS, deviceMemory: 44 * THREADS, sharedCache: 40 * THREADS + 63 * 64 },
  ],
  // One root, a product and a multiply-add. The rest can be done before the loop.
  ['repeats', { operations: 30 * THREADS, specialFunctions: 10 * THREADS, loads: 0 }],
  // Every lane pays for the loop, and for `g` and the test before it.
  ['parted', { operations: 203 * THREADS }],
  ['banks', { workgroupMemory: (10 * 32 + 1) * WARPS }],
  ['two_bins', { atomics: WARPS, atomicQueue: 16 * WARPS }],
  ['one_total', { atomicQueue: WARPS }],
  ['exchanged', { atomicQueue: 33 * WARPS }],
  ['own_bins', { atomics: 4 * WARPS, atomicQueue: 1 }],
])('%s asks what was worked out', (name, expected) => {
  expect(asked(name)).toMatchObject(expected);
});

describe('at a billion of everything a second, and a thousand times as many bytes and operations', () => {
  const fast = { deviceMemory: 1e12, sharedCache: 2e12, operations: 1e12, specialFunctions: 1e12 };
  const perSecond = { ...Object.fromEntries(ROOF_NAMES.map((roof) => [roof, 1e9])), ...fast };
  const roofs = { backend: 'webgpu', perSecond, launchNs: 10, fullThreads: 2000 };
  const judge = (name, ns) => {
    const notes = counted.findings.filter(({ kernel }) => kernel === name);
    return diagnose(counted.demands.get(name), ns, roofs, notes);
  };

  test.each([
    ['strided', 16 * WARPS, 'memory', 'a[g * 16u]', /neighbouring elements/],
    ['parted', 0.203 * THREADS, 'arithmetic', 'if (i % 4u', /same kind and amount of work/],
    ['banks', 321 * WARPS, 'workgroup-memory', 's ^= t[', /padding/],
    ['two_bins', 16 * WARPS, 'atomics', 'atomicAdd', /Combine them first/],
    ['dot', 20 * WARPS, 'memory', 's += a[', /Load each value once/],
  ])('%s near its roof is bound by it', (name, leastNs, bound, line, advice) => {
    const { evidence, ...diagnosis } = judge(name, leastNs / 0.8);
    expect(diagnosis).toEqual({ bound, advice: expect.stringMatching(advice) });
    expect(evidence.nearness).toBeCloseTo(0.8);
    expect(evidence.lines[0].text).toContain(line);
  });

  test('rates are of the whole launch', () => {
    expect(judge('dot', 1e6).evidence).toMatchObject({
      flops: 20 * THREADS,
      intensity: 20 / 44,
      flopsPerSecond: 20 * THREADS * 1e3,
      bytesPerSecond: 44 * THREADS * 1e3,
    });
  });

  test('a small launch is bound by its overhead or its grid', () => {
    expect([judge('few', 15).bound, judge('few', 1000).bound]).toEqual(['launch-overhead', 'small-grid']);
  });

  test('a small grid is named before a roof that is only fairly near', () => {
    const demand = counted.demands.get('banks');
    const boundAt = (share, fullThreads) =>
      diagnose(demand, (321 * WARPS) / share, { ...roofs, fullThreads }, []).bound;
    expect([boundAt(0.5, 2000), boundAt(0.5, 1e5), boundAt(0.8, 1e5)]).toEqual([
      'workgroup-memory',
      'small-grid',
      'workgroup-memory',
    ]);
  });

  test('far from every roof, or beyond one, no bound is named', () => {
    expect(judge('banks', 10 * 321 * WARPS)).toMatchObject({
      bound: null,
      advice: expect.stringMatching(/padding/),
      evidence: { nearness: null, summary: expect.stringMatching(/No bound.*10% of the roof for workgroup memory/) },
    });
    expect(judge('banks', (321 * WARPS) / 3)).toMatchObject({
      bound: null,
      evidence: { summary: expect.stringMatching(/300%.*not what the GPU ran/) },
    });
  });
});

test('on a software adapter no bound is named, and the lines, the advice and the counts are still given', async () => {
  const { kernels, backends, counts } = await json('profile', trace, '--repeat', 1);
  expect(kernels.find(({ name }) => name === 'banks')).toMatchObject({
    advice: expect.stringMatching(/padding/),
    evidence: { threads: THREADS, lines: [{ text: expect.stringContaining('s ^= t[') }] },
  });
  if (!backends[0].adapter.software) return;
  expect([backends[0].roofs, ...new Set(kernels.map(({ bound }) => bound))]).toEqual([null, null]);
  const { stdout } = await kernelscope(['profile', trace, '--stored']);
  expect(stdout).toMatch(/^webgpu on .*, through Vulkan \(software\)/);
  expect(stdout).toContain(`${counts[0].kernel}. No bound is named: a software adapter's`);
});

test('a roof is the work of a long launch over its time', async () => {
  const compile = (code) => async (grid) => (code === CHAIN_KERNEL ? 2 * CHAIN_STEPS : 100 * grid[0] * grid[1]);
  const { perSecond, launchNs, fullThreads } = await measureRoofs({ compile }, 'made up');
  for (const roof of ROOF_NAMES) expect(perSecond[roof]).toBe(1e7 * ROOF_KERNELS[roof].perWorkgroup);
  expect([launchNs, fullThreads]).toEqual([100, Math.round((2 * perSecond.operations) / 1e9)]);
});

test('the built-in kernels run, on the adapter that was asked for and no other', async () => {
  const [{ devices }] = (await json('info', trace)).runs;
  const webgpu = BACKENDS.find(({ name }) => name === 'webgpu');
  const measure = (gpuName) => runReplayTask(job, 'roofs', { backend: 'webgpu', gpuName }, webgpu);
  const { perSecond } = await measure(devices[0].adapter.device);
  expect(ROOF_NAMES.filter((roof) => perSecond[roof] > 0 && perSecond[roof] < Infinity)).toEqual(ROOF_NAMES);
  await expect(measure('Another GPU')).rejects.toThrow('webgpu does not reach Another GPU');
});

test('every beginning of the counted workgroups is spread over the grid', () => {
  for (const count of [0, 1, 2, 12, 1000]) expect(new Set(spreadWorkgroups(count)).size).toBe(count);
  const quarters = spreadWorkgroups(65_536).map((index) => index >> 14);
  expect(new Set(quarters.slice(0, 5)).size).toBe(4);
});

test("an overhead that the kernels' drift could explain is none", () => {
  const slow = { passes: [2500, 2510, 2520], transfers: [1, 1, 1], kernels: [2060, 2070, 2080] };
  expect([launchOverhead(slow, true), launchOverhead(slow, false)]).toEqual([null, 439]);
  expect(launchOverhead({ ...slow, kernels: [1500, 2070, 2080] }, false)).toBeNull();
  expect(launchOverhead({ ...slow, kernels: [100, 110, 120] }, true)).toBe(2399);
});

test('amounts are in powers of 1,000', () => {
  const cases = [
    [0, 'FLOP'],
    [999_900, 'B'],
    [4.12e12, 'B/s'],
    [2.5e9, 'lines/s'],
  ];
  expect(cases.map((each) => formatAmount(...each))).toEqual(['0 FLOP', '1 MB', '4.12 TB/s', '2.5 G lines/s']);
});
