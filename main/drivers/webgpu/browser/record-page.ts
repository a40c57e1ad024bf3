/** Records a page in the user's own browser, with a fresh profile. */
import { rm } from 'node:fs/promises';
import { UserError } from '../../../../shared/errors.ts';
import { plural } from '../../../../shared/format.ts';
import { makeTemporaryFolder } from '../../../host/paths.ts';
import { DEFAULT_BUDGET_MIB } from '../../../../shared/budget.ts';
import { recordSubject, type Recording } from '../../../recording/record-subject.ts';
import type { Ending } from '../../../recording/writer-messages.ts';
import { hasDisplay } from '../../../host/system.ts';
import { browserFlags, gpuFlags, startBrowser, type Browser } from './browser.ts';
import { PageSession, type PageListener } from './page-session.ts';

const CLOSE_GRACE_MS = 5000;

export interface PageOptions extends Omit<Recording, 'command' | 'name'> {
  readonly url: string;
  readonly headless: boolean;
  readonly durationSeconds?: number;
  readonly launches?: number;
  /** What the page prints to its console. */
  readonly print: PageListener['output'];
  /** Stops the recording, which is kept. */
  readonly signal: AbortSignal;
}

function parseUrl(text: string): URL {
  const given = /^(localhost|[\d.]+)(:\d+)?(\/|$)/.test(text.trim()) ? `http://${text.trim()}` : text;
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !['http:', 'https:', 'file:'].includes(url.protocol))
    throw new UserError(`"${text}" is not an http, https or file URL.`);
  return url;
}

async function close({ devTools, process: child, closed }: Browser): Promise<void> {
  const timer = setTimeout(() => child.kill('SIGKILL'), CLOSE_GRACE_MS);
  devTools.send('Browser.close').catch(() => {});
  await closed;
  clearTimeout(timer);
}

/** Gives the trace's path. */
export async function recordPage(options: PageOptions): Promise<string> {
  const { headless, durationSeconds, launches, signal, light, budgetMib = DEFAULT_BUDGET_MIB } = options;
  const url = parseUrl(options.url);
  if (!headless && !hasDisplay())
    throw new UserError('There is no display to show the browser on. Record it headless.');

  let stop: (ending: Ending) => void = () => {};
  const stopped = new Promise<Ending>((resolve) => (stop = resolve));
  const stopping =
    (text: string, complete = true) =>
    (): void =>
      stop({ complete, text });
  const onAbort = stopping('the recording was stopped');
  const profile = makeTemporaryFolder();
  let browser: Browser | undefined;
  let timer: NodeJS.Timeout | undefined;

  const start = async (spool: string): Promise<{ ended: Promise<Ending> }> => {
    browser = await startBrowser([...(await gpuFlags(headless)), ...browserFlags(profile, headless)]);
    browser.process.on('exit', (code) =>
      stopping(code === 0 ? 'the browser was closed' : 'the browser crashed or was killed', code === 0)(),
    );
    const session = new PageSession(
      browser.devTools,
      spool,
      { light, budget: budgetMib * 2 ** 20 },
      {
        output: options.print,
        ended: (hasCrashed) => stopping(hasCrashed ? 'the page crashed' : 'the page was closed', !hasCrashed)(),
      },
      headless,
    );
    await Promise.race([session.open(url.href), stopped]);
    if (durationSeconds)
      timer = setTimeout(
        stopping(`the recording was stopped after ${durationSeconds} s`),
        Math.min(2 ** 31 - 1, 1000 * durationSeconds),
      );
    const finish = async (ending: Ending): Promise<Ending> => {
      const isStuck = ending.complete && !(await session.finish());
      session.releaseAll();
      return isStuck ? { complete: false, text: 'the page did not answer when it was stopped' } : ending;
    };
    return { ended: stopped.then(finish) };
  };

  const onProgress = (count: number): void => {
    options.onProgress?.(count);
    if (launches && count >= launches)
      stopping(`the recording was stopped after ${plural(launches, 'launch', 'launches')}`)();
  };
  if (signal.aborted) onAbort();
  signal.addEventListener('abort', onAbort);
  try {
    const name = url.hostname.replace(/[^\w.-]+/g, '-') || 'page';
    const recording = { ...options, command: [url.href], name, scratch: profile, isPrompt: true, onProgress };
    return (await recordSubject(recording, start)).trace as string;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', onAbort);
    if (browser) await close(browser);
    await rm(profile, { recursive: true, force: true, maxRetries: 5 });
  }
}
