/** Where Electron is. Importing the `electron` package would tell too, but starts a download when it is absent. */
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { installation, packageRoot, runtimeFolder } from './paths.ts';
import { isRoot } from './system.ts';

export interface ElectronInstall {
  readonly folder: string;
  readonly executable: string;
  readonly versionFile: string;
  /** What makes the executable run Kernelscope. */
  readonly appArguments: readonly string[];
}

export const fetchedElectronFolder = join(runtimeFolder, 'electron');
export const VULKAN_LOADER = 'libvulkan.so.1';
/** Holds Electron's loader alone: the rest of Electron's folder would shadow the program's own EGL and FFmpeg. */
export const vulkanLoaderFolder = join(runtimeFolder, 'vulkan-loader');

const EXECUTABLES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'Electron.app/Contents/MacOS/Electron',
  win32: 'electron.exe',
};
const DESKTOP_EXECUTABLES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'MacOS/Kernelscope',
  win32: 'Kernelscope.exe',
};

export function findElectron(): ElectronInstall | undefined {
  if (installation === 'desktop') return desktopElectron();
  const chosen = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  const folders = chosen
    ? [resolve(chosen)]
    : [join(packageRoot, 'node_modules', 'electron', 'dist'), fetchedElectronFolder];
  return folders
    .map((folder) => ({
      folder,
      executable: join(folder, EXECUTABLES[process.platform] ?? 'electron'),
      versionFile: join(folder, 'version'),
      appArguments: [packageRoot],
    }))
    .find(({ executable }) => existsSync(executable));
}

function desktopElectron(): ElectronInstall {
  const folder = dirname(dirname(packageRoot));
  return {
    folder,
    executable: join(folder, DESKTOP_EXECUTABLES[process.platform] ?? 'kernelscope-desktop'),
    versionFile: join(runtimeFolder, 'electron-version'),
    appArguments: [],
  };
}

/** Chromium refuses to start as root with its sandbox on. */
export function sandboxArguments(): string[] {
  return isRoot() ? ['--no-sandbox'] : [];
}
