// Replays Vulkan recordings on lavapipe, under Khronos's validation layer, and on SwiftShader.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { parseMessages } from '../main/drivers/vulkan/glsl.ts';
import { Relocation } from '../main/drivers/vulkan/replay/addresses.ts';
import { DEVICE_MEMORY, HOST_MEMORY, memoryKindOf, rankTypes } from '../main/drivers/vulkan/replay/memory.ts';
import { spinModule } from '../main/drivers/vulkan/replay/spin.ts';
import { findElectron } from '../main/host/electron-install.ts';
import { packageRoot } from '../main/host/paths.ts';
import { LAVAPIPE, testProgram, testToolsFolder } from '../scripts/test-tools.ts';
import { engine, inspect, job, json, kernelscope, scratchFile, write } from './support.ts';
import { canRunVulkan, disguised, recordVulkan, validated } from './vulkan-support.ts';
import { libraries } from './vulkan/compile.ts';

const ADD = readFileSync(join(packageRoot, 'test/vulkan/kernels/add.comp'), 'utf8');
const log = scratchFile('.log');

function use(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

function useSwiftShader() {
  const manifest = join(findElectron().folder, 'vk_swiftshader_icd.json');
  use({ VK_DRIVER_FILES: manifest, VK_ICD_FILENAMES: manifest });
}

/** What the validation layer said of the last process that ran kernels. It has no log unless it was loaded. */
function complaints() {
  const said = readFileSync(log, 'utf8');
  rmSync(log);
  return said;
}

const replay = ({ trace }, settings = {}) => job('replay', { trace, settings });

async function expectExact(recorded, settings = {}) {
  const result = await replay(recorded, settings);
  expect(result.verdict).toMatch(/^It matches .* bit for bit\.$/);
  expect(complaints()).toBe('');
  return result.run;
}

async function compared({ trace }, run) {
  return job('compare', { left: { trace, run: 1 }, right: { trace, run }, tolerance: 0 });
}

const words = (recorded, buffer, run = 1) => recorded.values(buffer, '--run', run, '--as', 'u32');

async function recordScenes(scenes, ...flags) {
  const recorded = await recordVulkan('replayed', scenes.split(' '), flags);
  expect(recorded.status, recorded.stdout + recorded.stderr).toBe(0);
  return recorded;
}

describe.skipIf(!canRunVulkan)('the vulkan backend', () => {
  let features, careful, sum;
  beforeAll(async () => {
    features = await recordVulkan('features');
    [careful, sum] = await Promise.all([
      recordScenes('waiting chained wide texels layers'),
      recordScenes('one_argument'),
    ]);
  });
  beforeEach(() => {
    const PATH = [join(testToolsFolder, 'bin'), process.env.PATH].join(delimiter);
    // The validation layer needs a newer C++ library than Node does.
    use({ ...LAVAPIPE, ...validated(), VK_KHRONOS_VALIDATION_LOG_FILENAME: log, LD_LIBRARY_PATH: libraries, PATH });
  });
  afterEach(() => void vi.unstubAllEnvs());

  test('repeats every feature bit for bit, with each output and time', async () => {
    const run = await expectExact(features);
    expect(await features.run(run)).toMatchObject({ backend: 'vulkan', withoutContents: 0, withoutTime: 0 });
    const { firstDivergence, launches } = await compared(features, run);
    expect([firstDivergence, launches.differing]).toEqual([null, 0]);
    await expectExact(features, { light: true });
    // That scene gives a launch its input only after it is encoded.
    expect((await replay(features, { sync: 'each' })).verdict).toMatch(/^It differs from 1 of .* timeline\[1\] is 71/);
    expect(complaints()).toBe('');
  });

  test('moves addresses inside buffers, and keeps subgroup sizes, wide constants, texel buffers and layers', async () => {
    const run = await expectExact(careful);
    expect((await compared(careful, run)).equal).toBe(true);
    expect((await words(careful, 'found', run))[2]).toBe(2 + (2 + 502) + (6 + 2));
    expect(await words(careful, 'lanes', run)).toEqual([8 + 100 + 1, 1, 2, 3]);
    expect(await words(careful, 'texels', run)).toEqual(Array(4).fill(0x12));
    expect(await words(careful, 'layers', run)).toEqual([0, 5, 6, 3, 7, 8, 6, 7]);
  });

  test('the simulator too keeps the subgroup size that a pipeline requires', async () => {
    const required = await recordScenes('wide');
    const { run } = await replay(required, { backend: 'cpu', subgroupSize: 64 });
    expect(await words(required, 'lanes', run)).toEqual([8 + 100 + 1, 1, 2, 3]);
    expect((await json('check', required.trace)).findings).toEqual([]);
    const generated = await kernelscope(['cuda', required.trace, '--launch', 0]);
    expect(generated.stderr).toContain('it needs subgroups of 8, and a warp has 32');
  });

  test('times the barriers that can go or be narrowed, and their groups only if that shows', async () => {
    const { cost, recorded } = await json('barriers', careful.trace);
    expect(Math.min(cost.recordedNs, cost.changedNs)).toBeGreaterThan(0);
    expect(recorded.some((row) => row.cost !== null)).toBe(!cost.withinNoise);
    const untimed = await json('barriers', careful.trace, '--no-cost');
    expect([untimed.cost, untimed.costProblem]).toEqual([null, 'Timing was switched off.']);
  });

  test('starts a grid at the workgroup that the program did', async () => {
    const based = await recordScenes('based');
    expect(await words(based, 'lanes', (await replay(based)).run)).toEqual([0, 1, 109, 3]);
  });

  test('repeats seeded commands, also where the device has memory that the host cannot reach', async () => {
    const seeded = await recordVulkan('seeded', [7, 8, 9], ['--light'], { VK_LAYER_PATH: '', ...disguised() });
    await expectExact(seeded, { light: true });
    use({ ...disguised(), NEVER_FLUSHES: '1' });
    expect((await replay(seeded)).verdict).toMatch(/bit for bit/);
  });

  test('issues the barriers that were recorded and no others, until it is told otherwise', async () => {
    const unordered = await recordScenes('unordered');
    await replay(unordered, { light: true });
    expect(complaints()).toMatch(/vkCmdDispatch\(\): READ_AFTER_WRITE hazard/);
    await expectExact(unordered, { light: true, sync: 'each' });

    await expectExact(careful, { light: true });
    await replay(careful, { light: true, sync: 'none' });
    expect(complaints()).toMatch(/READ_AFTER_WRITE hazard/);
    const { run } = await replay(sum, { sync: 'none' });
    // Only the last launch's output can be had without a barrier after it.
    expect(await sum.run(run)).toMatchObject({ barriers: 0, withoutContents: 3 });
  });

  test('puts a barrier in place of a wait that batching drops', async () => {
    await expectExact(await recordScenes('waiting'), { light: true, sync: 'batched' });
  });

  test.each(['vulkan', 'cpu'])('gives each launch its own argument under sync each, on %s', async (backend) => {
    expect((await words(sum, 'total'))[0]).toBe(4 * 4);
    const { run, matchesRecording } = await replay(sum, { backend, sync: 'each' });
    expect([matchesRecording, (await words(sum, 'total', run))[0]]).toEqual([false, 1 + 2 + 3 + 4]);
  });

  test('runs on another driver, or names all that it lacks first', async () => {
    useSwiftShader();
    const { run, matchesRecording } = await replay(features);
    expect([matchesRecording, complaints()]).toEqual([true, '']);
    expect((await features.run(run)).devices[0].adapter.device).toMatch(/SwiftShader/);

    const runs = async () => (await engine.call('openTrace', { path: careful.trace })).runs.length;
    const before = await runs();
    const refusal = await replay(careful).catch(({ message }) => message);
    expect(refusal).toMatch(/^This cannot run on SwiftShader/);
    expect(refusal).toContain('- kernel lanes needs the feature shaderInt64');
    expect(refusal).toContain('- maxSubgroupSize is 4, and the subgroup that kernel lanes requires has 8');
    expect(await runs()).toBe(before);
  });

  test('takes out of a module what it declares, does not use and cannot have', async () => {
    const run = (tool, input, ...args) => execFileSync(testProgram(tool), [...args, '-', '-o', '-'], { input });
    const text = String(run('spirv-dis', run('glslc', ADD, '-fshader-stage=comp')))
      .replace(
        'OpCapability Shader',
        '$&\nOpCapability Int64\nOpCapability AtomicFloat32AddEXT\nOpExtension "SPV_EXT_shader_atomic_float_add"',
      )
      .replace('%void = OpTypeVoid', '$&\n%long = OpTypeInt 64 1');
    const code = run('spirv-as', text, '--target-env', 'vulkan1.0').toString('base64');
    useSwiftShader();
    const { module } = (await sum.launch(0)).shader;
    const { matchesRecording } = await replay(sum, { edits: [{ module: module.id, code, isBase64: true }] });
    expect([matchesRecording, complaints()]).toEqual([true, '']);
  });

  test('runs every feature on the cpu backend', async () => {
    expect(await replay(features, { backend: 'cpu' })).toMatchObject({ matchesRecording: true });
  });

  test("unbinds one of two slots that share a buffer, by Direct3D 11's rule", async () => {
    const aliased = await recordScenes('aliased');
    expect(await words(aliased, 'both')).toEqual([2, 4, 6, 8]);
    expect(await words(aliased, 'both', (await replay(aliased, { alias: 'd3d11' })).run)).toEqual([1, 2, 3, 4]);
  });

  test('replays the source that a module carries, once it is edited', async () => {
    const { trace } = sum;
    const { module, code } = (await sum.launch(0)).shader;
    const messages = await engine.call('compileShader', { trace, code: code.replace('extra;\n}', 'missing;\n}') });
    expect(messages[0]).toMatchObject({ severity: 'error', line: 9, message: "'missing' : undeclared identifier" });
    const edits = [{ module: module.id, code: code.replace('* SCALE', '* 10') }];
    const { run, comparison, times } = await job('replayEdit', { trace, settings: { edits } });
    expect((await words(sum, 'total', run))[0]).toBe(160);
    expect(comparison.firstDivergence).toMatchObject({ launch: 0, cause: 'kernel' });
    expect(times).toMatchObject([{ kernel: 'sum', launches: 4, editedNs: expect.any(Number) }]);
  });

  test('takes SPIR-V or GLSL from a file, and says what is wrong with one', async () => {
    const edited = (file) => kernelscope(['replay', sum.trace, '--light', '--json', '--shader', `sum=${file}`], {});
    const included = write('.glsl', '#define FACTOR 3');
    const source = write(
      '.comp',
      ADD.replace('\n', `\n#include "${included.split('/').at(-1)}"\n`).replace('* SCALE', '* FACTOR'),
    );
    const { run } = JSON.parse((await edited(source)).stdout);
    expect((await words(sum, 'total', run))[0]).toBe(48);

    const binary = execFileSync(testProgram('glslc'), [source, '-o', '-']);
    const failures = [
      [write('.spv', binary.subarray(0, 202)), 'The SPIR-V is not valid'],
      [write('.comp', ADD.replace('target[i]', 'nothing[i]')), ".comp:9: 'nothing' : undeclared identifier"],
      [write('.comp', ADD.replace('binding = 1', 'binding = 5')), 'the program binds nothing to'],
      [write('.wgsl', '@compute fn main() {}'), 'this has no #version line'],
    ];
    for (const [file, message] of failures)
      expect(await edited(file)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });

  test('reduces a launch with images or addresses to a trace that replays', async () => {
    for (const [recorded, kernel] of [
      [features, 'images'],
      [careful, 'chained'],
    ]) {
      const { launch } = (await recorded.launches()).findLast((each) => each.kernel === kernel);
      const output = scratchFile('.ktrace');
      await job('reduce', { trace: recorded.trace, run: 1, launch, output });
      const { verdict } = await replay(inspect(output));
      expect(verdict).toMatch(kernel === 'images' ? /read nothing back/ : /bit for bit/);
      expect(complaints()).toBe('');
    }
  });

  test("rebuilds a light trace's contents, and profiles it", async () => {
    const light = await recordScenes('one_argument', '--light');
    await job('rebuildContents', { trace: light.trace, launch: 1 });
    expect((await light.values('total', '--after', 1, '--as', 'u32'))[0]).toBe(8);
    const { backends, kernels } = await job('profile', { trace: light.trace, settings: { repeats: 2 } });
    expect(backends).toMatchObject([{ backend: 'vulkan', verified: true, styles: { length: 3 } }]);
    expect(kernels).toMatchObject([{ name: 'sum', launches: 4, medianNs: expect.any(Number) }]);
  });

  test('raises clocks with a valid module', () => {
    const file = scratchFile('.spv');
    writeFileSync(file, spinModule());
    expect(String(execFileSync(testProgram('spirv-val'), ['--target-env', 'vulkan1.3', file]))).toBe('');
  });

  test("chooses the memory most like the program's, and never maps incoherent memory", () => {
    // As on a discrete GPU: plain, local, incoherent and cached, coherent, coherent and cached, local and coherent.
    const types = [0, 0b0001, 0b1010, 0b0110, 0b1110, 0b0111];
    const best = (kind, allowed = 0b111111) => rankTypes(types, allowed, kind)[0];
    expect([DEVICE_MEMORY, HOST_MEMORY, memoryKindOf(0b0111), memoryKindOf(0b1010)].map((kind) => best(kind))).toEqual([
      1, 4, 5, 4,
    ]);
    expect(best(memoryKindOf(0b0111), 0b011111)).toBe(3);
  });
});

test('moves only what points into a live buffer, at any word', () => {
  const from = 0xffff800100000000n;
  const moves = [1, 2].map((buffer) => ({ buffer, from, to: BigInt(buffer) << 40n, size: 16n }));
  const bytes = Buffer.alloc(28);
  [from + 4n, from + 17n, from + 16n].forEach((value, i) => bytes.writeBigUInt64LE(value, 4 + 8 * i));
  expect(new Relocation(moves, (buffer) => buffer === 2).apply(bytes)).toEqual([4, 20]);
  expect([4, 12, 20].map((at) => bytes.readBigUInt64LE(at))).toEqual([(2n << 40n) + 4n, from + 17n, (2n << 40n) + 16n]);
});

test("reads glslangValidator's messages", () => {
  const output =
    "edit.comp\nERROR: edit.comp:9: 'x' : undeclared identifier \nERROR: 1 compilation errors.  No code generated.\n";
  expect(parseMessages(output)).toMatchObject([{ severity: 'error', line: 9, message: "'x' : undeclared identifier" }]);
});
