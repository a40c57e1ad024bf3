import { expect } from '@playwright/test';
import { showView, test } from './app.ts';

test("a finding names the runner's tests in which it happened", async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('tested'));
  await showView(page, 'Findings');
  const finding = page.getByRole('region', { name: 'Finding', exact: true });
  await expect(finding).toContainText('tested.mjs:6 in test buffers > a small one tested.mjs:10');
  await expect(finding.getByRole('list', { name: 'Tests' }).getByRole('listitem')).toHaveText([
    'buffers > a small one tested.mjs',
    'buffers > a large one tested.mjs',
  ]);
});
