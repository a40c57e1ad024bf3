/** `time-window.ts TRACE [check]` opens the real window, pans and zooms, and prints `WindowFigures` as JSON. Linux only. */
import { readdirSync, readFileSync } from 'node:fs';
import { CHART, openWindow, type OpenedWindow } from './window.ts';

export interface WindowFigures extends Pick<OpenedWindow, 'startMs' | 'openMs'> {
  /** From a key until the frame that shows the engine's answer. */
  readonly stepsMs: readonly number[];
  /** Over all of the app's processes, until its first check has ended if that was asked for. */
  readonly peakMiB: number;
}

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
const { app, page, startMs, openMs } = await openWindow(trace);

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
