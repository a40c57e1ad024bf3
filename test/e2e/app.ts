/** Starts the real window, and finds its parts by role. */
import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { _electron, expect, type ElectronApplication, type Locator, type Page } from '@playwright/test';
import { findElectron, sandboxArguments } from '../../main/host/electron-install.ts';
import type { CommandId } from '../../shared/commands.ts';
import { test as base } from './display.ts';

const root = join(import.meta.dirname, '../..');
export const cli = join(root, 'out/main/cli.js');
export const programs = join(import.meta.dirname, 'programs');
export const examples = join(root, 'resources/examples');

/** Resolves to the standard output. */
export async function runCli(args: readonly string[], cwd?: string, variables?: NodeJS.ProcessEnv): Promise<string> {
  const env = { ...process.env, ...variables };
  return (await promisify(execFile)(process.execPath, [cli, ...args], { cwd, env, maxBuffer: 2 ** 26 })).stdout;
}

/** Runs in the page, so that every test also holds each message that it brings up to the app's wording. */
function reportTerminalWording(): void {
  function examine(node: Node): void {
    const text = node instanceof Element ? node.getAttribute('title') : node instanceof Text ? node.data : null;
    const isQuoted = node.parentElement?.closest('pre, code, .mono, .cm-editor, style, [role=log]');
    if (text && !isQuoted && /`|(^|[\s(])--[a-z]{2}/.test(text)) console.error(`Worded for the terminal: ${text}`);
    node.childNodes.forEach(examine);
  }
  new MutationObserver((changes) => {
    for (const { type, target, addedNodes } of changes)
      for (const node of type === 'childList' ? addedNodes : [target]) if (node.isConnected) examine(node);
  }).observe(document, { subtree: true, childList: true, characterData: true });
  examine(document);
}

interface Fixtures {
  /** A temporary folder, which is also KERNELSCOPE_HOME. */
  home: string;
  /** The test fails if a page throws, logs an error, or shows an option or a backtick. */
  launchApp: (trace?: string, variables?: Record<string, string>) => Promise<{ app: ElectronApplication; page: Page }>;
  /** Records a copy of one of `programs/`, for a test that changes the trace or writes beside the program. */
  ownTraceOf: (program: string, ...options: string[]) => Promise<string>;
}

interface WorkerFixtures {
  /** Records one of `programs/` with the command line, once. */
  traceOf: (program: string) => Promise<string>;
}

export const test = base.extend<Fixtures, WorkerFixtures>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  async home({}, use) {
    const home = mkdtempSync(join(tmpdir(), 'kernelscope-e2e-'));
    await use(home);
    rmSync(home, { recursive: true, force: true });
  },

  async launchApp({ home }, use) {
    const apps: ElectronApplication[] = [];
    const errors: string[] = [];
    await use(async (trace, variables) => {
      const electron = findElectron();
      if (!electron) throw new Error('Electron is not installed. Run `npm run setup`.');
      const app = await _electron.launch({
        executablePath: electron.executable,
        args: [root, ...sandboxArguments(), ...(trace ? [trace] : [])],
        env: { ...process.env, KERNELSCOPE_NODE: process.execPath, KERNELSCOPE_HOME: home, ...variables },
      });
      apps.push(app);
      app.context().on('weberror', (error) => errors.push(String(error.error().stack)));
      app.context().on('console', (message) => {
        // Chromium logs each request to a server that a test has stopped, with a code for how far it had got.
        const isUnreachable =
          message.text().includes('net::ERR_') && message.location().url.startsWith('http://127.0.0.1');
        if (message.type() === 'error' && !isUnreachable) errors.push(message.text());
      });
      await app.context().addInitScript(reportTerminalWording);
      const page = await app.firstWindow();
      // The first page began to load too early for that.
      await page.waitForURL(/^kernelscope:/, { waitUntil: 'commit' });
      await page.evaluate(reportTerminalWording);
      return { app, page };
    });
    for (const app of apps) await app.close();
    expect(errors).toEqual([]);
  },

  async ownTraceOf({ home }, use) {
    cpSync(programs, home, { recursive: true });
    await use(async (program, ...options) => {
      const trace = join(home, `${program}.ktrace`);
      await runCli(['record', ...options, '-o', trace, '--', process.execPath, `${program}.mjs`], home);
      return trace;
    });
  },

  traceOf: [
    // eslint-disable-next-line no-empty-pattern -- as above
    async ({}, use) => {
      const folder = mkdtempSync(join(tmpdir(), 'kernelscope-e2e-'));
      const recorded = new Set<string>();
      await use(async (program) => {
        const trace = join(folder, `${program}.ktrace`);
        const command = [process.execPath, join(programs, `${program}.mjs`)];
        if (!recorded.has(trace)) {
          await runCli(['record', '-o', trace, '--', ...command]);
          recorded.add(trace);
        }
        return trace;
      });
      rmSync(folder, { recursive: true, force: true });
    },
    { scope: 'worker' },
  ],
});

export function launchList(page: Page): Locator {
  return page.getByRole('grid', { name: 'Launches' });
}

export function launchRow(page: Page, launch: number): Locator {
  return rowWith(launchList(page), String(launch));
}

export function launchDetails(page: Page, launch: number): Locator {
  return page.getByRole('region', { name: `Launch ${launch}`, exact: true });
}

export function bufferDiff(page: Page): Locator {
  return page.getByRole('region', { name: 'Buffer diff' });
}

export function rowWith(table: Locator, cell: string): Locator {
  return table.getByRole('row').filter({ has: table.page().getByRole('gridcell', { name: cell, exact: true }) });
}

export function selectedRow(table: Locator): Locator {
  return table.getByRole('row', { selected: true });
}

/** Compares the cells as they read: a vector's components apart by spaces, and `≠` between values that differ. */
export async function expectCells(row: Locator, cells: readonly (string | RegExp)[]): Promise<void> {
  await expect(row.getByRole('gridcell')).toHaveText(cells, { useInnerText: true });
}

export async function goTo(page: Page, what: 'launch' | 'index', number: number): Promise<void> {
  const field = page.getByRole('spinbutton', { name: `Go to ${what}` });
  await field.fill(String(number));
  await field.press('Enter');
}

export async function clickMenu(app: ElectronApplication, id: CommandId): Promise<void> {
  const isEnabled = (): Promise<boolean | undefined> =>
    app.evaluate(({ Menu }, item) => Menu.getApplicationMenu()?.getMenuItemById(item)?.enabled, id);
  await expect.poll(isEnabled).toBe(true);
  await app.evaluate(({ Menu }, item) => Menu.getApplicationMenu()?.getMenuItemById(item)?.click(), id);
}

export async function recordProgram(page: Page, program: string): Promise<void> {
  await page.getByRole('textbox', { name: 'Command' }).fill(`"${process.execPath}" ${program}`);
  await page.getByRole('textbox', { name: 'Working folder' }).fill(programs);
  await page.getByRole('button', { name: 'Record', exact: true }).click();
}

export async function showView(page: Page, name: string): Promise<Locator> {
  await page.getByRole('tab', { name }).click();
  return page.getByRole('tabpanel', { name });
}

/** Answers the save dialog that `action` opens, and waits for the file. */
export async function saveAs(app: ElectronApplication, path: string, action: () => Promise<void>): Promise<void> {
  const download = await app.evaluateHandle(({ session }, file) => {
    const ended = new Promise<string>((resolve) =>
      session.defaultSession.once('will-download', (_, item) => {
        item.setSavePath(file);
        item.once('done', (_, state) => resolve(state));
      }),
    );
    return { ended };
  }, path);
  await action();
  expect(await download.evaluate(({ ended }) => ended)).toBe('completed');
}

export async function setLine(page: Page, line: number, code: string): Promise<void> {
  const lines = page.getByRole('textbox', { name: 'Edited WGSL' }).locator('.cm-line');
  await lines.nth(line - 1).click({ position: { x: 8, y: 8 } });
  await page.keyboard.press('End');
  await page.keyboard.press('Shift+Home');
  await page.keyboard.insertText(code);
}
