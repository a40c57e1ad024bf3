// `check` and `barriers` say no more than they examined.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { recordKernels, wgsl } from './kernel-cases.ts';
import { json, kernelscope, program, record, recordCommand, scratchFile } from './support.ts';

async function sarifInvocation(trace) {
  const output = scratchFile('.sarif');
  await json('export', trace, '--format', 'sarif', '-o', output);
  return JSON.parse(readFileSync(output, 'utf8')).runs[0].invocations[0];
}

const ONE_LAUNCH = `const data = buffer('data', 16); const add = kernel('add_one', ADD_ONE);
compute((pass) => add(pass, data).dispatchWorkgroups(1));
await show(data);`;

describe('check', () => {
  test.for([
    ['adapter.info.subgroupMinSize', 'note'],
    ['1', 'warning'],
  ])('takes a kernel that is told %s of the subgroup size for a %s', async ([width, severity]) => {
    const { trace } = await record(
      program(`
const own = await (await navigator.gpu.requestAdapter()).requestDevice({ requiredFeatures: ['subgroups'] });
const code = \`enable subgroups; override WIDTH: u32; @group(0) @binding(0) var<storage, read_write> sums: array<u32, 128>;
@compute @workgroup_size(128) fn main(@builtin(local_invocation_index) i: u32) { sums[i] = subgroupAdd(1u) / WIDTH; }\`;
const pipeline = own.createComputePipeline({ layout: 'auto', compute: { module: own.createShaderModule({ code }), constants: { WIDTH: ${width} } } });
const encoder = own.createCommandEncoder();
const pass = encoder.beginComputePass();
pass.setPipeline(pipeline);
pass.setBindGroup(0, own.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: own.createBuffer({ size: 512, usage: STORAGE }) }] }));
pass.dispatchWorkgroups(1);
pass.end();
own.queue.submit([encoder.finish()]);
await own.queue.onSubmittedWorkDone();`),
    );
    expect((await json('check', trace)).findings).toMatchObject([{ kind: 'subgroup-size-dependence', severity }]);
  });

  test('passes what it examined whole', async () => {
    const { trace } = await record(program(ONE_LAUNCH));
    const { status, stdout } = await kernelscope(['check', trace, '--json']);
    expect([status, JSON.parse(stdout).passed]).toEqual([0, true]);
    expect(await sarifInvocation(trace)).toEqual({ executionSuccessful: true, toolExecutionNotifications: [] });
  });

  test.each([
    ['the recording is incomplete', `${ONE_LAUNCH} process.kill(process.pid, 'SIGKILL');`],
    [
      '1 launch never submitted',
      `${ONE_LAUNCH} add(device.createCommandEncoder().beginComputePass(), data).dispatchWorkgroups(1);`,
    ],
    [
      '1 render pass that may write buffers unchecked',
      `${ONE_LAUNCH}
      const module = device.createShaderModule({ code: \`@group(0) @binding(0) var<storage, read_write> pixels: u32;
        @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return vec4f(f32(i / 2) * 4 - 1, f32(i % 2) * 4 - 1, 0, 1); }
        @fragment fn races() -> @location(0) vec4f { pixels += 1u; return vec4f(1); }\` });
      const pipeline = device.createRenderPipeline({ layout: 'auto', vertex: { module }, fragment: { module, targets: [{ format: 'rgba8unorm' }] } });
      const view = device.createTexture({ size: [4, 4], format: 'rgba8unorm', usage: GPUTextureUsage.RENDER_ATTACHMENT }).createView();
      // The second pass only clears its target.
      for (const draws of [true, false]) submit((encoder) => {
        const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] });
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: { buffer: data } }] }));
        if (draws) pass.draw(3);
        pass.end();
      });
      await device.queue.onSubmittedWorkDone();`,
    ],
    [
      '1 launch unchecked',
      `const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module: device.createShaderModule({ code:
        '@group(0) @binding(0) var t: texture_external; @compute @workgroup_size(1) fn main() { _ = textureDimensions(t); }' }) } });
      const resources = [device.createTexture({ size: [1, 1], format: 'rgba8unorm', usage: GPUTextureUsage.TEXTURE_BINDING }).createView()];
      const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: resources.map((resource, binding) => ({ binding, resource })) });
      compute((pass) => { pass.setPipeline(pipeline); pass.setBindGroup(0, group); pass.dispatchWorkgroups(1); });
      await device.queue.onSubmittedWorkDone();`,
    ],
  ])('gives no pass in any form: %s', async (gap, source) => {
    const { trace } = await recordCommand([process.execPath, program(source)]);
    expect(await kernelscope(['check', trace])).toMatchObject({
      status: 3,
      stdout: expect.stringContaining(`No findings in what was checked; ${gap}.`),
    });
    const allowed = await kernelscope(['check', trace, '--allow-unchecked', '--json']);
    expect([allowed.status, JSON.parse(allowed.stdout).passed]).toEqual([0, null]);
    const { executionSuccessful, toolExecutionNotifications } = await sarifInvocation(trace);
    expect([executionSuccessful, toolExecutionNotifications.at(-1).message.text]).toEqual([
      false,
      `Not everything was checked: ${gap}.`,
    ]);
    // A render pass's shaders can have no barrier.
    const barriers = gap.includes('render pass') ? { status: 0 } : { status: 3, stdout: expect.stringContaining(gap) };
    expect(await kernelscope(['barriers', trace])).toMatchObject(barriers);
  });

  test('fails on a finding, whatever is allowed', async () => {
    const { trace } = await recordKernels({
      races: wgsl('b[0] = i;'),
      spins: wgsl('for (var k = 0u; k < 100000u; k++) { b[i] += k; }'),
    });
    const { status, stdout } = await kernelscope(['check', trace, '--work-limit', 1e5, '--allow-unchecked', '--json']);
    expect([status, JSON.parse(stdout)]).toMatchObject([1, { passed: false, unchecked: [{ kernel: 'spins' }] }]);
  });
});

describe('barriers', () => {
  const answers = ({ barriers }) => barriers.map(({ kernel, needed, removable }) => [kernel, needed, removable]);

  test('does not judge a barrier that a launch which was left out may need', async () => {
    const body = `for (var k = 0u; k < (a[i] >> 8u) * 9000u; k++) { b[i] += k; }
t[i] = i;\nworkgroupBarrier();\nb[i] = t[i ^ (63u * (a[i] >> 8u))]; a[i] += 256u;`;
    const { trace } = await recordKernels({
      late: wgsl(body, { declare: 'var<workgroup> t: array<u32, 64>;', launches: 2 }),
    });
    const { status, stdout } = await kernelscope(['barriers', trace, '--work-limit', 1e5, '--json']);
    const partial = JSON.parse(stdout);
    expect([status, answers(partial), partial.conclusive]).toEqual([3, [['late', null, null]], false]);
    expect(partial.kernels).toMatchObject([
      {
        removable: [],
        revealed: null,
        summary:
          'late needs 0 of its 1 barrier in what was examined. Too little was examined to judge the one at line 3.',
      },
    ]);
    expect((await kernelscope(['barriers', trace, '--work-limit', 1e5, '--allow-unchecked'])).status).toBe(0);
    expect(answers(await json('barriers', trace))).toEqual([['late', true, false]]);
  });

  test('judges a line by every entry point and pipeline of its shader', async () => {
    const { trace } = await record(
      program(`
const data = buffer('data', 256);
const entry = (name, body) => \`@compute @workgroup_size(64) fn \${name}(@builtin(local_invocation_index) t: u32) { \${body} }\`;
const shader = (tag, other) => \`// \${tag}
@group(0) @binding(0) var<storage, read_write> a: array<u32>; var<workgroup> w: array<u32, 64>; override FLIP = 0u;
fn stage(t: u32) { w[t] = t; workgroupBarrier(); }
\${entry('copy', 'stage(t); a[t] = w[t ^ FLIP];')} \${other ? entry('other', other) : ''}\`;
const make = (label, code, entryPoint, constants) =>
  device.createComputePipeline({ label, layout: 'auto', compute: { module: device.createShaderModule({ code }), entryPoint, constants } });
const run = (...args) => compute((pass) => {
  const pipeline = make(...args);
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: { buffer: data } }] }));
  pass.dispatchWorkgroups(1);
});
const FLIPS = 'stage(t); a[t] = w[63u - t];';
run('beside_entry', shader(1, FLIPS), 'copy'); run('entry', shader(1, FLIPS), 'other');
run('beside_override', shader(2), 'copy'); run('override', shader(2), 'copy', { FLIP: 63 });
run('beside_unlaunched_entry', shader(3, FLIPS), 'copy');
run('beside_unlaunched_override', shader(4), 'copy'); make('unlaunched', shader(4), 'copy', { FLIP: 63 });
run('beside_unrelated', shader(5, 'a[t] = t;'), 'copy');
run('both', shader(6, 'stage(t); a[t] = 1u;'), 'copy'); run('agree', shader(6, 'stage(t); a[t] = 1u;'), 'other');
await show(data);`),
    );
    const report = await json('barriers', trace);
    expect(answers(report)).toEqual([
      ['beside_entry', true, false],
      ['entry', true, false],
      ['beside_override', true, false],
      ['override', true, false],
      ['beside_unlaunched_entry', null, null],
      ['beside_unlaunched_override', null, null],
      ['beside_unrelated', false, true],
      ['both', false, true],
      ['agree', false, true],
    ]);
    expect(report.kernels.map(({ removable }) => removable.join())).toEqual(['', '', '', '', '', '', '3', '3', '3']);
    expect(report.kernels[0].summary).toBe(
      'beside_entry needs 0 of its 1 barrier. Another kernel of its shader needs the one at line 3.',
    );
    expect(report.barriers[4].reason).toContain('the entry point other uses it too and was never launched');
  });

  test('lists a line as removable only if all on it are, and trusts no answer beside a race', async () => {
    const declare = 'var<workgroup> t: array<u32, 64>;';
    const { trace } = await recordKernels({
      one_line: wgsl('t[i] = i; workgroupBarrier(); storageBarrier(); b[i] = t[63u - i];', { declare }),
      racing: wgsl('t[0] = i; b[i] = 1u; _ = t[0]; workgroupBarrier();', { declare }),
    });
    const report = await json('barriers', trace);
    expect(answers(report)).toEqual([
      ['one_line', true, false],
      ['one_line', false, true],
      ['racing', null, null],
    ]);
    expect(report.kernels[0].removable).toEqual([]);
  });
});
