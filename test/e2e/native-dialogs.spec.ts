/** The system's own dialogs, answered by real keys. */
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type ElectronApplication } from '@playwright/test';
import { clickMenu, launchList, setLine, showView, test as base } from './app.ts';
import { nativeDialogs, type NativeDialogs } from './native-dialogs.ts';

const test = base.extend<{ dialogs: NativeDialogs }>({
  async dialogs({ display }, use) {
    base.skip(display !== 'virtual', 'Keys are faked only on a display of the tests’ own.');
    const dialogs = nativeDialogs();
    await use(dialogs);
    dialogs.close();
  },
});

/** Does not wait, since the window may stop to ask. */
async function closeWindow(app: ElectronApplication): Promise<void> {
  await app.evaluate(({ BrowserWindow }) => void setTimeout(() => BrowserWindow.getAllWindows()[0].close(), 100));
}

test('exports and saves through the save dialog, and says when a file was not written', async ({
  launchApp,
  ownTraceOf,
  dialogs,
  home,
}) => {
  const { app, page } = await launchApp(await ownTraceOf('doubling'));
  await expect(launchList(page)).toBeVisible();
  await clickMenu(app, 'export');
  const form = page.getByRole('dialog', { name: 'Export' });
  await form.getByRole('button', { name: 'Save…' }).click();
  await dialogs.press('Export', 'Escape');
  await expect(form.getByRole('note')).toHaveCount(0);
  await form.getByRole('button', { name: 'Save…' }).click();
  const timeline = join(home, 'My timeline.json');
  await dialogs.choose('Export', timeline);
  await expect(form).toContainText(`Saved ${timeline}`);
  expect(readFileSync(timeline, 'utf8')).toContain('traceEvents');
  await form.getByRole('button', { name: 'Close' }).click();

  await page.getByRole('button', { name: 'Edit and replay' }).click();
  await setLine(page, 5, 'sums[i] += 3 * input[i];');
  const shader = join(home, 'tripled.wgsl');
  await page.getByRole('button', { name: 'Save as file…' }).click();
  await dialogs.choose('Save', shader);
  await expect.poll(() => existsSync(shader) && readFileSync(shader, 'utf8')).toContain('3 * input[i]');

  await page.getByRole('button', { name: 'Save as file…' }).click();
  await dialogs.choose('Save', '/proc/tripled.wgsl');
  await dialogs.press('Not saved', 'Enter');
});

test('asks before it closes on an edit that could not be kept', async ({ launchApp, ownTraceOf, dialogs, home }) => {
  const trace = await ownTraceOf('doubling');
  const blocker = join(home, 'edits');
  writeFileSync(blocker, 'A file, where the folder of edits should be.');
  const { app, page } = await launchApp(trace);
  // Otherwise Playwright answers for the user.
  page.on('dialog', () => undefined);
  await page.getByRole('button', { name: 'Edit and replay' }).click();
  await setLine(page, 5, 'sums[i] += 3 * input[i];');
  await expect(page.getByRole('alert')).toContainText('The edit could not be kept');

  await closeWindow(app);
  await dialogs.press('Unsaved edits', 'Enter');
  rmSync(blocker);
  await page.getByRole('button', { name: 'Try again' }).click();
  await expect(page.getByRole('alert')).toHaveCount(0);
  await Promise.all([app.waitForEvent('close'), closeWindow(app)]);

  const next = await launchApp(trace);
  next.page.on('dialog', () => undefined);
  await showView(next.page, 'Edit');
  await expect(next.page.getByRole('textbox', { name: 'Edited WGSL' })).toContainText('3 * input[i]');
  rmSync(blocker, { recursive: true });
  writeFileSync(blocker, '');
  await setLine(next.page, 5, 'sums[i] += 4 * input[i];');
  await expect(next.page.getByRole('alert')).toContainText('The edit could not be kept');
  const closed = next.app.waitForEvent('close');
  await closeWindow(next.app);
  await dialogs.press('Unsaved edits', 'Tab', 'Enter');
  await closed;
});
