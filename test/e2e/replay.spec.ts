import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import {
  bufferDiff,
  expectCells,
  goTo,
  launchDetails,
  launchRow,
  rowWith,
  saveAs,
  selectedRow,
  showView,
  test,
} from './app.ts';

test('replays, and deletes the run without losing the place', async ({ launchApp, ownTraceOf }) => {
  const { page } = await launchApp(await ownTraceOf('doubling'));
  await launchRow(page, 2).click();
  const view = await showView(page, 'Runs');
  await view.getByRole('radio', { name: 'Would a sync after every launch fix it?' }).check();
  await view.getByRole('button', { name: 'Replay', exact: true }).click();

  const runs = view.getByRole('list', { name: 'Runs' }).getByRole('listitem');
  await expect(runs).toHaveText([/Run 1: recording/, /Run 2: replay on webgpu, sync each\s*= matches the recording/]);
  await expect(runs.first().getByRole('button', { name: 'Delete' })).toHaveCount(0);
  await showView(page, 'Timeline');
  await expect(bufferDiff(page).getByRole('columnheader', { name: 'After launch 2 (replayed)' })).toBeVisible();

  await showView(page, 'Runs');
  await runs.last().getByRole('button', { name: 'Delete' }).click();
  const question = page.getByRole('alertdialog', { name: 'Delete run 2?' });
  await expect(question).toContainText('sync each');
  // A second Enter is a slip too.
  await page.keyboard.press('Enter');
  await expect(question).toBeHidden();
  await page.reload();
  await runs.last().getByRole('button', { name: 'Delete' }).click();
  await question.getByRole('button', { name: 'Delete' }).click();
  await expect(runs).toHaveCount(1);
  await showView(page, 'Timeline');
  await expect(bufferDiff(page).getByRole('columnheader', { name: 'After launch 2 (recorded)' })).toBeVisible();
});

test('cancels a job, then repeats a replay that has nothing to check', async ({ launchApp, ownTraceOf }) => {
  const { page } = await launchApp(await ownTraceOf('particles'));
  const view = await showView(page, 'Runs');
  await view.getByRole('spinbutton', { name: 'Repeats' }).fill('100000');
  await view.getByRole('button', { name: 'Replay', exact: true }).click();
  const job = page.getByRole('listitem', { name: 'Replay as recorded, 100000 times' });
  await expect(job.getByRole('progressbar')).toBeVisible();
  await job.getByRole('button', { name: 'Cancel' }).click();
  await expect(job.getByRole('note')).toContainText('Cancelled');

  await view.getByRole('spinbutton', { name: 'Repeats' }).fill('3');
  await view.getByRole('button', { name: 'Replay', exact: true }).click();
  await expect(view.getByRole('note')).toContainText(/3 replays gave 1 distinct result\. Kept: run \d+ \(3 times\)/);
  await expect(view.getByRole('list', { name: 'Runs' }).getByRole('listitem').last()).toContainText('not checked');
  await expect(job).toHaveCount(0);
});

test('says why a job failed', async ({ launchApp, ownTraceOf }) => {
  const { page } = await launchApp(await ownTraceOf('external'));
  const view = await showView(page, 'Runs');
  await view.getByRole('radio', { name: 'Which barriers matter?' }).check();
  await expect(view.getByRole('combobox', { name: 'Backend' })).toHaveValue('cpu');
  await view.getByRole('button', { name: 'Replay', exact: true }).click();
  await expect(page.getByRole('alert')).toContainText(/Replay without barriers.*cannot run on the cpu backend/is);
});

test('rebuilds the contents of a light recording, and labels them', async ({ launchApp, ownTraceOf }) => {
  const { page } = await launchApp(await ownTraceOf('particles', '--light'));
  const diff = bufferDiff(page);
  await diff.getByRole('button', { name: 'Rebuild by replay' }).click();
  await expect(diff.getByRole('columnheader', { name: 'After launch 0 (replayed)' })).toBeVisible();
  await expect(diff.getByRole('status')).toHaveText('4 of 7,000 values changed');
  await expect(diff.getByRole('button', { name: 'Rebuild by replay' })).toHaveCount(0);
});

test('lists what changed an element of the buffer that a launch writes', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('doubling'));
  await expect(launchDetails(page, 0).getByRole('radio', { name: 'sums: array<u32>' })).toBeChecked();
  const history = page.getByRole('region', { name: 'History' });

  await rowWith(bufferDiff(page), '[0]').click();
  await expect(history.getByRole('listitem')).toHaveText([/^upload to sums\s*gpu\.mjs:7.* 100$/s]);
  await rowWith(bufferDiff(page), '[3]').click();
  await expect(history.getByRole('listitem')).toHaveText([
    /^upload to sums.* 100$/s,
    'launch 0 (double) 106',
    'launch 1 (double) 112',
    'launch 2 (double) 118',
  ]);
  await history.getByRole('button', { name: 'launch 2' }).click();
  await expect(launchDetails(page, 2)).toBeVisible();
  await expectCells(selectedRow(bufferDiff(page)), ['12', '[3]', 'u32', '112', '≠', '118']);
  await history.getByRole('button', { name: 'Close' }).click();
  await expect(history).toHaveCount(0);
});

test('opens a long history at the selected launch, and pages from there', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('large'));
  await goTo(page, 'launch', 2500);
  await rowWith(bufferDiff(page), '2500').click();
  const history = page.getByRole('region', { name: 'History' });
  const current = history.locator('[aria-current=true]');
  await expect(current).toHaveText('launch 2500 (increment) 2500');
  await expect(current).toBeInViewport();
  const expectPage = async (first: number, last: number) => {
    await expect(history.getByRole('listitem').first()).toHaveText(`launch ${first} (increment) ${first}`);
    await expect(history.getByRole('listitem').last()).toHaveText(`launch ${last} (increment) ${last}`);
  };
  await expectPage(2451, 2550);
  await history.getByRole('button', { name: 'Later' }).click();
  await expectPage(2551, 2650);
  await history.getByRole('button', { name: 'Earlier' }).click();
  await expectPage(2451, 2550);
  await history.getByRole('button', { name: 'Earlier' }).click();
  await expectPage(2351, 2450);
});

test('saves a launch as a small trace', async ({ launchApp, ownTraceOf }) => {
  const { page } = await launchApp(await ownTraceOf('doubling'));
  await launchRow(page, 2).click();
  await launchDetails(page, 2).getByRole('button', { name: 'Save as small trace' }).click();
  await page.getByRole('button', { name: 'Open it' }).click();
  await expect(page.getByRole('list', { name: 'Run summary' }).getByRole('listitem').first()).toHaveText('1 launch');
  await expectCells(rowWith(bufferDiff(page), '[3]'), ['12', '[3]', 'u32', '112', '≠', '118']);
});

test('keeps an edit when the window closes, until it is reverted', async ({ launchApp, ownTraceOf, home }) => {
  const trace = await ownTraceOf('doubling');
  const kept = (): string[] =>
    readdirSync(home, { recursive: true, encoding: 'utf8' }).filter((name) => /^edits.*wgsl$/.test(name));
  const first = await launchApp(trace);
  await first.page.getByRole('button', { name: 'Edit and replay' }).click();
  await first.page.getByRole('textbox', { name: 'Edited WGSL' }).locator('.cm-line').first().click();
  await first.page.keyboard.press('End');
  await first.page.keyboard.insertText(' // an hour of work');
  await expect.poll(kept).toHaveLength(1);
  await first.app.close();

  const { page } = await launchApp(trace);
  await showView(page, 'Edit');
  await expect(page.getByRole('textbox', { name: 'Edited WGSL' })).toContainText('// an hour of work');
  await page.getByRole('button', { name: 'Revert' }).click();
  await expect.poll(kept).toEqual([]);
});

test('shows a compile error at its line, then replays a good edit', async ({ launchApp, ownTraceOf, home }) => {
  const { app, page } = await launchApp(await ownTraceOf('doubling'));
  await page.getByRole('button', { name: 'Edit and replay' }).click();
  const editor = page.getByRole('textbox', { name: 'Edited WGSL' });
  const messages = page.getByRole('list', { name: 'Compiler messages' });
  const replay = page.getByRole('button', { name: 'Replay', exact: true });
  async function setStatement(code: string): Promise<void> {
    await editor.locator('.cm-line').nth(4).click();
    await page.keyboard.press('End');
    await page.keyboard.press('Shift+Home');
    await page.keyboard.insertText(code);
  }

  await setStatement('sums[i] += factor * input[i];');
  await expect(messages).toHaveText(/error\s*Line 5.*factor/s);
  await expect(editor.locator('.cm-lintRange-error')).toHaveText('factor');
  await expect(replay).toBeDisabled();

  await setStatement('sums[i] += 3 * input[i];');
  await showView(page, 'Timeline');
  await goTo(page, 'launch', 1);
  await expect(page.getByRole('textbox', { name: 'Shader source' })).toContainText('2 * input[i]');
  await page.getByRole('button', { name: 'Continue editing' }).click();
  await expect(messages).toHaveText('It compiles.');
  await replay.click();

  const outcome = page.getByRole('region', { name: 'Against the original' });
  await expect(outcome.getByRole('heading', { level: 3 })).toHaveText('The outputs differ');
  await expect(rowWith(bufferDiff(page), '[3]').getByRole('mark')).toHaveText(['106', '109']);
  await expect(outcome.getByRole('cell')).toHaveText(['double', '3', /\d .?s$/, /\d .?s$/, /difference|faster|slower/]);

  await setStatement('sums[i] += input[i] + input[i];');
  await expect(outcome.getByRole('note')).toHaveText(/The code has changed since this replay/);
  await replay.click();
  await expect(outcome.getByRole('heading', { level: 3 })).toHaveText('The outputs agree');

  const file = join(home, 'saved.wgsl');
  await saveAs(app, file, () => page.getByRole('button', { name: 'Save as file…' }).click());
  expect(readFileSync(file, 'utf8').split('\n')[4]?.trim()).toBe('sums[i] += input[i] + input[i];');
  await page.getByRole('button', { name: 'Revert' }).click();
  await expect(editor).toContainText('sums[i] += 2 * input[i];');
  await expect(replay).toBeDisabled();
});
