import { expect } from '@playwright/test';
import { bufferDiff, expectCells, goTo, launchDetails, rowWith, selectedRow, test } from './app.ts';

test('decodes structs with their padding, and steps through the changes', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('particles'));
  const diff = bufferDiff(page);
  const third = ['96', '[3].position', /^vec3/, '3 0.5 -1', '≠', '3.25 0.5 -0.5'];
  await expect(diff.getByRole('status')).toHaveText('4 of 7,000 values changed');
  await expect(rowWith(diff, '12')).toContainText('padding');

  await diff.getByRole('button', { name: 'Next change' }).click();
  await expectCells(selectedRow(diff), third);
  await expect(selectedRow(diff).getByRole('mark')).toHaveText(['3', '-1', '3.25', '-0.5']);

  await diff.getByRole('grid').press('n');
  await expectCells(selectedRow(diff), ['22400', '[700].position', /^vec3/, '700 0.5 -1', '≠', '700.25 0.5 -0.5']);
  await diff.getByRole('button', { name: 'Next change' }).click();
  await expect(diff.getByRole('status')).toContainText('No later change found');
  await diff.getByRole('button', { name: 'Previous change' }).click();
  await expectCells(selectedRow(diff), third);

  await goTo(page, 'index', 999);
  await expectCells(selectedRow(diff), ['31968', '[999].position', /^vec3/, '999 0.5 -1', '', '999 0.5 -1']);
  await goTo(page, 'index', 1000);
  await expect(diff.getByRole('status')).toContainText('No element 1,000');
});

test('decodes as a chosen scalar or hex, and shows another binding', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('particles'));
  const diff = bufferDiff(page);

  await diff.getByRole('combobox', { name: 'Decode as' }).selectOption('as u32');
  await diff.getByRole('button', { name: 'Next change' }).click();
  await expectCells(selectedRow(diff), ['96', '[24]', 'u32', `${0x40400000}`, '≠', `${0x40500000}`]);

  await diff.getByRole('combobox', { name: 'Decode as' }).selectOption('as hex');
  await diff.getByRole('button', { name: 'Next change' }).click();
  await expectCells(selectedRow(diff), [
    '96',
    '00 00 40 40 00 00 00 3f 00 00 80 bf 00 00 00 00',
    '≠',
    '00 00 50 40 00 00 00 3f 00 00 00 bf 00 00 00 00',
  ]);

  await launchDetails(page, 0).getByRole('radio', { name: 'chosen' }).check();
  await diff.getByRole('combobox', { name: 'Decode as' }).selectOption('array<u32>');
  await expect(diff.getByRole('status')).toHaveText('0 of 2 values changed');
  await expectCells(rowWith(diff, '[1]'), ['4', '[1]', 'u32', '700', '', '700']);
});

test('reaches every row of a buffer longer than a browser can scroll', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('large'));
  const diff = bufferDiff(page);
  const table = diff.getByRole('grid');
  await expect(diff.getByRole('status')).toHaveText('2 of 4,000,000 values changed');

  const strip = diff.getByRole('slider', { name: 'Overview of changes' });
  const width = await strip.evaluate((element) => element.clientWidth);
  await strip.click({ position: { x: (width * 2.5) / 4, y: 6 } });
  await expectCells(selectedRow(diff), ['10000000', '[2500000]', 'u32', '0', '≠', '7']);
  await expect(selectedRow(diff)).toBeInViewport({ ratio: 0.9 });

  // The wheel moves by rows, though a pixel of the scrollbar stands for many.
  const first = Number(await strip.getAttribute('aria-valuenow'));
  await table.hover();
  await page.mouse.wheel(0, 66);
  await expect(strip).toHaveAttribute('aria-valuenow', String(first + 3));

  await table.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await expectCells(rowWith(diff, '[3999999]'), ['15999996', '[3999999]', 'u32', '0', '≠', '9']);
  await expect(rowWith(diff, '[3999999]')).toBeInViewport({ ratio: 0.9 });
});
