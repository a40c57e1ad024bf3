import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type Page } from '@playwright/test';
import { bufferDiff, expectCells, goTo, launchDetails, launchRow, programs, rowWith, test } from './app.ts';

async function record(page: Page, program: string): Promise<void> {
  await page.getByRole('textbox', { name: 'Command' }).fill(`"${process.execPath}" ${program}`);
  await page.getByRole('textbox', { name: 'Working folder' }).fill(programs);
  await page.getByRole('button', { name: 'Record', exact: true }).click();
}

test('records an example, and shows a launch’s exact values before and after', async ({ launchApp }) => {
  const { page } = await launchApp();
  await expect(page.getByText('cannot yet record programs on native APIs')).toBeVisible();
  await page.getByRole('button', { name: /prefix sum/i }).click();

  await expect(page.getByRole('list', { name: 'Run summary' })).toContainText('10 launches');
  await launchRow(page, 2).click();
  await expect(launchDetails(page, 2).getByRole('radio', { name: /sink.*scratch/ })).toBeChecked();

  // After k steps, element i holds min(i + 1, 2^k). Launch 2 makes step 3, over what step 1 left in scratch.
  const diff = bufferDiff(page);
  await expect(diff.getByRole('columnheader', { name: 'Before launch 2 (recorded)' })).toBeVisible();
  await expect(diff.getByRole('columnheader', { name: 'After launch 2 (recorded)' })).toBeVisible();
  await expect(diff.getByRole('status')).toHaveText('1,022 of 1,024 values changed');
  for (const i of [0, 1, 2, 3, 6, 7, 8, 1023]) {
    const [before, after] = [Math.min(i + 1, 2), Math.min(i + 1, 8)];
    await goTo(page, 'index', i);
    const sign = before === after ? '' : '≠';
    await expectCells(rowWith(diff, `[${i}]`), [`${4 * i}`, `[${i}]`, 'u32', `${before}`, sign, `${after}`]);
  }

  // The diff keeps its place from launch to launch.
  await launchRow(page, 9).click();
  await expectCells(rowWith(diff, '[1023]'), ['4092', '[1023]', 'u32', '256', '≠', '1024']);
});

test('shows a command’s output as it runs, and opens what it had recorded when stopped', async ({ launchApp }) => {
  const { page } = await launchApp();
  await record(page, 'endless.mjs');
  const output = page.getByRole('log', { name: 'Program output' });
  await expect(output).toContainText('launched once');
  await expect(output).toContainText('now waiting for ever');
  await expect(page.getByRole('button', { name: 'Record', exact: true })).toBeDisabled();

  await page.getByRole('button', { name: 'Stop', exact: true }).click();
  await expect(page.getByRole('note').filter({ hasText: 'This run is incomplete' })).toBeVisible();
  await expectCells(bufferDiff(page).getByRole('row').nth(1), ['0', '', 'u32', '41', '≠', '42']);
  await page.getByRole('tab', { name: 'Output' }).click();
  await expect(output).toContainText('launched once');
});

test('opens on the output of a command that launched nothing', async ({ launchApp }) => {
  const { page } = await launchApp();
  await record(page, 'absent.mjs');
  await expect(page.getByRole('tabpanel', { name: 'Output' })).toContainText('Cannot find module');
  await page.getByRole('tab', { name: 'Timeline' }).click();
  await expect(page.getByRole('tabpanel', { name: 'Timeline' })).toContainText('This run has no launches');
});

test('never shows contents that a light recording lacks as unchanged', async ({ launchApp }) => {
  const { page } = await launchApp();
  await page.getByRole('checkbox', { name: 'Light' }).check();
  await record(page, 'particles.mjs');

  await expect(page.getByRole('note').filter({ hasText: 'contents were not recorded for 2 launches' })).toBeVisible();
  const diff = bufferDiff(page);
  await expect(diff.getByRole('status')).toHaveText('Not compared: contents are missing');
  await expect(diff.getByRole('columnheader', { name: 'After launch 0 (missing)' })).toBeVisible();
  await expectCells(rowWith(diff, '[0].mass'), ['28', '[0].mass', 'f32', '10', '?', 'missing']);
});

test('gives the reason why a file does not open, then opens a good one', async ({ launchApp, home, traceOf }) => {
  const notes = join(home, 'notes.ktrace');
  writeFileSync(notes, 'These are notes, not a database.\n'.repeat(100));
  const { page } = await launchApp();
  const path = page.getByRole('textbox', { name: 'Trace path' });

  await path.fill(notes);
  await path.press('Enter');
  await expect(page.getByRole('alert')).toContainText(/notes\.ktrace.* not a Kernelscope trace/);

  await path.fill(await traceOf('particles'));
  await path.press('Enter');
  await expect(page.getByRole('heading', { name: 'particles.ktrace' })).toBeVisible();
  await expect(page.getByRole('alert')).toHaveCount(0);

  await page.getByRole('button', { name: 'Start page' }).click();
  const recent = page.getByRole('region', { name: 'Recent traces' }).getByRole('button');
  await expect(recent).toHaveText([/particles\.ktrace/]);
  await recent.click();
  await expect(launchDetails(page, 0)).toContainText('advance');
});
