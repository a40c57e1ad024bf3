/** Menus, keys, themes, dropped files and the window's size. */
import { expect } from '@playwright/test';
import { clickMenu, launchList, test } from './app.ts';

test('follows the system’s theme until one is chosen, and remembers that and the size', async ({ launchApp }) => {
  const { app, page } = await launchApp();
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
  await page.emulateMedia({ colorScheme: 'light' });
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'light');

  await clickMenu(app, 'theme-dark');
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
  await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setSize(1010, 710));
  await expect.poll(() => page.evaluate(() => innerWidth)).toBeLessThanOrEqual(1010);
  await app.close();

  const next = await launchApp();
  await expect(next.page.locator('html')).toHaveCSS('color-scheme', 'dark');
  expect(await next.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getSize())).toEqual([
    1010, 710,
  ]);
});

test('opens a dropped trace, moves by keys and menus, and reopens it from the recent ones', async ({
  launchApp,
  traceOf,
}) => {
  const trace = await traceOf('particles');
  const { app, page } = await launchApp();
  await expect(page.getByRole('heading', { name: 'Kernelscope' })).toBeVisible();
  const devTools = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
    await devTools.send('Input.dispatchDragEvent', {
      type,
      x: 200,
      y: 40,
      data: { items: [], files: [trace], dragOperationsMask: 1 },
    });
  }
  await expect(launchList(page)).toBeVisible();
  await expect(page.getByRole('list', { name: 'Lanes' })).not.toContainText('Frames');

  await page.keyboard.press('ControlOrMeta+f');
  await expect(page.getByRole('searchbox', { name: 'Filter launches' })).toBeFocused();
  await page.keyboard.press('Alt+3');
  await expect(page.getByRole('tabpanel', { name: 'Findings' })).toBeVisible();
  await clickMenu(app, 'view-runs');
  await expect(page.getByRole('tabpanel', { name: 'Runs' })).toBeVisible();
  await page.keyboard.press('F1');
  await expect(page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toContainText('Close trace');
  await page.keyboard.press('Escape');

  await clickMenu(app, 'record');
  await expect(page.getByRole('textbox', { name: 'Command' })).toBeFocused();
  const menus = (): Promise<unknown> =>
    app.evaluate(({ Menu }) => {
      const [close, recent] = ['close', 'recent'].map((id) => Menu.getApplicationMenu()?.getMenuItemById(id));
      return [close?.enabled, recent?.submenu?.items.map(({ label }) => label)];
    });
  await expect.poll(menus).toEqual([false, [trace]]);
  await app.evaluate(({ Menu }) => Menu.getApplicationMenu()?.getMenuItemById('recent')?.submenu?.items[0].click());
  await expect(launchList(page)).toBeVisible();
});
