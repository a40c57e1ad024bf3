/** What the window allows its page to do, and its menu. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from '@playwright/test';
import { windowPreload } from '../../main/host/paths.ts';
import { CONTENT_SECURITY_POLICY } from '../../shared/content-security-policy.ts';
import { clickMenu, launchList, test } from './app.ts';

test('gives the page the bridge, and nothing else of the machine', async ({ launchApp }) => {
  const { app, page } = await launchApp();
  await expect(page.getByRole('heading', { name: 'Kernelscope' })).toBeVisible();

  expect(await page.evaluate('[typeof require, typeof process, Object.keys(kernelscope).sort()]')).toEqual([
    'undefined',
    'undefined',
    ['call', 'desktop', 'dialogs', 'initialTrace', 'subscribe'],
  ]);
  expect(await page.evaluate(() => Notification.requestPermission())).toBe('denied');
  const response = await page.reload();
  expect(await response?.headerValue('content-security-policy')).toBe(CONTENT_SECURITY_POLICY);
  expect(
    await app.evaluate(() => process.report.getReport().sharedObjects.filter((file) => file.endsWith('.node'))),
  ).toEqual([]);
});

test('neither navigates nor opens windows', async ({ launchApp }) => {
  const { app, page } = await launchApp();
  await expect(page.getByRole('heading', { name: 'Kernelscope' })).toBeVisible();

  expect(await page.evaluate(() => window.open('about:blank'))).toBeNull();
  const prevented = await app.evaluate(({ BrowserWindow }, address) => {
    const { webContents } = BrowserWindow.getAllWindows()[0];
    return new Promise((resolve) => {
      webContents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented));
      void webContents.executeJavaScript(`location.href = '${address}?elsewhere'`);
    });
  }, page.url());
  expect(prevented).toBe(true);
});

test('keeps any other page from the engine', async ({ launchApp, home }) => {
  const { app } = await launchApp();
  const file = join(home, 'other.html');
  writeFileSync(file, `<meta http-equiv="Content-Security-Policy" content="default-src 'none'">`);

  const answer = await app.evaluate(
    async ({ BrowserWindow }, { preload, address }) => {
      const other = new BrowserWindow({ show: false, webPreferences: { preload } });
      await other.loadURL(address);
      return other.webContents.executeJavaScript(`kernelscope.call('getWorkingFolder', {}).catch(String)`);
    },
    { preload: windowPreload, address: pathToFileURL(file).href },
  );
  expect(answer).toContain("Only Kernelscope's own page may call the engine.");
});

test('opens the trace chosen in the File menu', async ({ launchApp, traceOf }) => {
  const trace = await traceOf('particles');
  const { app, page } = await launchApp();
  await expect(page.getByRole('heading', { name: 'Kernelscope' })).toBeVisible();

  await app.evaluate(({ dialog }, path) => {
    dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] });
  }, trace);
  await clickMenu(app, 'open');
  await expect(launchList(page)).toBeVisible();
});
