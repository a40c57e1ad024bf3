import { expect } from '@playwright/test';
import { launchDetails, setLine, showView, test } from './app.ts';

test('a sweep tries each value, and an edit that prints has its lines', async ({ launchApp, ownTraceOf }) => {
  const { page } = await launchApp(await ownTraceOf('wasteful'));
  await page.getByRole('button', { name: 'Edit and replay' }).click();
  const sweep = page.getByRole('region', { name: 'Sweep', exact: true });
  await expect(sweep.getByRole('row', { name: /WASTE/ })).toContainText('400000');
  await sweep.getByLabel('Values of WASTE').fill('0');
  await sweep.getByLabel('Values of count').fill('3, 4');
  await sweep.getByRole('button', { name: 'Try 2 combinations' }).click();
  const outcome = sweep.getByRole('region', { name: 'Outcome of the sweep' });
  await expect(outcome.getByRole('heading')).toContainText('The fastest is WASTE=0 count=4.', { timeout: 60_000 });
  await expect(outcome.getByRole('row', { name: /count=3/ })).toContainText('differs');
  await page.reload();
  await page.getByRole('tab', { name: 'Timeline' }).click();
  await page.getByRole('button', { name: 'Edit and replay' }).click();
  await expect(outcome.getByRole('row', { name: /count=3/ })).toContainText('differs');

  await setLine(page, 6, 'var hash = i; print(vec2(i, count));');
  await expect(outcome).toContainText('The code has changed since this sweep.');
  await page.getByRole('button', { name: 'Replay', exact: true }).click();
  await expect(page.getByRole('region', { name: 'Check of the edit' })).toContainText('The check passes', {
    timeout: 60_000,
  });
  await page.getByRole('button', { name: 'Show its findings' }).click();
  await showView(page, 'Timeline');
  const lines = launchDetails(page, 0).getByRole('list', { name: 'Printed lines' });
  await expect(lines.locator('code')).toHaveText(['(0, 4)', '(1, 4)', '(2, 4)', '(3, 4)']);
  await lines.getByRole('button', { name: 'Thread 2' }).click();
  await expect(page.getByRole('region', { name: 'This step' })).toContainText('prints (2, 4)');
});
