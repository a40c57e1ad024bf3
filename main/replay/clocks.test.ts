import { afterEach, expect, test, vi } from 'vitest';
import { Clocks } from './clocks.ts';

afterEach(() => vi.restoreAllMocks());

/** A GPU that is five times slower after idling, until it has worked for 350 ms. */
function idlingGpu() {
  const gpu = { now: 1e6, busyMs: 0, fullSpeedMs: 4 };
  vi.spyOn(performance, 'now').mockImplementation(() => gpu.now);
  const clocks = new Clocks(async () => {
    const ms = gpu.fullSpeedMs * (gpu.busyMs < 350 ? 5 : 1);
    gpu.now += ms;
    gpu.busyMs += ms;
  });
  const raise = async () => {
    const start = gpu.now;
    await clocks.raise();
    return gpu.now - start;
  };
  return { gpu, raise };
}

test('timed work waits until the GPU is at full speed, and no longer', async () => {
  const { gpu, raise } = idlingGpu();
  await raise();
  expect(gpu.busyMs).toBeGreaterThan(350);
  expect(await raise()).toBe(4);
  Object.assign(gpu, { now: gpu.now + 5000, busyMs: 0 });
  expect(await raise()).toBe(18 * 20 + 4);
});

test('a GPU that stays slow is waited for once', async () => {
  const { gpu, raise } = idlingGpu();
  await raise();
  gpu.fullSpeedMs = 8;
  expect([await raise(), await raise()]).toEqual([2000, 8]);
});
