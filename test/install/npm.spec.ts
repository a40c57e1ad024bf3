/** Installs the working tree with npm, under the Node that runs the tests. */
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { _electron, expect } from '@playwright/test';
import { sandboxArguments } from '../../main/host/electron-install.ts';
import { launchRow } from '../e2e/app.ts';
import { test } from '../e2e/display.ts';
import {
  attempt,
  expectToOpenWindow,
  expectToRecordAndCheck,
  newPlace,
  root,
  succeed,
  type Place,
} from './installed.ts';

let place: Place;
test.beforeEach(() => {
  place = newPlace();
  offerCompiledSqlite();
});
test.afterEach(() => rmSync(place.cwd, { recursive: true, force: true }));

/** Saves compiling it again: better-sqlite3 12 looks in this folder before it looks on GitHub. */
function offerCompiledSqlite(): void {
  const sqlite = join(root, 'node_modules/better-sqlite3');
  const addon = 'build/Release/better_sqlite3.node';
  if (!existsSync(join(sqlite, addon))) return;
  const { version } = JSON.parse(readFileSync(join(sqlite, 'package.json'), 'utf8'));
  const file = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  succeed(place, 'tar', '-czf', file, '-C', sqlite, addon);
  place.env.npm_config_better_sqlite3_local_prebuilds = place.cwd;
}

function commitWorkingTree(): string {
  const cwd = join(place.cwd, 'repository');
  const files = succeed({ ...place, cwd: root }, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0')) {
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(cwd, file));
  }
  const git = (...args: string[]) => succeed({ ...place, cwd }, 'git', ...args);
  git('init');
  git('add', '.');
  git('-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', 'commit', '-m', 'Snapshot');
  return cwd;
}

function modificationTimes(folder: string): string[] {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return ['.', ...files].map((file) => `${file} ${statSync(join(folder, file)).mtimeMs}`);
}

async function expectToWork(installed: string, command: string, packageFolder: string): Promise<void> {
  // Permissions do not stop root, so a read-only folder is stood in for by seeing that nothing is written.
  const before = modificationTimes(installed);
  expect(attempt(place, command, 'doctor').stdout).toContain('Electron is not installed.\n  Fix: kernelscope setup');
  // Before any set-up: without a GPU, it has to fetch the software driver itself.
  const first = succeed(place, command, 'record', '--json', '--', 'node', 'prefix-sum.mjs');
  expect(JSON.parse(first).runs).toMatchObject([{ launches: 10, complete: true }]);
  succeed(place, command, 'setup');
  expectToRecordAndCheck(place, command);
  await expectToOpenWindow(place, command);

  const app = await _electron.launch({
    executablePath: JSON.parse(succeed(place, command, 'doctor', '--json')).electron.path,
    args: [packageFolder, ...sandboxArguments(), 'race.ktrace'],
    cwd: place.cwd,
    env: { ...place.env, KERNELSCOPE_NODE: process.execPath },
  });
  await expect(launchRow(await app.firstWindow(), 0)).toBeVisible();
  await app.close();
  expect(modificationTimes(installed)).toEqual(before);
}

test('the tarball installs globally', async () => {
  const packed = succeed({ ...place, cwd: root }, 'npm', 'pack', '--json', '--pack-destination', place.cwd);
  const [{ filename, files }] = Object.values<{ filename: string; files: { path: string }[] }>(JSON.parse(packed));
  expect(files.filter(({ path }) => /\.(ts|svelte)$/.test(path))).toEqual([]);
  const prefix = join(place.cwd, 'global');
  succeed(place, 'npm', 'install', '--global', '--prefix', prefix, `./${filename}`);
  await expectToWork(prefix, join(prefix, 'bin/kernelscope'), join(prefix, 'lib/node_modules/kernelscope'));
});

test('a git URL installs into a project', async () => {
  const cwd = join(place.cwd, 'project');
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{}');
  succeed({ ...place, cwd }, 'npm', 'install', `git+${pathToFileURL(commitWorkingTree())}`);
  await expectToWork(cwd, join(cwd, 'node_modules/.bin/kernelscope'), join(cwd, 'node_modules/kernelscope'));
});
