import { expect, type Locator } from '@playwright/test';
import { bufferDiff, expectCells, launchDetails, launchList, rowWith, selectedRow, showView, test } from './app.ts';

function firstCells(table: Locator): Locator {
  return table.locator('[role=gridcell]:first-child');
}

test('filters launches by kernel, buffer, status and debug group', async ({ launchApp, traceOf }) => {
  for (const [program, searches] of Object.entries({
    racing: { TOTAL: ['1', '2'], 'buffer:out': ['0'], 'kernel:o buffer:count': ['3'], 'kernel:sums': [], '%': [] },
    faults: { 'status:refused': ['2'], dropped: ['1'] },
    particles: { 'group:"second half"': ['1'], 'buffer:chosen': ['0', '1'] },
  })) {
    const { app, page } = await launchApp(await traceOf(program));
    for (const [filter, launches] of Object.entries(searches)) {
      await page.getByRole('searchbox', { name: 'Filter launches' }).fill(filter);
      if (launches.length === 0) await expect(page.getByText('No launch matches')).toBeVisible();
      await expect(firstCells(launchList(page))).toHaveText(launches);
    }
    await app.close();
  }
});

test('moves by keyboard through thousands of matches', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('large'));
  await page.getByRole('searchbox', { name: 'Filter launches' }).fill('increment');
  await expect(page.getByRole('region', { name: 'Launches' })).toContainText('3,000 of 3,001');
  await launchList(page).press('End');
  await expect(launchDetails(page, 3000)).toBeVisible();
  await expectCells(selectedRow(launchList(page)), ['3000', 'increment', /s$/]);
});

test('filters buffers and findings, and leads from a buffer to its launches', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('racing'));
  const findings = await showView(page, 'Findings');
  const listed = findings.getByRole('list', { name: 'Findings' }).getByRole('listitem');
  await findings.getByRole('searchbox').fill('kind:race MIRROR');
  await expect(listed).toHaveText([/workgroup-race/]);
  await findings.getByRole('searchbox').fill('kind:mirror');
  await expect(findings).toContainText('No finding matches');

  const view = await showView(page, 'Buffers');
  const buffers = view.getByRole('grid', { name: 'Buffers' });
  await expect(buffers.getByRole('row')).toHaveCount(4);
  await view.getByRole('searchbox').fill('usage:uniform');
  await expect(view).toContainText('No buffer matches');
  await view.getByRole('searchbox').fill('usage:storage sum');
  await expectCells(selectedRow(buffers), [/\d+/, 'sums', '32 B', 'storage, copy_dst']);
  await expect(view.getByRole('region', { name: 'Buffer', exact: true })).toContainText(/gpu\.mjs:\d+/);
  // 1² + … + 4² is 30, and 30² + … + 33² is 3974.
  await expectCells(rowWith(bufferDiff(page), '[0]'), ['0', '[0]', 'u32', '1', '≠', '3974']);

  const binders = view.getByRole('grid', { name: 'Launches that bind it' });
  await expect(firstCells(binders)).toHaveText(['1', '2']);
  await rowWith(binders, '2').click();
  await expect(launchDetails(page, 2)).toBeVisible();
});
