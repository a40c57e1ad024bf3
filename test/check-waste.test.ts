// What warps waste, against counts worked out on paper.
import { beforeAll, expect, test } from 'vitest';
import { recordKernels, wgsl } from './kernel-cases.ts';
import { json, kernelscope, program, record } from './support.ts';

const LARGE = { groups: [64], bytes: [2 ** 18, 2 ** 18] };
const large = (body, options = {}) => wgsl(body, { ...LARGE, ...options });
const TILE = { declare: 'var<workgroup> t: array<u32, 2112>;' };
const ATOMIC = { b: 'array<atomic<u32>>' };
const churn = (times) => `for (var k = 0u; k < ${times}; k++) { s = (s ^ (s >> 3u)) + k; }`;
const bankBody = (stride) =>
  `var s = 0u;\nfor (var k = 0u; k < 8u; k++) {\nt[i * ${stride}u + k] = k;\nworkgroupBarrier(); }\nb[g] = t[i];`;

/** With the kind, its line, and that line's counts for one workgroup of two warps. */
const WASTEFUL = {
  every_eighth: [large('let x = a[g * 8u];\nb[g] = x;'), 'uncoalesced-access 1', { sectors: 64, coalescing: 1 / 8 }],
  row_each: [
    large('var s = 0u;\nfor (var k = 0u; k < 16u; k++) {\ns ^= a[g * 16u + k]; }\nb[g] = s;'),
    'uncoalesced-access 3',
    { sectors: 16 * 64 },
  ],
  sixteen_ways: [large(bankBody(16), TILE), 'bank-conflict 3', { bankConflicts: 2 * 8 * 15 }],
  one_in_four: [large(`var s = g;\nif (i % 4u == 0u) {\n${churn('100u')} }\nb[g] = s;`), 'divergent-branch 2', {}],
  uneven_loop: [large(`var s = g;\n${churn('8u * (i % 32u)')}\nb[g] = s;`), 'divergent-branch 2', {}],
  two_bins: [large('atomicAdd(&b[g % 2u], 1u);', ATOMIC), 'atomic-contention 1', { contendedAtomics: 2 * 30 }],
};

const THRIFTY = {
  reversed: large('b[g] = a[4095u - g];'),
  broadcast: large('b[g] = a[w] + a[g + 1u];'),
  padded: large(bankBody(33), TILE),
  by_warp: large(`var s = g;\nif (i < 32u) { ${churn('100u')} }\nb[g] = s;`),
  guarded: large(`if (g >= 4040u) { return; }\nvar s = g; ${churn('100u')}\nb[g] = s;`),
  stride_beside_long_work: large(`var s = a[g * 8u]; ${churn('200u')}\nb[g] = s;`),
  own_bins: large('atomicAdd(&b[g], 1u);', ATOMIC),
  small: wgsl('b[i] = a[i * 4u];'),
};

let report, counts;
beforeAll(async () => {
  const wasteful = Object.entries(WASTEFUL).map(([name, [kernel]]) => [name, kernel]);
  const { trace } = await recordKernels({ ...Object.fromEntries(wasteful), ...THRIFTY });
  report = await json('check', trace);
  ({ counts } = await json('profile', trace, '--repeat', 1));
});
const of = (name) =>
  report.findings.filter(({ kernel }) => kernel === name).map(({ kind, locations }) => `${kind} ${locations[0].line}`);

test.each(Object.entries(WASTEFUL))('%s is named on its line', (name, [, finding, expected]) => {
  expect(of(name)).toEqual([finding]);
  const { lines, workgroupsCounted } = counts.find(({ kernel }) => kernel === name);
  const line = lines.find((each) => finding.endsWith(` ${each.line}`));
  for (const [measure, value] of Object.entries(expected))
    expect(line[measure], measure).toBe(measure === 'coalescing' ? value : value * workgroupsCounted);
});

test.each(Object.keys(THRIFTY))('%s gets nothing', (name) => {
  expect(of(name)).toEqual([]);
  expect(counts.map(({ kernel }) => kernel)).toContain(name);
});

test('a branch that one lane in four takes idles three for each of its operations', () => {
  const { lines } = counts.find(({ kernel }) => kernel === 'one_in_four');
  expect(lines.find(({ line }) => line === 2).idleLanes).toBe(3 * lines.find(({ line }) => line === 3).operations);
});

test("profile counts a kernel's slowest launch, or the one that is asked for", async () => {
  const { trace } = await record(
    program(`
const run = kernel('grow', \`@group(0) @binding(0) var<storage, read_write> data: array<f32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  var s = data[id.x];
  for (var k = 0; k < 300; k++) { s = fma(s, 0.5, 1.0); }
  data[id.x] = s;
}\`);
const data = buffer('data', 4 * 64 * 2000);
compute((pass) => [1, 2000, 2].forEach((groups) => run(pass, data).dispatchWorkgroups(groups)));
await show(buffer('done', 4));`),
  );
  const profile = await json('profile', trace, '--repeat', 3);
  expect([profile.kernels[0].slowest[0].launch, profile.counts[0].launch]).toEqual([1, 1]);
  const [asked] = (await json('profile', trace, '--repeat', 1, '--launch', 2)).counts;
  expect(asked).toMatchObject({ launch: 2, workgroupsCounted: 2 });
  expect(asked.lines.find(({ line }) => line === 4).flops).toBe(2 * 64 * 300 * 2);
  expect((await kernelscope(['profile', trace, '--launch', 3])).stderr).toContain('no launch 3');
});
