// An installed package on a machine without a GPU, before any `kernelscope setup`.
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findElectron } from '../main/host/electron-install.ts';
import { packageRoot } from '../main/host/paths.ts';
import { example, scratchFile, start } from './support.ts';

/** `installer` stands in for Electron's, which downloads it. */
function install(installer) {
  const root = scratchFile(' package');
  const [modules, home] = [join(root, 'node_modules'), join(root, 'home')];
  for (const part of ['package.json', 'out']) cpSync(join(packageRoot, part), join(root, part), { recursive: true });
  mkdirSync(join(modules, 'electron'), { recursive: true });
  for (const name of readdirSync(join(packageRoot, 'node_modules')).filter((name) => name !== 'electron'))
    symlinkSync(join(packageRoot, 'node_modules', name), join(modules, name));
  for (const [name, text] of Object.entries({ 'install.js': installer, 'package.json': '{}', 'checksums.json': '{}' }))
    writeFileSync(join(modules, 'electron', name), text);
  const env = {
    KERNELSCOPE_HOME: home,
    // Without micromamba, and blind to the machine's own drivers.
    PATH: home,
    VK_LOADER_DRIVERS_SELECT: 'vk_swiftshader_icd*',
    VK_ICD_FILENAMES: undefined,
    VK_DRIVER_FILES: undefined,
    LD_LIBRARY_PATH: undefined,
    ELECTRON_OVERRIDE_DIST_PATH: undefined,
  };
  return {
    run: (...args) => start(process.execPath, [join(root, 'out/main/cli.js'), ...args], { env }).ended,
    hasElectron: () => existsSync(join(home, 'runtime/electron')),
  };
}

describe.runIf(process.platform === 'linux')('without a driver', () => {
  const working = `require('fs').symlinkSync(${JSON.stringify(findElectron()?.folder)}, __dirname + '/dist');`;
  const program = ['--', process.execPath, example('prefix-sum')];

  test('record and replay fetch one, and doctor does not', async () => {
    const [recorder, replayer, trace] = [install(working), install(working), scratchFile('.ktrace')];
    expect([(await recorder.run('doctor')).status, recorder.hasElectron()]).toEqual([2, false]);
    const recorded = await recorder.run('record', '--json', '-o', trace, ...program);
    expect(recorded.status, recorded.stderr).toBe(0);
    expect(JSON.parse(recorded.stdout).runs).toMatchObject([{ launches: 10, complete: true }]);
    expect(JSON.parse((await replayer.run('replay', '--json', trace)).stdout).matchesRecording).toBe(true);
  });

  test('a failed download is named, and the program is not started', async () => {
    const trace = scratchFile('.ktrace');
    const { status, stderr } = await install("throw new Error('offline')").run('record', '-o', trace, ...program);
    expect([status, existsSync(trace)]).toEqual([2, false]);
    expect(stderr).toMatch(/no usable Vulkan driver.*offline.*ELECTRON_MIRROR/);
  });
});
