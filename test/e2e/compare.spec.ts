import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import {
  bufferDiff,
  examples,
  expectCells,
  goTo,
  launchDetails,
  rowWith,
  runCli,
  selectedRow,
  showView,
  test,
} from './app.ts';

const SYNC_BUTTON = { name: 'Compare sync against no-sync' };
const sort = join(examples, 'sort.mjs');

test('one click names the launch and the upload that break the sort', async ({ launchApp }) => {
  const { page } = await launchApp();
  await page.getByRole('button', { name: 'A sort that needs a sync' }).click();
  const notice = (await showView(page, 'Timeline')).getByRole('note').filter({ hasText: '1 finding' });
  await expect(notice).toContainText('overwritten-upload of args in sort_stage');
  await expect(notice.getByRole('button', SYNC_BUTTON)).toBeVisible();
  await showView(page, 'Compare');

  const verdict = page.getByRole('region', { name: 'Verdict' });
  await expect(verdict.getByRole('heading')).toHaveText('The outputs differ, first at launch 0 (sort_stage)');
  const line =
    1 +
    readFileSync(sort, 'utf8')
      .split('\n')
      .findIndex((text) => text.includes('writeBuffer(args'));
  const writer = new RegExp(`upload to args\\s*sort\\.mjs:${line}\\D`);
  await expect(verdict.getByRole('list', { name: 'Last writers of args' }).getByRole('listitem')).toHaveText([
    writer,
    writer,
  ]);
  await expect(verdict).toContainText(/Cost of syncs.*with a sync after each launch, .* as recorded/s);
  await expect(page.getByRole('img', { name: 'Divergence' })).toBeVisible();
  await expect(page.getByRole('group', { name: 'Launches of Run 2' }).getByRole('button')).toHaveCount(153);

  const trace = String(await page.getByRole('heading', { level: 1 }).getAttribute('title'));
  const dump = ['dump', trace, '--buffer', 'keys', '--before', '0', '--as', 'i32', '--json'];
  const keys = (JSON.parse(await runCli(dump)) as { values: number[] }).values;
  expect(keys).toHaveLength(100_001);

  // The first stage orders the pairs from index 0; the last, which the recording ran in its place, those from index 1.
  const diff = bufferDiff(page);
  await expect(diff.getByRole('columnheader', { name: 'Run 1 after launch 0 (recorded)' })).toBeVisible();
  await expect(diff.getByRole('columnheader', { name: 'Run 2 after launch 0 (replayed)' })).toBeVisible();
  const [recorded, synced] = [Math.min(...keys.slice(3, 5)), Math.max(...keys.slice(2, 4))];
  await expectCells(selectedRow(diff), ['12', '[3]', 'i32', `${recorded}`, '≠', `${synced}`]);

  await page.getByRole('radio', { name: /Input\s*args/ }).check();
  await expectCells(selectedRow(diff), ['4', 'p', 'u32', '65536', '≠', '1']);

  await page
    .getByRole('button', { name: /^Launch 152: sort_stage/ })
    .last()
    .click();
  await expect(page.getByRole('combobox', { name: 'Run' })).toHaveValue('2');
  await expect(diff.getByRole('columnheader', { name: 'After launch 152 (replayed)' })).toBeVisible();
  const sorted = keys.toSorted((a, b) => a - b);
  for (const index of [0, 1, 33_333, 50_000, 99_999, 100_000]) {
    await goTo(page, 'index', index);
    await expect(rowWith(diff, `[${index}]`).getByRole('gridcell').last()).toHaveText(String(sorted[index]));
  }

  await showView(page, 'Compare');
  await verdict.getByRole('button', { name: 'launch 0 (sort_stage)' }).click();
  await expect(launchDetails(page, 0)).toBeVisible();
  await expect(page.getByRole('combobox', { name: 'Run' })).toHaveValue('1');
});

test('the fixed sort compares equal', async ({ launchApp, home }) => {
  const trace = join(home, 'fixed.ktrace');
  await runCli(['record', '-o', trace, '--', process.execPath, sort, '--fixed']);
  const { page } = await launchApp(trace);
  await expect(await showView(page, 'Findings')).toContainText('The check found nothing to report.');
  await (await showView(page, 'Compare')).getByRole('button', SYNC_BUTTON).click();

  const verdict = page.getByRole('region', { name: 'Verdict' });
  await expect(verdict.getByRole('heading')).toHaveText('The outputs are equal');
  await expect(verdict).toContainText('0 of 153 differ');
  await expect(page.getByRole('img', { name: 'Divergence' })).toHaveCount(0);
});

test('takes the syncs out of thousands of launches, and pages through them', async ({ launchApp, ownTraceOf }) => {
  const { page } = await launchApp(await ownTraceOf('large'));
  const view = await showView(page, 'Compare');
  await view.getByRole('button', { name: 'Take the syncs out' }).click();
  await expect(view.getByRole('region', { name: 'Verdict' })).toContainText('0 of 3,001 differ');

  const launches = view.getByRole('group', { name: 'Launches of Run 1' }).getByRole('button');
  await expect(launches).toHaveCount(240);
  await view.getByRole('button', { name: 'Later' }).click();
  await expect(launches.first()).toHaveAccessibleName(/^Launch 240: increment/);
  await launches.last().click();
  await expect(launchDetails(page, 479)).toBeVisible();
});

test('compares with another trace', async ({ launchApp, ownTraceOf, home }) => {
  const other = join(home, 'other.ktrace');
  await runCli(['record', '-o', other, '--', process.execPath, 'doubling.mjs', '7'], home);
  const { page } = await launchApp(await ownTraceOf('doubling'));
  const view = await showView(page, 'Compare');
  await view.getByRole('button', { name: 'Choose two runs…' }).click();
  await view.getByRole('textbox', { name: 'Trace path' }).fill(other);
  await view.getByRole('button', { name: 'Open', exact: true }).click();
  await view.getByRole('button', { name: 'Compare', exact: true }).click();

  await expect(view.getByRole('heading', { name: 'The outputs differ, first at launch 0 (double)' })).toBeVisible();
  await view.getByRole('radio', { name: /Input\s*input/ }).check();
  await expect(selectedRow(bufferDiff(page)).getByRole('mark')).toHaveText(['3', '7']);
  await expect(view.getByRole('region', { name: 'History in other.ktrace run 1' }).getByRole('listitem')).toHaveText([
    /^upload to input.* 7$/s,
  ]);
});
