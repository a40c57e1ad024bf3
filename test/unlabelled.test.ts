import { expect, test } from 'vitest';
import { engine, json, kernelscope, program, record, write } from './support.ts';

const recorded = record(
  program(`
const [keys, ping, pong] = [[1, 2], [3, 4], [5, 6]].map((values) => buffer('', Uint32Array.from(values)));
buffer('', 4);
const overrun = kernel('overrun', \`@group(0) @binding(0) var<storage, read_write> keys: array<u32>;
@compute @workgroup_size(3) fn main(@builtin(local_invocation_index) i: u32) { if (i == 2u) { keys[i] = 2u; } }\`);
const step = kernel('step', \`@group(0) @binding(0) var<storage> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
@compute @workgroup_size(3) fn main(@builtin(local_invocation_index) i: u32) { if (i < 2u) { dst[i] = src[i] + 1u; } }\`);
compute((pass) => {
  overrun(pass, keys).dispatchWorkgroups(1);
  step(pass, ping, pong).dispatchWorkgroups(1);
  step(pass, pong, ping).dispatchWorkgroups(1);
});
await device.queue.onSubmittedWorkDone();`),
).then(async ({ trace }) => {
  const { buffers } = await json('info', trace);
  return { trace, buffers, ids: buffers.map(({ id }) => id) };
});

test('an unlabelled buffer goes by its variable, with its id where that is not enough', async () => {
  const { trace, buffers, ids } = await recorded;
  const names = ['keys', `dst #${ids[1]}`, `dst #${ids[2]}`];
  expect(buffers.map(({ label, name }) => [label, name])).toEqual([...names, undefined].map((name) => ['', name]));
  expect((await kernelscope(['info', trace])).stdout).toMatch(new RegExp(`#${ids[0]} +keys +8 B`));
  const found = await engine.call('listBuffers', { trace, filter: 'label:dst', start: 0, count: 9 });
  expect(found.rows.map(({ name }) => name)).toEqual(names.slice(1));
});

test('commands take that name, or the id', async () => {
  const { trace, ids } = await recorded;
  const dump = (name, ...flags) => json('dump', trace, '--buffer', name, ...flags);
  for (const name of ['keys', `#${ids[0]}`]) expect((await dump(name)).values).toEqual([1, 2]);
  expect((await dump(`dst #${ids[1]}`)).values).toEqual([5, 6]);
  expect((await kernelscope(['dump', trace, '--buffer', 'keys'])).stdout).toMatch(/^keys at the end/);
  const { stderr } = await kernelscope(['dump', trace, '--buffer', 'dst']);
  expect(stderr).toContain('2 buffers are called "dst". Give one by its id');
  expect(stderr.match(/#\d+/g)).toEqual([`#${ids[1]}`, `#${ids[2]}`]);

  const edit = `@group(0) @binding(0) var<storage, read_write> renamed: array<u32>;
@compute @workgroup_size(1) fn main() { renamed[0] = 9u; }`;
  await json('replay', trace, '--shader', `overrun=${write('.wgsl', edit)}`);
  expect((await json('info', trace)).buffers[0].name).toBe('keys');
});

test('so do findings, suppressions and layouts', async () => {
  const { trace, ids } = await recorded;
  expect((await kernelscope(['check', trace])).stdout).toContain('out-of-bounds (kernel overrun, buffer keys)');
  for (const buffer of ['keys', `#${ids[0]}`]) {
    const entries = write('.json', JSON.stringify([{ kind: 'out-of-bounds', buffer, reason: 'known' }]));
    const fields = [{ name: 'key', type: 'u32', offset: 0 }];
    const layout = write('.json', JSON.stringify({ [buffer]: { stride: 4, fields } }));
    const report = await json('check', trace, '--suppressions', entries, '--layout', layout);
    expect([report.findings, report.suppressed.length, report.remarks]).toEqual([[], 1, []]);
  }
});
