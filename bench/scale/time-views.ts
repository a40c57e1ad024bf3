/** `time-views.ts TRACE LAUNCH SECONDS` visits every view, and prints the milliseconds of each as JSON. */
import type { Locator } from '@playwright/test';
import { openWindow } from './window.ts';

const [trace = '', launch = '', seconds] = process.argv.slice(2);
const { app, page, startMs } = await openWindow(trace);
const timeout = 1000 * Number(seconds);
/** Null where it took too long. */
const times: Record<string, number | null> = { 'open, to the timeline': startMs };

/** Waits until a visible element that `selector` picks has text that matches. Playwright's own waits poll too slowly. */
function appears(selector: string, text = /(?:)/): Promise<boolean> {
  return page.evaluate(`(async () => {
    const isShown = (one) => one.checkVisibility({ visibilityProperty: true }) && ${String(text)}.test(one.textContent);
    for (const end = performance.now() + ${timeout}; performance.now() < end; await new Promise(requestAnimationFrame))
      if ([...document.querySelectorAll(${JSON.stringify(selector)})].some(isShown)) return true;
    return false;
  })()`);
}

async function time(name: string, act: () => Promise<unknown>, selector: string, text?: RegExp): Promise<void> {
  const start = performance.now();
  await act();
  times[name] = (await appears(selector, text)) ? performance.now() - start : null;
  if (times[name] === null) for (const cancel of await button('Cancel').all()) await cancel.dispatchEvent('click');
}

const button = (name: string): Locator => page.getByRole('button', { name, exact: true });
const show = (name: string): Promise<void> => page.getByRole('tab', { name }).click();
const DIFF = '[aria-label="Buffer diff"]';
const COMPARED = [`${DIFF} [role=status]`, /changed|compared/] as const;
const diff = page.getByRole('region', { name: 'Buffer diff' });

async function goToLaunch(): Promise<void> {
  await page.getByRole('spinbutton', { name: 'Go to launch' }).fill(launch);
  await page.keyboard.press('Enter');
  await appears(`[aria-label="Launch ${launch}"]`);
}

async function compareWithReplay(): Promise<void> {
  await show('Compare');
  await button('Choose two runs…').click();
  await page.getByRole('combobox', { name: 'Right run' }).selectOption({ index: 1 });
  await page.getByRole('region', { name: 'Runs to compare' }).getByRole('button', { name: 'Compare' }).click();
}

// The check starts by itself, and would slow whatever was timed beside it.
await time('Findings', () => show('Findings'), 'button:enabled', /Check again/);
await show('Timeline');
await time('A launch and its diff', goToLaunch, ...COMPARED);
const selectRow = (): Promise<void> => diff.getByRole('gridcell').first().click();
await time('History', selectRow, '[aria-label=History] :is(li, .placeholder:not(.loading))');
const askWriters = (): Promise<void> => button('Who wrote this?').click();
await time('Who wrote this?', askWriters, '[aria-label=Writers] p', /on the CPU/);
for (const plot of ['Line plot', 'Histogram', 'Heat map']) {
  const choose = (label: string): Promise<unknown> => diff.getByLabel('Show as').selectOption({ label });
  await time(plot, () => choose(plot), `${DIFF} figure[aria-busy=false]`);
  await choose('Table');
}
await time('Dependency graph', () => button('Show graph…').click(), 'dialog [aria-label^=launch]');
await page.keyboard.press('Escape');
await time('Edit', () => button('Edit and replay').click(), '[aria-label=Edit] .cm-line');
await show('Timeline');
await time('Debug', () => button('Debug a thread').click(), '[aria-label=Locals]');
await time('Buffers', () => show('Buffers'), ...COMPARED);
await time('Profile, stored', () => show('Profile'), '[aria-label=Profile] :is(td, .placeholder:not(.loading))');
await time('Runs', () => show('Runs'), '[aria-label="Run 1"]');
await time('Compare', compareWithReplay, '[aria-label=Verdict]');
await time('Barriers', () => show('Barriers'), 'h2', /Inside kernels/);

console.log(JSON.stringify(times));
await app.close();
