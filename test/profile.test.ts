// No test here asserts how long anything took, only how the figures relate.
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { APIS } from '../main/drivers/drivers.ts';
import { Catalog } from '../main/trace/catalog.ts';
import { isWithinNoise } from '../main/analysis/statistics.ts';
import { examplesFolder } from '../main/host/paths.ts';
import { schedule } from '../main/replay/schedule.ts';
import { Trace } from '../main/trace/trace.ts';
import { density } from '../resources/examples/sph-kernels.mjs';
import { recordKernels, wgsl } from './kernel-cases.ts';
import { example, json, kernelscope, program, record, recordCommand, write } from './support.ts';

const sph = (flags = []) => recordCommand([process.execPath, example('sph')], flags, { env: { SIDE: '4' } });

test('each kernel gets its launches, its spread and its share, and the slow loops are named', async () => {
  const { trace } = await sph(['--light']);
  chmodSync(trace, 0o444);
  const bytes = readFileSync(trace);
  const { kernels, backends, findings } = await json('profile', trace, '--repeat', 3);
  expect(kernels.map(({ name, backend, launches }) => [name, backend, launches]).sort()).toEqual([
    ['update_density', 'webgpu', 5],
    ['update_force', 'webgpu', 5],
  ]);
  for (const { minNs, lowerQuartileNs, medianNs, upperQuartileNs, maxNs, distribution } of kernels) {
    const spread = [minNs, lowerQuartileNs, medianNs, upperQuartileNs, maxNs];
    expect([minNs > 0, spread, distribution.length]).toEqual([true, spread.toSorted((a, b) => a - b), 15]);
  }
  expect(kernels[0].share + kernels[1].share).toBeCloseTo(1);
  expect(backends).toMatchObject([
    { verified: true, repeats: 3, styles: [{ style: 'submit-each' }, { style: 'batched' }, { style: 'sync-each' }] },
  ]);
  const stored = findings.flatMap(({ message }) => /stores `(.*?)`/.exec(message)?.[1] ?? []);
  expect(stored.sort()).toEqual(['acc[i]', 'den[i]']);
  expect(readFileSync(trace).equals(bytes)).toBe(true);
});

test('an edit gets a ratio only if its outputs are right', async () => {
  const { trace } = await sph();
  const edit = (code) => json('profile', trace, '--repeat', 1, '--shader', `update_density=${write('.wgsl', code)}`);
  const right = await edit(density(true));
  expect(right.ratios.map(({ kernel }) => kernel).sort()).toEqual([null, 'update_density', 'update_force']);
  const wrong = await edit(density(true).replace('den[i] = sum', 'den[i] = sum * 1.01'));
  expect(wrong).toMatchObject({
    ratios: [],
    backends: [
      { matchesRecording: true },
      { edited: true, matchesRecording: false, verified: false, verdict: expect.stringMatching(/launch 0/) },
    ],
  });
  expect(await json('profile', trace, '--stored')).toEqual(wrong);
});

test('accesses are counted line by line, with their coalescing', async () => {
  const { trace } = await record(
    program(`
const [input, output, total] = [buffer('input', 4096), buffer('output', 1024), buffer('total', 4)];
const run = kernel('gather', \`@group(0) @binding(0) var<storage> input: array<f32>;
@group(0) @binding(1) var<storage, read_write> output: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> total: atomic<u32>; var<workgroup> tile: array<f32, 32>;
@compute @workgroup_size(32) fn gather(@builtin(global_invocation_id) id: vec3u) {
  let near = input[id.x];
  let far = input[8u * id.x];
  tile[id.x % 32u] = near + far;
  output[id.x] = vec4f(tile[id.x % 32u]);
  if (id.x < 5u) { atomicAdd(&total, 1u); }
}\`);
compute((pass) => run(pass, input, output, total).dispatchWorkgroups(2));
await show(total);`),
  );
  const [counts] = (await json('profile', trace, '--repeat', 1)).counts;
  expect(counts).toMatchObject({
    workgroups: 2,
    workgroupsCounted: 2,
    lines: [
      // The thread's id: a product and a sum for each axis.
      { line: 4, operations: 64 * 6 },
      { line: 5, loads: 64, bytes: 256, coalescing: 1 },
      { line: 6, loads: 64, bytes: 256, coalescing: 1 / 8 },
      { line: 7, workgroupAccesses: 64, bytes: 0, coalescing: null },
      { line: 8, stores: 64, bytes: 1024, workgroupAccesses: 64, coalescing: 1 },
      { line: 9, atomics: 5, bytes: 20 },
    ],
  });
});

test("the terminal shows a loop's arithmetic, however many lines load", async () => {
  const loads = Array.from({ length: 7 }, (_, i) => `s += a[g + ${i}u];`).join('\n');
  const body = `var s = vec4f();\n${loads}\nvar x = s.x; for (var k = 0; k < 4; k++) {\nx = x * x + 0.5; }\nb[g] = s * x;`;
  const { trace } = await recordKernels({ mixed: wgsl(body, { a: 'array<vec4f>', b: 'array<vec4f>' }) });
  expect((await kernelscope(['profile', trace, '--repeat', 1])).stdout).toMatch(/^ *10 +512 +512 +x = x \* x/m);
});

test('launch styles change the batching, and never let an upload overtake a launch that uses it', async () => {
  const { trace } = await record(
    program(`
const [a, b] = [buffer('a', 16), buffer('b', 16)];
const add = kernel('add_one', ADD_ONE);
for (const target of [a, b, a]) {
  device.queue.writeBuffer(target, 0, new Uint32Array(4));
  compute((pass) => add(pass, target).dispatchWorkgroups(1));
  await device.queue.onSubmittedWorkDone();
}
await show(a);`),
  );
  const catalog = new Catalog(Trace.open(trace), APIS);
  const steps = (style) =>
    Array.from(schedule(catalog, { sync: 'recorded', substitutes: new Map(), style }), ({ commands }) =>
      commands.map(({ operation }) => operation.kind).join('+'),
    ).join(' ');
  expect(['batched', 'submit-each', 'sync-each', 'transfers'].map(steps)).toEqual([
    'upload upload launch+launch upload launch+copy wait readback',
    'upload launch upload launch upload launch copy wait readback',
    'upload launch wait upload launch wait upload launch wait copy wait readback',
    'upload upload upload copy wait readback',
  ]);
  catalog.trace.close();
});

test('a difference inside the noise is none', () => {
  expect(isWithinNoise([10, 12, 14, 16], [11, 13, 15, 17])).toBe(true);
  expect(isWithinNoise([100, 100, 100], [101, 101, 101])).toBe(true);
  expect(isWithinNoise([100, 101, 102], [105, 106, 107])).toBe(false);
  expect([isWithinNoise([100], [105]), isWithinNoise([100], [120])]).toEqual([true, false]);
});

test("the H200's profile shows in full without a GPU", async () => {
  const { status, stdout } = await kernelscope(['profile', join(examplesFolder, 'sph-h200.ktrace'), '--stored']);
  expect(status).toBe(0);
  expect(stdout).toMatch(/cuda on NVIDIA H200.*fast math[^]*cuda is \d\.\d\dx faster[^]*same GPU[^]*stores `acc\[i\]`/);
});
