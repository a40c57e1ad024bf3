// Work grows in step with the program. It is counted, in calls of our functions and in rows that SQLite looks at.
import { Session } from 'node:inspector/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { judgeBarriers } from '../main/analysis/barriers/barriers.ts';
import { typeAt } from '../main/analysis/buffers/buffer-type.ts';
import { APIS } from '../main/drivers/drivers.ts';
import { Catalog } from '../main/trace/catalog.ts';
import { Dependencies } from '../main/trace/hazards.ts';
import { gatherFindings } from '../main/analysis/findings/gather.ts';
import { historyOf } from '../main/analysis/buffers/history.ts';
import { bufferAt } from '../main/analysis/buffers/moments.ts';
import { packageRoot } from '../main/host/paths.ts';
import { perfettoText } from '../main/formats/perfetto.ts';
import { compareReadbacks } from '../main/analysis/compare/readbacks.ts';
import { RunPair } from '../main/analysis/compare/run-pair.ts';
import { schedule } from '../main/replay/schedule.ts';
import { commandsOf } from '../main/trace/commands.ts';
import { listObjects } from '../main/trace/objects.ts';
import { Trace } from '../main/trace/trace.ts';
import { times } from './corpus/seeded.mjs';
import * as steps from './ordered-runs.ts';
import { json, program, record } from './support.ts';

const [SMALL, LARGE] = [200, 1600];
/** Eight times the size, and a logarithm. A square would give 64. */
const MOST_GROWTH = 13;
const job = { signal: new AbortController().signal, progress() {} };

const profiler = new Session();
profiler.connect();
await profiler.post('Profiler.enable');
await profiler.post('Profiler.startPreciseCoverage', { callCount: true });

/** Since it was last asked. Compiling the kernel costs the same at any size, and would hide the rest. */
async function countCalls() {
  const { result } = await profiler.post('Profiler.takePreciseCoverage');
  return result
    .filter(
      ({ url }) => /\/(main\/(analysis|trace|formats|replay)|shared)\//.test(url) && !url.includes('node_modules'),
    )
    .flatMap(({ functions }) => functions)
    .reduce((sum, { ranges }) => sum + ranges[0].count, 0);
}

async function count(path, work) {
  const trace = Trace.open(path);
  let rows = 0;
  // A temporary view takes the table's name.
  trace.db.function('looked_at', { varargs: true }, () => (rows++, 1));
  for (const table of ['writes', 'commands'])
    trace.db.exec(`CREATE TEMP VIEW ${table} AS SELECT * FROM main.${table} WHERE looked_at(position)`);
  await countCalls();
  await work(new Catalog(trace, APIS));
  const calls = await countCalls();
  trace.close();
  return { calls, rows };
}

const itemsOf = ({ trace }) => listObjects(trace, 'buffer').find(({ label }) => label === 'items').id;

const WORK = {
  record(catalog) {
    const dependencies = new Dependencies();
    for (const { position, operation } of commandsOf(catalog.trace, 1))
      dependencies.add(position, catalog.uses(operation));
  },
  async check(catalog) {
    expect(
      (await gatherFindings(catalog, { sources: [] }, { run: 1, layouts: {}, suppressions: [], full: true }, job))
        .passed,
    ).toBe(true);
  },
  async barriers(catalog) {
    expect((await judgeBarriers(catalog, { run: 1, full: true, subgroupSize: 32 }, job)).conclusive).toBe(true);
  },
  perfetto: (catalog) => [...perfettoText(catalog, 1, [])],
  contents(catalog) {
    const id = itemsOf(catalog);
    typeAt(catalog, id, { run: 1, at: 'end' });
    bufferAt(catalog.trace, id, { run: 1, at: 'end' }).read({ offset: 0, size: catalog.bufferSize(id) });
  },
  history: (catalog) =>
    historyOf(catalog, {
      moment: { run: 1, at: 'end' },
      toward: 'both',
      buffer: itemsOf(catalog),
      offset: 0,
      scalar: 'u32',
      components: 1,
    }),
  'sync each': (catalog) => [...schedule(catalog, { sync: 'each', substitutes: new Map() })],
};

describe.each(['many-uploads', 'copy-chain', 'side-chain', 'scattered-structs', 'slots', 'ring'])('%s', (shape) => {
  let recordings;
  const recorded = () =>
    (recordings ??= Promise.all(
      [SMALL, LARGE].map((n) => record(join(packageRoot, 'bench/programs/growth.mjs'), [], [shape, n])),
    ));

  test('has barriers in proportion', async () => {
    const [small, large] = await Promise.all((await recorded()).map(({ run }) => run()));
    expect(large.barriers / small.barriers).toBeLessThan(9);
  });

  test.each(Object.keys(WORK))('takes work in proportion: %s', async (name) => {
    const [{ trace: first }, { trace: second }] = await recorded();
    const [small, large] = [await count(first, WORK[name]), await count(second, WORK[name])];
    expect(large.calls / small.calls).toBeLessThan(MOST_GROWTH);
    expect(large.rows).toBeLessThanOrEqual(MOST_GROWTH * small.rows);
  });
});

test('comparing two traces’ readbacks after many uploads takes work in proportion', async () => {
  const file = program(`
const [n, odd] = process.argv.slice(2).map(Number);
const items = buffer('items', 4 * n);
for (let i = 0; i < n; i++) {
  device.queue.writeBuffer(items, 4 * i, Uint32Array.of(i === n / 2 ? odd : i));
  if (i % 20 === 19) await read(items, Uint32Array);
}`);
  const calls = [];
  for (const n of [SMALL, LARGE]) {
    const traces = await Promise.all([1, 2].map(async (odd) => Trace.open((await record(file, [], [n, odd])).trace)));
    const [left, right] = traces.map((trace) => ({ catalog: new Catalog(trace, APIS), run: 1 }));
    await countCalls();
    const found = compareReadbacks(new RunPair(left, right, 0));
    calls.push(await countCalls());
    expect(found).toMatchObject({ compared: n / 20, differing: n / 40, first: { output: { differingValues: 1 } } });
    for (const trace of traces) trace.close();
  }
  expect(calls[1] / calls[0]).toBeLessThan(MOST_GROWTH);
});

describe('with barriers of its own', () => {
  const { awaits, barrier, COMPUTE, copy, dependency, hostWrite, launch, on, scope, signal, update, wait } = steps;
  const { SEMAPHORE, SIDE, X, Y } = steps;
  const slice = (i) => {
    const limit = { resource: X, range: { offset: 4 * i, size: 4 } };
    return barrier(dependency(scope('compute', 'storage-write'), scope('copy', 'transfer-read'), limit));
  };
  const SHAPES = {
    'one after every launch': (n) => times(n, () => [launch('bump', X), COMPUTE]),
    'none between slices of an arena': (n) => times(n, (i) => launch('bump', X, i)),
    'none at all': (n) => times(n, () => launch('bump', X)),
    'one for each slice of an old write': (n) => [
      launch('write', X, 0, n),
      ...times(n, (i) => [slice(i), copy(X, Y, 4 * i, 4)]),
    ],
    'many updates, each read whole': (n) => [
      ...times(n, (i) => update(X, i, 1)),
      barrier(dependency(scope('clear', 'transfer-write'), scope('copy', 'transfer-read'))),
      ...times(n, () => copy(X, Y, 0, 4 * n)),
    ],
    'two queues and the host in turn': (n) =>
      times(n, (i) => [
        hostWrite(X, 0, i),
        launch('bump', X),
        signal(SEMAPHORE, i + 1),
        ...on(SIDE, awaits(SEMAPHORE, i + 1), launch('bump', X)),
        wait(),
      ]),
  };

  test.each(Object.keys(SHAPES))('takes work in proportion: %s', async (shape) => {
    const calls = [];
    for (const n of [SMALL / 2, LARGE / 2]) {
      const catalog = steps.runOf(SHAPES[shape](n).flat(), { words: LARGE / 2 });
      await countCalls();
      await gatherFindings(catalog, { sources: [] }, { run: 1, layouts: {}, suppressions: [], full: true }, job);
      await judgeBarriers(catalog, { run: 1, full: true, subgroupSize: 32 }, job);
      calls.push(await countCalls());
    }
    expect(calls[1] / calls[0]).toBeLessThan(MOST_GROWTH);
  });
});

test('one entry that is really overwritten is found in a long ring, for each launch that missed it', async () => {
  const { trace } = await record(
    program(`
const [items, total] = [buffer('items', new Uint32Array(200)), buffer('total', 4)];
const sum = kernel('sum', \`@group(0) @binding(0) var<storage, read_write> total: u32;
@group(0) @binding(1) var<storage> items: array<u32>;
@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) { total += items[i] + items[150]; }\`);
compute((pass) => {
  for (let i = 0; i < 200; i++) {
    device.queue.writeBuffer(items, 4 * i, Uint32Array.of(i + 1));
    sum(pass, total, items).dispatchWorkgroups(1);
  }
});
await show(total);`),
  );
  const { findings } = await json('check', trace);
  expect(findings).toMatchObject([{ kind: 'overwritten-upload', severity: 'error', launch: 0, count: 199 }]);
  expect(findings[0].message).toContain('items[150] = 0, but ran with 151');
});
