import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { engine, inspect, job, json, kernelscope, program, record, scratchFile, write } from './support.ts';

const shader = (body) => `@group(0) @binding(0) var<storage, read_write> a: array<u32>;
var<workgroup> w: array<u32, 64>;
@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) t: u32) {
${body}
}`;
const RACING = shader('w[t] = a[t];\na[t] += 1 + w[63 - t] / 1000;');
/** It cures the race, and writes past the end of `w` once `a` holds what its own first launch left. */
const EDITED = shader('w[t] = a[t] + 10;\nworkgroupBarrier();\na[t] = w[63 - t];\nif (a[t] == 20) { w[t + 64] = 0; }');
const FIRST = { workgroup: [0, 0, 0], local: [0, 0, 0] };

const edit = (label, code) => ['--shader', `${label}=${write('.wgsl', code)}`];
const kinds = (findings) => findings.map(({ kind }) => kind);
const changes = ({ gone, appeared, undecided }) => [gone, appeared, undecided].map(kinds);

const twoSteps = (code, more = '') =>
  record(
    program(`
const a = buffer('a', 256);
const step = kernel('step', ${JSON.stringify(code)});
${more}
compute((pass) => { for (let i = 0; i < 2; i++) step(pass, a).dispatchWorkgroups(1); });
await show(a);`),
  );

async function reduced(trace, run, launch) {
  const small = scratchFile('.ktrace');
  await json('reduce', trace, '--run', run, '--launch', launch, '-o', small);
  return inspect(small);
}

async function writersOf(trace, run, launch) {
  const [{ resource }] = (await engine.call('getLaunch', { trace, run, launch })).bindings;
  return job('findWriters', { trace, run, launch, buffer: resource.id, offset: 0, size: 4 });
}

describe('an edited run', () => {
  let trace;
  /** Run 2 has the edit and its contents; run 3 has the edit, other positions and no contents. */
  beforeAll(async () => {
    ({ trace } = await twoSteps(RACING));
    const flags = edit('step', EDITED);
    await json('check', trace, ...flags);
    await json('replay', trace, ...flags, '--light', '--sync', 'each');
  });

  test.each([
    [1, RACING, '2'],
    [2, EDITED, '20'],
    [3, EDITED, '20'],
  ])('the debugger follows the code and the inputs of run %d', async (run, code, value) => {
    expect((await job('debugThread', { trace, run, launch: 1, thread: FIRST })).path.code).toBe(code);
    expect((await writersOf(trace, run, 1)).writes).toMatchObject([{ value }]);
  });

  test.each([2, 3])('check tells what is gone from run %d, and what its own inputs bring', async (run) => {
    const report = await json('check', trace, '--run', run);
    expect(report).toMatchObject({ run, unchecked: [], findings: [{ launch: 1, locations: [{ line: 7 }] }] });
    expect(changes(report)).toEqual([['workgroup-race'], ['out-of-bounds'], []]);
  });

  test('the recording and its SARIF are as before, and the run has its own', async () => {
    const report = await json('check', trace);
    expect([kinds(report.findings), ...changes(report)]).toEqual([['workgroup-race'], [], [], []]);
    const file = scratchFile('.sarif');
    await json('export', trace, '--format', 'sarif', '--run', 2, '-o', file);
    const { results } = JSON.parse(readFileSync(file, 'utf8')).runs[0];
    expect(results.map(({ ruleId }) => ruleId)).toEqual(['out-of-bounds']);
  });

  test('barriers judges the new barrier', async () => {
    const report = await json('barriers', trace, '--run', 2);
    expect(report).toMatchObject({ barriers: [{ line: 5, needed: true }], gone: [], appeared: [{ line: 5 }] });
  });

  test("the writers of an element name the line that leaves its buffer's bounds", async () => {
    const { run } = await json('replay', trace, ...edit('step', shader('a[t] = 1;\na[t + 64] = 2;')));
    expect(await writersOf(trace, run, 0)).toMatchObject({ writes: [{ line: 4 }], strayLine: 5 });
  });

  test('a cure passes, and says what it cured', async () => {
    const { status, stdout } = await kernelscope(['check', trace, ...edit('step', shader('a[t] += 1;'))]);
    expect(stdout).toMatch(/Run \d against the recording:\n {2}Gone: error: workgroup-race/);
    expect(status).toBe(0);
  });

  test('a finding that only moved is neither gone nor new', async () => {
    const report = await json('check', trace, ...edit('step', `// moved\n${RACING}`));
    expect([kinds(report.findings), ...changes(report)]).toEqual([['workgroup-race'], [], [], []]);
  });

  test('a profile counts the lines of both codes', async () => {
    const { counts, edit: edited } = await json('profile', trace, '--repeat', 1, ...edit('step', EDITED));
    const stores = ([{ lines }]) => lines.flatMap(({ line, stores }) => (stores ? [[line, stores]] : []));
    expect([stores(counts), stores(edited.counts)]).toEqual([[[5, 64]], [[6, 64]]]);
  });

  test('a small trace has the edit, its inputs and its output', async () => {
    const small = await reduced(trace, 2, 1);
    expect((await small.launch(0)).shader.code).toBe(EDITED);
    expect(await small.values('a', '--before', 0)).toEqual(Array(64).fill(10));
    expect(await small.values('a')).toEqual(Array(64).fill(20));
    expect((await json('replay', small.trace)).matchesRecording).toBe(true);
  });

  test.each([
    [() => ['check', '--run', 99], /no run 99/],
    [() => ['barriers', '--run', 99], /no run 99/],
    [() => ['check', '--run', 2, ...edit('step', EDITED)], /cannot be used with/],
    [() => ['check', ...edit('step', shader('if (t < 9) { workgroupBarrier(); }\na[t] = 1;'))], /uniform control flow/],
    [() => ['reduce', '--run', 3, '--launch', 1], /were not kept in run 3/],
  ])('refuses what it cannot do: %$', async (make, message) => {
    const [command, ...flags] = make();
    const { status, stderr } = await kernelscope([command, trace, ...flags]);
    expect(stderr).toMatch(message);
    expect(status).toBe(2);
  });

  test('a finding is not gone from a kernel that could not be examined', async () => {
    const slow = shader('for (var i = 0u; i < 20000; i++) { a[t] += i; }');
    const report = await json('check', trace, ...edit('step', slow), '--work-limit', 1000);
    expect([report.passed, ...changes(report)]).toEqual([null, [], [], ['workgroup-race']]);
  });
});

test('barriers names the one that an edit removed, and doubts for a pipeline that was never launched', async () => {
  const withBarriers = (first) =>
    `override N = 1u; ${shader(`${first}\nw[t] = N;\nworkgroupBarrier();\na[t] = w[63 - t];`)}`;
  const { trace } = await twoSteps(withBarriers('workgroupBarrier();'));
  const report = await json('barriers', trace, ...edit('step', withBarriers('')));
  expect(report).toMatchObject({ gone: [{ line: 4, needed: false }], appeared: [], conclusive: true });

  const code = JSON.stringify(withBarriers(''));
  const other = await twoSteps(withBarriers(''), `kernel('step', ${code}, { N: 2 });`);
  const doubted = await json('barriers', other.trace, ...edit('step', withBarriers('workgroupBarrier();')));
  expect(doubted.appeared).toMatchObject([{ line: 4, needed: null, reason: expect.stringMatching(/never launched/) }]);
});

test('barriers follows lines that an edit has moved, and warns where a needed one is gone', async () => {
  const body = [
    'w[t] = t;',
    'workgroupBarrier();',
    'a[t] = w[63 - t];',
    'let late = 1u;',
    'workgroupBarrier();',
    'w[t] = late;',
  ];
  const { trace } = await twoSteps(shader(body.join('\n')));
  const moved = `${'// more\n'.repeat(3)}${shader(body.toSpliced(4, 1).join('\n').replace('w[t] = late;', ''))}`;
  const { stdout } = await kernelscope(['barriers', trace, ...edit('step', moved)]);
  expect(stdout).toMatch(/Gone: workgroupBarrier in step, needed \(Line 8\)\n\n.*`check --run 2` tells/);
});

test("an edit cures a compile error, and leaves the program's other errors", async () => {
  const { trace } = await twoSteps(shader('a[t] = oops;'), 'device.createBuffer({ size: 4, usage: 0 });');
  const report = await json('check', trace, ...edit('step', shader('a[t] = 1;')));
  expect(report).toMatchObject({
    findings: [{ message: expect.stringMatching(/^createBuffer failed/) }],
    gone: [{ message: expect.stringMatching(/oops/) }],
    appeared: [],
  });

  const { run } = await json('replay', trace, ...edit('step', shader('a[t] = 1;')), '--backend', 'cpu');
  expect(changes(await json('check', trace, '--run', run))).toEqual([[], [], ['validation-error']]);
});

test('an overwritten upload is gone from a run with a sync after each launch', async () => {
  const { trace } = await record(
    program(`
const [a, by] = [buffer('a', 4), buffer('by', 4)];
const add = kernel('add', \`@group(0) @binding(0) var<storage, read_write> a: u32;
@group(0) @binding(1) var<uniform> by: u32;
@compute @workgroup_size(1) fn main() { a += by; }\`);
compute((pass) => {
  for (const amount of [1, 2, 3]) {
    device.queue.writeBuffer(by, 0, Uint32Array.of(amount));
    add(pass, a, by).dispatchWorkgroups(1);
  }
});
await show(a);`),
  );
  await json('replay', trace, '--sync', 'each');
  await json('replay', trace);
  expect(changes(await json('check', trace, '--run', 2))).toEqual([['overwritten-upload'], [], []]);
  expect(changes(await json('check', trace, '--run', 3))).toEqual([[], [], []]);
});

test('a texture holds what the edited kernel wrote to it', async () => {
  const fill = (factor) => `@group(0) @binding(0) var given: texture_2d<u32>;
@group(0) @binding(1) var to: texture_storage_2d<r32uint, write>;
@compute @workgroup_size(1) fn main() { textureStore(to, vec2(0), textureLoad(given, vec2(0), 0) * ${factor}); }`;
  const take = `@group(0) @binding(0) var<storage, read_write> a: u32;
@group(0) @binding(1) var given: texture_2d<u32>;
@compute @workgroup_size(1) fn main() { a = textureLoad(given, vec2(0), 0).x; }`;
  const { trace } = await record(
    program(`
const { TEXTURE_BINDING, STORAGE_BINDING, COPY_DST: WRITTEN } = GPUTextureUsage;
const [first, second] = [0, 1].map(() => device.createTexture({ size: [1, 1], format: 'r32uint', usage: TEXTURE_BINDING | STORAGE_BINDING | WRITTEN }));
const a = buffer('a', 4);
const launch = (label, code, ...resources) => compute((pass) => {
  const pipeline = device.createComputePipeline({ label, layout: 'auto', compute: { module: device.createShaderModule({ code }) } });
  const entries = resources.map((resource, binding) => ({ binding, resource }));
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(1);
});
launch('idle', ADD_ONE, { buffer: buffer('other', 16) });
device.queue.writeTexture({ texture: first }, Uint32Array.of(7), {}, [1, 1]);
launch('fill', ${JSON.stringify(fill(2))}, first.createView(), second.createView());
launch('take', ${JSON.stringify(take)}, { buffer: a }, second.createView());
await show(a);`),
  );
  const { run } = await json('replay', trace, ...edit('fill', fill(3)), '--sync', 'each');
  expect(await writersOf(trace, run, 2)).toMatchObject({ writes: [{ value: '21' }], matchesRecording: true });
  const small = await reduced(trace, run, 2);
  expect(await small.values('a', '--run', (await json('replay', small.trace)).run)).toEqual([21]);
});

describe('a run under an alias rule', () => {
  const TWICE = `@group(0) @binding(0) var<storage, read_write> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> y: array<u32>;
@compute @workgroup_size(1) fn main() {
x[0] += 1;
y[0] += 10;
}`;
  let trace;
  beforeAll(async () => {
    ({ trace } = await record(
      program(`
const a = buffer('a', Uint32Array.of(100));
compute((pass) => kernel('twice', ${JSON.stringify(TWICE)})(pass, a, a).dispatchWorkgroups(1));
await show(a);`),
    ));
    for (const rule of [['vulkan'], ['d3d11'], ['d3d11', '--null-slot', 'lower']]) {
      await json('replay', trace, '--alias', ...rule);
    }
  });

  test.each([
    [2, ['111', '101']],
    [3, ['101']],
    [4, ['110']],
  ])('run %d is followed by its rule', async (run, values) => {
    const { writes, matchesRecording } = await writersOf(trace, run, 0);
    expect([writes.map(({ value }) => value), matchesRecording]).toEqual([values, true]);
    const report = await json('check', trace, '--run', run);
    expect([kinds(report.findings), ...changes(report)]).toEqual([['aliased-binding'], [], [], []]);

    const small = await reduced(trace, run, 0);
    expect((await small.launch(0)).status).toBe('refused');
    expect(await small.values('a', '--run', 2)).toEqual([Number(values[0])]);
  });

  test.each([
    ['vulkan', ['storage-race']],
    ['d3d11', []],
  ])('under %s, two variables over one element give %j', async (rule, appeared) => {
    const racing = TWICE.replace(
      /@workgroup_size[^]*/,
      `@workgroup_size(2) fn main(@builtin(local_invocation_index) t: u32) {
if (t == 0) { x[0] = 1; } else { y[0] = 2; } }`,
    );
    const { run } = await json('replay', trace, '--alias', rule, ...edit('twice', racing));
    const report = await json('check', trace, '--run', run);
    expect([report.unchecked, ...changes(report)]).toEqual([[], [], appeared, []]);
  });
});
