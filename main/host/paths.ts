import { existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import envPaths from 'env-paths';
import { messageOf, UserError } from '../../shared/errors.ts';

/** Searched for, because this code sits at one depth in the source and at others in the bundles. */
function findPackageRoot(folder: string): string {
  if (existsSync(join(folder, 'package.json'))) return folder;
  if (dirname(folder) === folder) throw new Error("Kernelscope's package.json is missing.");
  return findPackageRoot(dirname(folder));
}

export const packageRoot = findPackageRoot(dirname(fileURLToPath(import.meta.url)));
export const capturePreload = join(packageRoot, 'out', 'capture', 'preload.cjs');
export const pageCapture = join(packageRoot, 'out', 'page', 'capture.js');
export const windowPreload = join(packageRoot, 'out', 'preload', 'preload.cjs');
export const rendererFolder = join(packageRoot, 'out', 'renderer');
export const examplesFolder = join(packageRoot, 'resources', 'examples');
export const iconFile = join(packageRoot, 'resources', 'icon.png');

const desktopRuntime = join(packageRoot, '..', 'runtime');
/** The Node that the desktop app carries for its engine. */
export const desktopNode = join(desktopRuntime, process.platform === 'win32' ? 'node.exe' : 'node');

function findInstallation(): 'checkout' | 'package' | 'desktop' {
  if (existsSync(join(packageRoot, 'scripts', 'setup.ts'))) return 'checkout';
  return existsSync(desktopNode) ? 'desktop' : 'package';
}

export const installation = findInstallation();
/** What the set-up fetches or derives. An installed package's own folder may be read-only. */
export const runtimeFolder = {
  checkout: join(packageRoot, '.runtime'),
  package: join(dataFolder(), 'runtime'),
  desktop: desktopRuntime,
}[installation];
/** The command that fetches what is missing. */
export const setupCommand =
  installation === 'checkout' ? `npm run setup --prefix "${packageRoot}"` : 'kernelscope setup';

export function builtScript(name: string): string {
  return join(packageRoot, 'out', 'main', `${name}.js`);
}

/** Holds recordings and settings. It may not exist yet. */
export function dataFolder(): string {
  return resolve(process.env.KERNELSCOPE_HOME || envPaths('kernelscope', { suffix: '' }).data);
}

export function recordingsFolder(): string {
  return join(dataFolder(), 'traces');
}

export function makeTemporaryFolder(): string {
  try {
    return mkdtempSync(resolve(tmpdir(), 'kernelscope-'));
  } catch (error) {
    throw new UserError(`Cannot make a working folder in ${tmpdir()} (TMPDIR chooses it): ${messageOf(error)}`);
  }
}
