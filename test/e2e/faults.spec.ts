/** Kills each of the app's processes in the middle of a job. */
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type ElectronApplication, type Page } from '@playwright/test';
import Database from 'better-sqlite3';
import { bufferDiff, recordProgram, showView, test } from './app.ts';

test.skip(process.platform === 'win32', 'Processes are found with ps.');

/** Only among the descendants of this test's own app. Of a shell and the program that it runs, the program comes last. */
function findProcess(app: ElectronApplication, script: string): number | undefined {
  const processes = execFileSync('ps', ['-Awwo', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => ({ ids: line.trim().split(/\s+/, 2).map(Number), line }));
  const below = (parent: number | undefined): typeof processes =>
    processes.filter(({ ids }) => ids[1] === parent).flatMap((child) => [child, ...below(child.ids[0])]);
  return below(app.process().pid ?? NaN).findLast(({ line }) => line.endsWith(script))?.ids[0];
}

function kill(app: ElectronApplication, script: string): void {
  const pid = findProcess(app, script);
  if (pid === undefined) throw new Error(`The app is not running ${script}.`);
  process.kill(pid, 'SIGKILL');
}

function expectIntact(trace: string): void {
  const database = new Database(trace, { fileMustExist: true });
  expect(database.pragma('integrity_check', { simple: true })).toBe('ok');
  database.close();
}

function recordedTrace(home: string): string {
  return join(
    home,
    readdirSync(home, { recursive: true, encoding: 'utf8' }).find((file) => file.endsWith('.ktrace')) ?? '',
  );
}

async function recordBusy(page: Page): Promise<void> {
  await recordProgram(page, 'busy.mjs');
  await expect(page.getByRole('log', { name: 'Program output' })).toContainText('well under way');
  await expect(page.getByRole('status')).toContainText(/[1-9]\d* launches recorded/);
}

test('keeps what a killed program had launched', async ({ launchApp, home }) => {
  const { app, page } = await launchApp();
  await recordBusy(page);
  kill(app, 'busy.mjs');

  await expect(page.getByRole('note').filter({ hasText: 'This run is incomplete' })).toBeVisible();
  await expect(bufferDiff(page).getByRole('status')).toHaveText('1 of 1 value changed');
  expectIntact(recordedTrace(home));
});

test('survives the engine’s death during a recording, which still opens', async ({ launchApp, home }) => {
  const { app, page } = await launchApp();
  await recordBusy(page);
  const program = findProcess(app, 'busy.mjs');
  kill(app, 'engine.js');
  await expect(page.getByRole('region', { name: 'Recording' }).getByRole('alert')).toContainText('has been restarted');
  await page.getByRole('textbox', { name: 'Trace path' }).fill(recordedTrace(home));
  await page.keyboard.press('Enter');
  await expect(page.getByRole('note').filter({ hasText: 'This run is incomplete' })).toBeVisible();
  expectIntact(recordedTrace(home));
  // Nothing else could stop the program now. Where no process reaps orphans, it stays as a zombie.
  const stateOf = () => spawnSync('ps', ['-o', 'stat=', '-p', String(program)], { encoding: 'utf8' }).stdout.trim();
  expect(program).toBeDefined();
  await expect.poll(stateOf).toMatch(/^(Z|$)/);
});

for (const [victim, script, message] of [
  ['the process that runs kernels', 'replay.worker.js', 'crashed or was killed (SIGKILL)'],
  ['the engine', 'engine.js', 'The engine stopped (SIGKILL)'],
]) {
  test(`says that ${victim} died during a replay, and replays again`, async ({ launchApp, ownTraceOf }) => {
    const trace = await ownTraceOf('doubling');
    const { app, page } = await launchApp(trace);
    await expect(bufferDiff(page).getByRole('status')).toContainText('changed');
    await expect(page.getByRole('tab', { name: 'Findings' })).not.toContainText('…');
    const runs = await showView(page, 'Runs');
    const repeats = runs.getByRole('spinbutton', { name: 'Repeat' });
    await repeats.fill('1000');
    await runs.getByRole('button', { name: 'Replay', exact: true }).click();
    const jobs = page.getByRole('list', { name: 'Jobs' });
    await expect(jobs).toBeVisible();

    // Each repeat has a process of its own, which may end between being found and being killed.
    await expect(async () => {
      if (script === 'engine.js') expect(findProcess(app, 'replay.worker.js')).toBeDefined();
      kill(app, script);
      await expect(jobs.getByRole('alert')).toContainText(message, { timeout: 10_000 });
    }).toPass({ intervals: [50] });
    expectIntact(trace);

    await page.keyboard.press('Alt+s');
    await expect(page.getByRole('tabpanel', { name: 'Compare' })).toContainText(/against.*sync each/);
    expectIntact(trace);
  });
}
