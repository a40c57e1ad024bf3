/** Kernelscope's own files in the desktop app, and the packages that they load. */
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative, sep } from 'node:path';
import packageJson from '../../package.json' with { type: 'json' };
import { packageRoot } from '../../main/host/paths.ts';

interface Manifest {
  readonly dependencies?: Record<string, string>;
  readonly optionalDependencies?: Record<string, string>;
}

const PLATFORM = `${process.platform}-${process.arch}`;
const DAWN_PLATFORM = process.platform === 'darwin' ? 'darwin-universal' : PLATFORM;

/** The app is its own Electron, and the others serve only an installation or a compiler. */
const UNUSED_PACKAGES = /^(electron|prebuild-install|node-addon-api|@types\/.*|@webgpu\/types)$/;
const UNUSED_FILES = [
  /\.(map|[cm]?ts)$/,
  new RegExp(`^webgpu/(build|dist/(?!${DAWN_PLATFORM}(/|$)))`),
  /^better-sqlite3\/(deps|src)$/,
  /^better-sqlite3\/build\/(?!Release(\/better_sqlite3\.node)?$)/,
  new RegExp(`^better-sqlite3/prebuilds/(?!${PLATFORM})`),
  /^koffi\/(doc|vendor)$/,
  // Electron needs glibc.
  /^@koromix\/.*\/musl_\w+$/,
];

/** electron-builder refuses a manifest that depends on `electron`, so it gets one without dependencies. */
export function stageApp(folder: string): void {
  const { name, version, description, license, type, main } = packageJson;
  const manifest = { name, version, description, license, type, main, author: 'The Kernelscope authors' };
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ ...manifest, desktopName: `${name}.desktop` }));
  for (const path of ['out', 'resources', 'LICENSE']) {
    cpSync(join(packageRoot, path), join(folder, path), { recursive: true });
  }
}

/** Without peers: the HLSL compiler's package names Vite as one. */
function collectPackages(folder: string, found: Set<string>): Set<string> {
  const file = join(folder, 'package.json');
  const { dependencies, optionalDependencies } = JSON.parse(readFileSync(file, 'utf8')) as Manifest;
  for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
    if (UNUSED_PACKAGES.test(name)) continue;
    const candidates = createRequire(file).resolve.paths(`${name}/`) ?? [];
    const place = candidates.map((modules) => join(modules, name)).find((path) => existsSync(path));
    if (!place && !optionalDependencies?.[name]) throw new Error(`${name} is not installed. Run \`npm run setup\`.`);
    if (place && !found.has(place)) collectPackages(place, found.add(place));
  }
  return found;
}

/** As they are installed, because electron-builder would rebuild the native ones for Electron instead of Node. */
export function copyPackages(appFolder: string): void {
  const modules = join(packageRoot, 'node_modules');
  for (const place of collectPackages(packageRoot, new Set())) {
    const isUsed = (path: string): boolean =>
      path !== join(place, 'node_modules') &&
      !UNUSED_FILES.some((pattern) => pattern.test(relative(modules, path).replaceAll(sep, '/')));
    cpSync(place, join(appFolder, relative(packageRoot, place)), { recursive: true, filter: isUsed });
  }
}
