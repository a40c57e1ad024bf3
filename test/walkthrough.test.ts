import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../main/host/paths.ts';
import { testPython } from '../scripts/test-tools.ts';
import { kernelscope, scratch } from './support.ts';
import { env, lacksTaichi } from './taichi/support.ts';

test.skipIf(lacksTaichi)(
  'each command of the walk-through prints what the manual shows',
  { timeout: 300_000 },
  async () => {
    symlinkSync(join(packageRoot, 'resources'), join(scratch, 'resources'), 'junction');
    const manual = readFileSync(join(packageRoot, 'docs/walkthrough.md'), 'utf8');
    const steps = [...manual.matchAll(/^\$ kernelscope (.*)\n([^$`]*)/gm)];
    expect(steps).toHaveLength(11);
    for (const [, command, shown] of steps) {
      const words = command.split(' ').map((word) => (word === 'python' ? testPython : word));
      const { stdout, stderr } = await kernelscope(words, words.includes(testPython) ? { env } : undefined);
      for (const part of shown.split(/[…\n]/)) expect(stdout + stderr, command).toContain(part.trim());
    }
  },
);
