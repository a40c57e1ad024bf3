/** electron-builder's configuration. Each platform's app is built on that platform, whose Node it carries. */
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Configuration } from 'electron-builder';
import type { ElectronInstall } from '../../main/host/electron-install.ts';
import { iconFile } from '../../main/host/paths.ts';
import { copyPackages } from './app-files.ts';
import { addRuntime } from './runtime.ts';

export const TRACE_TYPE = { ext: 'ktrace', name: 'Kernelscope trace', mimeType: 'application/x-kernelscope-trace' };
export const LINUX_EXECUTABLE = 'kernelscope-desktop';

/** conda-forge's Electron has a link into the machine that built it. */
function removeBrokenLinks(folder: string): void {
  for (const name of readdirSync(folder)) {
    if (!existsSync(join(folder, name))) rmSync(join(folder, name), { force: true });
  }
}

export function builderConfiguration(electron: ElectronInstall, output: string): Configuration {
  return {
    appId: 'org.kernelscope.app',
    productName: 'Kernelscope',
    directories: { output },
    files: ['out', 'resources', 'LICENSE', '!out/sources.sha256'],
    icon: iconFile,
    electronDist: electron.folder,
    electronVersion: readFileSync(electron.versionFile, 'utf8').trim().replace(/^v/, ''),
    electronLanguages: ['en', 'en-US'],
    // Nearly everything is read by the engine, and Node cannot see into an archive.
    asar: false,
    // Tells electron-builder to leave the packages to `afterPack`, which runs before signing.
    beforeBuild: async () => false,
    async afterPack({ appOutDir, packager }) {
      const resources = packager.getResourcesDir(appOutDir);
      rmSync(join(resources, 'default_app.asar'), { force: true });
      removeBrokenLinks(appOutDir);
      copyPackages(join(resources, 'app'));
      addRuntime(resources, electron);
    },
    fileAssociations: [{ ...TRACE_TYPE, description: TRACE_TYPE.name, role: 'Editor' }],
    // Its other Linux targets download their tools; linux.ts uses the system's.
    linux: { target: 'dir', executableName: LINUX_EXECUTABLE },
    mac: { target: 'dmg', category: 'public.app-category.developer-tools' },
    win: { target: 'nsis' },
    // electron-builder registers file types only for the whole machine.
    nsis: { perMachine: true, oneClick: false },
  };
}
