import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test as anywhere } from 'vitest';
import { examplesFolder } from '../main/host/paths.ts';
import { buildCupti, buildOldDriver, buildProgram, CAN_RECORD } from './cuda/build.ts';
import { engine, example, json, kernelscope, recordCommand, scratch, scratchFile, write } from './support.ts';

const test = anywhere.runIf(CAN_RECORD);
const installCupti = (...how) => buildCupti(scratch, ...how);
const toolkit = installCupti();
const program = buildProgram(scratch);
const withToolkit = (CUDA_HOME = toolkit, more = {}) => ({ env: { CUDA_HOME, ...more } });
const recordSteps = (steps, flags = [], options = withToolkit()) =>
  recordCommand([program, ...steps.split(' ')], flags, options);

const SCALE = '_ZN4demo12_GLOBAL__N_15scaleIfLi4EEEvPT_PFviE';
const library = join(toolkit, 'extras/CUPTI/lib64/libcupti.so.13');
const namesOf = async (recorded) => (await recorded.launches()).map(({ kernel }) => kernel);
const callsOf = (recorded) => recorded.query('SELECT name FROM calls ORDER BY seq').map(({ name }) => name);

describe('a CUDA program', async () => {
  const recorded = await recordSteps(`init copy ${SCALE}:2 next-stream fill f:1:700 graph poll poll sync`);
  const { trace } = recorded;

  test('is recorded with its kernels, their grids and their times', async () => {
    expect(recorded.stderr).toContain('recording on cuda: 5 launches, 1 wait.\n  On Mock GPU, CUPTI 13.0.');
    expect(await recorded.run()).toMatchObject({
      api: 'cuda',
      complete: true,
      instrumentation: { timestamps: true, contents: false },
      withoutTime: 0,
      withoutContents: 5,
      devices: [{ adapter: { architecture: 'sm_90' }, limits: { multiprocessors: 132 } }],
    });
    expect((await recorded.launches()).map(({ kernel, durationNs }) => [kernel, durationNs])).toEqual([
      ['demo::scale<float, 4>', 5000],
      ['demo::scale<float, 4>', 5000],
      ['f', 700],
      ['first', 1000],
      ['second', 1000],
    ]);
    const launch = await recorded.launch(4);
    expect(launch).toMatchObject({
      grid: [4, 3, 2],
      debugGroups: ['graph 2'],
      submit: { queue: { label: 'stream 8' } },
    });
    expect(launch.startNs - launch.encodedNs).toBe(4000);
    expect(launch.startNs).toBeGreaterThan(0);
    expect(launch.startNs).toBeLessThan(30e9);
    expect(await recorded.launch(0)).toMatchObject({
      declaration: 'void demo::(anonymous namespace)::scale<float, 4>(float*, void (*)(int))',
      footprint: { workgroupSize: [128, 2, 1], registers: 24, sharedBytes: 1536, localBytes: 16 },
    });
  });

  test('has its calls, and each stream its work, on the timeline and in Perfetto', async () => {
    const { host, queues } = await engine.call('getTimeline', { trace, run: 1, fromNs: 0, toNs: 1e11, buckets: 100 });
    expect(host.map(({ label, kind, launch }) => [label, kind, launch])).toEqual([
      ['cudaMemcpyAsync', 'upload', null],
      ['cudaLaunchKernel', 'call', 0],
      ['cudaLaunchKernel', 'call', 1],
      ['cudaMemsetAsync', 'call', null],
      ['cudaLaunchKernel', 'call', 2],
      ['cudaGraphLaunch', 'call', 3],
      ['cudaStreamSynchronize', 'wait', null],
    ]);
    expect(queues.map(({ queue, launches: [first] }) => [queue.label, first.label, first.durationNs])).toEqual([
      ['stream 7', 'copy host to device, 4,096 bytes', 700],
      ['stream 8', 'fill, 4,096 bytes', 700],
    ]);
    const file = scratchFile('.json');
    expect((await kernelscope(['export', trace, '--format', 'perfetto', '-o', file])).status).toBe(0);
    const { traceEvents } = JSON.parse(readFileSync(file, 'utf8'));
    expect(traceEvents.filter(({ cat }) => cat === 'transfer').map(({ dur }) => dur)).toEqual([0.7, 0.7]);
  });

  test.each([
    ['check'],
    ['check', '--allow-unchecked'],
    ['fix'],
    ['barriers'],
    ['print', '--launch', '0'],
    ['replay'],
    ['replay', '--backend', 'cpu'],
    ['profile'],
    ['replay', '--set', 'f:a=1,2'],
    ['export', '--format', 'sarif', '-o', 'found.sarif'],
    ['export', '--format', 'npy', '--buffer', 'a', '-o', 'a.npy'],
    ['compare', trace],
    ['reduce', '--launch', '0'],
    ['dump', '--buffer', 'a'],
    ['watch', '--launch', '0', '--line', '1', 'a'],
    ['cuda', '--launch', '0'],
  ])('%s says that it holds only times', async (command, ...flags) => {
    expect(await kernelscope([command, trace, ...flags])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('A CUDA recording holds times only'),
    });
  });
});

test('what CUPTI 13.0 reported on an H200 is read', async () => {
  const frames = join(import.meta.dirname, 'fixtures/cupti-13.frames');
  const recorded = await recordCommand(['sh', '-c', 'cp "$0" "$KERNELSCOPE_CUDA_SPOOL/cuda-1-0.0.frames"', frames]);
  expect((await recorded.run()).devices).toMatchObject([
    { adapter: { device: 'NVIDIA H200', architecture: 'sm_90' }, limits: { multiprocessors: 132 } },
  ]);
  const rows = recorded.query(`SELECT calls.name, label, commands.duration_ns AS ns, operation FROM commands
    JOIN calls ON seq = commands.call JOIN submits ON number = submit JOIN objects ON id = queue ORDER BY position`);
  const work = rows.map(({ name, label, ns, operation }) => {
    const { size, grid, footprint } = JSON.parse(operation);
    return [name, label, ns, size ?? `${grid} of ${footprint.workgroupSize}, ${footprint.sharedBytes}`].join(' ');
  });
  expect(work).toEqual([
    'cudaMemcpy stream 7 1152 4096',
    'cudaMemsetAsync stream 14 1024 2048',
    'cudaLaunchKernel stream 13 1088 16,1,1 of 64,1,1, 256',
    'cudaLaunchKernel stream 14 735 1,2,3 of 32,1,1, 128',
    'cudaGraphLaunch stream 13 736 1,1,1 of 32,1,1, 0',
    'cudaGraphLaunch stream 13 1184 16,1,1 of 64,1,1, 256',
    'cudaGraphLaunch stream 13 736 1,1,1 of 32,1,1, 0',
    'cudaGraphLaunch stream 13 1056 16,1,1 of 64,1,1, 256',
    'cudaMemcpy stream 7 1920 4096',
  ]);
  expect((await recorded.run()).waits).toBe(3);
  expect((await namesOf(recorded)).slice(0, 2)).toEqual(['demo::scale<float>', 'step']);
});

anywhere("Taichi's CUDA kernels pair with those of its Vulkan recording", async () => {
  const [cuda, vulkan] = ['cuda', 'vulkan'].map((api) => join(examplesFolder, `taichi-${api}.ktrace`));
  const { ratios, remarks } = await json('profile', cuda, vulkan);
  const paired = ratios.filter(({ sides }) => sides.every(Boolean));
  expect(paired.map(({ kernel, ratio }) => [kernel, ratio?.toFixed(2)])).toEqual([
    ['update_force', '1.41'],
    ['update_density', '1.04'],
    ['ext_arr_to_ndarray_matrix (2 tasks)', undefined],
    ['ndarray_matrix_to_ext_arr (2 tasks)', undefined],
    [null, '1.26'],
  ]);
  expect(remarks).toEqual([expect.stringContaining("A's times are of the kernel alone")]);
});

test("the tasks of Taichi's kernels are numbered in order", async () => {
  const recorded = await recordSteps('init a_c2_0_kernel_1_range_for b_c4_0_kernel_0_serial a_c2_0_kernel_0_serial');
  expect(await namesOf(recorded)).toEqual(['a.1', 'b', 'a.0']);
});

test('--light keeps the times, and traces no call', async () => {
  const recorded = await recordSteps('init a copy poll sync', ['--light']);
  expect(await recorded.launches()).toMatchObject([{ kernel: 'a', durationNs: 5000 }]);
  expect(callsOf(recorded)).toEqual(['launch', 'copy', 'wait for stream']);
});

test('a CUPTI that traces all calls or none gives the same ones', async () => {
  const recorded = await recordSteps('init a sync', [], withToolkit(installCupti('lib64', '-DVERSION=19')));
  expect(callsOf(recorded)).toEqual(['cudaLaunchKernel', 'cudaStreamSynchronize']);
  expect(recorded.stderr).toContain('CUPTI 12.');
});

test('launches keep their calls across many buffers, and processes share their kernels', async () => {
  const command = ['sh', '-c', '"$0" init a:15000 fork b && "$0" init a', program];
  const recorded = await recordCommand(command, [], withToolkit());
  expect(await recorded.run()).toMatchObject({ complete: true, launches: 15002, submits: 15002 });
  expect(new Set(callsOf(recorded))).toEqual(new Set(['cudaLaunchKernel']));
  expect((await json('info', recorded.trace)).kernels).toMatchObject([
    { name: 'a', launches: 15001, totalNs: 15001 * 5000 },
    { name: 'b', launches: 1 },
  ]);
});

test('overloads are told apart, a kernel that never ended has no time, and a failed call is an error', async () => {
  const recorded = await recordSteps('init _Z1kPf _Z1kPi:1:0 fault sync');
  expect(await recorded.launches()).toMatchObject([
    { kernel: 'k #3', durationNs: 5000 },
    { kernel: 'k #4', durationNs: null },
  ]);
  expect(await recorded.errors()).toMatchObject([
    { call: 'cudaStreamSynchronize', message: 'CUDA error 700: illegal memory access' },
  ]);
});

test.concurrent.each([
  ['init a pause b crash', ['a'], 'killed by SIGKILL'],
  ['init a pause b vanish', ['a'], 'crashed, was killed or was left running'],
  ['init a vanish', [], 'ended abruptly'],
  ['init a crash', [], 'ended abruptly'],
  ['init a drop', ['a'], 'CUPTI dropped 3 records'],
])('%s leaves an incomplete trace', async (steps, names, ending) => {
  const recorded = await recordSteps(steps);
  expect(await recorded.run()).toMatchObject({ complete: false, ending: expect.stringContaining(ending) });
  expect((await namesOf(recorded)).slice(0, names.length)).toEqual(names);
});

describe("a program's own profiler", () => {
  test('gets all its records and none of ours, and the recording stops there', async () => {
    const recorded = await recordSteps('init a b profile c:3 copy report');
    expect(recorded.stdout).toBe('3 records, 0 foreign buffers\n');
    expect(await namesOf(recorded)).toEqual(['a', 'b']);
    expect(recorded.stderr).toMatch(/Incomplete: .*recording stopped when the program began to use CUPTI itself/);
  });

  test('is left alone if it came first', async () => {
    const recorded = await recordCommand([program, 'load', library, 'profile', 'init', 'c:3', 'report']);
    expect(recorded.stdout).toBe('3 records, 0 foreign buffers\n');
    expect(recorded.stderr).toMatch(/Incomplete: .*could not be recorded: the program began to use CUPTI itself/);
  });

  test('keeps its place in CUDA_INJECTION64_PATH', async () => {
    const options = withToolkit(toolkit, { CUDA_INJECTION64_PATH: '/opt/nsight.so' });
    expect((await recordCommand(['printenv', 'CUDA_INJECTION64_PATH'], [], options)).stdout).toBe('/opt/nsight.so\n');
  });
});

describe('CUPTI', () => {
  test("is the program's own, or pip's beside it, or the next that starts", async () => {
    const broken = withToolkit(installCupti('lib', '-DSTATUS=15'));
    expect(await namesOf(await recordCommand([program, 'load', library, 'init', 'a'], [], broken))).toEqual(['a']);
    const venv = installCupti('lib/python3.12/site-packages/nvidia/cu13/lib');
    mkdirSync(join(venv, 'bin'));
    cpSync(program, join(venv, 'bin/python'));
    expect(await namesOf(await recordCommand([join(venv, 'bin/python'), 'init', 'b'], [], broken))).toEqual(['b']);
    const next = await recordSteps('init c', [], { env: { ...broken.env, CUDA_PATH: toolkit } });
    expect(await next.run()).toMatchObject({ complete: true, launches: 1 });
  });

  test('that is newer than the driver is not loaded', async () => {
    const env = { env: { CUDA_HOME: toolkit, LD_PRELOAD: buildOldDriver(scratch) } };
    const { stderr } = await recordSteps('init a', [], env);
    expect(stderr).toContain('could not be recorded: no CUPTI for this driver was found. CUPTI 12 or 13');
  });

  test.each([
    ['-DSTATUS=15', 'CUPTI 13.0 refused with CUPTI_ERROR_NOT_INITIALIZED'],
    ['-DVERSION=140000', 'it found only CUPTI 14.0'],
  ])('that does not serve is named, with where to get one (%s)', async (define, cause) => {
    const other = join(installCupti('lib', define), 'lib/libcupti.so.13');
    const { status, stderr } = await recordCommand([program, 'load', other, 'init', 'a']);
    expect(status).toBe(0);
    expect(stderr).toContain(
      `exited with status 0; it started CUDA, which could not be recorded: ${cause}. CUPTI 12 or 13`,
    );
  });
});

test.each([
  ['init', true, ''],
  ['init a', false, 'its CUDA calls were left out'],
])('a program that uses another API after "%s" is recorded as that', async (steps, complete, ending) => {
  const script = write('.sh', `"$1" ${steps} && "$2" "$3"`);
  const recorded = await recordCommand(
    ['sh', script, program, process.execPath, example('prefix-sum')],
    [],
    withToolkit(),
  );
  expect(await recorded.run()).toMatchObject({ api: 'webgpu', complete, ending: expect.stringContaining(ending) });
});
