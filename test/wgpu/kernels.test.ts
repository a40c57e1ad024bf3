import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { alarms, lacksTaichi, onLavapipe, recordPython } from '../taichi/support.ts';

const PROGRAM = join(import.meta.dirname, 'kernels.py');

describe.skipIf(lacksTaichi)('a wgpu-py program', () => {
  test('replays bit for bit on the driver and the CPU, and is checked whole', async () => {
    const { trace, stdout, launches } = await recordPython([PROGRAM]);
    expect(stdout).toBe('sums True\nproduct True\n');
    expect((await launches()).map(({ kernel }) => kernel)).toEqual(['scan', 'scan', 'spread', 'product']);
    for (const backend of ['vulkan', 'cpu'])
      expect((await onLavapipe('compare', trace, '--sync', 'recorded', '--backend', backend)).summary).toMatch(
        /agree in 4 launches .* bit for bit\.$/,
      );
    // wgpu leaves bounds to the device, which it makes robust, and `select` discards these reads.
    const { status, findings } = await onLavapipe('check', trace);
    expect([status, ...findings.map(({ kind, severity }) => `${severity} ${kind}`)]).toEqual([
      0,
      ...Array(2).fill('note out-of-bounds'),
    ]);
  });

  test('that counts on zeroed workgroup memory is told that it has none', async () => {
    const { trace } = await recordPython([PROGRAM, '--trusting']);
    expect(alarms(await onLavapipe('check', trace))).toMatchObject([{ kind: 'uninitialized-read', kernel: 'scan' }]);
  });
});
