// Records and checks small suites under the real test runners.
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import ts from 'typescript';
import { describe, expect, test } from 'vitest';
import { packageRoot } from '../main/host/paths.ts';
import { runnersFolder, testPython } from '../scripts/test-tools.ts';
import { lacksRunners, placeOf, readSarif } from './sarif-support.ts';
import { kernelscope, scratchFile } from './support.ts';
import { env as taichiEnv, lacksTaichi } from './taichi/support.ts';

const VITEST = [process.execPath, join(packageRoot, 'node_modules/vitest/vitest.mjs'), 'run', '--globals'];
const JEST = [process.execPath, join(runnersFolder, 'node_modules/jest/bin/jest.js'), '--cacheDirectory=cache'];
/** This test's own runner would otherwise show through. */
const OUTSIDE_VITEST = Object.fromEntries(
  Object.keys(process.env).flatMap((name) => (name.startsWith('VITEST') ? [[name, undefined]] : [])),
);

function project(files) {
  const cwd = scratchFile('');
  for (const [name, text] of Object.entries({ 'package.json': '{}', '.git/HEAD': '', ...files })) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  return realpathSync(cwd);
}

async function gate(cwd, command, env = {}) {
  const flags = ['--check', '--json', '--force', '-o', 'tests.ktrace', '--sarif', 'tests.sarif'];
  const options = { cwd, env: { ...OUTSIDE_VITEST, ...env } };
  const { status, stdout, stderr } = await kernelscope(['record', ...flags, '--', ...command], options);
  expect(stdout, stderr).not.toBe('');
  return { ...JSON.parse(stdout), status, stderr };
}

const at = (cwd, { file, line }) => `${relative(cwd, file)}:${line}`;
const testsOf = (cwd, { tests }) => tests.map(({ name, frame }) => `${name} at ${at(cwd, frame)}`);

// Compilers drop and add lines, so these come out right only through a source map. The launch is on line 14.
const HELPER = `

let made;
const gpu = () => (made ??= navigator.gpu.requestAdapter().then((adapter) => adapter.requestDevice()));
const code = \`@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(4) fn fill(@builtin(global_invocation_id) id: vec3u) { data[id.x] = 1u; }\`;

async function fill(size) {
  const device = await gpu(), buffer = device.createBuffer({ label: 'data', size, usage: GPUBufferUsage.STORAGE });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module: device.createShaderModule({ code }) } });
  const encoder = device.createCommandEncoder(), pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: { buffer } }] }));
  pass.dispatchWorkgroups(1);
  pass.end(); device.queue.submit([encoder.finish()]); await device.queue.onSubmittedWorkDone();
}
async function refuse() {
  const device = await gpu();
  device.pushErrorScope('validation'); device.createBuffer({ size: 4, usage: 0 }); await device.popErrorScope();
}
`;
const SUITE = `

describe('fill', () => {
  test('fits', async () => { await fill(16); });

  for (const size of [8, 12]) test('overruns ' + size, async () => {
    await fill(size);
  });
  test('rejects no usage', async () => { await refuse(); });
});
describe('hooks', () => {
  before(async () => { await refuse(); });
  test('are no test', () => {});
});
`;
const OTHER = `
test('slips', async () => { await fill(16); await refuse(); });`;
const SUPPRESSIONS = `[{ "kind": "validation-error", "file": "test/fill.*", "test": "rejects no usage", "message": "usages must not be 0", "reason": "On purpose" }]`;

function suite(extension, header, exports) {
  return {
    [`test/gpu.${extension}`]: HELPER + exports,
    [`test/fill.test.${extension}`]: header + SUITE,
    [`test/other.test.${extension}`]: header + OTHER,
    'kernelscope-suppressions.json': SUPPRESSIONS,
  };
}

const ES_EXPORTS = 'export { fill, refuse };';
const forVitest = () => suite('ts', "import { fill, refuse } from './gpu'; const before: any = beforeAll;", ES_EXPORTS);
const forJest = () =>
  suite('js', "const { fill, refuse } = require('./gpu'), before = beforeAll;", 'module.exports = { fill, refuse };');

/** Compiled as `tsc` would, and run by a Node that is not told of the maps. */
function forNode() {
  const header = "import { before, describe, test } from 'node:test'; import { fill, refuse } from './gpu';";
  const files = suite('ts', header, ES_EXPORTS);
  const compilerOptions = { module: 'commonjs', target: 'es2022', sourceMap: true };
  for (const [fileName, text] of Object.entries(files).filter(([name]) => name.endsWith('.ts'))) {
    const { outputText, sourceMapText } = ts.transpileModule(text, { fileName, compilerOptions });
    files[fileName.replace(/ts$/, 'js')] = outputText;
    files[fileName.replace(/ts$/, 'js.map')] = sourceMapText;
  }
  return files;
}

describe.skipIf(lacksRunners)('under a test runner', () => {
  test.each([
    ['Vitest', forVitest, VITEST, 'ts', ' > '],
    ["Vitest's contexts", forVitest, [...VITEST, '--pool=vmForks'], 'ts', ' > '],
    ['Jest', forJest, [...JEST, '--maxWorkers=2', '--no-cache'], 'js', ' '],
    ['node:test', forNode, [process.execPath, '--test', 'test/fill.test.js', 'test/other.test.js'], 'ts', ' > '],
  ])('%s: findings name their tests and source lines', async (_, files, command, extension, separator) => {
    const cwd = project(files());
    const { status, stderr, programStatus, complete, findings, suppressed, remarks } = await gate(cwd, command);
    expect({ status, programStatus, complete, remarks }, stderr).toEqual({
      status: 1,
      programStatus: 0,
      complete: true,
      remarks: [],
    });
    const [suiteFile, helper] = [`test/fill.test.${extension}`, `test/gpu.${extension}`];
    expect(findings.map(({ kind }) => kind)).toEqual(['validation-error', 'out-of-bounds']);
    const [error, overrun] = findings;
    expect(testsOf(cwd, overrun)).toEqual([8, 12].map((size) => `fill${separator}overruns ${size} at ${suiteFile}:7`));
    expect(at(cwd, overrun.sites[0].site.frame)).toBe(`${helper}:14`);

    // The same error from a hook of that file, and from another test, is not hidden.
    expect([error.count, testsOf(cwd, error)]).toEqual([2, [`slips at test/other.test.${extension}:2`]]);
    expect(suppressed.map((each) => [each.count, testsOf(cwd, each)])).toEqual([
      [1, [`fill${separator}rejects no usage at ${suiteFile}:9`]],
    ]);

    const { results } = readSarif(join(cwd, 'tests.sarif'));
    expect(results.map(({ ruleId }) => ruleId)).toEqual(['validation-error', 'out-of-bounds']);
    expect([...results[1].locations, ...results[1].relatedLocations].map(placeOf)).toEqual([
      `${suiteFile}:7`,
      `${helper}:14`,
      `${suiteFile}:7`,
    ]);
    expect(results[1].message.text).toContain(`In test "fill${separator}overruns 8".`);
    expect((await kernelscope(['check', 'tests.ktrace'], { cwd })).stdout).toContain(
      `in test "fill${separator}overruns 8" at ${join(cwd, suiteFile)}:7`,
    );
  });

  const vitestWith = (source) =>
    project({ 'gpu.ts': HELPER + ES_EXPORTS, 'a.test.ts': `import { fill } from './gpu';\n${source}` });

  test("the manual's recipe passes a passing suite", async () => {
    const manual = readFileSync(join(packageRoot, 'docs/ci.md'), 'utf8');
    const [, words] = /run: npx --no-install kernelscope (record .*) -- npm test/.exec(manual);
    const cwd = vitestWith("test('fits', () => fill(16));");
    writeFileSync(join(cwd, 'package.json'), JSON.stringify({ scripts: { test: 'vitest run --globals' } }));
    const options = { cwd, env: OUTSIDE_VITEST };
    const { status, stdout, stderr } = await kernelscope([...words.split(' '), '--', 'npm', 'test'], options);
    expect(status, stdout + stderr).toBe(0);
    expect(stdout).toMatch(/1 passed[^]*No findings\./);
    const { results, invocations } = readSarif(join(cwd, /sarif_file: (\S+)/.exec(manual)[1]));
    expect([results, invocations[0].executionSuccessful]).toEqual([[], true]);
  });

  test.each([
    ['fails', 'expect(1).toBe(2)', { complete: true, passed: true }],
    ['is killed', "process.kill(process.pid, 'SIGKILL')", { complete: false, passed: null }],
    ['is told by another to end', "process.kill(process.pid, 'SIGTERM')", { complete: false, passed: null }],
  ])('a Vitest worker that %s fails the gate', async (_, ending, expected) => {
    const pause = 'await new Promise((done) => setTimeout(done, 300))';
    const cwd = vitestWith(
      `test('a', async () => { await fill(16); console.log(1); ${pause}; ${ending}; ${pause}; });`,
    );
    expect(await gate(cwd, VITEST)).toMatchObject({ status: 1, programStatus: 1, findings: [], ...expected });
  });

  test('a worker that is ended with calls unwritten is incomplete, though its runner passes', async () => {
    const cwd = project({
      'worker.cjs': `${HELPER} fill(16).then(gpu).then((device) => process.send(0, () => {
        device.createCommandEncoder(); require('fs').writeSync(1, 'busy'); for (;;); }));`,
      'runner.cjs': `const worker = require('child_process').fork('worker.cjs', { silent: true });
        worker.stdout.on('data', () => worker.kill());`,
    });
    const report = await gate(cwd, [process.execPath, 'runner.cjs'], { VITEST: 'true' });
    expect(report).toMatchObject({ status: 3, programStatus: 0, complete: false });
  });

  test('launches that a test has refused on purpose are not unchecked', async () => {
    const cwd = project({
      'a.test.js': `${HELPER} test('fits', () => fill(16)); test('rejects', () => fill(2));
        test('never submits', async () => { const device = await gpu(), encoder = device.createCommandEncoder();
          const pass = encoder.beginComputePass(); pass.dispatchWorkgroups(1); pass.end(); encoder.finish(); });`,
    });
    const entries = ['rejects', 'never submits'].map((test) => ({ kind: 'validation-error', test, reason: 'Meant' }));
    writeFileSync(join(cwd, 'kernelscope-suppressions.json'), JSON.stringify(entries));
    const remarks = ['Never run, in tests whose errors are suppressed: 2 launches.'];
    expect(await gate(cwd, VITEST)).toMatchObject({ status: 0, findings: [], unchecked: [], unsubmitted: 0, remarks });

    writeFileSync(join(cwd, 'kernelscope-suppressions.json'), '[]');
    const { stdout } = await kernelscope(['check', 'tests.ktrace', '--json'], { cwd });
    expect(JSON.parse(stdout)).toMatchObject({ passed: false, unchecked: [{ launch: 1, count: 1 }], unsubmitted: 1 });
  });

  test("another test's later launch does not make an error a probe", async () => {
    const cwd = project({
      'a.test.js': `const { test } = require('node:test'); ${HELPER}
        test('slips', refuse); test('probes', () => refuse().then(() => fill(16)));`,
      'kernelscope-suppressions.json': '[{ "kind": "validation-error", "test": "probes", "reason": "Apart" }]',
    });
    expect(await gate(cwd, [process.execPath, 'a.test.js'])).toMatchObject({
      findings: [{ severity: 'error', tests: [{ name: 'slips' }] }],
      suppressed: [{ severity: 'note', tests: [{ name: 'probes' }] }],
    });
  });

  test("among Vitest's concurrent tests, none is blamed", async () => {
    const cwd = vitestWith("test.concurrent('a', () => fill(8)); test.concurrent('b', () => fill(16));");
    expect((await gate(cwd, VITEST)).findings).toMatchObject([{ kind: 'out-of-bounds', tests: [] }]);
  });

  const pytest = (cwd) =>
    gate(cwd, [testPython, '-m', 'pytest', '-q'], { ...taichiEnv, PYTHONPATH: join(runnersFolder, 'python') });

  test.skipIf(lacksTaichi)('pytest with Taichi', async () => {
    const cwd = project({
      'kernels.py': `import taichi as ti
ti.init(arch=ti.vulkan)
x = ti.field(ti.f32, 4)
@ti.kernel
def root(a: ti.f32):
    for i in x: x[i] = ti.sqrt(a)
def run(a):
    root(a); ti.sync()`,
      'tests/test_root.py': `import pytest, kernels
class TestRoot:
    @pytest.mark.parametrize("a", [4, -1, -2])
    def test_root(self, a):
        kernels.run(a)`,
      'kernelscope-suppressions.json':
        '[{ "kind": "nan-origin", "file": "tests", "test": "test_root[-2]", "reason": "On purpose" }]',
    });
    const { status, findings, suppressed } = await pytest(cwd);
    expect([status, ...[findings, suppressed].map((list) => list.map((each) => testsOf(cwd, each)))]).toEqual([
      1,
      [['TestRoot::test_root[-1] at tests/test_root.py:5']],
      [['TestRoot::test_root[-2] at tests/test_root.py:5']],
    ]);
    expect(placeOf(readSarif(join(cwd, 'tests.sarif')).results[0].locations[0])).toBe('tests/test_root.py:5');
  });

  test.skipIf(lacksTaichi)('pytest with any Vulkan library gives the name and the file', async () => {
    const cwd = project({
      'test_fill.py': `import pytest, numpy as np
from wgpu.utils.compute import compute_with_buffers
CODE = """@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) { data[0] = id.x + 1u; }"""
@pytest.mark.parametrize("n", [1, 4])
def test_fill(n):
    compute_with_buffers({}, {0: (1, "I")}, CODE, n=n)`,
    });
    const { findings } = await pytest(cwd);
    expect(findings).toMatchObject([
      { kind: 'storage-race', tests: [{ name: 'test_fill[4]', frame: { file: 'test_fill.py', line: 0 } }] },
    ]);
    expect(placeOf(readSarif(join(cwd, 'tests.sarif')).results[0].locations[0])).toBe('test_fill.py:1');
  });
});
