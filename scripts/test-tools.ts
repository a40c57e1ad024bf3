/** NVRTC and lavapipe, which only the tests use. Neither is on a search path, so the default adapter stays as it is. */
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../shared/errors.ts';
import { runtimeFolder } from '../main/host/paths.ts';
import { createCondaEnvironment } from '../main/host/setup/conda.ts';
import { hasProgram } from '../main/host/system.ts';

const PACKAGES = ['cuda-nvrtc=13', 'mesa-lavapipe>=26.2'];

export const testToolsFolder = join(runtimeFolder, 'test-tools');
const manifest = join(testToolsFolder, 'lavapipe.json');

/** Selects an adapter that has f16. */
export const LAVAPIPE = { VK_DRIVER_FILES: manifest, VK_ICD_FILENAMES: manifest };

export const isCi = Boolean(process.env.CI);

/** The manifest is written last, so an interrupted installation has none. */
export function hasTestTools(): boolean {
  return existsSync(manifest);
}

export function ensureTestTools(): void {
  if (hasTestTools()) return;
  if (process.platform !== 'linux' || !hasProgram('micromamba'))
    throw new UserError('The tests of generated CUDA and of f16 need Linux and micromamba, to get NVRTC and lavapipe.');
  console.log('Downloading NVRTC and lavapipe…');
  rmSync(testToolsFolder, { recursive: true, force: true });
  createCondaEnvironment(testToolsFolder, PACKAGES);
  // The package's own manifest has an absolute path, which breaks when the checkout is moved.
  const driver = { api_version: '1.4.0', library_path: './lib/libvulkan_lvp.so' };
  writeFileSync(manifest, JSON.stringify({ file_format_version: '1.0.0', ICD: driver }));
}
