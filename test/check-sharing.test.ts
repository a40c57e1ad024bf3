// How a check shares its work among cores, and its time among launches.
import { describe, expect, test } from 'vitest';
import { sampleWorkgroups } from '../main/analysis/execution/workgroup-sample.ts';
import { brief, recordKernels, wgsl } from './kernel-cases.ts';
import { engine, events, job, json, kernelscope, query } from './support.ts';

const GROUPS = 256;
const WORDS = 64 * GROUPS;
/** Long enough to be cut into pieces. */
const long = (body, options = {}) =>
  wgsl(`var x = g; for (var k = 0u; k < 4000u; k++) { x = x * 31u + k; }\n${body}`, {
    groups: [GROUPS],
    bytes: [4 * WORDS, 4 * WORDS],
    ...options,
  });

describe('a launch that is examined in pieces', () => {
  test('has the faults within them and between them, each counted once', async () => {
    const { trace } = await recordKernels({
      clean: long('b[g] = x;', { readsBack: true }),
      first_and_last: long(`b[g % ${WORDS - 1}u] = x;`),
      reads_a_far_write: long(`if (g == ${WORDS - 70}u) { x += b[70]; } b[g] = x;`),
      strays_everywhere: long(`b[g + select(0u, ${WORDS}u, i == 9u)] = x;`),
      leaves_a_gap: long('if (w != 200u) { b[g] = x; }', { readsBack: true }),
    });
    const { findings, unchecked, checked } = await json('check', trace);
    expect(findings.map((each) => `${each.kernel}: ${brief(each)} x${each.count}`)).toEqual([
      'first_and_last: error storage-race b 2 x1',
      'reads_a_far_write: error storage-race b 2 x1',
      `strays_everywhere: error out-of-bounds b 2 x${GROUPS}`,
      'leaves_a_gap: note unwritten-output b 2 x1',
    ]);
    expect(findings.at(-1).message).toContain('256 bytes that nothing wrote, such as b[12800] to b[12863]');
    expect([unchecked, checked.map(({ simulated }) => simulated)]).toEqual([[], Array(5).fill(GROUPS)]);
  });

  test('leaves its output to the next launch of a light trace', async () => {
    // Only the second launch finds an index there, and only in the last piece.
    const body = `let last = b[g]; b[g] = select(x | 1u, ${WORDS}u, g == ${WORDS - 5}u); if (last == ${WORDS}u) { a[last] = 1u; }`;
    const { trace } = await recordKernels({ chained: long(body, { launches: 2 }) }, ['--light']);
    expect(await json('check', trace)).toMatchObject({
      findings: [{ kind: 'out-of-bounds', launch: 1, count: 1 }],
      unchecked: [],
    });
  });
});

test('launches that run side by side are reported in their order', async () => {
  const short = long('a[g] += 1u; if (a[g] - g > 30u) { b[g + 1u] = x; }', {
    ...{ groups: [4], bytes: [1024, 1024], launches: 80 },
  });
  expect(await json('check', (await recordKernels({ short })).trace)).toMatchObject({
    findings: [{ kind: 'out-of-bounds', launch: 29, count: 51 }],
    checked: [{ launches: Array.from({ length: 80 }, (_, launch) => launch) }],
  });
});

describe('past its time, a check', () => {
  test('runs the ends of each kernel, says how much that was, and does not pass', async () => {
    const { trace } = await recordKernels({
      last: long(`b[g + u32(g == ${WORDS - 1}u)] = x;`),
      middle: long(`b[g + select(0u, ${WORDS}u, w == 101u)] = x;`),
    });
    const { findings, unchecked } = await json('check', trace, '--seconds', 0.02);
    expect(findings).toMatchObject([{ kernel: 'last', kind: 'out-of-bounds' }]);
    expect(unchecked).toMatchObject(Array(2).fill({ sampled: true, count: 1, workgroups: GROUPS }));
    for (const { simulated } of unchecked) expect(simulated).toSatisfy((count) => count >= 2 && count < 20);

    const clean = await recordKernels({ clean: long('b[g] = x;') });
    expect(await kernelscope(['check', clean.trace], { env: { KERNELSCOPE_SECONDS: '0.02' } })).toMatchObject({
      status: 3,
      stdout: expect.stringMatching(/It ran \d+ of 256 workgroups\./),
    });
  });

  test('spreads its launches over the run, up to the last', async () => {
    const { trace } = await recordKernels({ many: wgsl('b[i] = i;', { launches: 1000 }), later: wgsl('b[0] = i;') });
    const { findings, checked } = await json('check', trace, '--seconds', 0.03);
    const { launches } = checked[0];
    expect([launches[0], launches.at(-1)]).toEqual([0, 999]);
    expect(launches.length).toSatisfy((count) => count > 50 && count < 150);
    expect(Math.max(...launches.slice(1).map((launch, i) => launch - launches[i]))).toBeLessThan(30);
    expect(findings).toMatchObject([{ kernel: 'later', kind: 'storage-race' }]);
  });

  test('takes the corners, then edges, then the rest, each once', () => {
    const sample = sampleWorkgroups([10, 8, 1], 30);
    const isOnEdge = (index) => [0, 9].includes(index % 10) || index < 10 || index >= 70;
    expect(sample.slice(0, 4)).toEqual([79, 0, 70, 9]);
    expect([sample.slice(0, 15).every(isOnEdge), sample.slice(15).every(isOnEdge)]).toEqual([true, false]);
    expect(sampleWorkgroups([3, 4, 5], 60).sort((a, b) => a - b)).toEqual([...Array(60).keys()]);
  });
});

test("the window's check tells of findings as it goes, and is kept until something changes", async () => {
  const { trace } = await recordKernels({ racing: wgsl('b[0] = i;'), slow: long('b[g] = x;') });
  async function checks(keeping = 'reuse') {
    const before = events.length;
    const { findings } = await job('check', { trace, keeping });
    expect(findings).toMatchObject([{ kind: 'storage-race' }]);
    return events.slice(before).some(({ type, findings }) => type === 'found' && findings[0].kernel === 'racing');
  }
  await json('check', trace);
  expect(query(trace, 'SELECT run FROM checks')).toEqual([]);
  expect([await checks(), await checks(), await checks('renew')]).toEqual([true, false, true]);
  const layout = { stride: 4, fields: [{ name: 'word', type: 'u32', offset: 0 }] };
  await engine.call('setLayout', { trace, buffer: 'a', layout });
  expect([await checks(), await checks()]).toEqual([true, false]);
});
