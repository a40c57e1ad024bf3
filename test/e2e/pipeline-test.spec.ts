import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { examples, expectCells, selectedRow, showView, test } from './app.ts';

test('runs a pipeline test, and opens on its failed expectation', async ({ launchApp, home }, testInfo) => {
  const rotate = join(examples, 'rotate.test');
  const wrong = readFileSync(rotate, 'utf8').replace('[30, 40, 10, 20]', '[30, 40, 11, 20]');
  writeFileSync(join(home, 'wrong.test'), wrong.replace('Format: UInt32', 'Format: Int32'));
  const { page } = await launchApp();
  await page.getByRole('textbox', { name: 'Command' }).fill('wrong.test');
  await page.getByRole('textbox', { name: 'Working folder' }).fill(home);
  await page.getByRole('button', { name: 'Record', exact: true }).click();

  const view = page.getByRole('tabpanel', { name: 'Test' });
  await expect(view.getByRole('radio', { name: /failed TwoPlaces/ })).toBeChecked({ timeout: 30_000 });
  await expect(view).toContainText('In has Format: Int32');
  await expectCells(selectedRow(view.getByRole('region', { name: 'Buffer diff' })), [
    '8',
    '[2]',
    'u32',
    '10',
    '≠',
    '11',
  ]);

  const barriers = await showView(page, 'Barriers');
  await barriers.getByRole('button', { name: 'HLSL line 14' }).click();
  await expect(view.locator('.cm-activeLine')).toHaveText('GroupMemoryBarrierWithGroupSync();');
  await page.screenshot({ path: testInfo.outputPath('test-view.png') });

  const opened = await launchApp(rotate).then((second) => second.page);
  await expect(opened.getByText('Passed: 1 of 1 expectation met.')).toBeVisible({ timeout: 30_000 });
});
