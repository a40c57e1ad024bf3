import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { examplesFolder } from '../main/host/paths.ts';
import { json, kernelscope, program, record, scratchFile, write } from './support.ts';

const LABEL = '=HYPERLINK("x"),{0} [a](b)\n"';
let recorded;
beforeAll(async () => {
  recorded = await record(
    program(`
const [cells, points] = [buffer('cells', 32), buffer('points', 32)];
const fill = kernel(${JSON.stringify(LABEL)}, \`struct Cell { at: vec2f, id: i32 }
@group(0) @binding(0) var<storage, read_write> cells: array<Cell>;
@group(0) @binding(1) var<storage, read_write> points: array<vec3f>;
@compute @workgroup_size(3) fn main(@builtin(local_invocation_index) i: u32) {
  if (i < 2u) { cells[i] = Cell(vec2f(f32(i), 0.1), -i32(i)); }
  var few = array<f32, 2>();
  few[i] = 1;
  if (i < 2u) { points[i] += vec3f(1, 2, f32(i)); }
}\`);
for (const _ of [1, 2]) compute((pass) => fill(pass, cells, points).dispatchWorkgroups(1));
await show(cells);`),
  );
});

async function exported(...flags) {
  const file = scratchFile('.out');
  await json('export', recorded.trace, '-o', file, '--format', ...flags);
  return readFileSync(file);
}

test('a timeline has each launch with its measured time, and no slices that overlap on a track', async () => {
  const { traceEvents } = JSON.parse(await exported('perfetto'));
  const launches = (await recorded.launches()).map(({ launch, startNs, durationNs }) => ({
    ph: 'X',
    name: LABEL,
    ts: startNs / 1000,
    dur: durationNs / 1000,
    args: { launch },
  }));
  expect(traceEvents.filter(({ cat }) => cat === 'launch')).toMatchObject(launches);
  expect(traceEvents.filter(({ cat }) => cat === 'barrier')).toHaveLength(2);
  const slices = traceEvents.filter(({ ph }) => ph === 'X');
  expect(
    slices.filter((a) => slices.some((b) => a !== b && a.tid === b.tid && a.ts < b.ts && b.ts < a.ts + a.dur - 1e-6)),
  ).toEqual([]);
});

test("a buffer goes out by its kernel's type, without padding", async () => {
  expect(String(await exported('csv', '--buffer', 'cells'))).toBe('index,at.x,at.y,id\n0,0,0.1,0\n1,1,0.1,-1\n');
  expect(String(await exported('csv', '--buffer', 'points', '--after', 0, '--as', 'f32'))).toMatch(
    /^index,value\n0,1\n1,2\n2,0\n3,0\n4,1\n/,
  );
  expect([...new Float32Array(new Uint8Array(await exported('raw', '--buffer', 'points')).buffer)]).toEqual([
    2, 4, 0, 0, 2, 4, 2, 0,
  ]);

  const points = await exported('npy', '--buffer', 'points');
  expect(points.toString('latin1', 0, 128)).toMatch(
    /^.NUMPY.{2}v.\{'descr': '<f4', 'fortran_order': False, 'shape': \(2, 3\), \} +\n$/s,
  );
  expect([...new Float32Array(new Uint8Array(points.subarray(128)).buffer)]).toEqual([2, 4, 0, 2, 4, 2]);
  const cells = await exported('npy', '--buffer', 'cells');
  expect(String(cells)).toContain(`[("at.x", '<f4'), ("at.y", '<f4'), ("id", '<i4')]`);
  expect([cells.length - 12 - cells.readUInt32LE(8), cells.readInt32LE(cells.length - 4)]).toEqual([24, -1]);
});

test('a label stays text in a profile and in SARIF', async () => {
  expect((await kernelscope(['export', recorded.trace, '-o', scratchFile('.csv'), '--format', 'csv'])).stderr).toMatch(
    /holds no profile/,
  );
  await json('profile', recorded.trace, '--repeat', 1);
  expect(String(await exported('csv'))).toContain(`\n"'=HYPERLINK(""x""),{0} [a](b)\n""",webgpu,false,`);

  const [{ results }] = JSON.parse(await exported('sarif')).runs;
  expect(results).toMatchObject([
    {
      ruleId: 'out-of-bounds',
      level: 'error',
      locations: [{ logicalLocations: [{ name: LABEL }], physicalLocation: { region: { startLine: 12 } } }],
    },
  ]);
  expect(results[0].message.text).toContain('{{0}} \\[a\\](b)');
});

test('SARIF puts a race in a pipeline test at its HLSL line', async () => {
  const text = readFileSync(join(examplesFolder, 'rotate.test'), 'utf8');
  const [trace, sarif] = [scratchFile('.ktrace'), scratchFile('.sarif')];
  await json('record', write('.TEST', text.replaceAll('GroupMemoryBarrierWithGroupSync();', '')), '-o', trace);
  await kernelscope(['export', trace, '--format', 'sarif', '-o', sarif]);
  const [{ locations }] = JSON.parse(readFileSync(sarif, 'utf8')).runs[0].results;
  expect(text.split('\n')[locations[0].physicalLocation.region.startLine - 1]).toContain('Slots[Thread.x] = In');
});

test('no file is replaced unasked, and a failure leaves none', async () => {
  const file = scratchFile('.json');
  const write = (...flags) => kernelscope(['export', recorded.trace, '-o', file, '--format', 'perfetto', ...flags]);
  expect([(await write('--run', 9)).status, existsSync(file)]).toEqual([2, false]);
  expect([(await write()).status, (await write()).stderr, (await write('--force')).status]).toEqual([
    0,
    expect.stringMatching(/already exists/),
    0,
  ]);
  expect([(await write('--force', '--run', 9)).status, JSON.parse(readFileSync(file)).displayTimeUnit]).toEqual([
    2,
    'ns',
  ]);
  expect(
    (await kernelscope(['export', recorded.trace, '-o', recorded.trace, '--format', 'sarif', '--force'])).status,
  ).toBe(2);
});
