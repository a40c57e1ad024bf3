// The screen against the simulator, on whatever adapter there is.
import { beforeAll, describe, expect, test } from 'vitest';
import { bytesIn, Trial } from '../main/analysis/execution/trial.ts';
import { Screen } from '../main/analysis/screen/screen.ts';
import { openScreen } from '../main/drivers/webgpu/screen/device.ts';
import { lowerKernel } from '../main/ir/lowered/lower.ts';
import { FLAG } from '../main/ir/lowered/screen/contract.ts';
import { compileKernel } from '../main/languages/wgsl/compile.ts';
import { NanTags } from '../main/simulator/nan-tags.ts';

import { READ_SCALAR, viewOf } from '../shared/scalars.ts';
import { programNamed } from './corpus/index.mjs';
import * as ir from './ir-kernels.ts';
import { barriersOf, check, COMPUTE, launch, X } from './ordered-runs.ts';
import { json, program, record } from './support.ts';
import { allPairs, randomKernel } from './random-races.ts';

const [FIRST_SEED, SEEDS] = (process.env.KERNELSCOPE_SEEDS ?? '1,90').split(',').map(Number);
const RACES = FLAG.race | FLAG.storageRace;

let device;
beforeAll(async () => {
  device = await openScreen(true);
});

const bytesOf = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

function trialOf(kernel, grid, contents = () => undefined, more = {}) {
  const program = lowerKernel(typeof kernel === 'string' ? compileKernel(kernel) : kernel);
  const buffers = program.memories.filter(({ space }) => space === 'storage' || space === 'uniform');
  const bound = new Map(
    buffers.map(({ id, type, variable }) => [id, bytesOf(contents(variable) ?? new Uint8Array(type.size || 1024))]),
  );
  const limits = { subgroupSize: 4, workLimit: 1e9, budget: Infinity, tick() {} };
  return new Trial({ program, grid: [...grid, 1, 1].slice(0, 3), bound, ...more }, limits);
}

/** `limits` make the device a smaller one, and with `ns` each dispatch is said to take so long. */
function screen(trial, { limits = {}, allowance = 2 ** 33, fuel = 2 ** 24, ns = NaN, tick = () => {} } = {}) {
  const compile = (kernel) => {
    const dispatch = device.compile(kernel);
    return typeof dispatch === 'string' ? dispatch : async (...args) => ({ ...(await dispatch(...args)), ns });
  };
  const smaller = Object.create(device, {
    limits: { value: { ...device.limits, ...limits } },
    compile: { value: compile },
  });
  return new Screen(smaller, tick, { allowance, fuel }).screen(trial.inputs, { outputs: true, stores: true });
}

function groupsWith(screened, flag) {
  if (typeof screened === 'string') throw new Error(screened);
  return screened.flagged.filter((group) => screened.flags[group] & flag);
}

/** The workgroups in which the simulator sees each kind of fault. */
function simulated(trial) {
  const [strays, nans] = [new Set(), new Set()];
  const tags = new NanTags();
  const run = trial.run({
    nans: tags,
    flavour: { tagsNans: true },
    observer: { enter: ({ index }) => (tags.workgroup = index) },
    strayValue: () => (strays.add(tags.workgroup), 0),
  });
  for (const { id } of trial.written)
    for (const word of run.views[id].int) if (tags.originOf(word)) nans.add(tags.originOf(word).workgroup);
  const races = new Set(allPairs(trial).flatMap(({ groups }) => groups));
  return { [RACES]: [...races], [FLAG.outOfBounds]: [...strays], [FLAG.nonFinite]: [...nans] };
}

test('every workgroup in which the simulator finds something is flagged, on seeded random kernels', async () => {
  const extras = [
    'x += r[g + k + 1u];',
    'var v = vec3u(); v[w + k] = i; x += v.x;',
    'f AT = sqrt(f32(w) - f32(k));',
    'f AT = bitcast<f32>(bitcast<u32>(pow(1.0 - f32(w), 2.0)));',
    'let huge = 3e38 * f32(w); f AT = tanh(huge - huge * f32(1u + k));',
    'h AT = f16(g);',
  ];
  const declare = `@group(0) @binding(3) var<storage, read> r: array<u32, 24>;
@group(0) @binding(4) var<storage, read_write> f: array<f32, 24>; @group(0) @binding(5) var<storage, read_write> h: array<f16, 24>;`;
  const tally = { [RACES]: 0, [FLAG.outOfBounds]: 0, [FLAG.nonFinite]: 0, clean: 0, partly: 0 };
  for (let seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
    const code = `enable f16;\n${randomKernel(seed, seed % 2 ? extras : [], declare)}`;
    const trial = trialOf(code, [3]);
    // A third have no room for marks in workgroup memory, and a third run a workgroup at a time.
    const screened = await screen(trial, [{}, { limits: { workgroupBytes: 160 } }, { allowance: 1 }][seed % 3]);
    const found = simulated(trial);
    for (const [flag, groups] of Object.entries(found)) {
      const flagged = groupsWith(screened, flag);
      const about = `flag ${flag}, seed ${seed}:\n${code}`;
      // It may flag a NaN that reaches no buffer. In these kernels it has no cause to flag anything else.
      if (Number(flag) === FLAG.nonFinite) expect(flagged, about).toEqual(expect.arrayContaining(groups));
      else expect(flagged, about).toEqual(groups.sort());
      tally[flag] += Number(groups.length > 0);
    }
    if (screened.flagged.length < 3) tally[screened.flagged.length > 0 ? 'partly' : 'clean']++;
  }
  for (const count of Object.values(tally)) expect(count, JSON.stringify(tally)).toBeGreaterThan(SEEDS / 30);
});

describe('it computes what the simulator does', () => {
  async function expectSameOutputs(trial, label, options?) {
    const [screened, run] = [await screen(trial, options), trial.run()];
    expect(screened, label).toBeTypeOf('object');
    for (const memory of trial.written)
      expect([...screened.result.bound.get(memory.id)], label).toEqual([...bytesIn(run, memory)]);
  }

  test('on the corpus of the language', async () => {
    const declined = [];
    for (const { label, code, words, inputs = [], grid = [1], constants = {} } of programNamed('language').cases()) {
      const contents = ({ slot }) => (slot.binding === 0 ? new Uint32Array(words) : inputs[slot.binding - 1]);
      const trial = trialOf(compileKernel(code, 'main', constants), grid, contents);
      const screened = await screen(trial);
      if (typeof screened === 'string') declined.push(label);
      else
        for (const memory of trial.written)
          expect(Buffer.compare(screened.result.bound.get(memory.id), bytesIn(trial.run(), memory)), label).toBe(0);
    }
    // These poll, or load a whole array uniformly.
    expect(declined.filter((label) => !/atomics in|uniform loads/.test(label))).toEqual([]);
  });

  test.for(['u8', 'i16', 'f16', 'i32'])('in %s, which the adapter need not have', async (scalar) => {
    const { kernel } = ir.everyOperation(scalar);
    const isNarrow = ({ reference }) => !reference || reference.type.size < 8;
    kernel.entryPoint.body = kernel.entryPoint.body.filter(isNarrow);
    const noise = (seed) => Uint8Array.from({ length: 1024 }, (_, i) => Math.imul(i + seed, 0x9e3779b1) >>> 19);
    const trial = trialOf(kernel, [1], ({ name }) => ({ a: noise(1), b: noise(77) })[name]);
    const [screened, run] = [await screen(trial), trial.run()];
    expect(screened).toHaveProperty('flagged');
    for (const { id, type, variable } of trial.written) {
      const values = (bytes) =>
        Array.from({ length: ir.PAIRS }, (_, i) => READ_SCALAR[type.element.scalar](viewOf(bytes), i * type.stride));
      expect(values(screened.result.bound.get(id)), variable.name).toEqual(values(run.setup.bound.get(id)));
    }
  });

  test('with each workgroup run once, in as many dispatches as it takes', async () => {
    const trial = trialOf(
      `@group(0) @binding(0) var<storage, read_write> sums: array<u32, 60>;
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) n: vec3u) {
  let w = id.x + n.x * (id.y + n.y * id.z);
  for (var k = 0u; k < 100u * w; k++) { sums[w] += k; }
}`,
      [5, 4, 3],
    );
    let dispatches = 0;
    await expectSameOutputs(trial, 'sums', { allowance: 200_000, tick: () => dispatches++ });
    expect(dispatches).toBeGreaterThan(2);
  });
});

describe('it flags', () => {
  const { at, barrier, binary, constant, load, store, thread, U32, BOOL, when } = ir;
  const array = (count) => ({ ...ir.buffer('', U32).type, count, size: 4 * count });

  test.for([
    ['workgroup', 8, []],
    ['workgroup', 7, [0]],
    ['private', 8, []],
    ['private', 7, [0]],
  ])('a read of %s memory of which %i threads wrote their part', async ([space, writers, flagged]) => {
    const [out, own] = [ir.buffer('out', U32), ir.variable('own', array(8), space)];
    const body = [
      when(binary('<', thread(), constant(writers), BOOL), store(at(own, thread()), thread())),
      barrier('workgroup', ['workgroup']),
      store(at(out, thread()), load(at(own, thread()))),
    ];
    expect(groupsWith(await screen(trialOf(ir.kernelOf([out, own], 8, body), [1])), FLAG.unwritten)).toEqual(flagged);
  });

  test.for([8, 7])('a read of a variable that %i of 8 threads set', async (writers) => {
    const [out, own] = [ir.buffer('out', U32), ir.variable('own', U32, 'private')];
    const body = [
      when(binary('<', thread(), constant(writers), BOOL), store(at(own), thread())),
      store(at(out, thread()), load(at(own))),
    ];
    expect((await screen(trialOf(ir.kernelOf([out, own], 8, body), [1]))).flagged).toHaveLength(8 - writers);
  });

  test("a read of a buffer's unwritten bytes, and gives what is unwritten afterwards", async () => {
    const code = `@group(0) @binding(0) var<storage, read_write> b: array<u32, 8>;
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) { b[id.x + 4u] = b[id.x]; }`;
    const mask = Uint32Array.of(0, 0xff00, 0, -1, -1, -1, -1, -1);
    const screened = await screen(trialOf(code, [3], undefined, { unwritten: new Map([[0, bytesOf(mask)]]) }));
    expect(screened.flagged).toEqual([1]);
    expect(screened.result.unwritten.get(0)).toEqual(bytesOf(mask.with(4, 0).with(5, 0).with(6, 0)));
    expect([3, 4, 6, 7].map(screened.stores.get(0))).toEqual([false, true, true, false]);
  });

  test('new NaNs and infinities, and not those that came in', async () => {
    const code = `@group(0) @binding(0) var<storage, read_write> b: array<vec2f, 5>;
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) { b[id.x].x = exp(b[id.x].x - b[id.x].y); }`;
    const pairs = Float32Array.of(1, 2, -Infinity, 2, -Infinity, -Infinity, NaN, 2, 200, 2);
    expect((await screen(trialOf(code, [5], () => pairs))).flagged).toEqual([2, 4]);
  });
});

describe('it leaves to the simulator', () => {
  const kernel = (body) => `@group(0) @binding(0) var<storage, read_write> b: array<atomic<u32>>;
@group(0) @binding(1) var<storage, read> n: u32;
@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) { atomicAdd(&b[0], n); ${body} }`;

  test.for([
    ['while (n == 0u) { atomicAdd(&b[i], 1u); }', 'longer than is safe'],
    ['while (n == 0u) { workgroupBarrier(); }', 'longer than is safe'],
    ['while (atomicLoad(&b[1]) == 0u) {}', 'wait for another thread'],
    ['if (i == 0u) { workgroupBarrier(); }', 'the same barriers'],
  ])('%s', async ([body, reason]) => {
    expect(await screen(trialOf(kernel(body), [60_000]), { allowance: 2 ** 22 })).toContain(reason);
  });

  test('a long thread only if the fuel that it needs would take too long', async () => {
    const trial = trialOf(kernel('for (var k = 0u; k < 1000u; k++) { atomicAdd(&b[i], 1u); }'), [3]);
    const { flagged, result } = await screen(trial, { fuel: 2 ** 10, ns: 1e8 });
    expect(flagged).toEqual([]);
    expect(result.bound.get(0)).toEqual(bytesOf(new Uint32Array(256).fill(3000, 0, 2)));
    for (const ns of [3e8, 0, NaN]) expect(await screen(trial, { fuel: 2 ** 10, ns })).toContain('longer than is safe');
  });

  test('what does not fit', async () => {
    expect(await screen(trialOf(kernel(''), [1]), { limits: { arenaBytes: 512 } })).toContain('do not fit');
  });
});

test.for([
  ['apart', [launch('bump', X, 0, 4), launch('bump', X, 4, 4)], 0, ['gpu']],
  ['interleaved', [launch('bump', X, 0, 8, { stride: 2 }), launch('bump', X, 1, 8, { stride: 2 })], 0, ['gpu']],
  [
    'sharing one word',
    [launch('write', X, 0, 4), launch('read', X, 3, 4), launch('bump', X, 7, 4)],
    1,
    ['cpu', 'cpu', 'gpu'],
  ],
])('unordered launches that are %s go to the simulator only if their words meet', async ([, steps, count, places]) => {
  const report = await check(steps, undefined, { takesAll: true, open: async () => device });
  expect(report.findings).toHaveLength(count);
  expect(report.findings).toEqual((await check(steps)).findings);
  expect(report.checked.map(({ where }) => where)).toEqual(places);
});

test("a program's own barriers are judged by the words that the GPU saw touched", async () => {
  const [even, odd] = [0, 1].map((first) => launch('bump', X, first, 8, { stride: 2 }));
  const steps = [even, COMPUTE, odd, COMPUTE, launch('read', X, 15, 1)];
  const { recorded, screenedLaunches } = await barriersOf(steps, undefined, {
    takesAll: true,
    open: async () => device,
  });
  expect([screenedLaunches, ...recorded.map(({ needed }) => needed)]).toEqual([3, false, true]);
  expect(recorded).toEqual((await barriersOf(steps)).recorded);
});

test('large outputs that were not recorded reach later launches, through uploads and copies too', async () => {
  const source = `const N = 1 << 17;
const add = kernel('add', \`@group(0) @binding(0) var<storage, read> a: array<u32>;
@group(0) @binding(1) var<storage, read_write> b: array<u32>;
@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) { b[i] += a[i] + 1u; }\`);
const stray = kernel('stray', \`@group(0) @binding(0) var<storage, read_write> a: array<u32>;
@compute @workgroup_size(1) fn main() { a[1000000u + 1000u * a[0] + a[1]] = 1u; }\`);
const [x, y] = ['x', 'y'].map((label) => buffer(label, 4 * N));
const step = (from, to) => compute((pass) => add(pass, from, to).dispatchWorkgroups(1));
step(x, y); step(y, x); step(x, y);
device.queue.writeBuffer(y, 4, Uint32Array.of(50));
step(y, x); step(y, x);
submit((encoder) => encoder.copyBufferToBuffer(x, 4, y, 0, 4));
step(y, x);
compute((pass) => stray(pass, x).dispatchWorkgroups(1));
await read(y, Uint32Array);`;
  const { trace } = await record(program(source), ['--light']);
  for (const mode of ['never', 'always']) {
    const { findings } = await json('check', trace, '--screen', mode);
    expect(findings.find(({ kind }) => kind === 'out-of-bounds').message).toContain('index 1,117,155,');
  }
});
