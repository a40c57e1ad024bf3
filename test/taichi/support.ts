import { join } from 'node:path';
import { expect } from 'vitest';
import { examplesFolder, packageRoot } from '../../main/host/paths.ts';
import { hasTestPython, hasTestTools, isCi, LAVAPIPE, TAICHI_SETTINGS, testPython } from '../../scripts/test-tools.ts';
import { kernelscope, recordCommand, scratch, write } from '../support.ts';

export const lacksTaichi = !isCi && !(hasTestPython() && hasTestTools());
export const env = { ...LAVAPIPE, ...TAICHI_SETTINGS, XDG_CACHE_HOME: scratch };

export const script = (name) => join(packageRoot, 'test/taichi', `${name}.py`);
export const FIELDS_EXAMPLE = join(examplesFolder, 'taichi-fields.py');

/** The source starts on line 2. */
export const taichiProgram = (source) =>
  write('.py', `import numpy as np, taichi as ti; ti.init(arch=ti.vulkan)\n${source.replace(/^\n/, '')}`);

export async function recordPython(args, variables = {}) {
  const recorded = await recordCommand([testPython, ...args], [], { env: { ...env, ...variables } });
  expect(recorded.status, recorded.stderr).toBe(0);
  return recorded;
}

/** The JSON of a command, on the driver that recorded. */
export async function onLavapipe(...args) {
  const { status, stdout, stderr } = await kernelscope([...args, '--json'], { env });
  expect([0, 1, 3], stderr).toContain(status);
  return { status, ...JSON.parse(stdout) };
}

export const alarms = ({ findings }) => findings.filter(({ severity }) => severity !== 'note');
