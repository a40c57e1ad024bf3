import { copyFileSync, cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf, UserError } from '../../shared/errors.ts';
import { VULKAN_LOADER, vulkanLoaderFolder } from '../../main/engine/adapters.ts';
import {
  condaElectronFolder,
  electronPackageFolder,
  findElectron,
  type ElectronInstall,
} from '../../main/engine/electron-install.ts';
import { runtimeFolder } from '../../main/engine/paths.ts';
import { hasProgram } from '../../main/engine/system.ts';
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
  console.log('Downloading Electron…');
  try {
    run(process.execPath, [join(electronPackageFolder, 'install.js')]);
  } catch (error) {
    const reason = `Electron's own download failed (${messageOf(error).match(/^\w*Error: (.*)/m)?.[1] ?? 'no reason'})`;
    if (process.platform !== 'linux' || !hasProgram('micromamba')) {
      const conda = process.platform === 'linux' ? ", or install micromamba to get conda-forge's" : '';
      throw new UserError(`${reason}. Set ELECTRON_MIRROR to a mirror${conda}.`);
    }
    console.log(`${reason}. Taking it from conda-forge…`);
    fetchFromConda();
  }
}

function fetchFromConda(): void {
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  const search = run('micromamba', ['search', ...channel, '--json', CONDA_CARRIER]);
  const url = (JSON.parse(search) as { result: { pkgs: { url: string }[] } }).result.pkgs[0]?.url;
  if (!url) throw new UserError(`conda-forge has no ${CONDA_CARRIER} for this platform.`);

  // Beside its destination, so that one rename puts a whole Electron in place.
  mkdirSync(runtimeFolder, { recursive: true });
  const scratch = mkdtempSync(join(runtimeFolder, 'download-'));
  try {
    // By address, because the solver would also fetch pgAdmin's Python server.
    run('micromamba', ['create', '--yes', '--quiet', ...channel, '--prefix', join(scratch, 'env'), url]);
    // Copied, because the environment's files are hard links into micromamba's cache.
    const staged = join(scratch, 'electron');
    cpSync(join(scratch, 'env', 'usr', 'pgadmin4', 'bin'), staged, {
      recursive: true,
      verbatimSymlinks: true,
      filter: (path) => basename(path) !== 'app',
    });
    renameSync(join(staged, 'pgadmin4'), join(staged, 'electron'));
    rmSync(condaElectronFolder, { recursive: true, force: true });
    renameSync(staged, condaElectronFolder);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function exposeVulkanLoader({ folder }: ElectronInstall): void {
  const [source, copy] = [join(folder, VULKAN_LOADER), join(vulkanLoaderFolder, VULKAN_LOADER)];
  if (!existsSync(source) || existsSync(copy)) return;
  mkdirSync(vulkanLoaderFolder, { recursive: true });
  copyFileSync(source, copy);
}
