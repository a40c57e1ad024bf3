import { expect, type Locator } from '@playwright/test';
import { bufferDiff, goTo, launchDetails, selectedRow, test } from './app.ts';

async function choose(diff: Locator, choices: Readonly<Record<string, string>>): Promise<void> {
  for (const [name, label] of Object.entries(choices))
    await diff.getByRole('combobox', { name, exact: true }).selectOption({ label });
}

/** The one plot's canvas, once it answers the present choices. */
async function canvasOf(diff: Locator): Promise<Locator> {
  await expect(diff.getByRole('figure')).toHaveCount(1);
  await expect(diff.getByRole('figure')).toHaveAttribute('aria-busy', 'false');
  return diff.locator('canvas');
}

test('every plot counts NaN and infinities, and leads to the first', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('spoiled'));
  const diff = bufferDiff(page);
  await choose(diff, { 'Show as': 'Line plot', Field: 'y' });
  const after = diff.getByRole('figure', { name: 'After launch 0' });
  for (const kind of ['Line plot', 'Histogram', 'Heat map', 'Point cloud']) {
    await choose(diff, { 'Show as': kind });
    await expect(after.getByRole('button')).toHaveText('✕ 1 NaN △ 1 infinite');
    await expect(diff.getByRole('figure', { name: 'Before launch 0' }).locator('figcaption')).not.toContainText('NaN');
    await after.getByRole('button').click();
    await expect(selectedRow(diff)).toContainText(/\[100\].*NaN/s);
  }
});

test('zooms the line plot, and a click goes to the value under it', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('spoiled'));
  const diff = bufferDiff(page);
  await choose(diff, { 'Show as': 'Line plot', Side: 'Difference' });
  const canvas = await canvasOf(diff);
  for (let i = 0; i < 8; i++) await canvas.press('+');
  await canvas.hover();
  await expect(diff.getByRole('tooltip')).toHaveText(/^\[51[0-3]\] 0$/);
  const index = (await diff.getByRole('tooltip').innerText()).slice(0, 5);
  await expect(diff.getByRole('button', { name: 'Show all' })).toBeVisible();
  await canvas.click();
  await expect(selectedRow(diff)).toContainText(index);
});

test('the heat map takes a width, and the point cloud turns', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('spoiled'));
  const diff = bufferDiff(page);
  await choose(diff, { 'Show as': 'Heat map', Side: 'Before launch 0 (recorded)' });
  await expect(diff.getByRole('spinbutton', { name: 'Width' })).toHaveAttribute('placeholder', '32');
  await diff.getByRole('spinbutton', { name: 'Width' }).fill('1');
  await (await canvasOf(diff)).hover();
  await expect(diff.getByRole('tooltip')).toHaveText(/^1 × 8 from \[\d+\] mean (3|11|19|27)\.5$/);

  await choose(diff, { 'Show as': 'Point cloud' });
  const canvas = await canvasOf(diff);
  const pixels = (): Promise<string> => canvas.evaluate((element: HTMLCanvasElement) => element.toDataURL());
  await canvas.hover();
  const before = await pixels();
  await canvas.dragTo(canvas, { targetPosition: { x: 20, y: 20 } });
  await expect.poll(pixels).not.toBe(before);
});

test('missing contents are counted instead of plotted', async ({ launchApp, ownTraceOf }) => {
  const { page } = await launchApp(await ownTraceOf('spoiled', '--light'));
  const diff = bufferDiff(page);
  await choose(diff, { 'Show as': 'Line plot', Side: 'Difference' });
  await (await canvasOf(diff)).hover();
  await expect(diff.getByRole('figure')).toContainText('1,024 missing');
  await expect(diff.getByRole('tooltip')).toHaveText(/\] \d+ missing$/);
});

test('the dependency graph expands, keeps labels as text, and jumps to a launch', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('spoiled'));
  await goTo(page, 'launch', 2);
  await launchDetails(page, 2).getByRole('button', { name: 'Show graph…' }).click();
  const graph = page.getByRole('dialog', { name: 'Dependency graph' });
  await expect(graph.getByRole('group')).toHaveText([/launch 0/, /launch 1/, /launch 2/, /launch 3/]);
  await expect(graph.getByRole('group', { name: 'launch 2' })).toContainText('points in <b>points</b>');

  await graph.getByRole('button', { name: 'Show its inputs' }).click();
  await expect(graph.getByRole('group', { name: 'upload to odd' })).toContainText('gpu.mjs:7');
  await graph.getByRole('button', { name: 'launch 0 (raise)' }).click();
  await expect(graph).toBeHidden();
  await expect(launchDetails(page, 0)).toBeVisible();
});
