/** What was done by mistake can be undone, and what is deleted leaves nothing waiting for it. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { bufferDiff, recordProgram, runCli, setLine, showView, test } from './app.ts';

test('removes a suppression and no other text, and a layout', async ({ launchApp, ownTraceOf, home }) => {
  const file = join(home, 'kernelscope-suppressions.json');
  const [meant, stale] = [
    '  { "kind": "overwritten-upload", "reason": "It is meant" },\r\n',
    '  { "kind": "storage-race", "kernel": "gone", "reason": "It is old" }\r\n',
  ];
  writeFileSync(file, `\uFEFF[\r\n  // Ours\r\n${meant}${stale}]\r\n`);
  const { page } = await launchApp(await ownTraceOf('overwritten'));
  const view = await showView(page, 'Findings');
  const question = page.getByRole('alertdialog', { name: 'Remove this suppression?' });
  await view.getByRole('list', { name: 'Suppressed' }).getByRole('button').click();
  await view.getByRole('button', { name: 'Remove suppression…' }).click();
  await question.getByRole('button', { name: 'Remove' }).click();
  await expect(view.getByRole('list', { name: 'Findings' })).toContainText('overwritten-upload');
  expect(readFileSync(file, 'utf8')).toBe(`\uFEFF[\r\n  // Ours\r\n${stale}]\r\n`);

  await view.getByRole('button', { name: 'All suppressions…' }).click();
  const all = page.getByRole('dialog', { name: 'Suppressions' });
  await all.getByRole('button', { name: 'Remove suppression…' }).click();
  await question.getByRole('button', { name: 'Remove' }).click();
  await expect(all).toContainText('There is no entry.');
  expect(readFileSync(file, 'utf8')).toBe('\uFEFF[\r\n  // Ours\r\n]\r\n');
  await all.getByRole('button', { name: 'Close' }).click();
  await expect(view).not.toContainText('matches no finding');

  await showView(page, 'Timeline');
  const layouts = join(home, 'layouts.json');
  writeFileSync(layouts, JSON.stringify({ steps: { shape: [2] }, total: { shape: [1] }, absent: { shape: [4] } }));
  const dialog = page.getByRole('dialog', { name: /^Layout of/ });
  await bufferDiff(page).getByRole('button', { name: 'Layout…' }).click();
  await dialog.getByLabel('Layout file').setInputFiles(layouts);
  await expect(dialog).toBeHidden();
  await bufferDiff(page).getByRole('button', { name: 'Layout…' }).click();
  await dialog.getByText('2 other layouts').click();
  await dialog.getByRole('button', { name: 'Remove the layout of absent' }).click();
  await expect(dialog).toContainText('1 other layout in');
});

test('deleting a run ends its comparison', async ({ launchApp, ownTraceOf }) => {
  const trace = await ownTraceOf('doubling');
  await runCli(['replay', trace]);
  const { page } = await launchApp(trace);
  const runs = await showView(page, 'Runs');
  const compare = page.getByRole('tabpanel', { name: 'Compare' });
  const run = runs.getByRole('listitem', { name: 'Run 2' });
  await run.getByRole('button', { name: 'Delete' }).click();
  // In one go, so that the comparison is still running.
  const [start, agree] = await Promise.all([
    run.getByText('Compare', { exact: true }).elementHandle(),
    page.getByRole('alertdialog').getByRole('button', { name: 'Delete' }).elementHandle(),
  ]);
  await page.evaluate((buttons) => buttons.forEach((button) => (button as HTMLElement).click()), [start, agree]);
  await expect(page.getByRole('combobox', { name: 'Run', exact: true })).toHaveCount(0);
  await expect(compare).toContainText('Does a sync change the result?');
  await expect(page.getByRole('list', { name: 'Jobs' }).getByRole('listitem')).toHaveCount(0);

  // As another tab would.
  await page.keyboard.press('Alt+s');
  await expect(compare).toContainText('Run 3: replay on webgpu, sync each');
  await page.evaluate(`kernelscope.call('deleteRun', ${JSON.stringify({ trace, run: 3 })})`);
  await page.reload();
  await expect(compare).toContainText('Run 3 has been deleted');
});

test('a reload joins the check that runs', async ({ launchApp, ownTraceOf }) => {
  const { page } = await launchApp(await ownTraceOf('slow-check'));
  const view = await showView(page, 'Findings');
  await expect(view.getByText(/^So far\./)).toBeVisible();
  const listJobs = (): Promise<unknown> =>
    page.evaluate(`kernelscope.call('listJobs', {}).then(({ value }) => value.map(({ job }) => job))`);
  const before = await listJobs();
  expect(before).toHaveLength(1);
  await page.reload();
  await expect(view.getByRole('list', { name: 'Findings' })).toContainText('storage-race');
  expect(await listJobs()).toEqual(before);
  await page.getByRole('button', { name: 'Start page' }).click();
  await expect.poll(listJobs).toEqual([]);
});

test('lists the recording that closing the window ended', async ({ launchApp }) => {
  const first = await launchApp();
  await recordProgram(first.page, 'endless.mjs');
  await expect(first.page.getByRole('log')).toContainText('now waiting for ever');
  await first.app.close();
  const { page } = await launchApp();
  await page
    .getByRole('region', { name: 'Recent traces' })
    .getByRole('button', { name: /^endless/ })
    .click();
  await expect(page.getByRole('list', { name: 'Run summary' })).toContainText('1 launch');
});

test('Tab indents in the editor, and leaves it after Escape', async ({ launchApp, ownTraceOf }) => {
  const { page } = await launchApp(await ownTraceOf('doubling'));
  await page.getByRole('button', { name: 'Edit and replay' }).click();
  const editor = page.getByRole('textbox', { name: 'Edited WGSL' });
  const line = (): Promise<string | null> => editor.locator('.cm-line').first().textContent();
  await setLine(page, 1, '// a');
  await page.keyboard.press('Tab');
  await page.keyboard.insertText('b');
  await page.keyboard.press('Home');
  await page.keyboard.press('Tab');
  await expect.poll(line).toBe('  // a  b');
  await page.keyboard.press('Shift+Tab');
  await expect.poll(line).toBe('// a  b');
  await expect(editor).toBeFocused();

  await page.keyboard.press('Escape');
  await page.keyboard.press('Tab');
  await expect(editor).not.toBeFocused();
  expect(await line()).toBe('// a  b');
});
