// Which launches `check` runs, and from which inputs.
import { expect, test } from 'vitest';
import { Budget } from '../main/analysis/execution/budget.ts';
import { withTrace } from '../main/engine/open-traces.ts';
import { brief, recordKernels, wgsl } from './kernel-cases.ts';
import { example, json, kernelscope, program, record, recordCommand } from './support.ts';

const HELPERS = `
const run = (name, body, ...buffers) => compute((pass) => kernel(name, \`@group(0) @binding(0) var<storage, read_write> a: array<u32>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { \${body} }\`)(pass, ...buffers).dispatchWorkgroups(1));`;

test('a light trace gets the same findings, from contents carried through launches, copies and uploads', async () => {
  const file = program(`${HELPERS}
const [first, second] = [buffer('first', 32), buffer('second', 32)];
run('fill', 'a[i] = 3u + i;', first);
submit((encoder) => encoder.copyBufferToBuffer(first, 0, second, 0, 32));
device.queue.writeBuffer(second, 0, Uint32Array.of(7));
run('double', 'a[i] = select(a[i], 4u + i * i, i > 0u) + a[i] / 6u;', second);
run('scatter', 'if (i != 1u) { a[a[i]] = 1u; }', second);
await show(second);`);
  const [whole, light] = await Promise.all(
    [[], ['--light']].map(async (flags) => json('check', (await record(file, flags)).trace)),
  );
  expect(whole.findings.map(({ message }) => message)).toEqual([
    expect.stringContaining(
      'Thread 0 writes `a[a[i]]` at index 8, where there are 8 elements, and other accesses reach 14.',
    ),
  ]);
  expect(light).toMatchObject({ findings: whole.findings, unchecked: [] });
});

test('a launch starts from what was recorded, so a fault does not spoil the next', async () => {
  const { trace } = await record(
    program(`${HELPERS}
const data = buffer('data', Uint32Array.of(9, 9, 9, 9));
// The GPU clamps this read, and leaves zeros. The CPU reads zero, and would leave indices past the end.
run('faulty', 'var nines = array(9u, 9u); a[i] -= nines[2u + i];', data);
run('next', 'a[i + a[i]] = 1u;', data);
await show(data);`),
  );
  const { findings, unchecked } = await json('check', trace);
  expect([findings.map(({ kernel, kind }) => `${kernel} ${kind}`), unchecked]).toEqual([['faulty out-of-bounds'], []]);
});

test('a long trace is sampled, what is left out is listed, and --full runs it', async () => {
  const { trace } = await record(
    program(`
const data = buffer('data', 4);
const step = kernel('step', \`@group(0) @binding(0) var<storage, read_write> a: array<u32>;
@compute @workgroup_size(1) fn main() { a[0]++; if (a[0] == 3500u) { a[a[0]] = 1u; } }\`);
compute((pass) => { step(pass, data); for (let i = 0; i < 3600; i++) pass.dispatchWorkgroups(1); });
await show(data);`),
    ['--light'],
  );
  const [quick, full] = await Promise.all([json('check', trace, '--seconds', 1), json('check', trace, '--full')]);
  const [{ launch }] = quick.unchecked;
  const count = quick.unchecked.reduce((sum, each) => sum + each.count, 0);
  expect([quick.findings, quick.unchecked.every(({ sampled }) => sampled)]).toEqual([[], true]);
  expect(launch + count).toBe(3600);
  expect(full).toMatchObject({ findings: [{ kind: 'out-of-bounds', launch: 3499 }], unchecked: [] });
});

test('a launch too long to run whole is left sooner once it shows an error, which is still reported', async () => {
  const sampled = async (last) => {
    const body = `var sum = 0u;\nfor (var j = 0u; j < 200u; j++) { sum = sum * 3u + a[j]; }\nif (sum == 1u) { b[0] = 1u; }\n${last}`;
    const { trace } = await recordKernels({ k: wgsl(body, { groups: [20000] }) });
    const { findings, unchecked } = await json('check', trace, '--seconds', 0.2, '--screen', 'never');
    return [findings.filter(({ severity }) => severity === 'error').length, unchecked[0].simulated];
  };
  const [[none, clean], [errors, faulty]] = await Promise.all(['', 'if (w == 10000u) { b[999] = 1u; }'].map(sampled));
  expect([none, errors]).toEqual([0, 1]);
  expect(faulty).toBeLessThan(clean / 10);
});

test('the budget goes by its count of operations until the clock is far ahead', async () => {
  const { trace } = await record(example('prefix-sum'));
  await withTrace(trace, (catalog) => {
    const budget = new Budget(catalog, 1, 60e9);
    budget.charge(10e9);
    budget.clock(25_000);
    expect(budget.left).toBe(50e9);
    budget.clock(30_000);
    expect(budget.left).toBe(20e9);
  });
});

test('a kernel that passes the work limit gets less each time, and others are still checked', async () => {
  const spin =
    'let n = select(300000u, 3000000u, a[0] == 1u); var x = 0u; for (var k = 0u; k < n; k++) { x = x * 3u + k; } b[0] = x; a[0]++;';
  const { trace } = await recordKernels({ spins: wgsl(spin, { threads: 1, launches: 3 }), later: wgsl('b[0] = i;') });
  const { findings, unchecked } = await json('check', trace, '--work-limit', 1.5e7);
  expect(findings.filter(({ kernel }) => kernel === 'later').map(brief)).toEqual(['error storage-race b 1']);
  // The later launches are shorter, and the whole limit would have been enough for them.
  expect(unchecked).toEqual([
    {
      kernel: 'spins',
      launch: 0,
      count: 3,
      sampled: false,
      workgroups: 0,
      simulated: 0,
      reason: expect.stringMatching(
        /the loop at line 1 was still running .* after 15,000,000 operations.*--work-limit/,
      ),
    },
  ]);
  expect((await json('check', trace)).unchecked).toEqual([]);
});

test('the packed-fields example has the fault that its layout shows, and its twin has none', async () => {
  const layout = (name) => example(name).replace(/\.mjs$/, '.layout.json');
  const [faulty, fixed] = await Promise.all(
    [[], ['--fixed']].map((args) => record(example('packed-fields'), [], args)),
  );
  expect(faulty.stdout).toBe('Setting the kinds changed 4 of 8 counts.\n');
  expect((await json('check', faulty.trace, '--layout', layout('packed-fields'))).findings).toMatchObject([
    { kind: 'layout-mismatch', buffer: 'cells', message: expect.stringContaining('count (i32 at byte 2)') },
  ]);
  expect(fixed.stdout).toBe('Setting the kinds left the counts alone.\n');
  expect((await json('check', fixed.trace, '--layout', layout('packed-fields.fixed'))).findings).toEqual([]);
});

test('a recording in which nothing ran is not called clean', async () => {
  const { trace: empty } = await recordCommand([process.execPath, '-e', '1']);
  expect(await kernelscope(['check', empty])).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/never got a CUDA, Vulkan or WebGPU device[^]*No launch to check/),
  });
  const { trace } = await record(
    program(
      `kernel('add_one', ADD_ONE)(device.createCommandEncoder().beginComputePass(), buffer('data', 16)).dispatchWorkgroups(1);`,
    ),
  );
  expect(await kernelscope(['check', trace])).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('never submitted, so not checked: 1 launch'),
  });
  const refused = await record(example('aliased'));
  expect((await json('compare', refused.trace, '--sync')).summary).toContain('refused or dropped 12 launches in both');
});
