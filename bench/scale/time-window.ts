/** `time-window.ts TRACE [check]` opens the real window, pans and zooms, and prints `WindowFigures` as JSON. Linux only. */
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { _electron } from '@playwright/test';
import { findElectron, sandboxArguments } from '../../main/host/electron-install.ts';
import { packageRoot } from '../../main/host/paths.ts';

export interface WindowFigures {
  /** From starting the process, and from starting the page, until the timeline and the launch list are filled. */
  readonly startMs: number;
  readonly openMs: number;
  /** From a key until the frame that shows the engine's answer. */
  readonly stepsMs: readonly number[];
  /** Over all of the app's processes, until its first check has ended if that was asked for. */
  readonly peakMiB: number;
}

const CHART = '[aria-label="Timeline chart"]';
/** Zooms in 16,384 times, panning on the way, and out again. */
const KEYS = `${'wd'.repeat(14)}${'sa'.repeat(14)}`;

/** Proportional sizes, since Electron's processes share most of their code. */
function treeMiB(pid: string): number {
  try {
    const own = Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0) / 1024;
    return readdirSync(`/proc/${pid}/task`)
      .flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [])
      .reduce((sum, child) => sum + treeMiB(child), own);
  } catch {
    // It has just ended.
    return 0;
  }
}

const [trace = '', waitsForCheck] = process.argv.slice(2);
const home = mkdtempSync(join(tmpdir(), 'kernelscope-bench-'));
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
const startMs = performance.now() - started;

let peakMiB = 0;
const sampling = setInterval(() => (peakMiB = Math.max(peakMiB, treeMiB(String(app.process().pid)))), 500);
const stepsMs: number[] = await page.evaluate(`(async () => {
  const chart = document.querySelector('${CHART}');
  const frame = () => new Promise(requestAnimationFrame);
  const steps = [];
  for (const key of '${KEYS}') {
    const start = performance.now();
    chart.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }));
    do await frame(); while (chart.ariaBusy === 'true');
    await frame();
    steps.push(performance.now() - start);
  }
  return steps;
})()`);
if (waitsForCheck) {
  await page.getByRole('tab', { name: 'Findings' }).click();
  await page.getByRole('button', { name: 'Check again' }).waitFor({ timeout: 600_000 });
}
clearInterval(sampling);
console.log(JSON.stringify({ startMs, openMs, stepsMs, peakMiB } satisfies WindowFigures));
await app.close();
rmSync(home, { recursive: true, force: true });
