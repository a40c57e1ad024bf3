import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { findBrowser } from '../../main/drivers/webgpu/browser/browser.ts';
import {
  bufferDiff,
  examples,
  expectCells,
  goTo,
  launchDetails,
  launchRow,
  recordProgram,
  rowWith,
  test,
} from './app.ts';

test('records an example, and shows a launch’s exact values before and after', async ({ launchApp }) => {
  const { page } = await launchApp();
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
  await recordProgram(page, 'endless.mjs');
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

test('keeps no trace of a mistyped command, and opens on the output of one that launched nothing', async ({
  launchApp,
}) => {
  const { page } = await launchApp();
  await recordProgram(page, 'absent.mjs');
  await expect(page.getByRole('alert')).toContainText('so no trace was kept');
  await expect(page.getByRole('log', { name: 'Program output' })).toContainText('Cannot find module');

  await recordProgram(page, '--print 40+2');
  await expect(page.getByRole('tabpanel', { name: 'Output' })).toContainText('42');
  await page.getByRole('tab', { name: 'Timeline' }).click();
  await expect(page.getByRole('tabpanel', { name: 'Timeline' })).toContainText('This run has no launches');
});

test('shows a program that exits with 1 as failed, with its output as a terminal leaves it', async ({ launchApp }) => {
  const { page } = await launchApp();
  await recordProgram(page, 'failing.mjs');
  const failure = page.getByRole('alert').filter({ hasText: 'The program failed: it exited with status 1.' });
  await expect(launchDetails(page, 0)).toBeVisible();
  await failure.getByRole('button', { name: 'Show output' }).click();
  const output = page.getByRole('log', { name: 'Program output' });
  await expect(output).toContainText('the sums are wrong');
  await expect(output).toContainText('step 3 of 3');
  await expect(output).not.toContainText('step 2');
  await page.getByRole('tab', { name: 'Runs' }).click();
  await expect(page.getByRole('listitem', { name: 'Run 1' })).toContainText('failed');
  await expect(failure).toBeVisible();

  await page.getByRole('button', { name: 'Start page' }).click();
  await expect(page.getByRole('region', { name: 'Recording' }).getByRole('status')).toHaveText('Failed with status 1');
});

test('never shows contents that a light recording lacks as unchanged', async ({ launchApp }) => {
  const { page } = await launchApp();
  await page.getByRole('checkbox', { name: 'Light' }).check();
  await recordProgram(page, 'particles.mjs');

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
  const recent = page.getByRole('region', { name: 'Recent traces' }).getByRole('button', { name: /^particles/ });
  await expect(recent).toHaveText([/particles\.ktrace/]);
  await recent.click();
  await expect(launchDetails(page, 0)).toContainText('advance');

  await page.getByRole('button', { name: 'Start page' }).click();
  await page.getByRole('button', { name: 'Remove particles.ktrace from this list' }).click();
  await expect(recent).toHaveCount(0);
  await page.reload();
  await expect(page.getByRole('region', { name: 'Recent traces' })).toContainText('are listed here');
  expect(existsSync(await traceOf('particles'))).toBe(true);
});

test('opens each report on its explanation', async ({ launchApp }) => {
  const { page } = await launchApp();
  const reports = page.getByRole('region', { name: 'Five real bug reports' });
  for (const [report, view, answer] of [
    ['Taichi 3791', 'Compare', /launch 0/i],
    ['Taichi PR 5151', 'Findings', /aliased-binding/],
    ['Taichi 8133', 'Findings', /layout-mismatch/],
    ['Taichi SPH gap', 'Profile', /cuda is [\d.]+x faster/],
    ['offload-test-suite PR 442', 'Findings', /workgroup-race/],
  ] as const) {
    await reports.getByRole('button', { name: report }).click();
    await expect(page.getByRole('tabpanel', { name: view })).toContainText(answer);
    await expect(page.getByText(`${report}, restated in WebGPU`)).toBeVisible();
    await page.keyboard.press('Alt+w');
  }
});

test('opens on the explanation that `kernelscope example` asks for', async ({ launchApp, traceOf }) => {
  const trace = await traceOf('racing');
  process.env.KERNELSCOPE_EXAMPLE = 'barrier-test';
  const { page } = await launchApp(trace).finally(() => delete process.env.KERNELSCOPE_EXAMPLE);
  await expect(page.getByRole('tabpanel', { name: 'Findings' })).toContainText('workgroup-race');
});

test('shows what aliased slots give under each API’s rule', async ({ launchApp }) => {
  const { page } = await launchApp();
  await page.getByRole('button', { name: 'Taichi PR 5151' }).click();
  await page.getByRole('button', { name: 'Compare Vulkan against' }).click();
  const view = page.getByRole('tabpanel', { name: 'Compare' });
  await expect(view).toContainText(/alias vulkan · against · .*alias d3d11 \(model\)/);
  await expect(view).toContainText('It binds one buffer in two slots, and the rule for that is vulkan in run 2');
  await expect(view.getByRole('region', { name: 'History in Run 3' })).toContainText('3495');
});

test('records a page until it is stopped, with its console and its frames', async ({ launchApp }) => {
  test.skip(!findBrowser(), 'No browser is installed.');
  const html = `<canvas></canvas><script type="module">
    import { buffer, compute, device, kernel, read } from '/gpu.mjs';
    const context = document.querySelector('canvas').getContext('webgpu');
    context.configure({ device, format: 'rgba8unorm' });
    const out = buffer('out', 4);
    const mark = kernel('mark', '@group(0) @binding(0) var<storage, read_write> out: u32; @compute @workgroup_size(1) fn mark() { out = 7; }');
    context.getCurrentTexture();
    compute((pass) => mark(pass, out).dispatchWorkgroups(1));
    console.log('read', (await read(out, Uint32Array)).join());
  </script>`;
  const server = createServer(({ url }, response) => {
    const isScript = url === '/gpu.mjs';
    response.setHeader('Content-Type', isScript ? 'text/javascript' : 'text/html');
    response.end(isScript ? readFileSync(join(examples, 'gpu.mjs')) : html);
  }).listen(0, '127.0.0.1');
  await once(server.unref(), 'listening');

  const { page } = await launchApp();
  await page.getByRole('tab', { name: 'A page' }).click();
  await page
    .getByRole('textbox', { name: 'Address' })
    .fill(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  await page.getByRole('checkbox', { name: 'Headless' }).check();
  await page.getByRole('button', { name: 'Record', exact: true }).click();
  await expect(page.getByRole('log', { name: 'Program output' })).toContainText('read 7');
  await page.getByRole('button', { name: 'Stop', exact: true }).click();

  await expect(launchDetails(page, 0)).toContainText('mark');
  await expect(page.getByRole('list', { name: 'Lanes' }).getByRole('listitem').first()).toHaveText('Frames');
  server.close();
});

test('opens the Taichi recording on its finding, and shows its fields and lines', async ({ launchApp }) => {
  const { page } = await launchApp();
  await page.getByRole('button', { name: /A Taichi field/ }).click();
  await expect(page.getByRole('tabpanel', { name: /Findings/ })).toContainText('The field counts is not aligned');
  await page.getByRole('tab', { name: 'Timeline' }).click();
  await launchRow(page, 1).click();
  await expect(launchDetails(page, 1)).toContainText('taichi-fields.py:27');
  await expectCells(rowWith(bufferDiff(page), 'cells#1[0].tags'), ['0', 'cells#1[0].tags', 'i16', '0', '≠', '7']);
});
