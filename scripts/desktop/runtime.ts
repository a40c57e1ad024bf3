/** What the desktop app carries in place of a set-up: Node, the Vulkan loader and the `kernelscope` command. */
import { copyFileSync, cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { vulkanLoaderFolder, type ElectronInstall } from '../../main/host/electron-install.ts';
import { desktopNode } from '../../main/host/paths.ts';

const SHELL_COMMAND = `#!/bin/sh
resources=$(dirname "$(dirname "$(readlink -f "$0")")")
exec "$resources/runtime/node" "$resources/app/out/main/cli.js" "$@"
`;
const BATCH_COMMAND = '@"%~dp0..\\runtime\\node.exe" "%~dp0..\\app\\out\\main\\cli.js" %*\r\n';

/** Where nodejs.org's archives and NodeSource's packages keep it, from the executable's folder. */
const NODE_LICENSES = ['LICENSE', '../LICENSE', '../share/doc/nodejs/LICENSE'];

/** The app carries the Node that builds it, which is the one that the native modules were installed for. */
export function checkNodeIsPortable(): void {
  const isShared = Object.entries(process.config.variables).some(
    ([name, value]) => name.startsWith('node_shared') && String(value) === 'true',
  );
  if (!isShared) return;
  console.error(`${process.execPath} needs libraries that other machines lack. Build with a Node from nodejs.org.`);
  process.exit(2);
}

export function addRuntime(resources: string, electron: ElectronInstall): void {
  const runtime = join(resources, 'runtime');
  mkdirSync(runtime);
  copyFileSync(process.execPath, join(runtime, basename(desktopNode)));
  const license = NODE_LICENSES.map((path) => join(dirname(process.execPath), path)).find((path) => existsSync(path));
  if (license) copyFileSync(license, join(runtime, 'LICENSE.node'));
  else console.warn(`Node's licence is not beside ${process.execPath}. Add it before you distribute this build.`);
  copyFileSync(electron.versionFile, join(runtime, 'electron-version'));
  if (process.platform === 'linux') {
    cpSync(vulkanLoaderFolder, join(runtime, basename(vulkanLoaderFolder)), { recursive: true });
  }

  const bin = join(resources, 'bin');
  mkdirSync(bin);
  if (process.platform === 'win32') writeFileSync(join(bin, 'kernelscope.cmd'), BATCH_COMMAND);
  else writeFileSync(join(bin, 'kernelscope'), SHELL_COMMAND, { mode: 0o755 });
}
