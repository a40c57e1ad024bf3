/** The real window, for a script that times it. Such a script needs a display, and so a process of its own. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { _electron, type ElectronApplication, type Page } from '@playwright/test';
import { findElectron, sandboxArguments } from '../../main/host/electron-install.ts';
import { packageRoot } from '../../main/host/paths.ts';
import { nodeOnDisplay } from '../../scripts/display.ts';

export const CHART = '[aria-label="Timeline chart"]';

export interface OpenedWindow {
  readonly app: ElectronApplication;
  readonly page: Page;
  /** From starting the process, and from starting the page, until the timeline and the launch list are filled. */
  readonly startMs: number;
  readonly openMs: number;
}

/** Runs a script of this folder, and gives the JSON that it prints. */
export function timeInWindow<T>(script: string, args: readonly string[], env = process.env): T {
  const command = nodeOnDisplay(['--import', 'tsx', join(import.meta.dirname, script), ...args]);
  return JSON.parse(execFileSync(...command, { encoding: 'utf8', env })) as T;
}

export async function openWindow(trace: string): Promise<OpenedWindow> {
  const home = mkdtempSync(join(tmpdir(), 'kernelscope-bench-'));
  process.on('exit', () => rmSync(home, { recursive: true, force: true }));
  const started = performance.now();
  const app = await _electron.launch({
    executablePath: findElectron()?.executable,
    args: [packageRoot, ...sandboxArguments(), trace],
    env: { ...process.env, KERNELSCOPE_NODE: process.execPath, KERNELSCOPE_HOME: home },
  });
  const page = await app.firstWindow();
  await page.waitForLoadState('domcontentloaded');
  const openMs: number = await page.evaluate(`(async () => {
    const parts = ['${CHART}[aria-busy=false]', '[aria-label=Launches] [role=gridcell]'];
    do await new Promise(requestAnimationFrame); while (!parts.every((part) => document.querySelector(part)));
    return performance.now();
  })()`);
  return { app, page, openMs, startMs: performance.now() - started };
}
