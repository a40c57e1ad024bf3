/** What `fix` gains on the fluid with no help, beside the example's own local sums, and what it takes at full size. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { examplesFolder } from '../main/host/paths.ts';
import type { FixReport } from '../shared/fixes.ts';
import type { Profile } from '../shared/profile.ts';
import { judged, kernelscope, report, runRecorded, scratch, SHRINK, shrunk } from './harness.ts';

const SIDE = Math.ceil(21 / SHRINK);
const FAULTS = [
  ['reduction', 65_520, 'unbarred'],
  ['radix', 16_384, 'unbarred'],
  ['stencil', 4096, 'unbarred'],
  ['matmul', 4096, 'unbarred'],
  ['matmul', 4096, 'faulty'],
] as const;
/** `profile` takes a smaller difference for noise. */
const NOISE = 0.02;

type Edits = readonly (readonly [kernel: string, code: string])[];

/** The sum of the kernels' median launches in ms, as recorded and edited. */
function timesWith(trace: string, edits: Edits): [number, number] {
  const flags = edits.flatMap(([kernel, code]) => {
    writeFileSync(join(scratch, `${kernel}.wgsl`), code);
    return ['--shader', `${kernel}=${join(scratch, `${kernel}.wgsl`)}`];
  });
  const { kernels, backends } = kernelscope<Profile>('profile', trace, ...flags);
  if (backends.some(({ verified }) => !verified)) throw new Error('An edit changed the output.');
  const total = (isEdited: boolean): number =>
    kernels.reduce((sum, { edited, medianNs }) => sum + (edited === isEdited ? (medianNs ?? NaN) / 1e6 : 0), 0);
  return [total(false), total(true)];
}

function timeFix(trace: string): FixReport & { readonly seconds: number } {
  const start = performance.now();
  return { ...kernelscope<FixReport>('fix', trace), seconds: (performance.now() - start) / 1000 };
}

export function fixAtFullSize(): void {
  const rows = FAULTS.map(([name, size, fault]) => {
    const { fixes, mended, seconds } = timeFix(runRecorded(['screened-kernels.mjs', name, shrunk(size), fault]).trace);
    if (!mended) process.exitCode = 1;
    const outcomes = fixes.map(({ proven, change, proof }) => (proven ? change : `NOT PROVEN: ${change} ${proof}`));
    return [`${name}, ${shrunk(size)}`, fixes[0]?.kind ?? '', outcomes.join(' '), `${seconds.toFixed(1)} s`];
  });
  report('The whole of `fix`, on one launch', ['Program', 'Found', 'Fix', 'Time'], rows, 3);
}

export async function fixGain(): Promise<void> {
  const { trace } = runRecorded(['sph.mjs', SIDE]);
  const { fixes, seconds } = timeFix(trace);
  const proven = fixes.flatMap(({ proven, kernel, code }) =>
    proven && kernel && code ? [[kernel, code] as const] : [],
  );
  const { density, force } = (await import(pathToFileURL(join(examplesFolder, 'sph-kernels.mjs')).href)) as Record<
    'density' | 'force',
    (local: boolean) => string
  >;
  const own = timesWith(trace, proven);
  const byHand = timesWith(trace, Object.entries({ update_density: density(true), update_force: force(true) }));
  const gain = ([before, after]: [number, number]): number => before / after;
  const cells = (times: [number, number]): string[] => [
    ...times.map((each) => `${each.toFixed(3)} ms`),
    `${gain(times).toFixed(3)}x`,
  ];
  report(
    `SPH, ${SIDE ** 3} particles: \`fix\` proved ${proven.length} of ${fixes.length} fixes in ${seconds.toFixed(0)} s`,
    ['Edit', 'As recorded', 'Edited', 'Gain', 'Against by hand', 'Target'],
    [
      ['By `fix`', ...cells(own), ...judged(gain(own) / gain(byHand), { atLeast: 1 - NOISE })],
      ['Local sums by hand', ...cells(byHand), '', ''],
    ],
  );
}
