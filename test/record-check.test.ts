// `record --check`, and commands that fail before they reach a GPU.
import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { examplesFolder, recordingsFolder } from '../main/host/paths.ts';
import { sarifText } from '../main/formats/sarif.ts';
import { lacksRunners, placeOf, readSarif } from './sarif-support.ts';
import { engine, job, json, kernelscope, program, recordCommand, scratch, scratchFile, write } from './support.ts';

const launching = (bytes, ending = '') =>
  program(`const data = buffer('data', ${bytes});
compute((pass) => kernel('übung', ADD_ONE)(pass, data).dispatchWorkgroups(1)); await show(data); ${ending}`);
const UNSUBMITTED =
  "kernel('idle', ADD_ONE)(device.createCommandEncoder().beginComputePass(), data).dispatchWorkgroups(1);";
const gate = (file, ...flags) => recordCommand([process.execPath, file], ['--check', ...flags]);

afterEach(() => vi.unstubAllEnvs());

describe('record --check', () => {
  test.each([
    ['a correct program', launching(16), [], 0, true],
    ['a finding', launching(8), [], 1, false],
    ['a program that fails', launching(16, 'process.exit(7)'), [], 7, true],
    ['no launch', program(''), [], 2, null],
    ['work that is never submitted', launching(16, UNSUBMITTED), [], 3, null],
    ['that, allowed', launching(16, UNSUBMITTED), ['--allow-unchecked'], 0, null],
  ])('has one status for %s', async (_, file, flags, exitStatus, passed) => {
    const { status, stdout, trace } = await gate(file, '--json', ...flags);
    const programStatus = exitStatus === 7 ? 7 : 0;
    expect(status).toBe(exitStatus);
    expect(JSON.parse(stdout)).toEqual({
      ...JSON.parse((await kernelscope(['check', trace, '--json'])).stdout),
      ...{ path: trace, bytes: expect.any(Number), readOnly: false, runs: [expect.objectContaining({ id: 1 })] },
      ...{ attempts: 1, exitStatus, programStatus, passed },
    });
  });

  test('checks a pipeline test whose results are right', async () => {
    const text = readFileSync(join(examplesFolder, 'rotate.test'), 'utf8');
    const racy = write('.test', text.replaceAll('GroupMemoryBarrierWithGroupSync();', ''));
    expect(await json('record', '--check', racy)).toMatchObject({
      exitStatus: 1,
      test: { passed: true },
      findings: [{ kind: 'workgroup-race' }],
    });
  });

  test.each([
    [['--check', '--suppressions', 'absent.json'], /Cannot read absent\.json/],
    [['--check', '--sarif', write('.sarif', 'mine')], /already exists/],
    [['--full'], /--full goes with --check/],
  ])('refuses %j before the program runs', async (flags, problem) => {
    const { status, stdout, stderr, trace } = await recordCommand([process.execPath, '-p', '1'], flags);
    expect([status, stdout, stderr, existsSync(trace)]).toEqual([2, '', expect.stringMatching(problem), false]);
  });

  test('refuses a layout file that matches no buffer, as the app does', async () => {
    const text = '{ "dta": { "shape": [4] } }';
    const { status, stderr, trace } = await gate(launching(16), '--layout', write('.json', text));
    const problem = 'matches no buffer. It declares dta, and the trace has data, data readback.';
    expect([status, stderr]).toEqual([2, expect.stringContaining(problem)]);
    await expect(engine.call('importLayouts', { trace, text })).rejects.toThrow(problem);
    expect(await engine.call('getLayouts', { trace })).toEqual({});
  });
});

test.skipIf(lacksRunners)("SARIF has a place that GitHub takes for a page's call, a link and no call", async () => {
  const { trace, stdout } = await gate(launching(8), '--json');
  const report = JSON.parse(stdout);
  const root = join(realpathSync(scratch), 'repository');
  for (const folder of ['.git', 'web/src']) mkdirSync(join(root, folder), { recursive: true });
  writeFileSync(join(root, 'web/src/ü b.js'), '\n\nlaunch();');
  symlinkSync('src', join(root, 'web/link'));
  const calledFrom = (file) => {
    const frame = { file, line: 3, column: 1, function: '' };
    return { ...report.findings[0], sites: file ? [{ role: 'launched at', site: { frame, stack: [frame] } }] : [] };
  };
  const files = ['http://localhost:5173/src/%C3%BC%20b.js', 'https://a.test/', 'link/ü b.js', 'blob:null/1', '/a b.js'];
  const text = sarifText({ ...report, findings: [...files, ''].map(calledFrom) }, basename(trace), join(root, 'web'));
  const { results } = readSarif(write('.sarif', text));
  expect(results.map(({ locations }) => placeOf(locations[0]))).toEqual([
    'web/src/%C3%BC%20b.js:3',
    'web/index.html:3',
    'web/src/%C3%BC%20b.js:3',
    'web/null/1:3',
    'file:///a%20b.js:3',
    `web/${basename(trace)}:1`,
  ]);
  expect(results[0].locations[0].physicalLocation.region.endColumn).toBe(10);
});

describe('a command that fails before it uses a GPU', () => {
  test('leaves no trace, and keeps its status', async () => {
    const { status, stdout, stderr, trace } = await recordCommand([process.execPath, 'typo.mjs'], ['--json']);
    expect([status, existsSync(trace), JSON.parse(stdout)]).toMatchObject([1, false, { path: null, exitStatus: 1 }]);
    expect(stderr).toMatch(/Cannot find module[^]*exited with status 1 and never used .*, so no trace was kept/);
  });

  test("fails the app's job, and leaves nothing to list", async () => {
    vi.stubEnv('KERNELSCOPE_HOME', scratchFile(''));
    const recording = job('record', { command: 'nod app.mjs', folder: scratch, light: false });
    await expect(recording).rejects.toThrow(/status 127 .* no trace was kept/);
    expect([readdirSync(recordingsFolder()), await engine.call('listRecentTraces', {})]).toEqual([[], []]);
  });
});

test("the app's command runs in the user's shell, in a folder and to a file that start with ~", async () => {
  vi.stubEnv('HOME', scratch);
  vi.stubEnv('SHELL', '/bin/bash');
  mkdirSync(join(scratch, 'work'));
  const command = `[[ $0 == /bin/bash && $PWD == */work ]] && node ~/${basename(launching(16))}`;
  const trace = await job('record', { command, folder: '~/work', light: false, output: '~/mine.ktrace' });
  expect(trace).toBe(join(scratch, 'mine.ktrace'));

  const found = async (filter) =>
    JSON.stringify(await engine.call('searchLaunches', { trace, run: 1, filter, start: 0, count: 9 })).includes(
      'übung',
    );
  const filters = ['Übung', 'U\u0308BUNG', 'Kernel:üb', 'STATUS:ra', 'status:ref', 'ubung'];
  expect(await Promise.all(filters.map(found))).toEqual([true, true, true, true, false, false]);
});
