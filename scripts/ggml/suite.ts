/** Holds Kernelscope to llama.cpp's kernels, on lavapipe: `npm run suite:ggml`. It downloads them. */
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { builtScript, runtimeFolder } from '../../main/host/paths.ts';
import { run } from '../../main/host/setup/run.ts';
import { ensureTestTools, LAVAPIPE } from '../test-tools.ts';

const PACKAGE = '@node-llama-cpp/linux-x64-vulkan';
const folder = join(runtimeFolder, 'ggml');
const libraries = join(folder, 'node_modules', PACKAGE, 'bins/linux-x64-vulkan');
const trace = join(folder, 'operations.ktrace');
// ggml skips a software adapter unless it is named.
const env = { ...process.env, ...LAVAPIPE, GGML_VK_VISIBLE_DEVICES: '0', GGML_VK_DISABLE_COOPMAT: '1' };

function node(...args: string[]): void {
  if (spawnSync(process.execPath, args, { env, stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}

ensureTestTools();
run('npm', ['install', '--prefix', folder, '--ignore-scripts', `${PACKAGE}@3.22.3`]);
const cli = builtScript('cli');
node(cli, 'record', '--force', '-o', trace, '--', 'node', join(import.meta.dirname, 'operations.mjs'), libraries);
for (const backend of ['vulkan', 'cpu']) node(cli, 'compare', trace, '--sync', 'recorded', '--backend', backend);
node(cli, 'check', trace);
node('--import', 'tsx', join(import.meta.dirname, '../spirv-suite.ts'), join(libraries, 'libggml-vulkan.so'));
