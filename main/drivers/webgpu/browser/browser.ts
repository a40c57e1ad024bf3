/** Finds and starts the user's Chrome, Chromium or Edge. */
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UserError } from '../../../../shared/errors.ts';
import { presentGpuEnvironment, probeAdapters } from '../../../host/adapters.ts';
import { hasProgram, isRoot } from '../../../host/system.ts';
import { DevTools } from './devtools.ts';

export const BROWSER_VARIABLE = 'KERNELSCOPE_BROWSER';
/** The first with `Uint8Array.prototype.toBase64`. */
const OLDEST_VERSION = 140;
const START_TIMEOUT_MS = 60_000;
const KEPT_STDERR = 600;

function installedBrowsers(): string[] {
  if (process.platform === 'darwin') {
    return ['Google Chrome', 'Chromium', 'Microsoft Edge']
      .map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`)
      .filter(existsSync);
  }
  if (process.platform !== 'win32') {
    return ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser', 'microsoft-edge'].filter(
      hasProgram,
    );
  }
  const roots = ['PROGRAMFILES', 'PROGRAMFILES(X86)', 'LOCALAPPDATA'].flatMap((name) => process.env[name] ?? []);
  const programs = [
    'Google/Chrome/Application/chrome.exe',
    'Chromium/Application/chrome.exe',
    'Microsoft/Edge/Application/msedge.exe',
  ];
  return programs.flatMap((program) => roots.map((root) => join(root, program))).filter(existsSync);
}

export function findBrowser(): string | undefined {
  return process.env[BROWSER_VARIABLE] || installedBrowsers()[0];
}

/** On Linux most GPUs get no adapter unless asked, and without a GPU a canvas loses its device unless all is SwiftShader. */
export async function gpuFlags(headless: boolean): Promise<string[]> {
  if (process.platform !== 'linux') return [];
  const { chosen } = await probeAdapters(await presentGpuEnvironment());
  const software = ['--use-angle=swiftshader', '--use-vulkan=swiftshader', '--use-webgpu-adapter=swiftshader'];
  const hardware = headless ? ['--use-angle=vulkan', '--disable-vulkan-surface'] : [];
  return ['--enable-unsafe-webgpu', '--enable-features=Vulkan', ...(chosen?.software === false ? hardware : software)];
}

export function browserFlags(profile: string, headless: boolean, asRoot = isRoot()): string[] {
  return [
    `--user-data-dir=${profile}`,
    '--remote-debugging-pipe',
    '--no-first-run',
    '--no-default-browser-check',
    '--disable-background-networking',
    '--disable-component-update',
    // A page that is put away for Back is cut off from the engine, and would return with objects that the trace lacks.
    '--disable-back-forward-cache',
    // Otherwise a page is cut off before its `pagehide` listeners run.
    '--disable-features=RenderDocument',
    // Unrounded timestamps, and the adapter's real name.
    '--enable-webgpu-developer-features',
    ...(headless ? ['--headless'] : []),
    // Chromium refuses to run as root with its sandbox.
    ...(asRoot ? ['--no-sandbox'] : []),
    'about:blank',
  ];
}

export interface Browser {
  readonly process: ChildProcess;
  readonly devTools: DevTools;
  readonly closed: Promise<unknown>;
}

export async function startBrowser(flags: readonly string[]): Promise<Browser> {
  const program = findBrowser();
  if (!program)
    throw new UserError(`No Chrome, Chromium or Edge was found. Install one, or name it in ${BROWSER_VARIABLE}.`);
  // In a group of its own, so that Ctrl-C leaves it running until the last frames are in. It exits when its pipe closes.
  const child = spawn(program, flags, {
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
    detached: process.platform !== 'win32',
  });
  let stderr = '';
  child.stderr?.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-KEPT_STDERR)));
  const timer = setTimeout(() => child.kill('SIGKILL'), START_TIMEOUT_MS);
  try {
    await once(child, 'spawn');
    const browser = { process: child, devTools: new DevTools(child), closed: once(child, 'exit') };
    const { product } = await browser.devTools.send<{ product: string }>('Browser.getVersion');
    if (Number(/\/(\d+)/.exec(product)?.[1]) < OLDEST_VERSION)
      throw new Error(`it is ${product}, and ${OLDEST_VERSION} or later is needed`);
    return browser;
  } catch (error) {
    child.kill('SIGKILL');
    throw new UserError(`Cannot use ${program}: ${messageOf(error)}.${stderr && `\n${stderr.trim()}`}`);
  } finally {
    clearTimeout(timer);
  }
}
