import { describe, expect, test } from 'vitest';
import { listCudaDevices } from '../main/drivers/cuda/libcuda.ts';
import { cudaProblem, generateCuda } from '../main/drivers/cuda/generate.ts';
import { compileCuda } from '../main/drivers/cuda/nvrtc.ts';
import { compileKernel } from '../main/languages/wgsl/compile.ts';
import { lowerKernel } from '../main/ir/lowered/lower.ts';
import { runtimeArrayOf } from '../main/ir/types.ts';
import { hasTestTools, isCi, testToolsFolder } from '../scripts/test-tools.ts';
import { compareProgram, recordProgram } from './corpus/compare.mjs';
import { CORPUS } from './corpus/index.mjs';
import { everyOperation, SCALARS } from './ir-kernels.ts';
import { example, json, kernelscope, program, record, recordCommand, scratchFile } from './support.ts';

if (hasTestTools()) process.env.CUDA_HOME = testToolsFolder;
const hasGpu = (() => {
  try {
    return listCudaDevices().length > 0;
  } catch {
    return false;
  }
})();
const WITHOUT_TEXTURES = CORPUS.filter(({ name }) => name !== 'textures');

function cudaFor({ code, constants = {}, kernel = compileKernel(code, 'main', constants) }) {
  const lowered = lowerKernel(kernel);
  const buffers = lowered.memories.filter(({ space }) => ['storage', 'uniform', 'immediate'].includes(space));
  const lengths = buffers.filter(({ type }) => runtimeArrayOf(type)).map((memory) => [memory]);
  expect(cudaProblem(lowered)).toBeUndefined();
  return generateCuda(lowered, { buffers, lengths, restricted: new Set(buffers), starts: new Map() });
}

describe.runIf(hasTestTools() || isCi)('NVRTC', () => {
  /** Unoptimized, which is many times faster. */
  const compile = (cuda) => compileCuda(cuda, 'sm_80', 'precise', ['--Ofast-compile=max']);

  function expectToCompile(cuda, label) {
    const compiled = compile(cuda);
    expect(typeof compiled === 'string' ? compiled : '', label).toBe('');
    expect(compiled.includes('.text.kernel\0'), `${label} has a kernel`).toBe(true);
  }

  test.for(WITHOUT_TEXTURES)('compiles the CUDA for $name', ({ cases }) => {
    for (const one of cases()) expectToCompile(cudaFor(one), one.label);
  });

  test.for(SCALARS)('compiles every operation on %s', (scalar) => {
    expectToCompile(cudaFor({ kernel: everyOperation(scalar).kernel }), scalar);
  });

  test('finds that no register hides a type', () => {
    const floats = Array.from({ length: 70 }, () => 'x = x * x;').join(' ');
    const code = `enable f16; @group(0) @binding(0) var<storage, read_write> data: array<f16>;
@compute @workgroup_size(1) fn main() { var x = f32(data[0]); ${floats} data[0] = f16(x) + 1h; }`;
    const cuda = cudaFor({ code });
    expect(cuda).toMatch(/\bf16 = /);
    expectToCompile(cuda, 'The kernel with 70 floats');
  });

  test('gives its complaint about wrong code', () => {
    expect(compile('__global__ void kernel() { missing(); }')).toContain('"missing" is undefined');
  });
});

test('a pointer is restricted unless threads talk through it, and no name reaches the code', async () => {
  const { trace } = await record(
    program(`
const [input, output, counter, mailbox] = ['input', 'output', 'counter', 'mailbox'].map((name) => buffer(name, 256));
const run = kernel('*/ #include "label"', \`
@group(0) @binding(0) var<storage> system_input: array<u32>;
@group(0) @binding(1) var<storage, read_write> system_output: array<u32>;
@group(0) @binding(2) var<storage, read_write> system_counter: atomic<u32>;
@group(0) @binding(3) var<storage, read_write> system_mailbox: array<vec2u>;
@compute @workgroup_size(32) fn system_main(@builtin(local_invocation_index) system_i: u32) { // system \\\\
  system_mailbox[system_i].x = system_input[system_i] + atomicAdd(&system_counter, 1u);
  storageBarrier();
  system_output[system_i] = system_mailbox[31u - system_i].x;
}\`);
compute((pass) => run(pass, input, output, counter, mailbox).dispatchWorkgroups(1));
await show(output);`),
  );
  const { stdout } = await kernelscope(['cuda', trace, '--launch', 0]);
  expect(stdout.match(/@binding\(\d\).*/g).map((line) => line.includes('__restrict__'))).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect(stdout.match(/const unsigned length\d/g)).toHaveLength(2);
  expect(stdout).not.toMatch(/system|label/);
});

test.skipIf(hasGpu)('without a driver, a message says what is missing and the rest still works', async () => {
  const { trace, query } = await record(example('prefix-sum'));
  const message = expect.stringMatching(/needs an NVIDIA GPU and its driver|cuInit/);
  expect(await kernelscope(['replay', trace, '--backend', 'cuda'])).toMatchObject({ status: 2, stderr: message });
  expect(query('SELECT id FROM runs')).toEqual([{ id: 1 }]);
  const { status, stdout } = await kernelscope(['profile', trace, '--backend', 'webgpu,cuda', '--repeat', 1, '--json']);
  expect([status, JSON.parse(stdout)]).toMatchObject([
    2,
    { backends: [{ backend: 'webgpu' }], ratios: [], remarks: [message] },
  ]);
});

describe.skipIf(!hasGpu)('on an NVIDIA GPU', () => {
  test.for(WITHOUT_TEXTURES)('$name agrees with Dawn', async (each, { skip }) => {
    const trace = scratchFile('.ktrace');
    skip(!(await recordProgram(each, trace)), `the adapter lacks ${each.features.join(' or ')}`);
    expect(await compareProgram(each, trace, 'cuda')).toEqual([]);
  });

  test('the sort needs its barriers', async () => {
    const { trace } = await recordCommand([process.execPath, example('sort'), '--fixed']);
    expect(await json('replay', trace, '--backend', 'cuda')).toMatchObject({ matchesRecording: true });
    expect(await json('replay', trace, '--backend', 'cuda', '--sync', 'none', '--light')).toMatchObject({
      matchesRecording: false,
    });
  });
});
