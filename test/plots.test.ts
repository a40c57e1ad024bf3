import { copyFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { beforeAll, expect, test } from 'vitest';
import { engine, program, record, scratchFile } from './support.ts';

const SOURCE = `
const items = buffer('items', Float32Array.from({ length: 40 }, (_, i) => (i % 4 === 3 ? 1 : Math.floor(i / 4))));
compute((pass) => kernel('spoil', \`
struct Item { position: vec3f, mass: f32 }
@group(0) @binding(0) var<storage, read_write> items: array<Item>;
@compute @workgroup_size(1) fn spoil() {
  let one = bitcast<u32>(items[0].mass);
  items[2].position.x = bitcast<f32>(one | 0x7fc00000u);
  items[5].position.x = bitcast<f32>(one | 0x7f800000u);
  items[7].position.x = -3;
}\`)(pass, items).dispatchWorkgroups(1));

const wide = buffer('wide', Uint32Array.from({ length: 2 ** 18 }, (_, i) => i));
compute((pass) => kernel('late', \`
@group(0) @binding(0) var<storage, read_write> wide: array<u32>;
@compute @workgroup_size(1) fn late() { wide[196608] = 0; }\`)(pass, wide).dispatchWorkgroups(1));

const [first, second] = [buffer('first', new Uint32Array(4)), buffer('second', 16)];
const addOne = kernel('add_one', ADD_ONE);
compute((pass) => addOne(pass, first).dispatchWorkgroups(1));
submit((encoder) => encoder.copyBufferToBuffer(first, 0, second, 0, 8));
for (let i = 0; i < 2; i++) compute((pass) => addOne(pass, second).dispatchWorkgroups(1));

const pieces = buffer('pieces', 80);
for (let i = 0; i < 20; i++) device.queue.writeBuffer(pieces, 4 * i, Uint32Array.of(i));
compute((pass) => addOne(pass, pieces).dispatchWorkgroups(1));
await device.queue.onSubmittedWorkDone();`;

const CLEAN = { nan: 0, infinite: 0, missing: 0, firstNonFinite: null };
const SPOILED = { nan: 1, infinite: 1, missing: 0, firstNonFinite: 2 };
const X = { channel: '[].position.x' };

async function diffOf(recording, launch) {
  const [{ resource, range }] = (await recording.launch(launch)).bindings;
  const [left, right] = ['before', 'after'].map((at) => ({ run: 1, at, launch }));
  const view = { as: 'binding', launch, group: 0, binding: 0 };
  return { trace: recording.trace, buffer: resource.id, ...range, left, right, view };
}

let recorded, items, wide;
beforeAll(async () => {
  recorded = await record(program(SOURCE));
  [items, wide] = [await diffOf(recorded, 0), await diffOf(recorded, 1)];
});

test("channels follow the kernel's type, or a declared layout that the range cuts into", async () => {
  const brief = async (diff) =>
    (await engine.call('listChannels', diff)).map(({ name, offset, first, count }) => [name, offset, first, count]);
  expect(await brief(items)).toEqual([
    ['[].position.x', 0, 0, 10],
    ['[].position.y', 4, 0, 10],
    ['[].position.z', 8, 0, 10],
    ['[].mass', 12, 0, 10],
  ]);
  const fields = [
    { name: 'a', type: 'f32', offset: 0 },
    { name: 'b', type: 'f32', offset: 12 },
  ];
  expect(
    await brief({ ...items, offset: 4, size: 156, view: { as: 'layout', layout: { stride: 16, fields } } }),
  ).toEqual([
    ['[].b', 8, 0, 10],
    ['[].a', 12, 1, 9],
  ]);
});

test('a line plot keeps the extremes and the oddities of each column', async () => {
  const request = { ...items, ...X, series: ['right', 'difference'], start: 0, count: 99, columns: 2 };
  const [right, difference] = await engine.call('getLinePlots', request);
  expect(right.tally).toEqual({ ...SPOILED, finite: { min: -3, max: 9, mean: 3.5 } });
  expect(right.columns).toMatchObject([
    { start: 0, count: 5, nan: 1, infinite: 0, finite: { min: 0, max: 4 }, minAt: 0, maxAt: 4 },
    { start: 5, count: 5, nan: 0, infinite: 1, finite: { min: -3, max: 9 }, minAt: 7, maxAt: 9 },
  ]);
  expect(difference.tally).toEqual({ ...SPOILED, finite: { min: -10, max: 0, mean: -1.25 } });
});

test('a zoomed line plot finds one dip across blocks', async () => {
  const request = { ...wide, channel: 'value', series: ['right'], start: 1000, count: 200_000, columns: 1 };
  const [{ columns }] = await engine.call('getLinePlots', request);
  expect(columns).toMatchObject([{ finite: { min: 0, max: 200_999 }, minAt: 196_608, maxAt: 200_999 }]);
});

test('the histograms of both sides share their bins', async () => {
  const [left, right] = await engine.call('getHistograms', { ...items, ...X, series: ['left', 'right'], bins: 4 });
  expect(left).toMatchObject({ from: -3, binWidth: 3, tally: CLEAN });
  expect(left.bins.map(({ count }) => count)).toEqual([0, 3, 3, 4]);
  expect(right.bins.map(({ count, first }) => `${count} from ${first}`)).toEqual([
    '1 from 7',
    '2 from 0',
    '2 from 3',
    '3 from 6',
  ]);
});

test('a heat map merges cells, and keeps their NaN', async () => {
  const [map] = await engine.call('getHeatMaps', { ...items, ...X, series: ['right'], width: 4, cells: 2 });
  expect(map).toMatchObject({ columns: 2, rows: 2, cellWidth: 2, cellHeight: 2, means: [5 / 3, 2, 8.5, null] });
  expect(map.oddCells).toEqual([
    { ...CLEAN, cell: 0, infinite: 1, firstNonFinite: 5 },
    { ...CLEAN, cell: 1, nan: 1, firstNonFinite: 2 },
  ]);
});

test('a point cloud counts the NaN that its sample leaves out', async () => {
  const axes = ['[].position.x', '[].position.y', '[].mass'];
  const [cloud] = await engine.call('getPointClouds', { ...items, axes, series: ['right'], points: 2 });
  const points = [
    { index: 0, at: [0, 0, 1], isNan: false },
    { index: 5, at: [null, 5, 1], isNan: false },
  ];
  expect(cloud).toEqual({ tally: SPOILED, total: 10, step: 5, points });
});

test('missing contents are counted, and never become values', async () => {
  const diff = { ...(await diffOf(await record(program(SOURCE), ['--light']), 0)), series: ['right'] };
  const tally = { ...CLEAN, missing: 10 };
  expect(await engine.call('getHistograms', { ...diff, ...X, bins: 4 })).toMatchObject([{ tally, bins: [] }]);
  expect(await engine.call('getHeatMaps', { ...diff, ...X, width: 5, cells: 1 })).toMatchObject([{ means: [null] }]);
  const cloud = { ...diff, axes: [X.channel, '[].mass'], points: 10 };
  expect(await engine.call('getPointClouds', cloud)).toMatchObject([{ tally, points: [] }]);
});

test('a search does not read the chunks that both sides share', async () => {
  const trace = scratchFile('.ktrace');
  copyFileSync(recorded.trace, trace);
  const db = new Database(trace);
  const emptied = db
    .prepare(`UPDATE chunks SET data = x'' WHERE id IN (SELECT chunk FROM contents WHERE offset = 65536)`)
    .run();
  db.close();
  expect(emptied.changes).toBe(1);

  const diff = { ...wide, trace };
  await expect(engine.call('getDiffPage', { ...diff, start: 16_384, count: 1 })).rejects.toThrow('damaged');
  expect(await engine.call('findChange', { ...diff, row: -1, direction: 'next' })).toBe(196_608);
  expect(await engine.call('findChange', { ...diff, row: 196_608, direction: 'previous' })).toBeNull();
  expect(await engine.call('getDiffSummary', { ...diff, bins: 4 })).toMatchObject({
    changedValues: 1,
    bins: [0, 0, 0, 1],
  });
});

test('a row that starts in a shared chunk and changes in the next is found', async () => {
  const diff = { ...wide, offset: 4, size: wide.size - 4, view: { as: 'hex' } };
  expect(await engine.call('findChange', { ...diff, row: -1, direction: 'next' })).toBe(49_151);
});

const graphOf = (launch, depth, expanded = []) =>
  engine.call('getDependencyGraph', { trace: recorded.trace, run: 1, launch, depth, expanded });

test('the graph follows a copy to its source, and expands on request', async () => {
  const { nodes, ...cuts } = await graphOf(3, 1);
  const [feeder, copy, selected, reader] = nodes;
  expect(nodes.map(({ role, description }) => `${role}: ${description}`)).toEqual([
    'feeder: launch 2 (add_one)',
    'feeder: copy from first to second',
    'selected: launch 3 (add_one)',
    'reader: launch 4 (add_one)',
  ]);
  expect(cuts).toEqual({ areFeedersCut: false, areReadersCut: false });
  expect(feeder.inputs).toBeNull();
  expect(copy.inputs).toMatchObject([{ writers: [feeder.position], unwritten: false }]);
  expect(selected.inputs).toMatchObject([
    { variable: 'data', resource: { label: 'second' }, writers: [copy.position], unwritten: true },
  ]);
  expect(reader.inputs).toMatchObject([{ writers: [selected.position] }]);
  expect((await graphOf(3, 1, [feeder.position])).nodes[0].description).toBe('upload to first');
});

test('the graph says when an input has more writers than it shows', async () => {
  const { nodes, areFeedersCut } = await graphOf(5, 3);
  expect([nodes.length, areFeedersCut, nodes.at(-1).inputs[0].isCut]).toEqual([9, true, true]);
});
