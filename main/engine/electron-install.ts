/** Where Electron is. Importing the `electron` package would tell too, but starts a download when it is absent. */
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { packageRoot, runtimeFolder } from './paths.ts';
import { isRoot } from './system.ts';

export interface ElectronInstall {
  readonly folder: string;
  readonly executable: string;
}

export const electronPackageFolder = join(packageRoot, 'node_modules', 'electron');
export const condaElectronFolder = join(runtimeFolder, 'electron');

const EXECUTABLES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'Electron.app/Contents/MacOS/Electron',
  win32: 'electron.exe',
};

export function findElectron(): ElectronInstall | undefined {
  const chosen = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  const folders = chosen ? [resolve(chosen)] : [join(electronPackageFolder, 'dist'), condaElectronFolder];
  return folders
    .map((folder) => ({ folder, executable: join(folder, EXECUTABLES[process.platform] ?? 'electron') }))
    .find(({ executable }) => existsSync(executable));
}

/** Chromium refuses to start as root with its sandbox on. */
export function sandboxArguments(): string[] {
  return isRoot() ? ['--no-sandbox'] : [];
}
