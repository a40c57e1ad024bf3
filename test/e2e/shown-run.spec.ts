import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { bufferDiff, launchDetails, rowWith, runCli, showView, test } from './app.ts';

/** It gains the barrier that the original lacks, and a write out of bounds. */
const EDITED = `@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> slots: array<u32, 4>;
@compute @workgroup_size(4)
fn mirror(@builtin(local_invocation_index) i: u32) {
  slots[i] = 700 + i;
  workgroupBarrier();
  out[i] = slots[3 - i];
  out[i + 4] = 0;
}`;

test('every analysis follows the run that is shown', async ({ launchApp, ownTraceOf, home }) => {
  const trace = await ownTraceOf('racing');
  writeFileSync(join(home, 'mirror.wgsl'), EDITED);
  await runCli(['replay', trace, '--backend', 'cpu', '--shader', 'mirror=mirror.wgsl', '--allow-unchecked'], home);
  const { page } = await launchApp(trace);
  const runs = page.getByRole('combobox', { name: 'Run', exact: true });
  const source = page.getByRole('tabpanel', { name: 'Timeline' }).getByRole('region', { name: 'Source' });
  const marks = source.locator('.cm-finding');
  await expect(marks.first()).toHaveAttribute('title', /workgroup-race/);

  await runs.selectOption({ index: 1 });
  await expect(source).toContainText('not checked yet');
  await expect(marks).toHaveCount(1);
  await expect(marks).toHaveAttribute('title', /out-of-bounds/);
  await expect(source).not.toContainText('not checked');

  const findings = await showView(page, 'Findings');
  await expect(findings.getByRole('list', { name: 'Against the recording' }).getByRole('listitem')).toHaveText([
    'Gone: workgroup-race of slots in mirror',
    'Appeared: out-of-bounds of out in mirror',
  ]);
  const barriers = await showView(page, 'Barriers');
  await expect(barriers).toContainText('Appeared: workgroupBarrier in mirror, needed (Line 6)');

  await showView(page, 'Timeline');
  await rowWith(bufferDiff(page), '[0]').click();
  await page.getByRole('button', { name: 'Who wrote this?' }).click();
  const write = page.getByRole('region', { name: 'Writers' }).getByRole('listitem');
  await expect(write).toHaveText(/line 7\s+703/);
  await write.getByRole('button').click();
  const debug = page.getByRole('tabpanel', { name: 'Debug' });
  await expect(debug).toContainText('700 + i');

  await runs.selectOption({ index: 0 });
  await expect(debug).toContainText('let opposite');
  await showView(page, 'Barriers');
  await expect(barriers).toContainText('total');
  await expect(barriers).not.toContainText('mirror');

  await runs.selectOption({ index: 1 });
  await showView(page, 'Timeline');
  await launchDetails(page, 0).getByRole('button', { name: 'Save as small trace' }).click();
  await page.getByRole('button', { name: 'Open it' }).click();
  await expect(page.getByRole('list', { name: 'Run summary' }).getByRole('listitem').first()).toHaveText('1 launch');
  await expect(source).toContainText('700 + i');
});
