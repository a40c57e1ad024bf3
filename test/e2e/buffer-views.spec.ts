import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type Locator } from '@playwright/test';
import { bufferDiff, expectCells, launchDetails, rowWith, runCli, selectedRow, showView, test } from './app.ts';

async function writersIn(history: Locator): Promise<Locator> {
  await history.getByRole('button', { name: 'Who wrote this?' }).click();
  return history.getByRole('region', { name: 'Writers' }).getByRole('listitem');
}

test('Buffers has an element’s history, and finds its writer behind a copy', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('doubling'));
  const view = await showView(page, 'Buffers');
  const history = view.getByRole('region', { name: 'History' });
  await rowWith(bufferDiff(page), '[3]').click();
  await expect(history.getByRole('listitem')).toHaveText([/^upload to sums.* 100$/s, /106$/, /112$/, /118$/]);
  await expect(history.locator('[aria-current=true]')).toHaveText('launch 2 (double) 118');

  await rowWith(view.getByRole('grid', { name: 'Buffers' }), 'no label').click();
  await rowWith(bufferDiff(page), '[2]').click();
  await expect(history.getByRole('listitem')).toHaveText([/^copy from sums to #\d+.* 112$/s]);
  await expect(history).toContainText('in launch 2');
  await expect(await writersIn(history)).toHaveText([/^Thread 2.*line 5 112$/]);
});

test('Compare puts two runs’ final values side by side, and debugs a write of either', async ({ launchApp }) => {
  const { page } = await launchApp();
  await page.getByRole('button', { name: 'Taichi PR 5151' }).click();
  await page.getByRole('button', { name: 'Compare Vulkan against' }).click();
  await page.getByRole('radio', { name: 'sums at the end' }).check();
  const diff = bufferDiff(page);
  await expect(diff.getByRole('columnheader', { name: 'Run 3 at the end (replayed)' })).toBeVisible();
  await expect(diff.locator('.values.left')).toHaveText(['0', '233', '466', '699', '932', '1165']);
  await expect(diff.locator('.values.right')).toHaveText(['3495', '0', '0', '0', '0', '0']);

  await rowWith(diff, '[0]').click();
  const history = page.getByRole('region', { name: 'History in Run 3' });
  await expect(history.locator('[aria-current=true]')).toHaveText('launch 11 (accumulate) 3495');
  const writes = await writersIn(history);
  await expect(writes).toHaveCount(5);
  await expect(writes.first()).toContainText('3495');
  await writes.first().getByRole('button').click();
  await expect(page.getByRole('combobox', { name: 'Run' })).toHaveValue('3');
  await expect(page.getByRole('region', { name: 'This step' })).toContainText('3495');
});

/** A `float3` takes 12 bytes in the file, and 16 on the device. */
const PADDED_TEST = `#--- source.hlsl
RWStructuredBuffer<float3> Out : register(u0);
[numthreads(2, 1, 1)]
void main(uint3 Thread : SV_GroupThreadID) {
  Out[Thread.x] = float3(1, 2, 3) + 3 * Thread.x;
}
#--- pipeline.yaml
Shaders: [{ Stage: Compute, Entry: main }]
Buffers:
  - { Name: Out, Format: Float32, Stride: 12, FillSize: 24 }
  - { Name: Wanted, Format: Float32, Data: [1, 2.01, 3, 4, 9, 6, 7] }
Results:
  - { Result: Near, Rule: BufferFloatEpsilon, Epsilon: 0.1, Actual: Out, Expected: Wanted }
DescriptorSets:
  - Resources: [{ Name: Out, Kind: RWStructuredBuffer, DirectXBinding: { Register: 0, Space: 0 } }]
#--- end
`;

test('a failed test’s diff follows its file and its rule, and says who wrote a value', async ({ launchApp, home }) => {
  writeFileSync(join(home, 'padded.test'), PADDED_TEST);
  const { page } = await launchApp(join(home, 'padded.test'));
  const diff = bufferDiff(page);
  await expect(diff.getByRole('status')).toHaveText('2 of 7 values differed', { timeout: 30_000 });
  await expectCells(selectedRow(diff), ['16', '[4]', 'f32', '5', '≠', '9']);
  await expectCells(rowWith(diff, '[1]'), ['4', '[1]', 'f32', '2', '≈', '2.01']);
  await expect(diff.getByRole('mark')).toHaveText(['5', '9', 'none', '7']);

  const history = page.getByRole('region', { name: 'History' });
  await expect(history.locator('[aria-current=true]')).toHaveText(/^launch 0 .* 5$/);
  await expect(await writersIn(history)).toHaveText([/^Thread 1 .* \(4, 5, 6\)$/]);
  await diff.getByRole('button', { name: 'Next difference' }).click();
  await expectCells(selectedRow(diff), ['24', '[6]', 'f32', 'none', '≠', '7']);
  await expect(history).toContainText('no such element');
});

/** The colour in the middle of a texel of a picture that shows all of a 600 × 400 texture. */
function colorAt(figure: Locator, x: number, y: number): Promise<number[]> {
  return figure.locator('canvas').evaluate(
    (canvas: HTMLCanvasElement, texel) => {
      const scale = Math.min((canvas.clientWidth - 20) / 600, (canvas.clientHeight - 20) / 400);
      const [left, top] = [10 + scale * texel.x, 4 + scale * texel.y].map((at) => at * devicePixelRatio);
      return [...canvas.getContext('2d').getImageData(left, top, 1, 1).data];
    },
    { x, y },
  );
}

test('shows a texture before, after and as their difference, with exact texels', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('textured'));
  const diff = page.getByRole('region', { name: 'Texture diff' });
  await expect(diff).toContainText('image rgba8unorm, 600 × 400');
  await expect(diff.getByRole('status')).toHaveText('5,000 of 240,000 texels changed');
  const figures = ['Before launch 0', 'After launch 0', 'Difference'].map((name) => diff.getByRole('figure', { name }));
  await expect(figures[0]).toHaveAttribute('aria-busy', 'false');
  const blues = (x: number, y: number) => Promise.all(figures.map(async (one) => (await colorAt(one, x, y))[2]));
  expect(await blues(100, 300)).toEqual([51, 51, 0]);
  expect(await blues(300, 125)).toEqual([51, 204, expect.not.closeTo(0)]);

  await diff.getByRole('button', { name: 'Next change' }).click();
  const texel = diff.getByRole('table', { name: 'Texel' }).getByRole('row');
  await expect(texel).toHaveText([
    /^Texel 255, 102/,
    /^Before launch 0\s*1\s*0.4\s*0.2\s*1\s*ff 66 33 ff$/,
    /^After launch 0\s*0\s*0.6\s*0.8\s*1\s*00 99 cc ff$/,
    /^Difference\s*-1\s*0.2\s*0.6\s*0\s*$/,
  ]);
  await diff.getByRole('spinbutton', { name: 'Texel x' }).fill('254');
  await expect(texel.nth(2)).toContainText('fe 66 33 ff');
  for (let i = 0; i < 8; i++) await diff.getByRole('button', { name: 'Zoom in' }).click();
  await expect(figures[1]).toHaveAttribute('aria-busy', 'false');
  await figures[1].locator('canvas').click({ position: { x: 12, y: 6 } });
  await expect(texel.first()).toContainText('Texel 253, 101');

  await launchDetails(page, 0).getByRole('radio', { name: 'photo' }).check();
  await expect(diff.getByRole('status')).toHaveText('0 of 240,000 texels changed');
});

test('Compare shows the texture that differs, at its first texel', async ({ launchApp, ownTraceOf, home }) => {
  const other = join(home, 'other.ktrace');
  await runCli(['record', '-o', other, '--', process.execPath, 'textured.mjs', '101'], home);
  const { page } = await launchApp(await ownTraceOf('textured'));
  const view = await showView(page, 'Compare');
  await view.getByRole('button', { name: 'Choose two runs…' }).click();
  await view.getByRole('textbox', { name: 'Trace path' }).fill(other);
  await view.getByRole('button', { name: 'Open', exact: true }).click();
  await view.getByRole('button', { name: 'Compare', exact: true }).click();
  const diff = view.getByRole('region', { name: 'Texture diff' });
  await expect(diff.getByRole('status')).toHaveText('50 of 240,000 texels differed');
  await expect(diff.getByRole('table', { name: 'Texel' })).toContainText(/Texel 355, 102.*63 66 33 ff.*9c 99 cc ff/s);
});

test('calls a buffer by its variable, and copies its negative vectors as they are', async ({ launchApp, traceOf }) => {
  const { app, page } = await launchApp(await traceOf('signed'));
  await expect(launchDetails(page, 0)).toContainText('storage buffer points, 16 B');
  await rowWith(bufferDiff(page), '[0]').click();
  await expect(page.getByRole('region', { name: 'History' })).toContainText('upload to points');
  await page.keyboard.press('ControlOrMeta+Shift+C');
  await expect
    .poll(async () => (await app.evaluate(({ clipboard }) => clipboard.readText())).split('\n').slice(1))
    .toEqual([expect.stringMatching(/\t1 -2\t≠\t-1 2$/), expect.stringMatching(/\t3 4\t≠\t-3, -4$/)]);
  const view = await showView(page, 'Buffers');
  await expect(selectedRow(view.getByRole('grid', { name: 'Buffers' }))).toContainText('points');
});

test('a breakpoint stays in its function, and a thread’s values go with the thread', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('signed'));
  await page.getByRole('button', { name: 'Debug a thread' }).click();
  const view = page.getByRole('tabpanel', { name: 'Debug' });
  const clickLine = (line: number) => view.locator('.cm-lineNumbers').getByText(`${line}`, { exact: true }).click();
  await clickLine(3);
  await expect(view).toContainText('This kernel runs nothing at line 3');
  await expect(view.locator('.cm-breakpoint')).toHaveCount(0);
  for (const line of [6, 8]) await clickLine(line);
  await expect(view.locator('.cm-breakpoint')).toHaveCount(2);
  await page.keyboard.press('F5');
  await expect(view.getByLabel('Call stack')).toHaveText('negate:9');

  const [locals, watch] = ['Locals', 'Watch'].map((name) => view.getByRole('region', { name }));
  await watch.getByRole('textbox', { name: 'Expression' }).fill('own.y');
  await watch.getByRole('button', { name: 'At line 9' }).click();
  await expect(watch.getByRole('listitem')).toHaveText([/-2$/]);
  await expect(locals).toContainText('(1, -2)');
  await view.getByRole('spinbutton', { name: 'Local id x' }).fill('1');
  await expect(locals).toHaveCount(0);
  await page.keyboard.press('Enter');
  await expect(locals).toContainText('(3, 4)');
  await expect(watch.getByRole('listitem')).toHaveCount(0);
});

test('a plot of a large buffer can be cancelled, and asked for again', async ({ launchApp, traceOf }) => {
  const { page } = await launchApp(await traceOf('large'));
  const diff = bufferDiff(page);
  await diff.getByRole('combobox', { name: 'Decode as' }).selectOption('as u8');
  // From within the page, which is sure to be quicker than the plot.
  const cancelled = diff.evaluate(async (pane) => {
    const button = () => [...pane.querySelectorAll('button')].find(({ textContent }) => textContent === 'Cancel');
    while (!button()) await new Promise(requestAnimationFrame);
    button().click();
  });
  await diff.getByRole('combobox', { name: 'Show as' }).selectOption('Histogram');
  await cancelled;
  await expect(diff).toContainText('Cancelled.');
  await diff.getByRole('button', { name: 'Try again' }).click();
  await expect(diff.getByRole('figure')).toHaveCount(2, { timeout: 30_000 });
});
