import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findToolchain } from '../main/drivers/vulkan/build/toolchain.ts';
import {
  builtScript,
  capturePreload,
  packageRoot,
  pageCapture,
  rendererFolder,
  windowPreload,
} from '../main/host/paths.ts';
import { hasCompiler } from '../main/host/setup/compiler.ts';
import { runInShell } from '../main/host/setup/run.ts';

const SOURCE_FOLDERS = ['main', 'renderer', 'shared'];
const BUILD_FILES = [
  'package.json',
  'package-lock.json',
  'tsconfig.json',
  'electron.vite.config.ts',
  'vite.capture.config.ts',
  'vite.page.config.ts',
  'scripts/build.ts',
];
const STAMP = join(packageRoot, 'out', 'sources.sha256');

function fingerprintSources(): string {
  const sources = SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(join(packageRoot, folder), { recursive: true, encoding: 'utf8' }).map((file) => join(folder, file)),
  );
  const hash = createHash('sha256').update(JSON.stringify([findToolchain(), hasCompiler()]));
  for (const file of [...BUILD_FILES, ...sources.sort()]) {
    const stats = statSync(join(packageRoot, file), { throwIfNoEntry: false });
    if (stats?.isFile() && !file.endsWith('.test.ts')) hash.update(`${file} ${stats.size} ${stats.mtimeMs}\n`);
  }
  return hash.digest('hex');
}

export function ensureFreshBuild(): void {
  const fingerprint = fingerprintSources();
  const outputs = [STAMP, builtScript('cli'), capturePreload, pageCapture, windowPreload, rendererFolder];
  if (outputs.every((path) => existsSync(path)) && readFileSync(STAMP, 'utf8') === fingerprint) return;
  // Standard output is `npm pack`'s, for the name of the tarball.
  console.error('Building…');
  runInShell('npm run --silent build');
  writeFileSync(STAMP, fingerprint);
}
