import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { engine, events, json, kernelscope, program, record, scratchFile, write } from './support.ts';

const SOURCE = `
const store = (type, body, bound, declarations = '') => compute((pass) => kernel('store', \`\${declarations}
@group(0) @binding(0) var<storage, read_write> a: \${type};
@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) t: u32) { \${body} }\`)(pass, bound).dispatchWorkgroups(1));
const [pooled, other, copied] = ['pooled', 'other', 'copied'].map((label) => buffer(label, 8));
store('array<u32>', 'a[t] = t + 7;', pooled);
store('array<f32>', 'a[t] = f32(t) + 0.5;', pooled);
submit((encoder) => encoder.copyBufferToBuffer(pooled, 0, copied, 0, 8));
store('array<u32>', 'a[t] = 1;', other);
store('array<i32>', 'a[t] = -1 - i32(t);', pooled);
device.queue.writeBuffer(other, 0, Float32Array.of(0.25, 4));

const P = 'struct P { x: f32, y: f32 }';
store('All', 'a.each[t] = P(f32(t), 1);', buffer('wrapped', 16), P + ' struct All { each: array<P> }');
store('All', 'a.count = 2; a.each[t] = P(f32(t), 1);', buffer('counted', 20), P + ' struct All { count: u32, each: array<P> }');
store('All', 'a.x[t] = t; a.y[t] = 0.5;', buffer('columns', 16), 'struct All { x: array<u32, 2>, y: array<f32, 2> }');
store('All', 'a.m[t].x = 3;', buffer('matrix', 16), 'struct All { m: mat2x2f }');
store('array<P>', 'a[t] = P(f32(t), 1.5);', { buffer: buffer('arena', 272), offset: 256 }, P);
await show(other);`;

let recorded;
beforeAll(async () => (recorded = await record(program(SOURCE))));

async function exported(format, buffer, ...flags) {
  const file = scratchFile('.out');
  const answer = await json('export', recorded.trace, '-o', file, '--format', format, '--buffer', buffer, ...flags);
  return { ...answer, bytes: readFileSync(file), lines: readFileSync(file, 'utf8').trimEnd().split('\n') };
}

test.each([
  ['pooled --after 0', 'array<u32>', [7, 8]],
  ['pooled --after 1', 'array<f32>', [0.5, 1.5]],
  ['pooled --after 2', 'array<f32>', [0.5, 1.5]],
  ['pooled', 'array<i32>', [-1, -2]],
  ['copied', 'array<f32>', [0.5, 1.5]],
  ['other', 'array<f32>', [0.25, 4]],
])('export and dump read %s as %s', async (asked, type, values) => {
  const words = asked.split(' ');
  const lines = ['index,value', ...values.map((value, i) => `${i},${value}`)];
  expect(await exported('csv', ...words)).toMatchObject({ type, lines });
  expect(await recorded.values(...words)).toEqual(values);
});

test.each([
  ['wrapped', ['index,x,y', '0,0,1', '1,1,1']],
  ['counted', ['index,count,each.x,each.y', '0,2,0,1', '1,2,1,1']],
  ['columns', ['index,x,y', '0,0,0.5', '1,1,0.5']],
  ['matrix', ['index,m[0].x,m[0].y,m[1].x,m[1].y', '0,3,0,3,0']],
])('the struct in %s has its rows', async (buffer, lines) => {
  expect((await exported('csv', buffer)).lines).toEqual(lines);
});

test('a struct around an array keeps its rows in .npy', async () => {
  const [wrapped, counted] = [(await exported('npy', 'wrapped')).bytes, (await exported('npy', 'counted')).bytes];
  expect(String(wrapped)).toContain(`'descr': '<f4', 'fortran_order': False, 'shape': (2, 2)`);
  expect([...new Float32Array(new Uint8Array(wrapped.subarray(-16)).buffer)]).toEqual([0, 1, 1, 1]);
  expect(String(counted)).toContain(`[("count", '<u4'), ("each.x", '<f4'), ("each.y", '<f4')]`);
  expect(counted.subarray(-12).toString('hex')).toBe('020000000000803f0000803f');
});

test("a binding at an offset gives the buffer its scalar, and its own range the kernel's type", async () => {
  expect((await exported('csv', 'arena')).lines.slice(-2)).toEqual(['66,1', '67,1.5']);
  const [{ resource, range }] = (await recorded.launch(8)).bindings;
  const view = { as: 'binding', launch: 8, group: 0, binding: 0 };
  const subject = { format: 'csv', buffer: resource.id, moment: { run: 1, at: 'end' }, view, range };
  const output = scratchFile('.csv');
  const { job } = await engine.call('export', { trace: recorded.trace, output, subject });
  await expect.poll(() => events.findLast((event) => event.job === job)?.type).toBe('done');
  expect(readFileSync(output, 'utf8')).toBe('index,x,y\n0,0,1.5\n1,1,1.5\n');
});

test('a declared field past the stride is exported, and two of one name are refused', async () => {
  const fields = [0, 4].map((offset) => ({ name: `at${offset}`, type: 'f32', offset }));
  await engine.call('setLayout', { trace: recorded.trace, buffer: 'copied', layout: { stride: 4, fields } });
  expect((await exported('csv', 'copied')).lines).toEqual(['index,at0,at4', '0,0.5,1.5']);
  const twice = write('.json', JSON.stringify({ copied: { stride: 8, fields: [fields[0], fields[0]] } }));
  const { stderr } = await kernelscope(['dump', recorded.trace, '--buffer', 'copied', '--layout', twice]);
  expect(stderr).toContain('copied: two fields have the same name');
});

test('values from a replay that nothing confirms come with a warning', async () => {
  const { trace } = await record(
    program(SOURCE.replace('await show(other)', 'await device.queue.onSubmittedWorkDone()')),
    ['--light'],
  );
  const { stderr } = await kernelscope([
    'export',
    trace,
    '-o',
    scratchFile('.csv'),
    '--format',
    'csv',
    '--buffer',
    'pooled',
  ]);
  expect(stderr).toContain('These values were not recorded, and come from run 2.');
});
