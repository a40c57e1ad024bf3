import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { importProblems } from './import-rules.ts';

const problemsOf = (...pairs) => importProblems(pairs.map(([from, to]) => ({ from, to })));

test.for([
  ['main/trace/a.ts', 'main/replay/b.ts', 'trace may import only languages, ir, host, shared'],
  ['main/analysis/x/a.ts', 'main/drivers/drivers.ts', 'analysis may import only'],
  ['main/cli/a.ts', 'main/trace/b.ts', 'cli may import only engine, host, shared'],
  ['main/cli/a.ts', 'main/app/b.ts', 'cli may import only'],
  ['main/unlisted/a.ts', 'main/host/b.ts', 'unlisted may import only shared'],
  ['renderer/a.svelte', 'main/host/b.ts', 'renderer may import only shared'],
  ['shared/a.ts', 'main/ir/b.ts', 'shared may import only shared'],
  ['main/drivers/cuda/a.ts', 'main/drivers/cpu/b.ts', 'only main/drivers/all.ts may name main/drivers/cpu/'],
  ['main/drivers/cuda/a.ts', 'main/drivers/drivers.ts', 'may not import the list of them all'],
  ['main/engine/replay/a.ts', 'main/drivers/webgpu/b.ts', 'only main/drivers/all.ts may name'],
  ['main/engine/pipeline/a.ts', 'main/drivers/cpu/b.ts', 'only main/drivers/all.ts may name'],
  ['main/analysis/a.ts', 'main/languages/wgsl/b.ts', 'only main/languages/all.ts may name'],
])('%s may not import %s', ([from, to, why]) => {
  expect(problemsOf([from, to])).toEqual([expect.stringContaining(why)]);
});

test('the order, the lists and their exceptions are allowed, and so are a folder and its parent', () => {
  expect(
    problemsOf(
      ['main/cli/a.ts', 'main/engine/x/b.ts'],
      ['main/engine/a.ts', 'main/engine/x/b.ts'],
      ['main/engine/x/b.ts', 'main/engine/a.ts'],
      ['main/drivers/all.ts', 'main/drivers/cpu/driver.ts'],
      ['main/drivers/cpu/driver.ts', 'main/drivers/driver.ts'],
      ['main/engine/pipeline/a.ts', 'main/drivers/webgpu/b.ts'],
      ['main/languages/hlsl/a.ts', 'main/languages/wgsl/b.ts'],
    ),
  ).toEqual([]);
});

test('a cycle of three deep folders is found once, though no file is in a cycle', () => {
  const at = (path) => `main/analysis/findings/${path}.ts`;
  const steps = [
    ['a/x/1', 'b/y/2'],
    ['b/3', 'c/4'],
    ['c/z/5', 'a/6'],
  ].map((pair) => pair.map(at));
  expect(problemsOf(...steps.slice(1))).toEqual([]);
  expect(problemsOf(...steps)).toEqual([
    ['Folders import each other:', ...steps.map((pair) => pair.join(' imports '))].join('\n  '),
  ]);
});

test('the command fails on every form of import, and leaves tests alone', () => {
  const root = mkdtempSync(join(tmpdir(), 'kernelscope-test-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const files = {
    'main/ir/lazy.ts': "const load = async () => (await import('../trace/a.ts')).a;",
    'main/ir/type.ts': "import type {\n  A,\n} from '../trace/a.ts';",
    'renderer/view.svelte': `<script lang="ts" generics="T extends Array<string>">\n  import { a } from '../main/trace/a.ts';\n</script>`,
    'shared/again.ts': "export { a } from '../main/trace/a.ts';",
    'shared/again.test.ts': "import { a } from '../main/trace/a.ts';",
  };
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  }
  const [tsx, script] = ['../node_modules/tsx/dist/cli.mjs', 'lint-imports.ts'].map((path) =>
    join(import.meta.dirname, path),
  );
  const { status, stderr } = spawnSync(process.execPath, [tsx, script], { cwd: root, encoding: 'utf8' });
  expect(status).toBe(1);
  expect(stderr.match(/^\S+(?= imports main\/trace\/a\.ts)/gm).sort()).toEqual(Object.keys(files).slice(0, -1));
});
