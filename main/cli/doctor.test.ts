import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { builtScript } from '../host/paths.ts';

function doctor(args: string[], variables = {}) {
  const env = { ...process.env, ...variables };
  return spawnSync(process.execPath, [builtScript('cli'), 'doctor', ...args], { env, encoding: 'utf8' });
}

test('a set-up checkout can record', () => {
  const { status, stdout } = doctor(['--json']);
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    node: { version: process.versions.node },
    adapter: { device: expect.any(String), software: expect.any(Boolean) },
    electron: { version: expect.stringMatching(/\d+\.\d+/) },
    dataFolder: process.env.KERNELSCOPE_HOME,
  });
});

describe.runIf(process.platform === 'linux')('on Linux', () => {
  test('a missing window is named with its fix, and is not a failure', () => {
    const { status, stdout } = doctor([], { DISPLAY: '', WAYLAND_DISPLAY: '' });
    expect(status).toBe(0);
    expect(stdout).toContain('There is no display.\n  Fix: kernelscope serve');
  });

  test('a broken choice of driver is a failure', () => {
    const { status, stdout } = doctor(['--json'], { VK_DRIVER_FILES: '/no/such/driver.json' });
    expect(status).toBe(2);
    expect(JSON.parse(stdout).problems).toContainEqual({
      prevents: 'recording',
      message: 'There is no WebGPU adapter with the driver that VK_DRIVER_FILES names.',
      fix: 'unset VK_DRIVER_FILES',
    });
  });
});
