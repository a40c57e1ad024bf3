import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { test as base } from '@playwright/test';
import { hasDisplay } from '../../main/host/system.ts';
import { nodeOnDisplay } from '../../scripts/display.ts';

const HOLD_DISPLAY = `const { DISPLAY, XAUTHORITY } = process.env;
console.log(JSON.stringify({ DISPLAY, XAUTHORITY }));
process.stdin.resume();`;

/** Where there is no real display, each worker has a virtual one, with its own focus, pointer and clipboard. */
export const test = base.extend<object, { display: 'real' | 'virtual' }>({
  display: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const kind = hasDisplay() ? 'real' : 'virtual';
      const holder = spawn(...nodeOnDisplay(['--eval', HOLD_DISPLAY]), { stdio: ['pipe', 'pipe', 'inherit'] });
      const closed = once(holder, 'close');
      const [line] = await Promise.race([once(createInterface(holder.stdout), 'line'), closed]);
      if (typeof line !== 'string') throw new Error('The virtual display did not start.');
      Object.assign(process.env, JSON.parse(line));
      await use(kind);
      holder.stdin.end();
      await closed;
    },
    { scope: 'worker', auto: true },
  ],
});
