import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../../shared/errors.ts';
import type { AdapterInfo } from '../../shared/model.ts';
import { findElectron } from './electron-install.ts';
import { builtScript, runtimeFolder } from './paths.ts';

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

export const VULKAN_LOADER = 'libvulkan.so.1';
/** Holds Electron's loader alone: the rest of Electron's folder would shadow the program's own EGL and FFmpeg. */
export const vulkanLoaderFolder = join(runtimeFolder, 'vulkan-loader');

/** Waking a sleeping discrete GPU takes seconds. */
const PROBE_TIMEOUT_MS = 30_000;

let remembered: Promise<Variables> | undefined;

/** The variables to add to a child process so that Dawn finds an adapter there: none, if the machine has one. */
export function gpuEnvironment(): Promise<Variables> {
  return (remembered ??= chooseEnvironment());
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

async function chooseEnvironment(): Promise<Variables> {
  // Every Mac has Metal, and Direct3D has a software adapter of its own.
  if (process.platform !== 'linux') return {};
  const loader = loaderEnvironment();
  if (driverVariable() || (await probeAdapters(loader)).chosen) return loader;
  return { ...loader, ...swiftShaderEnvironment() };
}

function loaderEnvironment(): Variables {
  if (systemHasLoader() || !existsSync(join(vulkanLoaderFolder, VULKAN_LOADER))) return {};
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
