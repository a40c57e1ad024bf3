import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { engine, json, kernelscope, program, record, write } from './support.ts';

const SETTERS = { f8: 'setFloat64', f4: 'setFloat32', i8: 'setBigInt64', u2: 'setUint16', f2: 'setUint16' };

function npy(values, shape, { descr = '<f8', fortran = false, version = 1 } = {}) {
  const header = `{'descr': '${descr}', 'fortran_order': ${fortran ? 'True' : 'False'}, 'shape': (${shape.join(', ')},), }\n`;
  const size = Number(descr[2]);
  const data = new DataView(new ArrayBuffer(size * values.length));
  values.forEach((value, i) => data[SETTERS[descr.slice(1)]](size * i, value, descr[0] === '<'));
  const length = version === 1 ? [header.length, 0] : [header.length, 0, 0, 0];
  const parts = [
    Buffer.from('\x93NUMPY', 'latin1'),
    Buffer.of(version, 0, ...length),
    Buffer.from(header),
    Buffer.from(data.buffer),
  ];
  return write('.npy', Buffer.concat(parts));
}

/** `grid` is 4 by 6. */
const cell = (i) => (i + 1) ** 2 / 8;
const cells = (value = cell) => Array.from({ length: 24 }, (_, i) => value(i));
const byColumns = cells((i) => cell((i % 4) * 6 + Math.floor(i / 4)));

let trace;
beforeAll(async () => {
  ({ trace } = await record(
    program(`
const fill = kernel('fill', \`@group(0) @binding(0) var<storage, read_write> grid: array<f32>;
@group(0) @binding(1) var<storage, read_write> ids: array<u32>;
@group(0) @binding(2) var<storage, read_write> points: array<vec3f>;
@compute @workgroup_size(24) fn main(@builtin(local_invocation_index) i: u32) {
  grid[i] = f32((i + 1) * (i + 1)) / 8;
  if (i < 2) { ids[i] = 4000000000 + i; points[i] = vec3f(1, 2, 3) * f32(i + 1); }
}\`);
compute((pass) => fill(pass, buffer('grid', 96), buffer('ids', 8), buffer('points', 32)).dispatchWorkgroups(1));`),
  ));
});

const against = (file, buffer = 'grid', ...flags) =>
  json('compare', trace, '--buffer', buffer, '--reference', file, ...flags);

test.each([
  [
    'doubles',
    () => [
      npy(
        cells((i) => cell(i) * (1 + 1e-9)),
        [4, 6],
      ),
    ],
  ],
  ['big-endian floats, in a later version', () => [npy(cells(), [24], { descr: '>f4', version: 2 })]],
  ["Fortran's order", () => [npy(byColumns, [4, 6], { fortran: true })]],
  ['halves, for a part', () => [npy([0x3800, 0x3c80], [2], { descr: '<f2' }), 'grid', '--start', 1]],
  ['wider integers', () => [npy([4000000000n, 4000000001n], [2], { descr: '<i8' }), 'ids']],
  ['rows of three, for vec3', () => [npy([1, 2, 3, 2, 4, 6], [2, 3]), 'points']],
  [
    'zeros, before the launch',
    () => [
      npy(
        cells(() => 0),
        [24],
      ),
      'grid',
      '--before',
      0,
    ],
  ],
])('it agrees with %s', async (_, args) => {
  expect(await against(...args())).toMatchObject({ equal: true, differing: 0, worst: null, patterns: [] });
});

test.each([
  [
    cells((i) => (i < 18 ? cell(i) : cell(i) / 2)),
    [4, 6],
    ['They are the last row.', "Each is 2 times the reference's."],
  ],
  [cells((i) => cell(i) - (i % 6 === 5 ? 3 : 0)), [4, 6], ['They are all in the last column.', 'Each is off by 3.']],
  [cells((i) => (i % 8 === 1 ? -i : cell(i))), [24], ['They are one element in every 8, from 1 to 17.']],
  [byColumns, [6, 4], ['They are elements 1 to 22.', 'The buffer holds the transpose of the reference.']],
  [
    cells((i) => cell(i + 1)),
    [24],
    ['Every element differs.', 'The buffer holds the reference moved 1 toward its end.'],
  ],
])('pattern %#', async (values, shape, patterns) => {
  expect((await against(npy(values, shape))).patterns).toEqual(patterns);
});

test('it gives the worst element, its launch and the errors', async () => {
  const file = npy(
    cells((i) => ({ 3: 2.5, 7: 10 })[i] ?? cell(i)),
    [4, 6],
  );
  expect(await against(file)).toMatchObject({
    equal: false,
    differing: 2,
    worst: { index: 7, at: [1, 1], got: 8, expected: 10, launch: 0 },
    errors: { absolute: 2, relative: 0.2, ulps: 2 ** 21 },
  });
  const { status, stdout } = await kernelscope(['compare', trace, '--buffer', 'grid', '--reference', file]);
  expect(stdout).toContain('The worst is [1, 1], which is 8 and should be 10. Launch 0 wrote it');
  expect(status).toBe(1);
  expect(
    (
      await against(
        npy(
          cells((i) => (i ? cell(i) : NaN)),
          [24],
        ),
      )
    ).worst,
  ).toMatchObject({ index: 0, expected: 'NaN' });
});

test.each([
  [() => npy([1, 2], [2]), 'has 2 values (2), and grid has 24 f32 values. To compare part of it'],
  [
    () =>
      npy(
        cells(() => 1),
        [24],
        { descr: '<u2' },
      ),
    'holds u16, and grid holds f32',
  ],
  [() => npy([1, 2], [24]), 'it ends before the last of its 24 values'],
  [() => write('.npy', '1, 2, 3, 4, 5, 6, 7'), 'it is not a .npy file'],
])('bad reference %#', async (file, why) => {
  const { status, stderr } = await kernelscope(['compare', trace, '--buffer', 'grid', '--reference', file()]);
  expect(stderr).toContain(why);
  expect(status).toBe(2);
});

test('a shape is used by dump and export, and a declared one by a flat reference too', async () => {
  const dumped = await kernelscope(['dump', trace, '--buffer', 'grid', '--shape', '4 x 6', '--start', 4, '--count', 4]);
  expect(
    dumped.stdout
      .split('\n')
      .slice(1, 3)
      .map((line) => line.trim().split(/ +/)),
  ).toEqual([
    ['[0][4]', '3.125', '4.5'],
    ['[1][0]', '6.125', '8'],
  ]);
  const exported = async (format, ...flags) => {
    const file = write(`.${format}`, '');
    await json('export', trace, '--buffer', 'grid', '--format', format, '-o', file, '--force', ...flags);
    return readFileSync(file, 'latin1');
  };
  const layout = write('.json', '{ "grid": { "shape": [2, 2, 6] } }');
  expect(await exported('npy', '--layout', layout)).toContain("'shape': (2, 2, 6)");
  expect(await exported('csv', '--shape', '4,6')).toMatch(/^index 0,index 1,value\n(.*\n){6}1,0,6.125\n/m);
  expect((await kernelscope(['dump', trace, '--buffer', 'grid', '--shape', '5,5'])).stderr).toContain(
    'too few for a shape of 5 x 5',
  );

  await engine.call('setLayout', { trace, buffer: 'grid', layout: { shape: [4, 6] } });
  expect(await exported('npy')).toContain("'shape': (4, 6)");
  expect(await exported('npy', '--as', 'u8')).toContain("'shape': (96,)");
  const { patterns, worst } = await against(
    npy(
      cells((i) => (i < 18 ? cell(i) : 0)),
      [24],
    ),
  );
  expect([patterns[0], worst.at]).toEqual(['They are the last row.', [3, 5]]);
});

test('values that only an unverified replay supplied are not a pass, unless that is allowed', async () => {
  const source = `const data = buffer('data', 16);
compute((pass) => kernel('add_one', ADD_ONE)(pass, data).dispatchWorkgroups(1));
await device.queue.onSubmittedWorkDone();`;
  const { trace: light } = await record(program(source), ['--light']);
  const args = ['compare', light, '--buffer', 'data', '--reference', npy([1n, 1n, 1n, 1n], [4], { descr: '<i8' })];
  expect((await kernelscope(args)).status).toBe(3);
  expect((await kernelscope([...args, '--allow-unchecked'])).status).toBe(0);
});
