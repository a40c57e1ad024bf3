// A kernel is its code and constants, whatever its label.
import { readFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { engine, inspect, json, kernelscope, program, query, record, scratchFile, write } from './support.ts';

const shader = (body) => `@group(0) @binding(0) var<storage, read_write> data: array<u32>; override by = 1u;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) t: u32) {
${body} }`;
const [FIRST, SECOND] = [shader('data[t + 4] = by;'), shader('workgroupBarrier(); data[t + 8] = by;')];
const launching = (label) =>
  program(`
const data = buffer('data', 16);
for (const [code, by] of ${JSON.stringify([
    [FIRST, 1],
    [SECOND, 1],
    [SECOND, 2],
    [FIRST, 1],
  ])})
  compute((pass) => kernel('${label}', code, { by })(pass, data).dispatchWorkgroups(1));
await show(data);`);
const namesIn = async (trace, run = 1) => (await inspect(trace).launches(run)).map(({ kernel }) => kernel);
const pattern = (names) => names.map((name) => names.indexOf(name));

describe.for(['as recorded', 'that stores plain labels'])('in a trace %s', (kind) => {
  test('kernels of one label are apart in every view', async () => {
    const { trace } = await record(launching('step'));
    const stored = query(trace, 'SELECT kernel FROM launches ORDER BY launch').map(({ kernel }) => kernel);
    if (kind !== 'as recorded') new Database(trace).exec("DELETE FROM seals; UPDATE kernels SET name = 'step'").close();
    const names = await namesIn(trace);
    expect([names, pattern(names), names[0]]).toEqual([stored, [0, 1, 2, 0], expect.stringMatching(/^step #\d+$/)]);
    const [first, second, third] = names;
    const counts = { [first]: 2, [second]: 1, [third]: 1 };
    const countsIn = ({ kernels }) => Object.fromEntries(kernels.map(({ name, launches }) => [name, launches]));

    const { launches } = await engine.call('getTimeline', { trace, run: 1, fromNs: 0, toNs: 1e12, buckets: 100 });
    expect(launches.map(({ label }) => label)).toEqual(names);
    expect(countsIn(await json('info', trace))).toEqual(counts);
    const profile = await json('profile', trace, '--repeat', 1);
    expect(countsIn(profile)).toEqual(counts);
    for (const { kernel, launch } of profile.counts) expect(kernel).toBe(names[launch]);
    const { findings } = await json('check', trace);
    expect(
      findings
        .filter(({ kind }) => kind === 'out-of-bounds')
        .map(({ kernel, locations }) => [kernel, locations[0].text]),
    ).toEqual([
      [first, expect.stringContaining('t + 4')],
      [second, expect.stringContaining('t + 8')],
      [third, expect.stringContaining('t + 8')],
    ]);
    expect((await json('barriers', trace)).kernels.map(({ kernel }) => kernel)).toEqual([second, third]);
    const file = scratchFile('.json');
    await kernelscope(['export', trace, '--format', 'perfetto', '-o', file]);
    for (const name of names) expect(readFileSync(file, 'utf8')).toContain(JSON.stringify(name));
  });
});

test('an edit takes one kernel with all its copies, and a shared label is refused', async () => {
  const { trace } = await record(launching('step'));
  const names = await namesIn(trace);
  const file = write('.wgsl', shader('data[t] = by;'));
  const { status, stderr } = await kernelscope(['replay', trace, '--shader', `step=${file}`]);
  expect([status, stderr]).toEqual([2, expect.stringMatching(`2 different shaders[^]*${names[0]}[^]*${names[1]}`)]);
  for (const given of [names[0], names[0].replace('step ', '')]) {
    const { run, times } = await json('replay', trace, '--shader', `${given}=${file}`);
    expect(times).toMatchObject([{ kernel: names[0], launches: 2 }]);
    expect(await namesIn(trace, run)).toEqual(names);
    const edited = query(
      trace,
      'SELECT launch FROM commands WHERE run = ? AND kernel NOT IN (SELECT kernel FROM commands WHERE run = 1 AND launch >= 0)',
      run,
    );
    expect(edited.map(({ launch }) => launch)).toEqual([0, 3]);
  }
});

test('a suppression takes one kernel by its name, or all by their label', async () => {
  const { trace } = await record(launching('step'));
  const [first] = await namesIn(trace);
  const suppressed = async (kernel) => {
    const file = write('.json', JSON.stringify([{ kind: 'out-of-bounds', kernel, reason: 'known' }]));
    return (await json('check', trace, '--suppressions', file)).suppressed.length;
  };
  expect([await suppressed(first), await suppressed('step')]).toEqual([1, 3]);
});

test('unlabelled pipelines of one kernel share a name', async () => {
  expect(pattern(await namesIn((await record(launching(''))).trace))).toEqual([0, 1, 2, 0]);
});
