import { expect } from '@playwright/test';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bufferDiff, expectCells, rowWith, selectedRow, showView, test } from './app.ts';

test('a wrong number has its table, and a reference leads to its thread', async ({ launchApp, ownTraceOf, home }) => {
  const { page } = await launchApp(await ownTraceOf('ratios'));
  const findings = await showView(page, 'Findings');
  await expect(findings.getByRole('table', { name: 'Values' }).getByRole('row')).toHaveText([
    /Operation\s*f32\(i\) \/ weights\[i \/ 6\]/,
    /Operands\s*18 and 0/,
    /Result\s*Infinity/,
    /Reaches\s*grid\[18\]/,
  ]);

  const buffers = await showView(page, 'Buffers');
  await rowWith(buffers.getByRole('grid', { name: 'Buffers' }), 'grid').click();
  await buffers.getByRole('button', { name: 'Layout…' }).click();
  await page.getByRole('textbox', { name: 'Shape' }).fill('4 x 6');
  await page.getByRole('button', { name: 'Apply' }).click();
  const index = buffers.getByRole('textbox', { name: 'Go to index' });
  await index.fill('2, 1');
  await index.press('Enter');
  await expectCells(selectedRow(bufferDiff(page)), ['52', '[2][1]', 'f32', '0', '≠', '13']);
  await buffers.getByRole('combobox', { name: 'Show as' }).selectOption('heat');
  await expect(buffers.getByRole('spinbutton', { name: 'Width' })).toHaveAttribute('placeholder', '6');

  const header = "{'descr': '<f4', 'fortran_order': False, 'shape': (24,), }\n";
  const values = Float32Array.from({ length: 24 }, (_, i) => i);
  const file = join(home, 'expected.npy');
  writeFileSync(
    file,
    Buffer.concat([
      Buffer.from(`\x93NUMPY\x01\0${String.fromCharCode(header.length)}\0${header}`, 'latin1'),
      Buffer.from(values.buffer),
    ]),
  );
  await buffers.getByRole('button', { name: 'Reference…' }).click();
  const dialog = page.getByRole('dialog', { name: 'Compare with a reference' });
  await dialog.getByRole('textbox', { name: 'Reference file' }).fill(file);
  await dialog.getByRole('button', { name: 'Compare', exact: true }).click();
  await expect(dialog).toContainText('They are the last row.');
  await expect(dialog).toContainText('The worst is [3, 0], which is Infinity and should be 18.');
  await dialog.getByRole('button', { name: 'Who wrote this?' }).click();
  await expect(dialog.getByRole('button', { name: /18.*line 5/ })).toBeVisible();
});
