import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type Locator } from '@playwright/test';
import { bufferDiff, expectCells, launchDetails, rowWith, runCli, saveAs, selectedRow, showView, test } from './app.ts';

const PACKED = {
  stride: 6,
  fields: [
    { name: 'b', type: 'i16', offset: 0 },
    { name: 'i', type: 'i32', offset: 2 },
  ],
};

async function suppress(view: Locator, reason: string): Promise<void> {
  await view.getByRole('textbox', { name: 'Reason' }).fill(reason);
  await view.getByRole('button', { name: 'Suppress', exact: true }).click();
}

test('a finding jumps to its launch, element and line, and can be suppressed', async ({ launchApp, ownTraceOf }) => {
  const { page } = await launchApp(await ownTraceOf('overwritten'));
  await expect(page.getByRole('tab', { name: 'Findings' })).toHaveText('Findings 1');
  await page.getByRole('button', { name: 'Show findings' }).click();
  const finding = page.getByRole('region', { name: 'Finding', exact: true });
  await expect(finding).toContainText('overwritten-upload of steps in add');
  await expect(finding).toContainText('overwritten.mjs:15');

  await finding.getByRole('button', { name: 'Line 5' }).click();
  await expect(launchDetails(page, 1).getByRole('radio', { name: 'step: Step' })).toBeChecked();
  await expectCells(selectedRow(bufferDiff(page)), ['4', 'amount', 'u32', '10', '', '10']);
  const source = page.getByRole('textbox', { name: 'Shader source' });
  await expect(source.locator('.cm-activeLine')).toHaveText('fn add() { total += step.amount; }');

  const view = await showView(page, 'Findings');
  await suppress(view, 'The last amount is meant');
  await view.getByRole('list', { name: 'Suppressed' }).getByRole('button').click();
  await expect(finding.getByRole('note')).toContainText('The last amount is meant');
  await expect(page.getByRole('tab', { name: 'Findings' })).toHaveText('Findings');
});

test('suppressing one validation error leaves the other, in `check` too', async ({ launchApp, ownTraceOf, home }) => {
  const trace = await ownTraceOf('two-errors');
  const { page } = await launchApp(trace);
  const view = await showView(page, 'Findings');
  const open = view.getByRole('list', { name: 'Findings' }).getByRole('button');
  await expect(open).toHaveCount(2);
  await open.last().click();
  await expect(view).toContainText('createBuffer failed');
  await suppress(view, 'A probe');
  await expect(open).toHaveCount(1);
  await expect(view).toContainText('does not fit');

  const { stdout } = await runCli(['check', trace, '--json'], home).catch((failure) => failure);
  expect(JSON.parse(stdout)).toMatchObject({
    findings: [{ message: expect.stringContaining('does not fit') }],
    suppressed: [{ message: expect.stringContaining('createBuffer failed'), reason: 'A probe' }],
  });
});

test('suppressing in an example writes to the data folder, not the current one', async ({ launchApp, home }) => {
  const { page } = await launchApp();
  await page.getByRole('button', { name: 'Taichi PR 5151' }).click();
  const view = page.getByRole('tabpanel', { name: 'Findings' });
  await suppress(view, 'It is the point');
  await expect(view.getByRole('list', { name: 'Suppressed' })).toContainText('aliased-binding');
  expect(readFileSync(join(home, 'example-suppressions.json'), 'utf8')).toContain('It is the point');
  expect(existsSync('kernelscope-suppressions.json')).toBe(false);
});

test('a declared layout decodes its buffer, and is checked', async ({ launchApp, ownTraceOf, home }) => {
  const { app, page } = await launchApp(await ownTraceOf('packed'));
  const diff = bufferDiff(page);
  await diff.getByRole('button', { name: 'Layout…' }).click();
  const dialog = page.getByRole('dialog', { name: 'Layout of cells' });
  await dialog.getByRole('spinbutton', { name: 'Stride' }).fill('6');
  await dialog.getByLabel('Name of field 1').fill('b');
  await dialog.getByLabel('Type of field 1').selectOption('i16');
  await dialog.getByRole('button', { name: 'Add field' }).click();
  await dialog.getByLabel('Name of field 2').fill('i');
  await dialog.getByLabel('Type of field 2').selectOption('i32');
  const file = join(home, 'saved.json');
  await saveAs(app, file, () => dialog.getByRole('button', { name: 'Save as file…' }).click());
  expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual({ cells: PACKED });
  await dialog.getByRole('button', { name: 'Apply' }).click();
  await expectCells(rowWith(diff, '[1].b'), ['6', '[1].b', 'i16', '0', '≠', '-2']);

  await page.getByRole('button', { name: 'Show findings' }).click();
  const picture = page.getByRole('figure', { name: 'Host and kernel layouts' });
  const faulty = picture.getByRole('listitem').filter({ has: page.getByRole('img', { name: 'faulty' }) });
  await expect(faulty.first()).toHaveAttribute('title', /i: bytes 2 to 5$/);

  // The layout is in the trace.
  await page.reload();
  await page.getByRole('tab', { name: 'Timeline' }).click();
  await expectCells(rowWith(diff, '[1].b'), ['6', '[1].b', 'i16', '0', '≠', '-2']);
  await diff.getByRole('button', { name: 'Layout…' }).click();
  await dialog.getByRole('button', { name: 'Remove layout' }).click();
  await expectCells(rowWith(diff, '[1]'), ['4', '[1]', 'u32', '0', '≠', `${0xfffe0000}`]);
  await expect(page.getByRole('tab', { name: 'Findings' })).toHaveText('Findings');
});

test('imports a layout file, and says what is wrong with a bad one', async ({ launchApp, ownTraceOf, home }) => {
  const { page } = await launchApp(await ownTraceOf('packed'));
  await bufferDiff(page).getByRole('button', { name: 'Layout…' }).click();
  const file = join(home, 'cells.layout.json');

  writeFileSync(file, JSON.stringify({ cells: { ...PACKED, stride: 0 } }));
  await page.getByLabel('Layout file').setInputFiles(file);
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('stride');

  writeFileSync(file, JSON.stringify({ célls: PACKED }), 'latin1');
  await page.getByLabel('Layout file').setInputFiles(file);
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('not UTF-8');

  writeFileSync(file, JSON.stringify({ cells: PACKED }));
  await page.getByLabel('Layout file').setInputFiles(file);
  await expectCells(rowWith(bufferDiff(page), '[1].b'), ['6', '[1].b', 'i16', '0', '≠', '-2']);
});

test('a full check finds what a quick one had no time for, and Suppress keeps it', async ({
  launchApp,
  ownTraceOf,
}) => {
  const trace = await ownTraceOf('heavy');
  const hurried = { KERNELSCOPE_SECONDS: '0.05' };
  const { page } = await launchApp(trace, hurried);
  const view = await showView(page, 'Findings');
  await expect(view.getByRole('list', { name: 'Not checked' })).toContainText(
    /Launch 0 \(churn\).*\d+ of 800 workgroups/s,
  );
  await view.getByRole('button', { name: 'Run a full check' }).click();
  await view.getByRole('button', { name: 'Cancel' }).click();
  await expect(page.getByRole('listitem', { name: 'Full check' })).toBeVisible();
  await view.getByRole('button', { name: 'Run a full check' }).click();
  await expect(view.getByRole('list', { name: 'Findings' })).toContainText('out-of-bounds');
  await expect(view.getByRole('list', { name: 'Not checked' })).toBeHidden();

  const reopened = await showView((await launchApp(trace, hurried)).page, 'Findings');
  await expect(reopened.getByRole('list', { name: 'Findings' })).toContainText('out-of-bounds');

  // A quick check would find nothing to suppress.
  await suppress(view, 'That thread is spare');
  await expect(view.getByRole('list', { name: 'Suppressed' })).toContainText('out-of-bounds');
  await expect(view.getByRole('button', { name: 'Check again' })).toBeVisible();
  await expect(view.getByRole('list', { name: 'Not checked' })).toBeHidden();
});

test('a finding shows while the check goes on', async ({ launchApp, ownTraceOf }) => {
  const { page } = await launchApp(await ownTraceOf('slow-check'));
  const view = await showView(page, 'Findings');
  await expect(view.getByRole('list', { name: 'Findings' })).toContainText('storage-race');
  await expect(view.getByText(/^So far\. Checking the recording, about \d+ s left/)).toBeVisible();
  await view.getByRole('button', { name: 'Cancel' }).click();
});
