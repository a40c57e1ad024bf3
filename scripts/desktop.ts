/** Builds the desktop app for this platform, into dist/ or `--out FOLDER`. With `--unpacked`, no installer. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'electron-builder';
import { packageRoot } from '../main/host/paths.ts';
import { ensureElectron } from '../main/host/setup/electron.ts';
import { stageApp } from './desktop/app-files.ts';
import { builderConfiguration } from './desktop/configuration.ts';
import { packageForLinux } from './desktop/linux.ts';
import { checkNodeIsPortable } from './desktop/runtime.ts';

const { values } = parseArgs({ options: { out: { type: 'string' }, unpacked: { type: 'boolean' } } });
const output = resolve(values.out ?? join(packageRoot, 'dist'));

checkNodeIsPortable();
const projectDir = mkdtempSync(join(tmpdir(), 'kernelscope-desktop-'));
try {
  stageApp(projectDir);
  const config = builderConfiguration(ensureElectron(), output);
  await build({ projectDir, config, dir: values.unpacked, publish: 'never' });
  if (process.platform === 'linux' && !values.unpacked) packageForLinux(output);
} finally {
  rmSync(projectDir, { recursive: true, force: true });
}
