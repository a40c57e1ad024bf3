import { beforeAll, describe, expect, test } from 'vitest';
import { recordKernels, wgsl } from './kernel-cases.ts';
import { example, json, kernelscope, program, record, recordCommand } from './support.ts';

const WAIT = 'workgroupBarrier();';
const shared = (body, options = {}) =>
  wgsl(body, { ...options, declare: `${options.declare ?? ''} var<workgroup> t: array<u32, 64>;` });

describe('in kernels', () => {
  let report, trace;
  /** Each barrier's line, and whether it is needed, revealed and removable. */
  const of = (name) =>
    report.barriers
      .filter(({ kernel }) => kernel === name)
      .map((it) => [it.line, it.needed, it.revealed, it.removable]);
  const summary = (name) => report.kernels.find(({ kernel }) => kernel === name).summary;
  beforeAll(async () => {
    ({ trace } = await recordKernels({
      adjacent: shared(`t[i] = a[i];\n${WAIT}\n${WAIT}\nb[i] = t[63u - i];\n${WAIT}`),
      own_slot: shared(`t[i] = a[i];\n${WAIT}\nstorageBarrier();\nb[i] = t[i];`),
      in_helper: shared('wait(); t[i] = a[i];\nwait(); b[i] = t[63u - i];', { declare: `fn wait() { ${WAIT} }` }),
      in_loop: shared(`for (var k = 0u; k < 3u; k++) { t[i] = a[i] + k;\n${WAIT}\nb[i] += t[63u - i];\n${WAIT} }`),
      one_missing: shared(`for (var k = 0u; k < 3u; k++) { t[i] = a[i] + k;\n${WAIT}\nb[i] += t[63u - i]; }`),
      unreached: shared(`if (w == 9u) {\n${WAIT} }\nb[i] = 1u;`),
      second_launch: shared(`t[i] = i;\n${WAIT}\nb[i] = t[i ^ (63u * (a[i] >> 8u))]; a[i] += 256u;`, { launches: 2 }),
      same_values: shared(`t[i] = 0u;\n${WAIT}\nb[i] = t[63u - i];`),
      updates: wgsl(`atomicAdd(&n, 1u);\n${WAIT}\nb[i] = atomicOr(&n, 0u);`, {
        declare: 'var<workgroup> n: atomic<u32>;',
      }),
      wrong_space: wgsl(`a[i] = 0u;\n${WAIT}\nb[i] = a[63u - i];`),
    }));
    report = await json('barriers', trace);
  });

  test('a GPU gives the same answers, and leaves open what the output would not show', async () => {
    const screened = await json('barriers', trace, '--screen', 'always');
    const answers = ({ barriers, implied }) => [
      barriers.map((it) => [it.kernel, it.line, it.needed, it.removable]),
      implied,
    ];
    expect(answers(screened)).toEqual(answers(report));
    expect([report.screenedLaunches, screened.screenedLaunches]).toEqual([0, 8]);
    expect(screened.kernels.filter(({ revealed }) => revealed === null)).toMatchObject([
      { kernel: 'own_slot' },
      { kernel: 'same_values' },
    ]);
  });

  test('a GPU finds the one workgroup that needs a barrier', async () => {
    const late = shared(
      `t[i] = i;\n${WAIT}\nlet got = t[i ^ select(0u, 63u, w == 700u)];\n${WAIT}\nif (got == 99u) { b[i] = 1u; }`,
      { groups: [2000] },
    );
    const { barriers, screenedLaunches } = await json(
      'barriers',
      (await recordKernels({ late })).trace,
      '--screen',
      'always',
    );
    expect([screenedLaunches, ...barriers.map(({ needed }) => needed)]).toEqual([1, true, false]);
  });

  test('two adjacent barriers each look needless, and only one is in the set that can go', () => {
    expect(of('adjacent')).toEqual([
      [2, false, null, true],
      [3, false, null, false],
      [5, false, null, true],
    ]);
    expect(summary('adjacent')).toContain('Those at lines 2 and 5 can be removed together.');
    expect(of('own_slot')).toEqual([
      [2, false, null, true],
      [3, false, null, true],
    ]);
    expect(report.unchecked).toEqual([]);
  });

  test('a barrier is needed if any call, iteration or launch needs it', () => {
    expect(of('in_helper')).toEqual([[3, true, true, false]]);
    expect(of('in_loop')).toEqual([
      [2, true, true, false],
      [4, true, true, false],
    ]);
    expect(report.barriers.find(({ kernel }) => kernel === 'second_launch')).toMatchObject({
      needed: true,
      launch: 7,
      reason: 'Without it, lines 1 and 3 race on t[63]. The output shows it.',
    });
  });

  test('a race that is already there does not make a barrier needless', () => {
    expect(of('one_missing')).toEqual([[2, true, true, false]]);
    expect(summary('one_missing')).toContain('It has a race as it stands');
    expect(of('wrong_space')).toEqual([[2, true, true, false]]);
  });

  test('a barrier between atomic updates is needed, though they never race', () => {
    expect(of('updates')).toEqual([[2, true, true, false]]);
  });

  test('one that is never reached is not judged, and one that the output cannot show is still needed', () => {
    expect(of('unreached')).toEqual([[2, null, null, null]]);
    expect(of('same_values')).toEqual([[2, true, false, false]]);
  });
});

describe('the barrier test', () => {
  const recordAt = async (threads, ...args) =>
    (await recordCommand([process.execPath, example('barrier-test'), ...args], [], { env: { THREADS: threads } }))
      .trace;

  test('has a race, and at four threads would pass with no barriers', async () => {
    const trace = await recordAt('4');
    const { findings } = await json('check', trace);
    expect(findings).toMatchObject([
      { kind: 'workgroup-race', variable: 'second', race: { missing: { beforeLine: 13 } } },
    ]);
    const { status, stdout } = await kernelscope(['barriers', trace]);
    expect(status).toBe(0);
    expect(stdout).toContain(
      'needs 1 of its 1 barrier. A test of its output would pass with its barriers removed, because its 4 threads share a subgroup.',
    );
  });

  test('is clean once fixed, and at 256 threads would fail without either barrier', async () => {
    const trace = await recordAt('256', '--fixed');
    expect((await json('check', trace)).findings).toEqual([]);
    expect(await json('barriers', trace)).toMatchObject({
      barriers: [11, 13].map((line) => ({ kernel: 'rotate_twice', line, needed: true, revealed: true })),
      kernels: [{ revealed: true, summary: 'rotate_twice needs 2 of its 2 barriers.' }],
    });
  });
});

test('an implied barrier is real only where the launches touch the same bytes', async () => {
  const { trace } = await record(
    program(`
const data = buffer('data', 64);
const run = (name, body) => compute((pass) => kernel(name, \`@group(0) @binding(0) var<storage, read_write> d: array<u32>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { \${body} }\`)(pass, data).dispatchWorkgroups(1));
run('low', 'd[i] = 1u;');
run('high', 'd[4u + i] = 2u;');
run('reads_high', 'd[8u + i] = d[4u + i];');
run('clobbers_high', 'd[4u + i] = 3u;');
run('reads_low', 'd[12u + i] = d[i];');
await show(data);`),
  );
  const { implied } = await json('barriers', trace);
  expect([...new Set(implied.map(({ kernel, dependency, reason }) => `${kernel} ${dependency}: ${reason}`))]).toEqual([
    'high shared: Neither touches a byte that the other writes.',
    'reads_high real: It reads byte 16, which the other wrote.',
    'clobbers_high real: It overwrites byte 16, which the other read.',
    'reads_low shared: Neither touches a byte that the other writes. It does depend on launch 0, which this barrier also orders it after.',
  ]);
});
