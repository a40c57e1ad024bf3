import type { ChildProcess } from 'node:child_process';
import { expect, type Page } from '@playwright/test';
import {
  bufferDiff,
  expectCells,
  goTo,
  launchDetails,
  launchList,
  launchRow,
  rowWith,
  selectedRow,
  showView,
  test,
} from './app.ts';

/** The chart is a canvas, so this does as a user does: moves along the lane until the tooltip is the one wanted. */
async function pointAtLaunch(page: Page, wanted: string): Promise<{ x: number; y: number }> {
  const chart = page.getByRole('application', { name: 'Timeline chart' });
  await expect(chart).toHaveAttribute('aria-busy', 'false');
  const plot = await chart.boundingBox();
  const lane = await page.getByRole('list', { name: 'Lanes' }).getByText('Launches').boundingBox();
  if (!plot || !lane) throw new Error('The timeline is not visible.');
  const y = lane.y + lane.height / 2;
  async function hits(x: number): Promise<boolean> {
    await page.mouse.move(x, y);
    const [tooltip] = await page.getByRole('tooltip').allInnerTexts();
    return tooltip?.includes(wanted) ?? false;
  }

  for (let x = Math.floor(plot.x + plot.width) - 2; x > plot.x; x -= 6) {
    if (!(await hits(x))) continue;
    // A thin launch also answers from a few pixels away, so aim at the middle.
    let [left, right] = [x, x];
    while (x - left < 20 && (await hits(left - 1))) left--;
    while (right - x < 6 && (await hits(right + 1))) right++;
    const middle = Math.floor((left + right) / 2);
    await page.mouse.move(middle, y);
    return { x: middle, y };
  }
  throw new Error(`No tooltip in the lane says "${wanted}".`);
}

test('describes a launch, and links it to the one it waits on', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('particles'));
  await launchRow(page, 1).click();
  const details = launchDetails(page, 1);
  await expect(details).toContainText('2 × 1 × 1 (2 threads)');
  await expect(details).toContainText('indirect, from grid at byte 0');
  await expect(details).toContainText('dt = 0.25');
  await expect(details).toContainText('second half');
  await expect(details.getByRole('radio', { name: 'particles: array<Particle> read-write' })).toBeChecked();
  await expect(page.getByRole('textbox', { name: 'Shader source' })).toContainText('fn advance(');

  await details.getByRole('group').first().click();
  await expect(details.getByRole('list', { name: 'Stack' }).first()).toContainText(/step\s*particles\.mjs:\d+/);

  const barriers = details.getByRole('list', { name: 'Implied barriers' });
  await expect(barriers).toContainText(
    'It may have written bytes 0 to 31,999 of buffer state, which this launch reads',
  );
  await barriers.getByRole('button', { name: 'launch 0 (advance)' }).click();
  await expect(launchDetails(page, 0)).toBeVisible();
  await expect(launchRow(page, 0)).toHaveAttribute('aria-selected', 'true');
});

test('selects a launch from the timeline, also after zooming and panning', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('particles'));
  const { x, y } = await pointAtLaunch(page, 'Launch 1: advance');
  await expect(page.getByRole('tooltip')).toContainText('aligned to the host clock, not measured');

  // Zooming keeps the launch under the pointer, and a drag takes it along without selecting it.
  await page.mouse.wheel(0, -240);
  await page.mouse.down();
  await page.mouse.move(x - 60, y, { steps: 5 });
  await page.mouse.up();
  await expect(page.getByRole('tooltip')).toContainText('Launch 1: advance');
  await expect(launchRow(page, 0)).toHaveAttribute('aria-selected', 'true');

  await page.mouse.click(x - 60, y);
  await expect(launchRow(page, 1)).toHaveAttribute('aria-selected', 'true');
  await expect(launchDetails(page, 1)).toBeVisible();
});

test('pages through thousands of launches by keyboard, and the timeline follows', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('large'));
  const list = launchList(page);
  await list.press('End');
  await list.press('ArrowUp');
  await expectCells(selectedRow(list), ['2999', 'increment', /s$/]);
  await expect(selectedRow(list)).toBeInViewport({ ratio: 0.9 });
  await expectCells(bufferDiff(page).getByRole('row').nth(1), ['0', '', 'u32', '2998', '≠', '2999']);
  expect(await list.getByRole('row').count()).toBeLessThan(100);

  await page.getByRole('button', { name: 'Fit selected' }).click();
  await goTo(page, 'launch', 1234);
  await expect(launchDetails(page, 1234)).toBeVisible();
  await pointAtLaunch(page, 'Launch 1234: increment');
});

test('lists errors, and jumps to the launch that was refused', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('faults'));
  await expect(page.getByRole('alert')).toContainText('WebGPU refused 1 launch');
  await expect(page.getByRole('note').filter({ hasText: '1 launch that it never submitted' })).toBeVisible();
  await expectCells(launchRow(page, 1), ['1', 'increment', 'dropped']);
  await expectCells(launchRow(page, 2), ['2', 'increment', 'refused']);

  await page.getByRole('button', { name: 'Show errors' }).click();
  const errors = page.getByRole('tabpanel', { name: 'Errors' });
  await expect(errors).toContainText('exceeds');
  await errors.getByRole('button', { name: 'Go to launch 2' }).first().click();
  await expect(launchDetails(page, 2).getByRole('alert')).toContainText(/refused this launch.*exceeds/s);
  await expect(launchDetails(page, 2)).toContainText('did not run');
  await expect(bufferDiff(page).getByRole('status')).toHaveText('0 of 1 value changed');
});

test('keeps labels that hold HTML as text', async ({ launchApp, traceOf }) => {
  const markup = '<img src=x alt=injected>';
  const { page } = await launchApp(await traceOf('markup'));
  await expect(launchRow(page, 0)).toContainText(markup);
  await expect(launchDetails(page, 0).getByRole('radio', { name: markup })).toBeChecked();
  await expect(bufferDiff(page)).toContainText(markup);
  // This notice moves the chart when it arrives.
  await expect(page.getByRole('note').filter({ hasText: 'storage-race' })).toContainText(markup);
  await page.getByRole('button', { name: 'Fit selected' }).click();
  await pointAtLaunch(page, `Launch 0: ${markup}`);

  await page.getByRole('button', { name: 'Export…' }).click();
  await page.getByRole('radio', { name: '.npy' }).check();
  await expect(page.getByRole('combobox', { name: 'Buffer' })).toContainText(markup);
  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Debug a thread' }).click();
  await expect(page.getByRole('tabpanel', { name: 'Debug' })).toContainText(markup);
  await page.keyboard.press('Alt+p');
  await expect(page.getByRole('table', { name: 'Kernels' })).toContainText(markup);
  for (const view of ['Buffers', 'Findings', 'Barriers'])
    await expect(await showView(page, view)).toContainText(markup);
  await page.keyboard.press('Alt+s');
  await expect(page.getByRole('tabpanel', { name: 'Compare' })).toContainText('Run 1: recording');
  // Hidden views stay in the page, so this covers them all.
  await expect(page.locator('img[alt=injected]')).toHaveCount(0);
});

test('reports that the engine was restarted, and carries on', async ({ launchApp, traceOf }) => {
  const { app, page } = await launchApp(await traceOf('particles'));
  await expect(bufferDiff(page).getByRole('status')).toHaveText('4 of 7,000 values changed');
  await expect(page.getByRole('list', { name: 'Jobs' }).getByRole('listitem')).toHaveCount(0);

  // A check that died with the engine would raise an alert of its own.
  await expect(page.getByRole('tab', { name: 'Findings' })).not.toContainText('…');
  const killed = await app.evaluate(() => {
    // The only portable way to this process's children, which the app rightly keeps to itself.
    const handles = (process as unknown as { _getActiveHandles(): Partial<ChildProcess>[] })._getActiveHandles();
    return handles.find(({ spawnargs }) => spawnargs?.at(-1)?.endsWith('engine.js'))?.kill?.('SIGKILL');
  });
  expect(killed).toBe(true);
  await expect(page.getByRole('alert')).toContainText('has been restarted');

  await launchRow(page, 1).click();
  await goTo(page, 'index', 3);
  const moved = ['96', '[3].position', /^vec3/, '3.25 0.5 -0.5', '≠', '3.5 0.5 0'];
  await expectCells(rowWith(bufferDiff(page), '[3].position'), moved);
  await page.getByRole('button', { name: 'Dismiss' }).click();
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test('remembers the size of a pane', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('particles'));
  const divider = page.getByRole('separator', { name: 'Width of the launch list' });
  await divider.hover();
  await page.mouse.down();
  await page.mouse.move((await page.evaluate(() => innerWidth)) * 0.4, 500);
  await page.mouse.up();
  await expect(divider).toHaveAttribute('aria-valuenow', '40');
  await page.reload();
  await expect(divider).toHaveAttribute('aria-valuenow', '40');
});
