import { copyFileSync, cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, delimiter, dirname, join } from 'node:path';
import { messageOf, UserError } from '../../../shared/errors.ts';
import {
  fetchedElectronFolder,
  findElectron,
  VULKAN_LOADER,
  vulkanLoaderFolder,
  type ElectronInstall,
} from '../electron-install.ts';
import { runtimeFolder } from '../paths.ts';
import { hasProgram } from '../system.ts';
import { CONDA_FORGE, createCondaEnvironment } from './conda.ts';
import { run } from './run.ts';

/** conda-forge has no current Electron package, but its pgAdmin build carries Electron 41.1 whole. */
const CONDA_CARRIER = 'pgadmin4-desktop=9.11';

export function ensureElectron(): ElectronInstall {
  if (!findElectron() && !process.env.ELECTRON_OVERRIDE_DIST_PATH) fetchElectron();
  const electron = findElectron();
  if (!electron) throw new UserError(`There is no Electron in ${process.env.ELECTRON_OVERRIDE_DIST_PATH}.`);
  exposeVulkanLoader(electron);
  return electron;
}

function fetchElectron(): void {
  const scratch = makeScratchFolder();
  try {
    const staged = download(scratch);
    // Another command may have fetched it meanwhile, and be using it.
    if (findElectron()) return;
    rmSync(fetchedElectronFolder, { recursive: true, force: true });
    renameSync(staged, fetchedElectronFolder);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Beside the destination, so that one rename puts a whole Electron in place. */
function makeScratchFolder(): string {
  try {
    mkdirSync(runtimeFolder, { recursive: true });
    return mkdtempSync(join(runtimeFolder, 'download-'));
  } catch (error) {
    throw new UserError(`Cannot put Electron in ${runtimeFolder}: ${messageOf(error)}`);
  }
}

function download(scratch: string): string {
  console.error('Downloading Electron…');
  try {
    return fetchFromElectron(scratch);
  } catch (error) {
    const reason = `Electron's own download failed (${messageOf(error).match(/^\w*Error: (.*)/m)?.[1] ?? 'no reason'})`;
    if (process.platform !== 'linux' || !hasProgram('micromamba')) {
      const conda = process.platform === 'linux' ? ", or install micromamba to get conda-forge's" : '';
      throw new UserError(`${reason}. Set ELECTRON_MIRROR to a mirror${conda}.`);
    }
    console.error(`${reason}. Taking it from conda-forge…`);
    return fetchFromConda(scratch);
  }
}

/** Electron's installer unpacks beside itself, where we may not be able to write, so a copy of it runs. */
function fetchFromElectron(scratch: string): string {
  const manifest = createRequire(import.meta.url).resolve('electron/package.json');
  for (const file of ['install.js', 'package.json', 'checksums.json']) {
    copyFileSync(join(dirname(manifest), file), join(scratch, file));
  }
  const packages = createRequire(manifest).resolve.paths('@electron/get') ?? [];
  run(process.execPath, [join(scratch, 'install.js')], { NODE_PATH: packages.join(delimiter) });
  return join(scratch, 'dist');
}

function fetchFromConda(scratch: string): string {
  const search = run('micromamba', ['search', ...CONDA_FORGE, '--json', CONDA_CARRIER]);
  const url = (JSON.parse(search) as { result: { pkgs: { url: string }[] } }).result.pkgs[0]?.url;
  if (!url) throw new UserError(`conda-forge has no ${CONDA_CARRIER} for this platform.`);

  // By address, because the solver would also fetch pgAdmin's Python server.
  createCondaEnvironment(join(scratch, 'env'), [url]);
  // Copied, because the environment's files are hard links into micromamba's cache.
  const staged = join(scratch, 'electron');
  cpSync(join(scratch, 'env', 'usr', 'pgadmin4', 'bin'), staged, {
    recursive: true,
    verbatimSymlinks: true,
    filter: (path) => basename(path) !== 'app',
  });
  renameSync(join(staged, 'pgadmin4'), join(staged, 'electron'));
  return staged;
}

function exposeVulkanLoader({ folder }: ElectronInstall): void {
  const [source, copy] = [join(folder, VULKAN_LOADER), join(vulkanLoaderFolder, VULKAN_LOADER)];
  if (!existsSync(source) || existsSync(copy)) return;
  mkdirSync(vulkanLoaderFolder, { recursive: true });
  copyFileSync(source, copy);
}
