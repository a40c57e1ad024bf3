/** What only the tests use. None of it is on a search path, so the default adapter stays as it is. */
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../shared/errors.ts';
import { runtimeFolder } from '../main/host/paths.ts';
import { addCondaPackages, createCondaEnvironment } from '../main/host/setup/conda.ts';
import { hasProgram } from '../main/host/system.ts';

const PACKAGES = [
  'cuda-nvrtc=13',
  'mesa-lavapipe>=26.2',
  'shaderc',
  'spirv-tools',
  'libvulkan-headers',
  'libvulkan-loader',
  'vulkan-validation-layers',
];

export const testToolsFolder = join(runtimeFolder, 'test-tools');
const manifest = join(testToolsFolder, 'lavapipe.json');
/** Written last, so an interrupted installation has none. */
const receipt = join(testToolsFolder, 'packages.txt');

/** Selects an adapter that has f16. */
export const LAVAPIPE = { VK_DRIVER_FILES: manifest, VK_ICD_FILENAMES: manifest };

export const isCi = Boolean(process.env.CI);

/** Such as `glslc` or `spirv-as`. */
export function testProgram(name: string): string {
  return join(testToolsFolder, 'bin', name);
}

export function hasTestTools(): boolean {
  return existsSync(receipt) && readFileSync(receipt, 'utf8') === PACKAGES.join('\n');
}

export function ensureTestTools(): void {
  if (hasTestTools()) return;
  if (process.platform !== 'linux' || !hasProgram('micromamba'))
    throw new UserError('The tests of CUDA, Vulkan, SPIR-V and f16 need Linux and micromamba, to get their tools.');
  console.log('Downloading NVRTC, lavapipe and the Vulkan tools…');
  if (existsSync(manifest)) addCondaPackages(testToolsFolder, PACKAGES);
  else {
    rmSync(testToolsFolder, { recursive: true, force: true });
    createCondaEnvironment(testToolsFolder, PACKAGES);
  }
  // The package's own manifest has an absolute path, which breaks when the checkout is moved.
  const driver = { api_version: '1.4.0', library_path: './lib/libvulkan_lvp.so' };
  writeFileSync(manifest, JSON.stringify({ file_format_version: '1.0.0', ICD: driver }));
  writeFileSync(receipt, PACKAGES.join('\n'));
}
