/** Everything about the cuda backend that needs a GPU. `KERNELSCOPE_PROGRAMS` lists more programs whose outputs to check. */
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describeRatio } from '../../shared/ratio-text.ts';
import { cudaSourceOf } from '../../main/drivers/cuda/cuda-source.ts';
import { withTrace } from '../../main/engine/open-traces.ts';
import { examplesFolder, packageRoot } from '../../main/host/paths.ts';
import type { Comparison } from '../../shared/comparison.ts';
import type { Profile } from '../../shared/profile.ts';
import { judged, kernelscope, node, report, scratch } from '../harness.ts';
import { hasCuda } from './has-cuda.ts';
import { sphTimer } from './wall-clock.ts';

const KERNELS = { update_density: ['pos', 'den', 'pre'], update_force: ['pos', 'vel', 'den', 'pre', 'acc'] };
const EXAMPLES = ['sort', 'aliased', 'packed-fields', 'barrier-test', 'sph', 'prefix-sum', 'particles'];

const milliseconds = (value: number): string => `${value.toFixed(2)} ms`;

function record(program: string, ...args: string[]): string {
  const trace = join(scratch, `${basename(program)}.ktrace`);
  kernelscope('record', '--force', '-o', trace, '--', process.execPath, program, ...args);
  return trace;
}

function medianMs({ kernels }: Profile, name: string, backend: string, edited = false): number {
  return (
    (kernels.find((kernel) => kernel.name === name && kernel.backend === backend && kernel.edited === edited)
      ?.medianNs ?? NaN) / 1e6
  );
}

async function localSumEdits(): Promise<string[]> {
  type Generate = (local: boolean) => string;
  const { density, force } = (await import(pathToFileURL(join(examplesFolder, 'sph-kernels.mjs')).href)) as Record<
    'density' | 'force',
    Generate
  >;
  return Object.entries({ update_density: density, update_force: force }).flatMap(([name, generate]) => {
    writeFileSync(join(scratch, `${name}.wgsl`), generate(true));
    return ['--shader', `${name}=${join(scratch, `${name}.wgsl`)}`];
  });
}

function reportGap(fast: Profile, precise: Profile): void {
  const names = Object.keys(KERNELS);
  const rows = [
    ...fast.backends.map((backend) => [fast, backend] as const),
    ...precise.backends.map((backend) => [precise, backend] as const),
  ];
  report(
    `SPH, 9,261 particles: the median launch. ${fast.hardware?.note}`,
    ['Backend', 'Sums in', 'Outputs', ...names],
    rows.map(([profile, { backend, math, edited, verified }]) => [
      `${backend}${math ? `, ${math} math` : ''}`,
      edited ? 'a local' : 'storage',
      verified ? 'verified' : 'WRONG',
      ...names.map((name) => milliseconds(medianMs(profile, name, backend, edited))),
    ]),
    3,
  );
  for (const ratio of fast.ratios.filter(({ kernel }) => kernel === null)) {
    console.log(
      `${ratio.of.backend === ratio.to.backend ? `On ${ratio.of.backend}` : ratio.of.edited ? 'With local sums' : 'As recorded'}, ${describeRatio(ratio)}.`,
    );
  }
  const blamed = fast.findings.flatMap(({ message }) => /stores `(.*?)`/.exec(message)?.[1] ?? []);
  console.log(`Loaded and stored on every iteration: ${blamed.join(', ')}.`);
  if (rows.some(([, { verified }]) => !verified) || blamed.join() !== 'den[i],acc[i]') process.exitCode = 1;
}

async function reportAgreement(trace: string, profile: Profile): Promise<void> {
  const bare = JSON.parse(node([join(packageRoot, 'bench/programs/sph-timestamps.mjs')]).stdout) as Record<
    string,
    number
  >;
  const baseline = readFileSync(join(packageRoot, 'bench/cuda/sph.cu'), 'utf8');
  const time = sphTimer(trace);
  const rows: string[][] = [];
  const row = (name: string, against: string, ours: number, theirs: number, atMost: number, eitherWay = true): void =>
    void rows.push([
      name,
      against,
      milliseconds(ours),
      milliseconds(theirs),
      ...judged(Math.max(ours / theirs, eitherWay ? theirs / ours : 0), { atMost }),
    ]);
  for (const [launch, [name, buffers]] of Object.entries(KERNELS).entries()) {
    const generated = time(await withTrace(trace, (catalog) => cudaSourceOf(catalog, 1, launch)), 'kernel', buffers);
    row(name, 'generated CUDA, against sph.cu', generated, time(baseline, name, buffers), 1.15, false);
    row(name, "profile on cuda, against the host's clock", medianMs(profile, name, 'cuda'), generated, 1.05);
    row(
      name,
      'profile on webgpu, against a bare timestamp loop',
      medianMs(profile, name, 'webgpu'),
      bare[name] ?? NaN,
      1.05,
    );
  }
  report('Against independent measurements', ['Kernel', 'Compared', 'Ours', 'Theirs', 'Ratio', 'Target'], rows, 2);
}

function reportOutputs(): void {
  const programs = [
    ...EXAMPLES.map((name) => join(examplesFolder, `${name}.mjs`)),
    ...(process.env.KERNELSCOPE_PROGRAMS?.split(delimiter) ?? []),
  ];
  const rows = programs.map((program) => {
    const trace = record(resolve(program), '--fixed');
    const {
      firstDivergence: first,
      laterDivergence: later,
      summary,
    } = kernelscope<Comparison>('compare', trace, '--sync', 'recorded', '--backend', 'cuda', '--allow-unchecked');
    const fault = first?.cause === 'atomic-order' ? later : first;
    if (fault) process.exitCode = 1;
    return [basename(program), fault ? `WRONG: ${fault.explanation}` : summary];
  });
  report("Correct programs: cuda against WebGPU's recording", ['Program', 'Outputs'], rows, 2);
}

export async function cudaAgainstVulkan(): Promise<void> {
  if (!hasCuda('CUDA')) return;
  process.env.SIDE = '21';
  const trace = record(join(examplesFolder, 'sph.mjs'));
  delete process.env.SIDE;
  const fast = kernelscope<Profile>('profile', trace, '--backend', 'webgpu,cuda', ...(await localSumEdits()));
  reportGap(fast, kernelscope<Profile>('profile', trace, '--backend', 'cuda', '--math', 'precise'));
  await reportAgreement(trace, fast);
  reportOutputs();

  console.log("\nThe test corpus on cuda, against WebGPU's recording\n");
  const corpus = [
    join(packageRoot, 'test/corpus/compare.mjs'),
    'cuda',
    'integers',
    'f32',
    'f16',
    'language',
    'subgroups',
    'subgroups-f16',
    'random',
  ];
  if (spawnSync(process.execPath, corpus, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
