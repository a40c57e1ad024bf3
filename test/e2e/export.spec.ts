/** Taking things out of the app: as files, and by the clipboard. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type ElectronApplication, type Locator } from '@playwright/test';
import { bufferDiff, clickMenu, launchList, launchRow, showView, test } from './app.ts';

/** Gives a function that saves under the suggested name, which must be `name`, and reads the file. */
async function saver(
  app: ElectronApplication,
  dialog: Locator,
  home: string,
): Promise<(format: string, name: string) => Promise<Buffer>> {
  await app.evaluate(({ dialog }) => {
    const accept = async (_: unknown, { defaultPath }: { defaultPath: string }): Promise<object> => ({
      canceled: false,
      filePath: defaultPath,
    });
    Object.assign(dialog, { showSaveDialog: accept });
  });
  return async (format, name) => {
    await dialog.getByRole('radio', { name: format }).check();
    await dialog.getByRole('button', { name: 'Save…' }).click();
    await expect(dialog).toContainText(`Saved ${join(home, name)}`);
    return readFileSync(join(home, name));
  };
}

test('exports a reused buffer by the type on screen, or by a chosen one', async ({ launchApp, ownTraceOf, home }) => {
  const { app, page } = await launchApp(await ownTraceOf('pooled'));
  const dialog = page.getByRole('dialog', { name: 'Export' });
  const save = await saver(app, dialog, home);
  const csv = async (name: string): Promise<string> => String(await save('Buffer as CSV', `pooled-pooled${name}.csv`));
  const [floats, bits] = ['index,value\n0,0.5\n1,1.5\n', `index,value\n0,${0x3f000000}\n1,${0x3fc00000}\n`];

  await launchRow(page, 1).click();
  await expect(bufferDiff(page)).toContainText('After launch 1');
  await clickMenu(app, 'export');
  expect(await csv('-after-1')).toBe(floats);
  await dialog.getByRole('combobox', { name: 'Moment' }).selectOption('end');
  await dialog.getByRole('combobox', { name: 'Decode as' }).selectOption('u32');
  expect(await csv('')).toBe(bits);
  await page.keyboard.press('Escape');

  const buffers = await showView(page, 'Buffers');
  await expect(buffers.getByRole('gridcell', { name: '1.5' })).toBeVisible();
  await clickMenu(app, 'export');
  expect(await csv('')).toBe(floats);
  await page.keyboard.press('Escape');
  await buffers.getByRole('combobox', { name: 'Decode as' }).selectOption('i32');
  await clickMenu(app, 'export');
  expect(await csv('')).toBe(bits);
});

test('exports every format through the save dialog', async ({ launchApp, ownTraceOf, home }) => {
  const { app, page } = await launchApp(await ownTraceOf('doubling'));
  const dialog = page.getByRole('dialog', { name: 'Export' });
  const save = await saver(app, dialog, home);
  const words = (bytes: Buffer): number[] => [16, 12, 8, 4].map((back) => bytes.readUInt32LE(bytes.length - back));

  await launchRow(page, 1).click();
  await expect(bufferDiff(page)).toContainText('After launch 1');
  await clickMenu(app, 'export');
  expect(String(await save('Timeline', 'doubling.perfetto.json'))).toMatch(/traceEvents[^]*"double"/);
  expect(JSON.parse(String(await save('Findings', 'doubling.sarif')))).toMatchObject({ version: '2.1.0' });
  await dialog.getByRole('radio', { name: '.npy' }).check();
  await expect(dialog.getByRole('option', { selected: true }).first()).toHaveText(/^sums/);
  expect(words(await save('.npy', 'doubling-sums-after-1.npy'))).toEqual([100, 104, 108, 112]);
  await dialog.getByRole('combobox', { name: 'Moment' }).selectOption('end');
  expect(words(await save('raw bytes', 'doubling-sums.bin'))).toEqual([100, 106, 112, 118]);
  await dialog.getByRole('radio', { name: 'Profile' }).check();
  await expect(dialog.getByRole('button', { name: 'Save…' })).toBeDisabled();
  await page.keyboard.press('Escape');

  await expect(await showView(page, 'Buffers')).toContainText('Before launch 0');
  await clickMenu(app, 'export');
  expect(String(await save('Buffer as CSV', 'doubling-sums.csv'))).toMatch(/100[^]*106[^]*112[^]*118/);
  await page.keyboard.press('Escape');

  await clickMenu(app, 'profile');
  await expect(page.getByRole('table', { name: 'Kernels' })).toBeVisible();
  await clickMenu(app, 'export');
  expect(String(await save('Profile', 'doubling.profile.csv'))).toMatch(/double,webgpu/);
});

test('copies a row or all of a table, also the rows that are out of view', async ({ launchApp, traceOf }) => {
  const { app, page } = await launchApp(await traceOf('particles'));
  const copied = async (): Promise<string[]> =>
    (await app.evaluate(({ clipboard }) => clipboard.readText())).split('\n');

  await launchRow(page, 1).click();
  await launchList(page).press('ControlOrMeta+c');
  await expect.poll(copied).toEqual([expect.stringMatching(/^1\tadvance\t[\d.]+ .?s$/)]);

  const values = bufferDiff(page).getByRole('grid');
  await values.getByRole('row').nth(1).click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Copy table' }).click();
  await expect(page.getByText('Copied 2,000 rows of 4,000')).toBeVisible();
  const rows = await copied();
  expect(rows).toHaveLength(2001);
  expect(rows[2000]).toMatch(/^15996\t\[499\]\.mass\t(f32\t)?10\t\t10$/);

  const barriers = await showView(page, 'Barriers');
  await barriers.getByRole('cell', { name: 'state' }).first().click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Copy table' }).click();
  await expect
    .poll(copied)
    .toContainEqual(expect.stringMatching(/^advance \(launch 1\)\tadvance \(launch 0\)\tstate\t/));
});
