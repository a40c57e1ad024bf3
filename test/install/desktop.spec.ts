/** Builds the Linux desktop app, unpacks its .deb, and uses it with no `node` on the PATH. */
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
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

test.describe.configure({ mode: 'serial' });

let builder: Place;
let user: Place;
const at = (path: string): string => join(builder.cwd, path);
const built = (ending: string): string => at(`dist/${readdirSync(at('dist')).find((file) => file.endsWith(ending))}`);
const command = (): string => at('system/usr/bin/kernelscope');

test.beforeAll(() => {
  builder = newPlace();
  succeed({ ...builder, cwd: root }, 'npx', 'tsx', 'scripts/desktop.ts', '--out', at('dist'));
  succeed(builder, 'dpkg-deb', '--extract', built('.deb'), 'system');
  mkdirSync(at('path'));
  for (const tool of ['dirname', 'readlink']) symlinkSync(`/usr/bin/${tool}`, at(`path/${tool}`));
  user = { ...builder, env: { ...builder.env, PATH: at('path') } };
});
test.afterAll(() => rmSync(builder.cwd, { recursive: true, force: true }));

test('its command records, checks and opens a window', async () => {
  expect(attempt(user, 'node', '--version').error).toMatchObject({ code: 'ENOENT' });
  expectToRecordAndCheck(user, command());
  await expectToOpenWindow(user, command());
});

test('it opens its argument, then the file of a second instance and of an open-file event', async () => {
  succeed(user, command(), 'record', '-o', 'second one.ktrace', '--', 'node', 'prefix-sum.mjs');
  const executablePath = at('system/opt/kernelscope/kernelscope-desktop');
  const app = await _electron.launch({ ...user, executablePath, args: [...sandboxArguments(), 'race.ktrace'] });
  const page = await app.firstWindow();
  await expect(launchRow(page, 0)).toBeVisible();
  await expect(page).toHaveTitle(/race\.ktrace/);

  succeed(user, executablePath, ...sandboxArguments(), 'second one.ktrace');
  await expect(page).toHaveTitle(/second one\.ktrace/);

  await app.evaluate(({ app }, path) => app.emit('open-file', { preventDefault() {} }, path), at('race.ktrace'));
  await expect(page).toHaveTitle(/race\.ktrace/);
  expect(app.windows()).toHaveLength(1);
  await app.close();
});

test('the .deb ties .ktrace files to the app', () => {
  const entry = readFileSync(at('system/usr/share/applications/kernelscope.desktop'), 'utf8');
  expect(entry).toContain('Exec=/opt/kernelscope/kernelscope-desktop %f');
  succeed(builder, 'update-mime-database', 'system/usr/share/mime');
  const [, type] = /^MimeType=(.*);$/m.exec(entry) ?? [];
  expect(readFileSync(at('system/usr/share/mime/globs'), 'utf8')).toContain(`${type}:*.ktrace`);
});

test('the archive runs, and holds nothing for other platforms or for development', () => {
  const files = succeed(builder, 'tar', '-xvzf', built('.tar.gz')).split('\n');
  expect(files.filter((file) => /(darwin|win32)-|musl|\.(ts|map)$|node_modules\/(vite|electron)\//.test(file))).toEqual(
    [],
  );
  const { adapter, problems } = JSON.parse(
    succeed(user, at('kernelscope/resources/bin/kernelscope'), 'doctor', '--json'),
  );
  expect([problems, typeof adapter.device]).toEqual([[], 'string']);
});
