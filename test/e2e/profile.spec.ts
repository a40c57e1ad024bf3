import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type Locator, type Page } from '@playwright/test';
import Database from 'better-sqlite3';
import { density } from '../../resources/examples/sph-kernels.mjs';
import type { Bridge } from '../../shared/api.ts';
import { ROOF_NAMES } from '../../shared/bounds.ts';
import { formatBytes, formatCount, formatDuration } from '../../shared/format.ts';
import type { BackendProfile, KernelProfile, LineCounts, Profile } from '../../shared/profile.ts';
import { describeRatio, titleOfRatio } from '../../shared/ratio-text.ts';
import { examples, launchDetails, runCli, saveAs, setLine, showView, test } from './app.ts';

function copyExample(home: string): string {
  const trace = join(home, 'sph.ktrace');
  copyFileSync(join(examples, 'sph-h200.ktrace'), trace);
  return trace;
}

async function storedProfile(page: Page, trace: string): Promise<Profile> {
  const reply = await page.evaluate(
    (path) => (Reflect.get(window, 'kernelscope') as Bridge).call('listProfiles', { trace: path }),
    trace,
  );
  if ('error' in reply) throw new Error(reply.error);
  return reply.value[0];
}

function table(page: Page, name: string): Locator {
  return page.getByRole('table', { name, exact: true });
}

/** Row 0 is the heading. */
function cells(page: Page, name: string, row: number): Locator {
  return table(page, name).getByRole('row').nth(row).getByRole('cell');
}

test('opens the H200 example on its profile, in full without a GPU', async ({ launchApp, home }) => {
  const { page } = await launchApp();
  await page.getByRole('button', { name: /Slow on Vulkan, fast on CUDA/ }).click();
  await expect(page.getByRole('tab', { name: 'Profile' })).toHaveAttribute('aria-selected', 'true');
  await expect(page.getByRole('tab', { name: 'Output' })).toHaveCount(0);
  const view = page.getByRole('tabpanel', { name: 'Profile' });
  const caveats = view.getByRole('note').first();
  await expect(caveats).toContainText('Both backends ran on the same GPU, NVIDIA H200. Outputs verified');
  await expect(caveats).toContainText('Kernelscope’s translation of the kernel. It used fast math.');
  await expect(view).not.toContainText('software');

  const { ratios, kernels, backends } = await storedProfile(page, copyExample(home));
  const titles = ['webgpu against cuda', 'The edit, on webgpu', 'The edit, on cuda', 'webgpu against cuda, edited'];
  await expect(table(page, 'Ratios').getByRole('columnheader')).toHaveText(['Kernel', ...titles]);
  for (const [row, kernel] of [null, 'update_force', 'update_density'].entries()) {
    const own = ratios.filter((ratio) => ratio.kernel === kernel);
    const texts = titles.flatMap((title) => own.filter((ratio) => titleOfRatio(ratio) === title).map(describeRatio));
    await expect(cells(page, 'Ratios', row + 1)).toHaveText([kernel ?? 'All kernels', ...texts]);
  }

  const [webgpu, , cuda] = kernels.filter(({ name }) => name === 'update_force');
  const figures = (times: KernelProfile): string[] => [
    times.backend,
    String(times.launches),
    formatDuration(times.medianNs),
    formatDuration(times.upperQuartileNs - times.lowerQuartileNs),
    formatDuration(times.totalNs),
    `${(100 * times.share).toFixed(1)}%`,
  ];
  await expect(cells(page, 'Kernels', 1)).toHaveText(['update_force', ...figures(webgpu)]);
  await expect(cells(page, 'Kernels', 3)).toHaveText(figures(cuda));
  await expect(cells(page, 'Launch times', 1)).toHaveText([
    'webgpu',
    formatDuration(webgpu.medianNs),
    '',
    formatDuration(webgpu.minNs),
    /middle half/,
    `+${formatDuration(webgpu.maxNs - webgpu.minNs)}`,
  ]);

  const times = (of: (backend: BackendProfile) => number | null): string[] =>
    backends.map(of).map((ns) => (ns === null ? 'within noise' : formatDuration(ns)));
  await expect(cells(page, 'Breakdown', 2)).toHaveText([/^Kernels/, ...times(({ breakdown }) => breakdown.kernelsNs)]);
  await expect(cells(page, 'Breakdown', 4)).toHaveText([
    /^Launch overhead derived/,
    ...times(({ breakdown }) => breakdown.launchOverheadNs),
  ]);
  await expect(cells(page, 'Launch styles', 7)).toHaveText(/^Sync each/);
  await expect(cells(page, 'Launch styles', 9)).toHaveText([
    /derived/,
    ...times(({ styles }) => styles[2].overheadPerLaunchNs),
  ]);

  await view.getByRole('button', { name: `Show run ${backends.at(-1)?.run}` }).click();
  await expect(launchDetails(page, 1)).toContainText('update_force');
  await expect(page.getByRole('tabpanel', { name: 'Timeline' })).toContainText('Kernelscope’s translation');
});

test('sorts kernels, heats their lines, saves their CUDA and deletes the profile', async ({ launchApp, home }) => {
  const trace = copyExample(home);
  const { app, page } = await launchApp(trace);
  const lines = page.getByRole('region', { name: 'Lines' });
  const heat = lines.locator('.cm-heat');
  await expect(lines.getByRole('note')).toContainText(
    /Counted on the CPU, not timed, in \d+ of launch 1’s\s+\d+ workgroups/,
  );
  const { counts } = await storedProfile(page, trace);
  const counted = (kernel: string, measure: keyof LineCounts): number[] =>
    counts
      .filter((each) => each.kernel === kernel)
      .flatMap((each) => each.lines.map((line) => Number(line[measure])).filter(Boolean));
  await expect(heat).toHaveText(counted('update_force', 'bytes').map(formatBytes));
  await expect(lines.getByRole('listitem')).toHaveCount(5);

  const kernels = table(page, 'Kernels').getByRole('button', { name: /^update_/ });
  await table(page, 'Kernels').getByRole('button', { name: 'Median' }).click();
  await expect(kernels).toHaveText(['update_force', 'update_density']);
  await table(page, 'Kernels').getByRole('button', { name: 'Median' }).click();
  await expect(kernels).toHaveText(['update_density', 'update_force']);
  await kernels.first().click();
  await expect(lines.locator('.cm-activeLine')).toHaveText('den[i] += MASS * poly6(pos[i] - pos[j]);');
  await expect(lines.getByRole('listitem')).toHaveText([/stores den\[i\] /, /loads pos\[i\] /]);
  for (const [measure, figures] of [
    ['stores', counted('update_density', 'stores').map(formatCount)],
    ['coalescing', counted('update_density', 'coalescing').map((share) => `${Math.round(100 * share)}%`)],
    ['atomics', []],
  ] as const) {
    await lines.getByRole('combobox', { name: 'Heat' }).selectOption(measure);
    await expect(heat).toHaveText(figures);
  }
  await expect(lines.getByRole('note')).toContainText('No line has any atomics.');

  await lines.getByRole('button', { name: 'CUDA…' }).click();
  const dialog = page.getByRole('dialog', { name: 'Generated CUDA' });
  await expect(dialog.getByRole('textbox')).toContainText('extern "C" __global__ void');
  const file = join(home, 'saved.cu');
  await saveAs(app, file, () => dialog.getByRole('button', { name: 'Save as file…' }).click());
  expect(readFileSync(file, 'utf8')).toMatch(/__restrict__[^]*WGSL line 22/);
  await dialog.getByRole('button', { name: 'Close' }).click();

  await lines.getByRole('button', { name: 'Edit line 22' }).first().click();
  await expect(page.getByRole('textbox', { name: 'Edited WGSL' }).locator('.cm-activeLine')).toContainText('den[i] +=');

  const view = await showView(page, 'Profile');
  const question = page.getByRole('alertdialog', { name: 'Delete this profile?' });
  await view.getByRole('button', { name: 'Delete…' }).click();
  await question.getByRole('button', { name: 'Cancel' }).click();
  await page.reload();
  await view.getByRole('button', { name: 'Delete…' }).click();
  await question.getByRole('button', { name: 'Delete' }).click();
  await expect(view).toContainText('This trace holds no profile.');
});

test('profiles on the software adapter, then a right and a wrong edit from a finding', async ({ launchApp, home }) => {
  const trace = join(home, 'sph.ktrace');
  await runCli(['record', '-o', trace, '--', process.execPath, join(examples, 'sph.mjs')], home, { SIDE: '6' });
  const { page } = await launchApp(trace);
  const view = await showView(page, 'Profile');
  await view.getByRole('button', { name: 'Profile', exact: true }).click();
  await expect(table(page, 'Kernels').getByRole('cell', { name: /^webgpu/ })).toHaveText(
    Array<RegExp>(2).fill(/^webgpu Vulkan software/),
  );
  await expect(view.getByRole('note').first()).toContainText('its times say nothing about a GPU');
  await expect(table(page, 'Ratios')).toHaveCount(0);

  const findings = await showView(page, 'Findings');
  await findings.getByRole('button', { name: /redundant-access.*of den in update_density/ }).click();
  await findings.getByRole('button', { name: 'Edit line 22' }).click();
  await setLine(page, 20, 'var sum = 0.0;');
  await setLine(page, 22, 'sum += MASS * poly6(pos[i] - pos[j]);');
  await setLine(page, 24, 'den[i] = sum;');
  await page.getByRole('button', { name: 'Replay', exact: true }).click();
  const outcome = page.getByRole('region', { name: 'Against the original' });
  await expect(outcome.getByRole('heading', { level: 3 })).toHaveText('The outputs agree');

  await page.getByRole('button', { name: 'Profile the edit' }).click();
  await expect(table(page, 'Ratios').getByRole('columnheader')).toHaveText(['Kernel', 'The edit, on webgpu software']);
  await expect(cells(page, 'Ratios', 1)).toHaveText([
    'All kernels',
    /^(withheld|no measurable difference|the (edit|original) is \d+\.\d\dx faster)$/,
  ]);
  const lines = view.getByRole('region', { name: 'Lines' });
  await view.getByRole('button', { name: 'update_density', exact: true }).click();
  await lines.getByRole('combobox', { name: 'Code' }).selectOption('edited');
  await expect(lines).toContainText('den[i] = sum;');

  await showView(page, 'Edit');
  await setLine(page, 24, 'den[i] = 2 * sum;');
  await page.getByRole('button', { name: 'Profile the edit' }).click();
  await expect(view.getByRole('alert')).toContainText('webgpu, edited: outputs not verified, so no ratio is given.');
  await expect(cells(page, 'Kernels', 2).first()).toHaveText(/^webgpu, edited Vulkan software not verified/);
  await expect(table(page, 'Ratios')).toHaveCount(0);

  const stored = view.getByRole('combobox', { name: 'Stored profile' });
  await expect(stored.getByRole('option')).toHaveText([/^3: webgpu, with edits/, /^2: /, /^1: webgpu, (?!with)/]);
  await stored.selectOption({ index: 1 });
  await expect(table(page, 'Ratios')).toBeVisible();
});

test('withholds a ratio that the recording does not bear out, and says why', async ({ launchApp, home }) => {
  const [trace, same] = [join(home, 'sph.ktrace'), join(home, 'same.wgsl')];
  await runCli(['record', '-o', trace, '--', process.execPath, join(examples, 'sph.mjs')], home, { SIDE: '4' });
  writeFileSync(same, density(false));
  new Database(trace).exec('DELETE FROM seals; UPDATE commands SET duration_ns = 60e9 WHERE launch >= 0').close();
  await runCli(['profile', trace, '--repeat', '1', '--shader', `update_density=${same}`], home);

  const { page } = await launchApp(trace);
  await expect(cells(page, 'Ratios', 1)).toHaveText(['All kernels', 'withheld']);
  await expect(page.getByRole('note').filter({ hasText: 'Ratio withheld' })).toContainText(
    /for update_density on webgpu, a launch took .* here and 60 s in the recording/,
  );
  await expect(table(page, 'Kernels').getByText('in doubt')).toHaveCount(4);
});

test('says what cuda lacks, and still profiles webgpu', async ({ launchApp, ownTraceOf }) => {
  const trace = await ownTraceOf('doubling');
  const hasCuda = await runCli(['replay', trace, '--backend', 'cuda']).then(Boolean, () => false);
  test.skip(hasCuda, 'This machine runs CUDA.');
  const { page } = await launchApp(trace);

  const runs = await showView(page, 'Runs');
  await runs.getByRole('radio', { name: 'Which barriers matter?' }).check();
  await runs.getByRole('combobox', { name: 'Backend' }).selectOption('cuda');
  await runs.getByRole('combobox', { name: 'Math' }).selectOption('precise');
  await runs.getByRole('button', { name: 'Replay', exact: true }).click();
  await expect(page.getByRole('alert')).toContainText('The cuda backend needs');

  const view = await showView(page, 'Profile');
  await view.getByRole('checkbox', { name: 'cuda' }).check();
  await expect(view.getByRole('combobox', { name: 'Math' })).toHaveValue('fast');
  await view.getByRole('button', { name: 'Profile', exact: true }).click();
  await expect(view.getByRole('note').first()).toContainText('The cuda backend needs');
  await expect(cells(page, 'Kernels', 1)).toContainText(['double', 'webgpu', '3']);
});

test('sets the recording beside another, and says why one cannot be', async ({ launchApp, home }) => {
  const trace = copyExample(home);
  const other = join(home, 'slower.ktrace');
  copyFileSync(trace, other);
  new Database(other).exec('DELETE FROM seals; UPDATE commands SET duration_ns = 3 * duration_ns').close();
  const { page } = await launchApp(trace);
  await (await showView(page, 'Profile')).getByRole('button', { name: 'Beside another recording…' }).click();
  const dialog = page.getByRole('dialog');
  const open = async (path: string): Promise<void> => {
    await dialog.getByRole('textbox', { name: 'Trace path' }).fill(path);
    await dialog.getByRole('button', { name: 'Open', exact: true }).click();
  };
  await open(join(home, 'missing.ktrace'));
  await expect(dialog).toContainText('missing.ktrace');
  await open(other);
  await expect(cells(page, 'Recorded times', 1).first()).toHaveText('update_force');
  await expect(cells(page, 'Recorded times', 1).last()).toHaveText('A is 3.00x faster');
  await expect(dialog).toContainText('the same model of adapter');
});

test('names a bound, leads to its line, and draws the roofline', async ({ launchApp, home }) => {
  const trace = join(home, 'sph.ktrace');
  await runCli(['record', '-o', trace, '--', process.execPath, join(examples, 'sph.mjs')], home, { SIDE: '4' });
  const profile = JSON.parse(await runCli(['profile', trace, '--repeat', '1', '--json'], home)) as Profile;
  // A software adapter gets no roofs, so they and the rates are made up: one kernel at the ridge, and one far below it.
  const perSecond = { ...Object.fromEntries(ROOF_NAMES.map((roof) => [roof, 1e12])), operations: 5e12 };
  const backends = [
    { ...profile.backends[0], roofs: { backend: 'webgpu', perSecond, launchNs: 2000, fullThreads: 1e4 } },
  ];
  const kernels = profile.kernels.map((kernel) => {
    const [intensity, flopsPerSecond] = kernel.name === 'update_force' ? [10, 1e13] : [1, 1e11];
    const evidence = { ...kernel.evidence, intensity, flopsPerSecond, nearness: 0.8 };
    return { ...kernel, bound: 'memory', evidence };
  });
  const db = new Database(trace);
  db.prepare('UPDATE profiles SET profile = ?').run(JSON.stringify({ ...profile, backends, kernels }));
  db.close();

  const { page } = await launchApp(trace);
  await expect(cells(page, 'Kernels', 1).last()).toHaveText('memory, 80%');
  const roofline = page.getByRole('region', { name: 'Roofline on webgpu' });
  await expect(roofline).toContainText('measured 1 TB/s and 10 TFLOP/s');
  const atRidge = roofline.getByRole('img', { name: /^update_force/ });
  await expect
    .poll(
      async () =>
        (await roofline.locator('polyline').getAttribute('points'))?.split(' ')[1] ===
        `${await atRidge.getAttribute('cx')},${await atRidge.getAttribute('cy')}`,
    )
    .toBe(true);

  await roofline.getByRole('img', { name: /^update_density/ }).click();
  await expect(table(page, 'Bound')).toContainText('in a local variable');
  const { lines = [] } = profile.kernels.find(({ name }) => name === 'update_density')?.evidence ?? {};
  await table(page, 'Bound').getByRole('listitem').last().getByRole('button').click();
  await expect(page.getByRole('region', { name: 'Lines' }).locator('.cm-activeLine')).toHaveText(
    lines[lines.length - 1].text.trim(),
  );
});
