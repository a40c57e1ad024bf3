/** What Kernelscope needs from the operating system, for `doctor` and the set-up scripts. */
import { spawnSync } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { messageOf } from '../../shared/errors.ts';
import { packageRoot } from './paths.ts';

export interface SystemPackages {
  readonly description: string;
  /** In the syntax of `apt-get satisfy`. */
  readonly apt: string;
}

export const WINDOW_LIBRARIES: SystemPackages = {
  description: 'GTK 3, NSS, ALSA and GBM',
  // Debian 13 and Ubuntu 24.04 have the t64 names. The rest of what Electron links comes with GTK.
  apt: 'libgtk-3-0t64 | libgtk-3-0, libasound2t64 | libasound2, libnss3, libgbm1, libudev1',
};
export const VIRTUAL_DISPLAY: SystemPackages = { description: 'Xvfb and xauth', apt: 'xvfb, xauth' };
export const BROWSER: SystemPackages = { description: 'Chromium', apt: 'chromium' };
export const COMPILER: SystemPackages = { description: 'g++, make and Python 3', apt: 'g++, make, python3' };

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

export function hasProgram(name: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, name), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

export function missingLibraries(executable: string): string[] {
  if (process.platform !== 'linux') return [];
  const listing = spawnSync('ldd', [executable], { encoding: 'utf8' }).stdout ?? '';
  return [...new Set(listing.match(/\S+(?= => not found)/g))];
}

/** A shell command, or undefined on a system whose package names we do not know. */
export function installCommand(needs: readonly SystemPackages[]): string | undefined {
  if (!hasProgram('apt-get')) return undefined;
  const apt = isRoot() ? 'apt-get' : 'sudo apt-get';
  return `${apt} update && ${apt} satisfy -y --no-install-recommends '${needs.map((need) => need.apt).join(', ')}'`;
}

export function installAdvice(needs: readonly SystemPackages[]): string {
  return installCommand(needs) ?? `install ${needs.map((need) => need.description).join('; ')}`;
}

/** Why SQLite's addon does not load, if it does not. Tried in a child, since one built for another Node can crash. */
export function sqliteFailure(): string | undefined {
  const script = `try { require('better-sqlite3')(':memory:') } catch (error) { console.log(error.message); process.exit(1) }`;
  const { status, signal, stdout, error } = spawnSync(process.execPath, ['-e', script], {
    cwd: packageRoot,
    encoding: 'utf8',
  });
  if (status === 0) return undefined;
  return error ? messageOf(error) : (signal ?? stdout.trim().replace(/\s+/g, ' ').split('. ')[0]);
}

/** For a process that streams through a trace, where V8's default keeps tens of megabytes more for little speed. */
export const SMALL_YOUNG_HEAP = '--max-semi-space-size=4';
