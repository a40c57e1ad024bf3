import { spawnSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { driverVariable, presentGpuEnvironment, probeAdapters, type AdapterReport } from '../host/adapters.ts';
import { findElectron, type ElectronInstall } from '../host/electron-install.ts';
import { dataFolder, packageRoot, setupCommand } from '../host/paths.ts';
import {
  hasDisplay,
  installAdvice,
  isRoot,
  missingLibraries,
  sqliteFailure,
  WINDOW_LIBRARIES,
} from '../host/system.ts';
import { APIS } from '../drivers/drivers.ts';
import { LANGUAGES } from '../languages/languages.ts';

export interface Problem {
  /** Without the window there is still `serve`. */
  readonly prevents: 'recording' | 'window' | `${string} tests` | `${string} recording`;
  readonly message: string;
  readonly fix: string;
}

export interface DoctorReport {
  readonly node: { readonly version: string; readonly path: string };
  readonly adapters: AdapterReport['adapters'];
  /** The one that a recorded program gets unless it asks for another. */
  readonly adapter: AdapterReport['chosen'];
  /** What Kernelscope adds to a recorded program's environment to give it that adapter. */
  readonly environment: Record<string, string>;
  readonly electron: { readonly version: string; readonly path: string } | null;
  readonly display: boolean;
  readonly dataFolder: string;
  readonly problems: readonly Problem[];
}

export async function examineMachine(): Promise<DoctorReport> {
  const environment = await presentGpuEnvironment();
  const probe = await probeAdapters(environment);
  const electron = findElectron();
  return {
    node: { version: process.versions.node, path: process.execPath },
    adapters: probe.adapters,
    adapter: probe.chosen,
    environment,
    electron: electron
      ? { version: readFileSync(electron.versionFile, 'utf8').trim(), path: electron.executable }
      : null,
    display: hasDisplay(),
    dataFolder: dataFolder(),
    problems: [
      ...recordingProblems(probe),
      ...recorderProblems(),
      ...windowProblems(electron),
      ...(await compilerProblems()),
    ],
  };
}

function* recordingProblems({ chosen, failure }: AdapterReport): Generator<Problem> {
  const sqlite = sqliteFailure();
  if (sqlite) yield { prevents: 'recording', message: `SQLite does not load: ${sqlite}.`, fix: setupCommand };
  if (chosen) return;

  const variable = driverVariable();
  const where = variable ? ` with the driver that ${variable} names` : '';
  const fixWithoutVariable = process.platform === 'linux' ? setupCommand : 'update the graphics driver';
  yield {
    prevents: 'recording',
    message: `There is no WebGPU adapter${where}${failure ? `: ${failure}` : ''}.`,
    fix: variable ? `unset ${variable}` : fixWithoutVariable,
  };
}

/** Not those that nothing mends, such as an API that is not recorded on this system. */
function* recorderProblems(): Generator<Problem> {
  for (const api of APIS) {
    const { message, fix } = api.recorderProblem?.() ?? {};
    if (message && fix) yield { prevents: `${api.title} recording`, message, fix };
  }
}

async function compilerProblems(): Promise<Problem[]> {
  const fix = `npm install --include=optional --prefix "${packageRoot}"`;
  const problems: Problem[] = [];
  for (const { name, translator } of LANGUAGES) {
    if (!translator || (await translator.isInstalled())) continue;
    const title = name.toUpperCase();
    problems.push({ prevents: `${title} tests`, message: `The ${title} compiler is not installed.`, fix });
  }
  return problems;
}

function* windowProblems(electron: ElectronInstall | undefined): Generator<Problem> {
  const prevents = 'window';
  if (!hasDisplay()) yield { prevents, message: 'There is no display.', fix: 'kernelscope serve' };
  if (!electron) {
    const overridden = process.env.ELECTRON_OVERRIDE_DIST_PATH;
    yield overridden
      ? { prevents, message: `There is no Electron in ${overridden}.`, fix: 'unset ELECTRON_OVERRIDE_DIST_PATH' }
      : { prevents, message: 'Electron is not installed.', fix: setupCommand };
    return;
  }

  const libraries = missingLibraries(electron.executable);
  if (libraries.length > 0) {
    yield { prevents, message: `Electron lacks ${libraries.join(', ')}.`, fix: installAdvice([WINDOW_LIBRARIES]) };
  }
  const helper = join(electron.folder, 'chrome-sandbox');
  if (needsSandboxHelper() && !isSetuidRoot(helper)) {
    yield {
      prevents,
      message: "This system forbids user namespaces, so Electron's sandbox needs its helper to be owned by root.",
      fix: `sudo chown root "${helper}" && sudo chmod 4755 "${helper}"`,
    };
  }
}

/** As on Ubuntu 24.04 and in most containers. */
function needsSandboxHelper(): boolean {
  return process.platform === 'linux' && !isRoot() && spawnSync('unshare', ['--map-root-user', 'true']).status === 1;
}

function isSetuidRoot(file: string): boolean {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats?.uid === 0 && (stats.mode & 0o4000) !== 0;
}
