import { join } from 'node:path';
import { expect } from '@playwright/test';
import { buildCupti, buildProgram } from '../cuda/build.ts';
import { launchDetails, launchRow, runCli, showView, test } from './app.ts';

test('a CUDA recording shows its times, and says which views need more', async ({ launchApp, home }) => {
  const trace = join(home, 'cuda.ktrace');
  const steps = 'init copy _ZN4demo5scaleIfEEvPT_i:4:40000 next-stream fill step:4:9000 graph sync'.split(' ');
  await runCli(['record', '-o', trace, '--', buildProgram(home), ...steps], home, { CUDA_HOME: buildCupti(home) });
  const { page } = await launchApp(trace);
  const timeline = page.getByRole('tabpanel', { name: 'Timeline' });
  await expect(timeline).toContainText(/Host calls\s*stream 7\s*stream 8/);
  await launchRow(page, 1).click();
  await expect(launchDetails(page, 1)).toContainText(/GPU time\s*40\S* µs/);
  for (const name of ['Buffers', 'Findings', 'Barriers', 'Debug', 'Compare', 'Runs'])
    await expect(await showView(page, name)).toContainText('A CUDA recording holds times only');
  await expect(page.getByRole('tab', { name: 'Findings' })).toHaveText('Findings unchecked');
  const profile = await showView(page, 'Profile');
  await profile.getByRole('textbox', { name: 'Trace path' }).fill(trace);
  await profile.getByRole('button', { name: 'Open', exact: true }).click();
  await expect(profile.getByRole('table', { name: 'Recorded times' })).toContainText('demo::scale<float>');
});
