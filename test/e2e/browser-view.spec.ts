import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { bufferDiff, expectCells, launchRow, rowWith } from './app.ts';
import { browse, test } from './browser.ts';

test('works in a browser, against `kernelscope serve`', async ({ serve, traceOf, launchApp, home }) => {
  const { address, server } = await serve(await traceOf('particles'));
  const page = await browse((await launchApp()).app, address);
  expect(await page.evaluate(() => 'kernelscope' in window)).toBe(false);

  await expect(page.getByRole('heading', { name: 'particles.ktrace' })).toBeVisible();
  await expect(bufferDiff(page).getByRole('status')).toHaveText('4 of 7,000 values changed');

  await page.getByRole('button', { name: 'Start page' }).click();
  await expect(page.getByRole('textbox', { name: 'Trace path' })).toBeVisible();
  await expect(page.getByRole('button', { name: 'Browse…' })).toHaveCount(0);

  // The trace opens only if the job's events arrive.
  await page.getByRole('button', { name: /prefix sum/i }).click();
  await launchRow(page, 3).click();
  await expectCells(rowWith(bufferDiff(page), '[5]'), ['20', '[5]', 'u32', '4', '≠', '6']);

  await page.getByRole('button', { name: 'Menu' }).click();
  await page.getByRole('button', { name: 'Dark theme' }).click();
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');

  await page.keyboard.press('ControlOrMeta+e');
  const output = join(home, 'timeline.json');
  await page.getByRole('textbox', { name: 'Path on the server' }).fill(output);
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await expect(page.getByRole('dialog')).toContainText(`Saved ${output}`);
  expect(readFileSync(output, 'utf8')).toContain('traceEvents');
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText(
    'already exists. Choose another name, or tick “Replace it if it exists”.',
  );

  // Another moment keeps the typed path, but not the leave to replace what is there.
  const path = page.getByRole('textbox', { name: 'Path on the server' });
  const replace = page.getByRole('checkbox', { name: 'Replace' });
  await page.getByRole('radio', { name: 'Buffer as CSV' }).check();
  await replace.check();
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await expect(page.getByRole('dialog')).toContainText(`Saved ${output}`);
  await page.getByRole('combobox', { name: 'Moment' }).selectOption('before');
  await expect(path).toHaveValue(output);
  await expect(replace).not.toBeChecked();
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('already exists');
  expect(readFileSync(output, 'utf8')).toContain('\n5,6\n');
  await page.keyboard.press('Escape');

  server.kill();
  await expect(page.getByRole('alert').filter({ hasText: 'The connection to the server is lost' })).toBeVisible();
});
