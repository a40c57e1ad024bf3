// Compiles the programs and kernels of test/vulkan, and runs them on lavapipe.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../main/host/paths.ts';
import { hasTestTools, isCi, LAVAPIPE } from '../scripts/test-tools.ts';
import { recordCommand, scratch, start } from './support.ts';
import { compileC, compileKernel, libraries } from './vulkan/compile.ts';

export const canRunVulkan = isCi || hasTestTools();

const sources = join(packageRoot, 'test', 'vulkan');

export function vulkanProgram(name) {
  for (const file of readdirSync(join(sources, 'kernels'))) compileKernel(join(sources, 'kernels', file), scratch);
  return compileC(join(sources, `${name}.c`), scratch);
}

function layerFolder(name, library_path) {
  const layer = {
    name,
    library_path,
    type: 'GLOBAL',
    api_version: '1.4.0',
    implementation_version: '1',
    description: name,
  };
  writeFileSync(join(scratch, `${name}.json`), JSON.stringify({ file_format_version: '1.1.2', layer }));
  return join(scratch, `${name}.json`);
}

/** The variables that make lavapipe look like a discrete GPU. */
export function disguised() {
  const name = 'VK_LAYER_TEST_disguise';
  const library = compileC(join(sources, 'disguise.c'), scratch, '-shared', '-fPIC');
  return { VK_LAYER_PATH: layerFolder(name, library), VK_INSTANCE_LAYERS: name, DISGUISED: '1' };
}

/** Khronos's layer then prints what it finds, hazards too, on standard output. */
export function validated() {
  const name = 'VK_LAYER_KHRONOS_validation';
  return {
    VK_LAYER_PATH: layerFolder(name, join(libraries, 'libVkLayer_khronos_validation.so')),
    VK_INSTANCE_LAYERS: name,
    VK_KHRONOS_VALIDATION_VALIDATE_SYNC: 'true',
    VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC: 'true',
  };
}

export const runVulkan = (name, args = [], env = {}) =>
  start(vulkanProgram(name), args, { env: { ...LAVAPIPE, ...env } }).ended;

export const recordVulkan = (name, args = [], flags = [], env = {}) =>
  recordCommand([vulkanProgram(name), ...args], flags, { env: { ...LAVAPIPE, ...env } });
