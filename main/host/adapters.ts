import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, UserError } from '../../shared/errors.ts';
import type { AdapterInfo } from '../../shared/model.ts';
import { findElectron, VULKAN_LOADER, vulkanLoaderFolder } from './electron-install.ts';
import { builtScript } from './paths.ts';
import { ensureElectron } from './setup/electron.ts';

type Variables = Record<string, string>;

export interface ListedAdapter {
  readonly backend: string;
  readonly name: string;
}

export interface AdapterReport {
  readonly adapters: readonly ListedAdapter[];
  /** What a plain `requestAdapter()` gets. Dawn puts hardware first. */
  readonly chosen: (AdapterInfo & { readonly timestamps: boolean }) | null;
  /** Why the probe gave no answer. */
  readonly failure?: string;
}

/** Waking a sleeping discrete GPU takes seconds. */
const PROBE_TIMEOUT_MS = 30_000;

let remembered: Promise<Variables> | undefined;

/**
 * The variables to add to a child process so that Dawn finds an adapter there: none, if the machine has one. Fetches
 * the software driver if it is needed and missing.
 */
export function gpuEnvironment(): Promise<Variables> {
  return (remembered ??= chooseEnvironment(fetchDriver).catch((error: unknown) => {
    remembered = undefined;
    throw error;
  }));
}

/** The same with only what is installed, which may give no adapter. */
export function presentGpuEnvironment(): Promise<Variables> {
  return chooseEnvironment(() => {});
}

/** The same for the machine's own drivers alone. It starts no process. */
export function hardwareEnvironment(): Variables {
  return process.platform === 'linux' ? loaderEnvironment(() => {}) : {};
}

function fetchDriver(): void {
  try {
    ensureElectron();
  } catch (error) {
    const needed = 'This machine has no usable Vulkan driver, so it needs the one that comes with Electron.';
    throw new UserError(`${needed} ${messageOf(error)}`);
  }
}

export async function probeAdapters(variables: Variables): Promise<AdapterReport> {
  try {
    const { stdout } = await promisify(execFile)(process.execPath, [builtScript('adapter-probe')], {
      env: { ...process.env, ...variables },
      timeout: PROBE_TIMEOUT_MS,
      killSignal: 'SIGKILL',
    });
    // Drivers and layers print to standard output too.
    return JSON.parse(stdout.slice(stdout.lastIndexOf('\n'))) as AdapterReport;
  } catch (error) {
    return { adapters: [], chosen: null, failure: describeFailure(error as ProbeError) };
  }
}

/** The variable with which the user picked a Vulkan driver, if they did. */
export function driverVariable(): string | undefined {
  return ['VK_DRIVER_FILES', 'VK_ICD_FILENAMES'].find((name) => process.env[name]);
}

interface ProbeError extends Error {
  readonly killed?: boolean;
  readonly signal?: string | null;
  readonly stderr?: string;
}

function describeFailure({ killed, signal, stderr, message }: ProbeError): string {
  if (killed) return `the driver did not answer in ${PROBE_TIMEOUT_MS / 1000} seconds`;
  if (signal) return `the driver crashed with ${signal}`;
  return stderr?.match(/^\w*Error\b.*/m)?.[0] ?? message;
}

async function chooseEnvironment(onMissing: () => void): Promise<Variables> {
  // Every Mac has Metal, and Direct3D has a software adapter of its own.
  if (process.platform !== 'linux') return {};
  const loader = loaderEnvironment(onMissing);
  if (driverVariable() || (await probeAdapters(loader)).chosen) return loader;
  onMissing();
  return { ...loader, ...swiftShaderEnvironment() };
}

function loaderEnvironment(onMissing: () => void): Variables {
  if (systemHasLoader()) return {};
  const loader = join(vulkanLoaderFolder, VULKAN_LOADER);
  if (!existsSync(loader)) onMissing();
  if (!existsSync(loader)) return {};
  return { LD_LIBRARY_PATH: [process.env.LD_LIBRARY_PATH, vulkanLoaderFolder].filter(Boolean).join(delimiter) };
}

/** Asks the dynamic linker, as Dawn will. Node refuses a library that it found only for not being an addon. */
function systemHasLoader(): boolean {
  try {
    process.dlopen({ exports: {} }, VULKAN_LOADER);
    return true;
  } catch (error) {
    return messageOf(error).includes('did not self-register');
  }
}

function swiftShaderEnvironment(): Variables {
  const electron = findElectron();
  const manifest = electron && join(electron.folder, 'vk_swiftshader_icd.json');
  return manifest && existsSync(manifest) ? { VK_ICD_FILENAMES: manifest } : {};
}
