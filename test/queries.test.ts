import { beforeAll, expect, test } from 'vitest';
import { engine, example, program, record } from './support.ts';

let recorded;
let diff;
beforeAll(async () => {
  recorded = await record(
    program(`
const cells = buffer('cells', 16 + 32 * 40_000);
compute((pass) => kernel('touch', \`
struct Cell { position: vec3f, pair: vec2i }
struct Cells { count: u32, items: array<Cell> }
@group(0) @binding(0) var<storage, read_write> cells: Cells;
@compute @workgroup_size(1) fn touch() { cells.count = 2; cells.items[1].position.y = 0.1; cells.items[39999].pair = vec2i(-1, 7); }\`)(pass, cells).dispatchWorkgroups(1));
await device.queue.onSubmittedWorkDone();`),
  );
  const [{ resource, range }] = (await recorded.launch(0)).bindings;
  diff = {
    trace: recorded.trace,
    buffer: resource.id,
    ...range,
    left: { run: 1, at: 'before', launch: 0 },
    right: { run: 1, at: 'after', launch: 0 },
    view: { as: 'binding', launch: 0, group: 0, binding: 0 },
  };
});

test("a diff is decoded by the kernel's types, padding included", async () => {
  const { totalRows, rows } = await engine.call('getDiffPage', { ...diff, start: 0, count: 7 });
  expect(totalRows).toBe(2 + 4 * 40_000);
  expect(rows.map(({ offset, path, typeName }) => `${offset} ${path} ${typeName}`)).toEqual([
    '0 count u32',
    '4  padding',
    '16 items[0].position vec3<f32>',
    '28 items[0] padding',
    '32 items[0].pair vec2<i32>',
    '40 items[0] padding',
    '48 items[1].position vec3<f32>',
  ]);
  expect(rows[6]).toMatchObject({ left: ['0', '0', '0'], right: ['0', '0.1', '0'], changed: [false, true, false] });
});

test('changes are counted and found across blocks, both ways', async () => {
  expect(await engine.call('getDiffSummary', { ...diff, bins: 4 })).toMatchObject({
    totalValues: 1 + 5 * 40_000,
    changedValues: 4,
    bins: [2, 0, 0, 1],
    left: 'recorded',
    right: 'recorded',
  });
  const find = (row, direction) => engine.call('findChange', { ...diff, row, direction });
  const last = (await engine.call('findElement', { ...diff, index: 39_999 })) + 2;
  expect(await Promise.all([-1, 0, 6, last].map((row) => find(row, 'next')))).toEqual([0, 6, last, null]);
  expect(await Promise.all([last + 1, last, 6, 0].map((row) => find(row, 'previous')))).toEqual([last, 6, 0, null]);
  expect(await engine.call('findElement', { ...diff, index: 40_000 })).toBeNull();
});

test('a diff can be read as any scalar or as hex', async () => {
  const tail = { ...diff, offset: diff.size - 16, size: 16, start: 0, count: 4 };
  const rights = async (view) =>
    (await engine.call('getDiffPage', { ...tail, view })).rows.flatMap(({ right }) => right);
  expect(await rights({ as: 'scalar', scalar: 'u16' })).toEqual(['65535', '65535', '7', '0']);
  expect((await rights({ as: 'hex' })).join('')).toBe('ffffffff070000000000000000000000');
});

test('the timeline merges a crowded lane and loses nothing', async () => {
  const { trace, run } = await record(example('prefix-sum'));
  const { durationNs, barriers } = await run();
  const timeline = (buckets) => engine.call('getTimeline', { trace, run: 1, fromNs: 0, toNs: durationNs, buckets });
  const counts = (lanes) =>
    Object.entries(lanes).flatMap(([name, items]) =>
      name === 'queues' ? [] : items.reduce((sum, { count }) => sum + count, 0),
    );
  const [whole, merged] = [await timeline(4000), await timeline(3)];
  expect(counts(whole).slice(2)).toEqual([2, 10, barriers]);
  expect(counts(merged)).toEqual(counts(whole));
  expect(merged.host.length).toBeLessThanOrEqual(3);
  expect(whole.host.filter(({ launch }) => launch !== null).map(({ launch }) => launch)).toEqual([
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9,
  ]);

  const [{ startNs, durationNs: length }] = whole.launches;
  const inside = await engine.call('getTimeline', {
    trace,
    run: 1,
    fromNs: startNs + 1,
    toNs: startNs + length - 1,
    buckets: 100,
  });
  expect(inside.launches).toMatchObject([{ launch: 0, label: 'scan_step' }]);
});

test('a long timeline is drawn from its summary, which loses nothing at any zoom', async () => {
  const { trace, run, query } = await record(
    program(`
const data = buffer('data', 16);
const add = kernel('add_one', ADD_ONE);
for (let i = 0; i < 20; i++) compute((pass) => {
  add(pass, data);
  for (let j = 0; j < 500; j++) pass.dispatchWorkgroups(1);
});
await show(data);`),
  );
  const { durationNs, launches, barriers } = await run();
  expect(query('SELECT DISTINCT lane FROM timeline').map(({ lane }) => lane)).toEqual(['barriers', 'host', 'launches']);
  const total = (items) => items.reduce((sum, { count }) => sum + count, 0);
  for (const buckets of [1, 7, 300, 4000]) {
    const whole = await engine.call('getTimeline', { trace, run: 1, fromNs: 0, toNs: durationNs, buckets });
    expect([total(whole.launches), total(whole.barriers)]).toEqual([launches, barriers]);
    expect(whole.launches.length).toBeLessThanOrEqual(buckets);
  }
  const [from, to] = query('SELECT start_ns FROM launches WHERE launch IN (2000, 7000)').map((row) => row.start_ns);
  const part = await engine.call('getTimeline', { trace, run: 1, fromNs: from, toNs: to, buckets: 100 });
  expect(part.launches.every(({ label }) => label === 'add_one')).toBe(true);
  expect(Math.min(...part.launches.map(({ launch }) => launch))).toBeLessThanOrEqual(2000);
  expect(total(part.launches)).toBeGreaterThan(5000);
  // The cells at its edges may reach a bucket beyond the window.
  const bucket = (to - from) / 100;
  const near = query(
    `SELECT 1 FROM launches WHERE start_ns + duration_ns >= ${from - bucket} AND start_ns <= ${to + bucket}`,
  );
  expect(total(part.launches)).toBeLessThanOrEqual(near.length);

  // One that starts just before the window, and reaches into it, is counted once.
  const [first] = query('SELECT start_ns FROM launches WHERE launch = 0');
  const fromNs = first.start_ns + 1;
  const rest = await engine.call('getTimeline', { trace, run: 1, fromNs, toNs: durationNs, buckets: 7 });
  expect(total(rest.launches)).toBe(launches);
});

test('a request that does not fit the API is refused by name', async () => {
  await expect(engine.call('constructor', {})).rejects.toThrow('no method "constructor"');
  await expect(engine.call('getDiffPage', { ...diff, start: 0, count: 1e9 })).rejects.toThrow(/count/);
});
