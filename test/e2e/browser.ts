/** The browser view, against `kernelscope serve`. */
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { ElectronApplication, Page } from '@playwright/test';
import { cli, test as base } from './app.ts';

export const test = base.extend<{ serve: (trace?: string) => Promise<{ address: string; server: ChildProcess }> }>({
  // Automatic, so that it is set up first and outlasts the pages, whose last requests would else fail.
  serve: [
    async ({ home }, use) => {
      const started: [ChildProcess, Promise<unknown>][] = [];
      await use(async (trace) => {
        const server = spawn(process.execPath, [cli, 'serve', ...(trace ? [trace] : [])], {
          env: { ...process.env, KERNELSCOPE_HOME: home },
          stdio: ['ignore', 'pipe', 'inherit'],
        });
        started.push([server, once(server, 'exit')]);
        const [line] = await once(createInterface(server.stdout), 'line');
        return { address: String(/http:\S+/.exec(line)), server };
      });
      for (const [server, exited] of started) {
        server.kill();
        await exited;
      }
    },
    { auto: true },
  ],
});

/** A window without the preload is a plain Chromium, so the tests need no second browser. */
export async function browse(app: ElectronApplication, address: string): Promise<Page> {
  const [page] = await Promise.all([
    app.waitForEvent('window'),
    app.evaluate(({ BrowserWindow }, url) => new BrowserWindow({ width: 1280, height: 800 }).loadURL(url), address),
  ]);
  return page;
}
