import { expect, type Locator, type Page } from '@playwright/test';
import { bufferDiff, expectCells, goTo, launchRow, rowWith, showView, test } from './app.ts';

function debugView(page: Page): Locator {
  return page.getByRole('tabpanel', { name: 'Debug' });
}

/** Each local is its name and its value. */
async function expectStop(view: Locator, stack: string, locals: Record<string, string>): Promise<void> {
  await expect(view.getByLabel('Call stack')).toHaveText(stack);
  const cells = view.getByRole('region', { name: 'Locals' }).locator('td:not(:last-child)');
  await expect(cells).toHaveText(Object.entries(locals).flat());
}

test('a race leads from the gutter to its picture and into a thread', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('racing'));
  const source = page.getByRole('region', { name: 'Source' });
  const markers = source.locator('.cm-finding.error');
  await expect(markers).toHaveCount(2);
  await expect(markers.first()).toHaveAttribute(
    'title',
    /^error, workgroup-race: Thread 2 writes slots\[2\] at line 7/,
  );
  await markers.first().click();
  await source.getByRole('button', { name: 'Show the finding' }).click();

  const picture = page.getByRole('figure', { name: 'Racing threads' });
  await expect(picture.getByRole('listitem')).toHaveText([
    /line 7\s*writes slots\[2\]\s*slots\[i\] = mine;/,
    'workgroupBarrier() is missing',
    /line 8\s*reads slots\[2\]/,
  ]);
  await expect(picture).toContainText('share a subgroup on every GPU');
  await picture.getByRole('button', { name: 'Debug this thread' }).last().click();

  const view = debugView(page);
  const memory = view.getByRole('grid', { name: 'Workgroup memory' });
  await expectStop(view, 'mirror:8', { i: '1', opposite: '2', mine: '20' });
  await expect(view.locator('.cm-currentLine')).toHaveText('let theirs = slots[opposite];');
  await expect(view.getByRole('region', { name: 'This step' })).toContainText('reads slots[2] = 0');
  await expectCells(rowWith(memory, 'slots[0]'), ['slots[0]', '10', '0', '7']);
  await expectCells(rowWith(memory, 'slots[1]'), ['slots[1]', '20', 'this one', '7']);
  await expectCells(rowWith(memory, 'slots[2]'), ['slots[2]', '0', 'none yet', '']);

  await page.keyboard.press('F10');
  await expectStop(view, 'mirror:9', { i: '1', opposite: '2', mine: '20', theirs: '0' });
  await page.keyboard.press('Shift+F10');
  await view.getByRole('button', { name: 'Step back', exact: true }).click();
  await expectStop(view, 'mirror:7', { i: '1', opposite: '2', mine: '20' });
  await expectCells(rowWith(memory, 'slots[1]'), ['slots[1]', '0', 'none yet', '']);

  // Backward, thread 2 has written its slot by then.
  await page.keyboard.press('F10');
  await view.getByRole('spinbutton', { name: 'Seed' }).fill('2');
  await view.getByRole('button', { name: 'Run' }).click();
  await expect(view.getByRole('region', { name: 'This step' })).toContainText('reads slots[2] = 30');
});

test('finds who wrote an element, and steps around that write', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('racing'));
  await goTo(page, 'launch', 1);
  await rowWith(bufferDiff(page), '[6]').click();
  await page.getByRole('button', { name: 'Who wrote this?' }).click();
  const writes = page.getByRole('region', { name: 'Writers' }).getByRole('listitem');
  await expect(writes).toHaveText(['Thread 2 of workgroup 1, line 16 176']);
  await writes.getByRole('button').click();

  const view = debugView(page);
  const ids = { i: '2', id: '(6, 0, 0)' };
  await expectStop(view, 'total:16', { ...ids, sum: '174' });
  await expect(view.getByRole('spinbutton', { name: 'Global id x' })).toHaveValue('6');

  await view.locator('.cm-lineNumbers').getByText('13', { exact: true }).click();
  await page.keyboard.press('Shift+F5');
  await expectStop(view, 'total:13', { ...ids, sum: '110', k: '3' });
  await page.keyboard.press('Shift+F5');
  await expectStop(view, 'total:13', { ...ids, sum: '61', k: '2' });
  await page.keyboard.press('F11');
  await expect(view.getByRole('region', { name: 'Locals' }).getByRole('mark')).toHaveText(['110']);
  await view.locator('.cm-breakpoint').click();
  await page.keyboard.press('Shift+F5');
  await expectStop(view, 'total:9', ids);

  await page.keyboard.press('F11');
  await expectStop(view, 'total:9 › square:4', { x: '7' });
  await page.keyboard.press('Shift+F11');
  await expectStop(view, 'total:10', ids);
  await expect(view.getByRole('region', { name: 'This step' })).toContainText('waits at workgroupBarrier');
  await page.keyboard.press('F10');
  await expect(view.getByRole('region', { name: 'Workgroup memory' }).getByRole('mark')).toHaveText(['64']);

  await view.getByRole('spinbutton', { name: 'Global id x' }).fill('1');
  await page.keyboard.press('Enter');
  await expectStop(view, 'total:11', { i: '1', id: '(1, 0, 0)' });
});

test('scrubs through a long thread', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('racing'));
  await goTo(page, 'launch', 3);
  await expect(page.getByRole('region', { name: 'Source' })).toContainText('module count');
  await page.getByRole('button', { name: 'Debug a thread' }).click();
  const view = debugView(page);
  await expect(view.getByRole('status')).toHaveText('Step 1 of 10,004');
  await view.getByRole('slider', { name: 'Step' }).fill('7001');
  await expectStop(view, 'main:5', { n: '3500' });
  await page.reload();
  await expectStop(view, 'main:5', { n: '3500' });
  await page.keyboard.press('F5');
  await expectStop(view, 'main:9', { n: '5000' });
});

test('says why a launch cannot be debugged', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('aliased'));
  await page.getByRole('button', { name: 'Debug a thread' }).click();
  await expect(debugView(page).getByRole('alert')).toHaveText('WebGPU refused launch 0, so no thread of it ran.');
});

test('says which barriers are needed', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('racing'));
  const view = await showView(page, 'Barriers');
  const rows = view.getByRole('table', { name: 'Barriers inside kernels' }).getByRole('row');
  await expect(rows.nth(1)).toContainText('total needs 1 of its 3 barriers');
  await expect(rows.nth(2).getByRole('cell')).toHaveText([
    'Line 10',
    'workgroupBarrier',
    'yes',
    'no',
    'no',
    /race on parts/,
  ]);
  await expect(rows.nth(3).getByRole('cell')).toHaveText(['Line 15', 'workgroupBarrier', 'no', '', 'yes', /No race/]);
  await expect(rows.nth(4).getByRole('cell')).toHaveText([
    'Line 17',
    'storageBarrier',
    'unknown',
    '',
    'unknown',
    /reached/,
  ]);
  const implied = view.getByRole('table', { name: 'Implied barriers between launches' }).getByRole('row');
  await expect(implied.nth(1)).toContainText(/total \(launch 2\)\s*total \(launch 1\)\s*sums.*real/);

  await view.getByRole('button', { name: 'Line 15' }).click();
  await expect(launchRow(page, 1)).toHaveAttribute('aria-selected', 'true');
  await expect(page.getByRole('textbox', { name: 'Shader source' }).locator('.cm-activeLine')).toHaveText(
    'workgroupBarrier();',
  );
});

test('replays an aliased launch on the CPU by each rule', async ({ launchApp, ownTraceOf }) => {
  const { page } = await launchApp(await ownTraceOf('aliased'));
  for (const [run, rule, result] of [
    [2, 'd3d11 (model)', '1'],
    [3, 'vulkan', '8'],
  ] as const) {
    const view = await showView(page, 'Runs');
    await view.getByRole('combobox', { name: 'Backend' }).selectOption('cpu');
    await view.getByRole('combobox', { name: 'Aliased bindings' }).selectOption({ label: rule });
    await view.getByRole('combobox', { name: 'Subgroup size' }).selectOption('64');
    await view.getByRole('spinbutton', { name: 'Seed' }).fill('5');
    await view.getByRole('button', { name: 'Replay', exact: true }).click();
    const listed = view.getByRole('listitem', { name: `Run ${run}` });
    await expect(listed).toContainText(`Run ${run}: replay on cpu, alias ${rule}`);
    await expect(listed).toContainText('seed 5, subgroups of 64');
    await expect(listed).toHaveAttribute('aria-current', 'true');
    await expect(view.getByRole('definition').filter({ hasText: /^higher$/ })).toHaveCount(rule === 'vulkan' ? 0 : 1);
    await expect(await showView(page, 'Timeline')).toContainText('The cpu backend measures no times');
    await expect(launchRow(page, 0)).toContainText('not measured');
    await expectCells(rowWith(bufferDiff(page), '7'), ['0', /.*/, 'u32', '7', '≠', result]);
  }
});

test('compares the recording with a run without barriers', async ({ launchApp, ownTraceOf }) => {
  const { page } = await launchApp(await ownTraceOf('doubling'));
  const view = await showView(page, 'Compare');
  await view.getByRole('button', { name: 'Which barriers matter?' }).click();
  await expect(view).toContainText('Run 2: replay on cpu, sync none');
  await expect(view.getByRole('region', { name: 'Verdict' })).toContainText('0 of 3 differ');
});
