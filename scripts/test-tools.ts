/** What only the tests use. None of it is on a search path, so the default adapter stays as it is. */
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../shared/errors.ts';
import { runtimeFolder } from '../main/host/paths.ts';
import { addCondaPackages, createCondaEnvironment } from '../main/host/setup/conda.ts';
import { run } from '../main/host/setup/run.ts';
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

const FROM_CONDA = ['python=3.11', 'pip', 'clang-tools=22'];
const FROM_PYPI = ['taichi==1.7.4', 'wgpu==0.33.0', 'numpy==2.4.6', 'ruff==0.17.5', 'mypy==2.4.1'];

/** Apart from the other tools, since the linter needs it while they are being installed. */
const pythonFolder = join(runtimeFolder, 'python');
const pythonReceipt = join(pythonFolder, 'packages.txt');
const pythonPackages = [...FROM_CONDA, ...FROM_PYPI].join('\n');

/** Such as `ruff` or `clang-tidy`. */
export function linter(name: string): string {
  return join(pythonFolder, 'bin', name);
}

/** Has Taichi and wgpu-py. */
export const testPython = join(pythonFolder, 'bin', 'python');

export function hasTestPython(): boolean {
  return existsSync(pythonReceipt) && readFileSync(pythonReceipt, 'utf8') === pythonPackages;
}

export function ensureTestPython(): void {
  if (hasTestPython()) return;
  if (process.platform !== 'linux' || !hasProgram('micromamba'))
    throw new UserError('The tests of Python programs, and the linters of Python and C, need Linux and micromamba.');
  console.log('Downloading Python with Taichi and wgpu-py, and the linters of Python and C…');
  rmSync(pythonFolder, { recursive: true, force: true });
  createCondaEnvironment(pythonFolder, FROM_CONDA);
  run(testPython, ['-m', 'pip', 'install', '--quiet', ...FROM_PYPI]);
  writeFileSync(pythonReceipt, pythonPackages);
}

const RUNNERS_FROM_NPM = ['jest@30.5.2', '@microsoft/jest-sarif@1.0.0-beta.0'];
const PYTEST = 'pytest==8.4.2';

/** Jest and the SARIF schema under `node_modules`, and pytest under `python`. As dependencies, every install from git would get them. */
export const runnersFolder = join(runtimeFolder, 'runners');
const runnersReceipt = join(runnersFolder, 'packages.txt');
const runnerPackages = [...RUNNERS_FROM_NPM, PYTEST].join('\n');

export function hasTestRunners(): boolean {
  return existsSync(runnersReceipt) && readFileSync(runnersReceipt, 'utf8') === runnerPackages;
}

export function ensureTestRunners(): void {
  if (hasTestRunners()) return;
  console.log('Downloading Jest, pytest and the SARIF schema…');
  rmSync(runnersFolder, { recursive: true, force: true });
  run(testPython, ['-m', 'pip', 'install', '--quiet', '--target', join(runnersFolder, 'python'), PYTEST]);
  run('npm', ['install', '--prefix', runnersFolder, '--ignore-scripts', ...RUNNERS_FROM_NPM]);
  writeFileSync(runnersReceipt, runnerPackages);
}

/** Taichi would otherwise ask its makers for a newer version, and keep compiled kernels in the user's home. */
export const TAICHI_SETTINGS = { TI_SKIP_VERSION_CHECK: 'ON', TI_OFFLINE_CACHE: '0' };
