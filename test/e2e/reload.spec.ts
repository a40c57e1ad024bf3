/** Nothing is lost by a reload, a lost connection or a crash of the page, in the window and in a browser. */
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { expect, type Locator, type Page } from '@playwright/test';
import { launchDetails, launchRow, recordProgram, rowWith, selectedRow, setLine, showView } from './app.ts';
import { browse, test } from './browser.ts';

const selectedTab = (page: Page): Locator =>
  page.getByRole('tablist', { name: 'Views' }).getByRole('tab', { selected: true });
const jobs = (page: Page): Locator => page.getByRole('list', { name: 'Jobs' });
const output = (page: Page): Locator => page.getByRole('log', { name: 'Program output' });

async function openByPath(page: Page, trace: string): Promise<void> {
  await page.getByRole('textbox', { name: 'Trace path' }).fill(trace);
  await page.keyboard.press('Enter');
}

for (const host of ['window', 'browser'] as const) {
  test(`the ${host} keeps its place, edits, results and jobs, and goes back and forward`, async ({
    launchApp,
    serve,
    ownTraceOf,
  }) => {
    const trace = await ownTraceOf('doubling');
    const { app, page: own } = await launchApp();
    const page = host === 'window' ? own : await browse(app, (await serve()).address);
    const go = (way: 'Back' | 'Forward'): Promise<unknown> =>
      host === 'window' ? page.getByRole('button', { name: way, exact: true }).click() : page[`go${way}`]();

    await openByPath(page, trace);
    await launchRow(page, 2).click();
    await page.getByRole('searchbox', { name: 'Filter launches' }).fill('absent');
    await expect(page.getByText('No launch matches this filter.')).toBeVisible();
    await page.getByRole('button', { name: 'Edit and replay' }).click();
    await setLine(page, 5, 'sums[i] += 3 * input[i];');
    await expect(page.getByRole('list', { name: 'Compiler messages' })).toHaveText('It compiles.');
    await page.keyboard.press('Alt+s');
    const compare = page.getByRole('tabpanel', { name: 'Compare' });
    await expect(compare).toContainText(/against.*sync each/);
    const runs = await showView(page, 'Runs');
    await runs.getByRole('spinbutton', { name: 'Repeats' }).fill('100000');
    await runs.getByRole('button', { name: 'Replay', exact: true }).click();
    await expect(jobs(page)).toContainText('100000 times');

    await page.reload();
    await expect(selectedTab(page)).toHaveText('Runs');
    await expect(jobs(page).getByRole('progressbar')).toBeVisible();
    await go('Back');
    await expect(compare).toContainText(/against.*sync each/);
    await go('Back');
    await expect(page.getByRole('textbox', { name: 'Edited WGSL' })).toContainText('3 * input[i]');
    await go('Back');
    await expect(launchDetails(page, 2)).toBeVisible();
    await expect(page.getByRole('searchbox', { name: 'Filter launches' })).toHaveValue('absent');
    await go('Back');
    await expect(launchDetails(page, 0)).toBeVisible();

    // One step too many leaves the trace, and its job goes on.
    await go('Back');
    await expect(page.getByRole('textbox', { name: 'Trace path' })).toBeVisible();
    await expect(jobs(page)).toContainText('100000 times, in doubling.ktrace');
    await go('Forward');
    await expect(launchDetails(page, 0)).toBeVisible();
    await go('Forward');
    await expect(launchDetails(page, 2)).toBeVisible();
    await jobs(page).getByRole('button', { name: 'Cancel' }).click();
    await expect(jobs(page).getByRole('note')).toContainText('Cancelled');
  });

  test(`a recording stays in sight in the ${host}, and does not take it over`, async ({
    launchApp,
    serve,
    traceOf,
  }) => {
    const other = await traceOf('particles');
    const { app, page: own } = await launchApp();
    const page = host === 'window' ? own : await browse(app, (await serve()).address);
    await recordProgram(page, 'endless.mjs');
    await expect(output(page)).toContainText('now waiting for ever');
    const printed = await output(page).innerText();

    await page.reload();
    await expect(page.getByRole('button', { name: 'Stop', exact: true })).toBeEnabled();
    await expect(output(page)).toHaveText(printed);
    await expect(page.getByRole('textbox', { name: 'Command' })).toHaveValue(/endless\.mjs$/);

    await openByPath(page, other);
    await expect(jobs(page)).toContainText(/endless\.mjs.*1 launch recorded/s);
    await page.reload();
    await jobs(page).getByRole('button', { name: 'Stop' }).click();
    await expect(jobs(page).getByRole('status')).toHaveText('Incomplete');
    await expect(page.getByRole('heading', { name: 'particles.ktrace' })).toBeVisible();

    await jobs(page).getByRole('button', { name: 'Open' }).click();
    await expect(page.getByRole('heading', { name: /endless.*ktrace/ })).toBeVisible();
    await expect(jobs(page).getByRole('listitem')).toHaveCount(0);
    await showView(page, 'Output');
    await page.reload();
    await expect(output(page)).toContainText('launched once');
  });
}

test('keeps the chosen buffer', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('doubling'));
  const buffers = (await showView(page, 'Buffers')).getByRole('grid', { name: 'Buffers' });
  await expect(selectedRow(buffers)).toContainText('sums');
  await rowWith(buffers, 'input').click();
  await page.reload();
  await expect(selectedRow(buffers)).toContainText('input');
  await page.getByRole('searchbox', { name: 'Filter buffers' }).fill('sums');
  await expect(selectedRow(buffers)).toContainText('sums');
});

test('a new tab finds the recording, and keeps it through a dropped tunnel', async ({ launchApp, serve }) => {
  const { app } = await launchApp();
  const address = new URL((await serve()).address);
  const first = await browse(app, address.href);
  await recordProgram(first, 'endless.mjs');
  await expect(output(first)).toContainText('now waiting for ever');
  await first.close();

  const sockets: Socket[] = [];
  const port = Number(address.port);
  const tunnel = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    for (const socket of [near, far]) sockets.push(socket.on('error', () => undefined));
    near.pipe(far).pipe(near);
  }).listen(0, '127.0.0.1');
  await once(tunnel.unref(), 'listening');
  address.port = String((tunnel.address() as AddressInfo).port);
  const page = await browse(app, address.href);
  await expect(output(page)).toContainText('launched once');

  tunnel.close();
  for (const socket of sockets) socket.destroy();
  const lost = page.getByRole('alert').filter({ hasText: 'The connection to the server is lost' });
  await expect(lost).toBeVisible();
  tunnel.listen(Number(address.port), '127.0.0.1');
  await expect(lost).toBeHidden();
  await page.getByRole('button', { name: 'Stop', exact: true }).click();
  await expect(page.getByRole('heading', { name: /endless.*ktrace/ })).toBeVisible();
  tunnel.close();
});

test('a browser has its theme and panes on another port', async ({ launchApp, serve, traceOf }) => {
  const trace = await traceOf('particles');
  const { app } = await launchApp();
  const first = await browse(app, (await serve(trace)).address);
  await first.getByRole('button', { name: 'Menu' }).click();
  await first.getByRole('button', { name: 'Dark theme' }).click();
  const divider = (page: Page): Locator => page.getByRole('separator', { name: 'Width of the launch list' });
  const width = String(Number(await divider(first).getAttribute('aria-valuenow')) + 2);
  await divider(first).press('ArrowRight');

  const page = await browse(app, (await serve(trace)).address);
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
  await expect(divider(page)).toHaveAttribute('aria-valuenow', width);
});

test('the window goes back by key and by mouse, and returns to its place after a crash', async ({
  launchApp,
  traceOf,
}) => {
  const { app, page } = await launchApp(await traceOf('racing'));
  await expect(page.getByRole('button', { name: 'Back', exact: true })).toBeDisabled();
  const findings = (await showView(page, 'Findings')).getByRole('list', { name: 'Findings' }).getByRole('button');
  await expect(page.getByRole('button', { name: 'Check again' })).toBeVisible();
  await findings.nth(1).click();
  await showView(page, 'Runs');
  await showView(page, 'Compare');

  await page.keyboard.press('ControlOrMeta+[');
  await expect(selectedTab(page)).toHaveText('Runs');
  const devTools = await page.context().newCDPSession(page);
  for (const type of ['mousePressed', 'mouseReleased'] as const)
    await devTools.send('Input.dispatchMouseEvent', { type, x: 600, y: 50, button: 'back', clickCount: 1 });
  await expect(findings.nth(1)).toHaveAttribute('aria-current', 'true');
  const chosen = await findings.nth(1).textContent();

  // Playwright gives up on a page that has crashed, so the main process looks.
  await app.evaluate(async ({ BrowserWindow }) => {
    const { webContents } = BrowserWindow.getAllWindows()[0];
    const loaded = new Promise((resolve) => webContents.once('did-finish-load', resolve));
    process.kill(webContents.getOSProcessId(), 'SIGKILL');
    await loaded;
  });
  const shown = (): Promise<unknown> =>
    app.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].webContents.executeJavaScript(
        `document.querySelector('[role=tabpanel]:not([style*=hidden]) [aria-current=true]')?.textContent`,
      ),
    );
  await expect.poll(shown).toBe(chosen);
});
