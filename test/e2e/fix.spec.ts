import { expect } from '@playwright/test';
import { setLine, showView, test } from './app.ts';

test('a half fix still races, and the Fix button proves a whole one', async ({ launchApp, ownTraceOf }) => {
  const { page } = await launchApp(await ownTraceOf('summing'));
  const findings = await showView(page, 'Findings');
  await findings.getByRole('button', { name: 'Edit line 5' }).click();
  await setLine(page, 5, 'sums[i] = values[i]; workgroupBarrier();');
  await page.getByRole('button', { name: 'Replay', exact: true }).click();
  const verdict = page.getByRole('region', { name: 'Check of the edit' });
  await expect(verdict.getByRole('heading')).toHaveText('It still races');
  await expect(verdict).toContainText('Still there: workgroup-race of sums in total');

  await showView(page, 'Findings');
  await findings.getByRole('button', { name: 'Fix', exact: true }).click();
  const fix = findings.getByRole('region', { name: 'Fix' });
  await expect(fix.getByRole('heading')).toHaveText('Proven fix');
  await expect(fix.getByRole('insertion')).toHaveText(['+  workgroupBarrier();', '+    workgroupBarrier();']);
  await expect(fix).toContainText('The finding is gone from the one launch of total, and no other appears.');
  await fix.getByRole('button', { name: /Show run/ }).click();
  await expect(findings.getByRole('list', { name: 'Against the recording' })).toHaveText(/Gone: .*workgroup-race/);
});

test('a watched value leads to the step that has it', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('summing'));
  const view = await showView(page, 'Debug');
  await view.getByRole('button', { name: 'Debug launch 0' }).click();
  await view.getByRole('slider', { name: 'Step' }).fill('3');
  const watch = view.getByRole('region', { name: 'Watch' });
  await watch.getByLabel('Expression').fill('i + stride');
  await watch.getByLabel('Condition').fill('i == 3 && stride < 4');
  await watch.getByLabel('Threads to watch').selectOption('its workgroup');
  await watch.getByRole('button', { name: 'At line 7' }).click();
  await expect(watch.getByRole('listitem').locator('code')).toHaveText(['5', '4']);
  await watch
    .getByRole('button', { name: /Thread 3/ })
    .last()
    .click();
  await expect(view.getByLabel('Call stack')).toHaveText('total:7');
  const locals = view.getByRole('region', { name: 'Locals' }).locator('td:not(:last-child)');
  await expect(locals).toHaveText(['i', '3', 'stride', '1']);
});
