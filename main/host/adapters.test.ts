import { readdirSync } from 'node:fs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { vulkanLoaderFolder } from './electron-install.ts';

/** A fresh copy, because the module remembers its answer. */
async function adaptersWith(variables: Record<string, string>) {
  for (const name of ['VK_ICD_FILENAMES', 'VK_DRIVER_FILES']) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  vi.resetModules();
  return import('./adapters.ts');
}

afterEach(() => void vi.unstubAllEnvs());

test('a child process gets an adapter without any help from the user', async () => {
  const { gpuEnvironment, probeAdapters } = await adaptersWith({});
  const { chosen, adapters } = await probeAdapters(await gpuEnvironment());
  expect(chosen?.device).toBeTruthy();
  expect(adapters).not.toEqual([]);
  expect(gpuEnvironment()).toBe(gpuEnvironment());
});

test('a probe that dies is a report, not an error', async () => {
  const { probeAdapters } = await adaptersWith({});
  expect(await probeAdapters({ NODE_OPTIONS: '--require ./no-such-module.cjs' })).toEqual({
    adapters: [],
    chosen: null,
    failure: expect.stringContaining('no-such-module'),
  });
});

describe.runIf(process.platform === 'linux')('on Linux', () => {
  test('a machine without a driver gets SwiftShader, and is told that it is software', async () => {
    const { gpuEnvironment, probeAdapters } = await adaptersWith({ VK_LOADER_DRIVERS_SELECT: 'vk_swiftshader_icd*' });
    const { chosen } = await probeAdapters(await gpuEnvironment());
    expect(chosen).toMatchObject({ description: expect.stringContaining('SwiftShader'), software: true });
  });

  test.each(['VK_ICD_FILENAMES', 'VK_DRIVER_FILES'])('the driver in %s is kept, even a broken one', async (name) => {
    const { gpuEnvironment, probeAdapters } = await adaptersWith({ [name]: '/no/such/driver.json' });
    const environment = await gpuEnvironment();
    expect(environment).not.toHaveProperty('VK_ICD_FILENAMES');
    expect((await probeAdapters(environment)).chosen).toBeNull();
  });

  test('a machine without Electron can still be examined', async () => {
    const { presentGpuEnvironment } = await adaptersWith({ ELECTRON_OVERRIDE_DIST_PATH: '/no/such/folder' });
    expect(await presentGpuEnvironment()).not.toHaveProperty('VK_ICD_FILENAMES');
  });

  test("of Electron's libraries, a recorded program sees only the Vulkan loader", () => {
    expect(readdirSync(vulkanLoaderFolder)).toEqual(['libvulkan.so.1']);
  });
});
