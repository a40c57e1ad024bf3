import { beforeAll, describe, expect, test } from 'vitest';
import { MOST_STEPS } from '../shared/debugger.ts';
import { engine, job, program, record } from './support.ts';

const thread = (workgroup, local) => ({ workgroup: [workgroup, 0, 0], local: [local, 0, 0] });

async function debug(trace, launch, workgroup, local, rest = {}) {
  const run = await job('debugThread', { trace, launch, thread: thread(workgroup, local), ...rest });
  const state = (step) => run.window.steps[step - run.window.from];
  const locals = (step) => state(step).locals.map((index) => run.window.locals[index]);
  return {
    ...run,
    state,
    locals,
    statements: run.path?.steps.map((index) => run.path.statements[index]),
    values: (step) => Object.fromEntries(locals(step).map(({ name, value }) => [name, value])),
    changed: (step) => locals(step).flatMap(({ name, changed }) => (changed ? [name] : [])),
  };
}

async function writers(trace, launch, label, offset, size = 4) {
  const { rows } = await engine.call('listBuffers', { trace, start: 0, count: 100 });
  return job('findWriters', { trace, launch, buffer: rows.find((row) => row.label === label).id, offset, size });
}

const CALLS = `@group(0) @binding(0) var<storage, read_write> data: array<u32>;
struct Pair { a: vec2f, on: bool }
fn bump(p: ptr<function, u32>, by: u32) -> u32 {
  *p += by;
  return *p * 2;
}
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
  var sum = data[id.x];
  var seen: array<i32, 2>;
  for (var k = 0u; k < 2; k++) {
    let twice = bump(&sum, k + 1);
    seen[k] = -i32(twice);
  }
  let pair = Pair(vec2f(0.1, 2), true);
  data[id.x] = sum + data[id.x + 3];
}`;

const MIRROR = `@group(0) @binding(0) var<storage, read_write> out: array<vec2u>;
var<workgroup> slots: array<u32, 4>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
  var own = array(i, 7);
  slots[i] = 10 + i;
  workgroupBarrier();
  out[i].y = slots[3 - i] + own[0];
}`;

const APPEND = `@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
@group(0) @binding(1) var<storage, read_write> list: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  let slot = atomicAdd(&count, 1);
  list[slot] = id.x + 1000;
}`;

const LONG = `@group(0) @binding(0) var<storage, read_write> limits: array<u32>;
@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
  var n = 0u;
  while (n < limits[i]) {
    n++;
  }
  limits[i] = n;
}`;

const SOURCE = `
device.onuncapturederror = (event) => event.preventDefault();
const run = (name, code, groups, ...buffers) => compute((pass) => kernel(name, code)(pass, ...buffers).dispatchWorkgroups(groups));
const data = buffer('data', Uint32Array.of(10, 11, 12, 13, 14, 15, 16, 17));
run('add_one', ADD_ONE, 2, data);
run('calls', ${JSON.stringify(CALLS)}, 2, data);
run('mirror', ${JSON.stringify(MIRROR)}, 1, buffer('out', 32));
run('append', ${JSON.stringify(APPEND)}, 3, buffer('count', 4), { buffer: buffer('list', 2048), offset: 256 });
run('long', ${JSON.stringify(LONG)}, 1, buffer('limits', Uint32Array.of(5000, 600000)));
run('refused', ADD_ONE, 100000, data);

const usage = GPUTextureUsage.STORAGE_BINDING | GPUTextureUsage.TEXTURE_BINDING;
const image = device.createTexture({ size: [2, 2], format: 'r32float', usage }).createView();
const withImage = (code, ...rest) => compute((pass) => {
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module: device.createShaderModule({ code }) } });
  const entries = [image, ...rest].map((resource, binding) => ({ binding, resource }));
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(1);
});
withImage('@group(0) @binding(0) var image: texture_storage_2d<r32float, write>; @compute @workgroup_size(1) fn main() { textureStore(image, vec2(1, 1), vec4f(2.5)); }');
withImage('@group(0) @binding(0) var image: texture_2d<f32>; @group(0) @binding(1) var<storage, read_write> red: f32; @compute @workgroup_size(1) fn main() { red = textureLoad(image, vec2(1, 1), 0).x; }', { buffer: buffer('red', 4) });
await read(data, Uint32Array);`;

let trace;
beforeAll(async () => ({ trace } = await record(program(SOURCE))));

describe('a thread', () => {
  test('is followed through loops, calls and pointers', async () => {
    const { statements, values, locals, changed, state } = await debug(trace, 1, 1, 2);
    const iteration = [10, 11, 4, 5, 12, 10];
    expect(statements.map(({ line }) => line)).toEqual([8, 9, 10, ...iteration, ...iteration, 10, 14, 15, 16]);
    expect(statements.slice(4, 8).map((at) => `${at.function} ${at.depth}`)).toEqual([
      'main 0',
      'bump 1',
      'bump 1',
      'main 0',
    ]);

    expect(locals(0)).toEqual([{ name: 'id', type: 'vec3<u32>', value: '(6, 0, 0)', changed: false }]);
    expect(state(0).effects).toEqual([{ kind: 'reads', line: 8, element: 'data[6]', value: '17' }]);
    expect(values(11)).toEqual({ p: 'points into sum', by: '2' });
    expect(values(13)).toEqual({ id: '(6, 0, 0)', sum: '20', seen: '[-36, 0]', k: '1', twice: '40' });
    expect(changed(13)).toEqual(['sum', 'twice']);
    expect(values(17)).toEqual({ id: '(6, 0, 0)', sum: '20', seen: '[-36, -40]', pair: '{ a: (0.1, 2), on: true }' });
    expect(state(17).effects).toEqual([
      { kind: 'out-of-bounds', line: 15, isRead: true, variable: 'data', index: 9, limit: 8 },
      { kind: 'writes', line: 15, element: 'data[6]', value: '20' },
    ]);
  });

  test('sees what the other threads write to workgroup memory, in the order of the seed', async () => {
    const { path, window, state, values } = await debug(trace, 2, 0, 1);
    const cell = (i) => ({ cell: i, value: String(10 + i), writer: { thread: i, line: 5 } });
    const unwritten = (i) => ({ cell: i, value: '0', writer: null });
    expect(path.cells).toEqual(['slots[0]', 'slots[1]', 'slots[2]', 'slots[3]']);
    expect(window.memory).toEqual([cell(0), unwritten(1), unwritten(2), unwritten(3)]);
    expect(window.steps.map(({ written }) => written)).toEqual([[cell(0)], [], [cell(1)], [cell(2), cell(3)], []]);
    expect(state(2).effects).toEqual([{ kind: 'barrier', line: 6, name: 'workgroupBarrier' }]);
    expect(values(3)).toEqual({ i: '1', own: '[1, 7]' });
    expect(state(3).effects).toEqual([
      { kind: 'reads', line: 7, element: 'slots[2]', value: '12' },
      { kind: 'writes', line: 7, element: 'out[1].y', value: '13' },
    ]);

    const backward = await debug(trace, 2, 0, 1, { seed: 2 });
    expect(backward.window.memory).toEqual([unwritten(0), unwritten(1), cell(2), cell(3)]);
  });

  test('opens at a line, an element or an access out of bounds', async () => {
    expect((await debug(trace, 1, 0, 0, { at: { line: 5 } })).step).toBe(6);
    expect((await debug(trace, 1, 1, 2, { at: { line: 8, outOfBounds: 'data' } })).step).toBe(17);
    expect((await debug(trace, 2, 0, 1, { at: { line: 7, element: 'out[1]' } })).step).toBe(3);
    expect((await debug(trace, 1, 0, 0, { at: { line: 2 } })).step).toBeNull();
    expect((await debug(trace, 1, 0, 0, { at: 500 })).step).toBe(18);
  });

  test('gives a window of a long run, and says where a very long one is cut', async () => {
    const { path, window, values, changed } = await debug(trace, 4, 0, 0, { at: 7001, withPath: false });
    expect([path, window.from, window.steps.length]).toEqual([null, 6001, 2001]);
    expect([values(7001).n, values(6001).n, changed(6001)]).toEqual(['3500', '3000', ['n']]);

    const endless = await debug(trace, 4, 0, 1);
    expect(endless.path.steps.length).toBe(MOST_STEPS);
    expect(endless.path.cutShort).toMatch(/^Only the first 1,000,000 steps/);
    const stuck = await debug(trace, 4, 0, 0, { workLimit: 1e6 });
    expect(stuck.path.steps.length).toBe(10_004);
    expect(stuck.path.cutShort).toMatch(/the loop at line 4 was still running/);
  });

  test('gets the inputs that a trace lacks from the earlier launches', async () => {
    const light = await record(program(SOURCE), ['--light']);
    const { path, values } = await debug(light.trace, 1, 1, 2);
    expect([path.hasComputedInputs, values(1).sum]).toEqual([true, '17']);
    expect((await debug(trace, 7, 0, 0)).state(0).effects).toEqual([
      { kind: 'reads', line: 1, element: 'image at (1, 1)', value: '(2.5, 0, 0, 1)' },
      { kind: 'writes', line: 1, element: 'red', value: '2.5' },
    ]);
  });

  test('that never ran is refused with the reason', async () => {
    await expect(debug(trace, 5, 0, 0)).rejects.toThrow('WebGPU refused launch 5, so no thread of it ran.');
    await expect(debug(trace, 1, 2, 0)).rejects.toThrow('There is no workgroup (2, 0, 0): this launch has 2 × 1 × 1.');
    await expect(debug(trace, 1, 0, 4)).rejects.toThrow('There is no local thread (4, 0, 0)');
  });
});

describe('a store after a call', () => {
  const CODE = `@group(0) @binding(0) var<storage, read_write> a: array<u32>;
fn total(n: u32) -> u32 {
  var sum = 0u;
  for (var k = 0u; k < n; k++) { sum += a[0]; }
  return sum;
}
fn put(i: u32) { a[i] = total(1); }
@compute @workgroup_size(1) fn main() {
  a[1] = total(2) + total(1500);
  put(2);
  a[9] = total(1);
}`;
  let stored;
  beforeAll(async () => {
    const source = `const a = buffer('a', Uint32Array.of(3, 0, 0, 0));
compute((pass) => kernel('fill', ${JSON.stringify(CODE)})(pass, a).dispatchWorkgroups(1));
await show(a);`;
    stored = (await record(program(source))).trace;
  });

  test('opens at its own statement, which lists it even when the call outlasts the window', async () => {
    expect((await writers(stored, 0, 'a', 4)).writes).toMatchObject([{ step: 0, line: 9, value: '4506' }]);
    const { effects, omitted } = (await debug(stored, 0, 0, 0, { withPath: false })).state(0);
    expect(effects.at(-1)).toEqual({ kind: 'writes', line: 9, element: 'a[1]', value: '4506' });
    expect(effects.length + omitted).toBe(1503);
  });

  test('is listed by the statement that calls its function, and is where a finding stops', async () => {
    const [{ step }] = (await writers(stored, 0, 'a', 8)).writes;
    const { statements, state } = await debug(stored, 0, 0, 0, { at: step });
    expect(statements.slice(step - 1, step + 1).map((at) => `${at.function}:${at.line}`)).toEqual(['main:10', 'put:7']);
    expect(state(step - 1).effects.at(-1)).toEqual({ kind: 'writes', line: 7, element: 'a[2]', value: '3' });
    const stray = await debug(stored, 0, 0, 0, { at: { line: 11, outOfBounds: 'a' } });
    expect(stray.statements[stray.step]).toMatchObject({ function: 'main', line: 11 });
  });
});

describe('the writers of an element', () => {
  test('name the thread, the line, the value and the step', async () => {
    expect(await writers(trace, 2, 'out', 8, 8)).toEqual({
      writes: [{ thread: thread(0, 1), step: 3, line: 7, isAtomic: false, element: 'out[1].y', value: '13' }],
      total: 1,
      strayLine: null,
      inTurn: false,
      matchesRecording: true,
    });
    expect(await writers(trace, 2, 'out', 8)).toMatchObject({ writes: [], total: 0, matchesRecording: true });
    expect(await writers(trace, 2, 'data', 0)).toMatchObject({ writes: [], total: 0 });
  });

  test('are listed last first, up to a hundred', async () => {
    const { writes, total } = await writers(trace, 3, 'count', 0);
    expect(total).toBe(192);
    expect(writes.map(({ value }) => Number(value))).toEqual(Array.from({ length: 100 }, (_, i) => 192 - i));
    expect(writes[0]).toMatchObject({ thread: thread(2, 63), isAtomic: true, line: 4 });
  });

  test('open in the debugger on the same write, where that depends on earlier workgroups', async () => {
    const { writes, inTurn } = await writers(trace, 3, 'list', 256 + 4 * 130);
    expect(writes).toMatchObject([{ thread: thread(2, 2), step: 1, element: 'list[130]', value: '1130' }]);
    expect((await debug(trace, 3, 2, 2, { inTurn })).values(1).slot).toBe('130');
    expect((await debug(trace, 3, 2, 2)).values(1).slot).toBe('2');
  });
});
