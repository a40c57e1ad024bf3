/** What `fix` gains on the fluid with no help, beside the example's own local sums. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { examplesFolder } from '../main/host/paths.ts';
import type { FixReport } from '../shared/fixes.ts';
import type { Profile } from '../shared/profile.ts';
import { judged, kernelscope, report, runRecorded, scratch } from './harness.ts';

/** `KERNELSCOPE_SHRINK=3` suits a software driver. */
const SIDE = Math.ceil(21 / Number(process.env.KERNELSCOPE_SHRINK ?? 1));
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

export async function fixGain(): Promise<void> {
  const { trace } = runRecorded(['sph.mjs', SIDE]);
  const start = performance.now();
  const { fixes } = kernelscope<FixReport>('fix', trace);
  const seconds = (performance.now() - start) / 1000;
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
