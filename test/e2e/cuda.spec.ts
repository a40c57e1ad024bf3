import { join } from 'node:path';
import { expect } from '@playwright/test';
import { buildCupti, buildProgram, CAN_RECORD } from '../cuda/build.ts';
import { launchDetails, launchRow, runCli, showView, test } from './app.ts';

test('a CUDA recording shows its times, and says which views need more', async ({ launchApp, home }) => {
  test.skip(!CAN_RECORD);
  const trace = join(home, 'cuda.ktrace');
  const steps = 'init copy _ZN4demo5scaleIfEEvPT_i:4:40000 next-stream fill step:4:9000 graph sync'.split(' ');
  await runCli(['record', '-o', trace, '--', buildProgram(home), ...steps], home, { CUDA_HOME: buildCupti(home) });
  const { page } = await launchApp(trace);
  const timeline = page.getByRole('tabpanel', { name: 'Timeline' });
  await expect(timeline).toContainText(/Host calls\s*stream 7\s*stream 8/);
  await launchRow(page, 1).click();
  await expect(launchDetails(page, 1)).toContainText(/GPU time\s*40\S* µs/);
  await expect(launchDetails(page, 1)).toContainText(
    /Registers\s*24 a thread[^]*void demo::scale<float>\(float\*, int\)/,
  );
  for (const name of ['Buffers', 'Findings', 'Barriers', 'Debug', 'Compare', 'Runs'])
    await expect(await showView(page, name)).toContainText('A CUDA recording holds times only');
  await expect(page.getByRole('tab', { name: 'Findings' })).toHaveText('Findings unchecked');
  const kernels = (await showView(page, 'Profile')).getByRole('table', { name: 'Kernels' });
  await expect(kernels.getByRole('row').nth(1).getByRole('cell')).toHaveText([
    'demo::scale<float>',
    '4',
    '40 µs',
    '160 µs',
    '81%',
  ]);
});

test('the CUDA example opens beside its Vulkan recording, and leads to that', async ({ launchApp }) => {
  const { page } = await launchApp();
  await page.getByRole('button', { name: /A Taichi fluid on CUDA/ }).click();
  const first = page.getByRole('table', { name: 'Recorded times' }).getByRole('row').nth(1);
  await expect(first).toContainText(/update_force.*B is 1.41x faster/);
  await page.getByRole('button', { name: 'Open B' }).click();
  await expect(page.getByRole('heading', { level: 1 })).toContainText('taichi-vulkan');
});
