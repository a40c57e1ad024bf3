import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { json, kernelscope, program, record, scratchFile, write } from './support.ts';

const SOURCE = `
device.onuncapturederror = (event) => event.preventDefault();
const [a, b] = [buffer('a', 8), buffer('b', 8)];
const add = kernel('add', ADD_ONE);
for (const short of [a, b]) compute((pass) => add(pass, short).dispatchWorkgroups(1));
device.createBuffer({ size: 16, usage: 0 });
device.createBuffer({ size: 16, usage: MAP_READ | STORAGE });
for (const size of [3, 7]) device.createTexture({ size: [size, 1], mipLevelCount: 9, format: 'r8unorm', usage: 1 });
device.createShaderModule({ label: 'broken', code: 'fn' });
device.queue.writeBuffer(a, 1024, new Uint32Array(4));
await show(a);`;

let trace, findings;
const project = scratchFile('');
beforeAll(async () => {
  mkdirSync(project);
  renameSync(program(SOURCE), join(project, 'main.mjs'));
  ({ trace } = await record(join(project, 'main.mjs')));
  ({ findings } = await json('check', trace));
});

const checkWith = (entry) =>
  json('check', trace, '--suppressions', write('.json', JSON.stringify([{ ...entry, reason: 'known' }])));

test("each finding's scope hides all of it, and no other", async () => {
  expect(findings.map(({ kind, count }) => `${kind} ${count}`).sort()).toEqual([
    'out-of-bounds 8',
    ...[1, 1, 1, 1, 2].map((count) => `validation-error ${count}`),
  ]);
  for (const finding of findings) {
    const report = await checkWith(finding.scope);
    expect(report.suppressed).toMatchObject([finding]);
    expect(report.findings).toEqual(findings.filter((other) => other !== finding));
  }
});

test('a message matches in part, with * for any text, and each occurrence is judged', async () => {
  const { suppressed } = await checkWith({ kind: 'validation-error', message: 'createTexture*width:7' });
  expect(suppressed).toMatchObject([{ count: 1, message: expect.stringContaining('width:7') }]);
  expect((await checkWith({ kind: 'validation-error', kernel: '', message: 'no such' })).remarks).toEqual([
    'The suppression of validation-error, no kernel, message "no such" matches no finding.',
  ]);
});

test('a mistyped entry hides nothing, and its remark shows the slip', async () => {
  const report = await checkWith({ kind: 'Out-of-bounds', buffer: 'a ' });
  expect(report.suppressed).toEqual([]);
  expect(report.remarks).toEqual([
    expect.stringMatching(/buffer "a " matches no finding. Its kind is none of .*out-of-bounds/),
  ]);
});

test("a file in the current folder does not shadow the program's own", async () => {
  const elsewhere = scratchFile('');
  mkdirSync(elsewhere);
  const [ours, theirs] = [project, elsewhere].map((folder) => join(folder, 'kernelscope-suppressions.json'));
  writeFileSync(ours, '[{ "kind": "out-of-bounds", "reason": "ours" }]');
  writeFileSync(theirs, '[{ "kind": "validation-error", "kernel": "broken", "reason": "theirs" }]');
  const { stdout } = await kernelscope(['check', trace], { cwd: elsewhere });
  expect(stdout).toMatch(new RegExp(`Suppressed by ${ours}:\\n.*out-of-bounds.*: ours`));
  expect(stdout).toMatch(new RegExp(`Suppressed by ${theirs}:\\n.*validation-error.*: theirs`));
});
