import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { packageRoot } from '../../main/host/paths.ts';
import { judged, ms, report, runRecorded } from '../harness.ts';
import { RACE_KERNELS, type RaceKernel } from './kernels.ts';
import { timeDetectRaces, timeOclgrind } from './peers.ts';
import type { CheckTimes } from './time-check.ts';

function timeCheck(kernel: RaceKernel, workgroups: number): CheckTimes {
  const { trace } = runRecorded(['one-launch.mjs', kernel.wgsl, workgroups, ...kernel.floats(workgroups)]);
  const script = join(packageRoot, 'bench/races/time-check.ts');
  return JSON.parse(
    execFileSync(process.execPath, ['--import', 'tsx', script, trace], { encoding: 'utf8' }),
  ) as CheckTimes;
}

export function raceChecking(): void {
  const results = RACE_KERNELS.map((kernel) => {
    const { workgroups, accesses } = kernel;
    const [own, tenfold] = [timeCheck(kernel, workgroups), timeCheck(kernel, 10 * workgroups)];
    const [oclgrindMs, startMs] = [timeOclgrind(kernel, workgroups), timeOclgrind(kernel, 1)];
    const perSecond = (groups: number, milliseconds: number): number => (groups * accesses) / milliseconds / 1000;
    const rates = {
      own: perSecond(workgroups, own.warmMs),
      // Its run of one workgroup stands for starting up and compiling.
      oclgrind: perSecond(workgroups - 1, oclgrindMs - startMs),
      detectRaces: perSecond(1, timeDetectRaces(kernel)),
    };
    return { name: kernel.name, own, tenfold, oclgrindMs, rates };
  });

  report(
    'Race checking: millions of accesses a second, warm, on one thread',
    ['Kernel', 'Kernelscope', 'Oclgrind', 'Ratio', 'Target', 'detectRaces', 'Ratio', 'Target'],
    results.map(({ name, rates }) => [
      name,
      rates.own.toFixed(0),
      rates.oclgrind.toPrecision(2),
      ...judged(rates.own / rates.oclgrind, { atLeast: 50 }),
      rates.detectRaces.toPrecision(2),
      ...judged(rates.own / rates.detectRaces, { atLeast: 100 }),
    ]),
  );
  report(
    'Race checking: about four million accesses, and ten times as many',
    [
      'Kernel',
      'Oclgrind, cold',
      'Cold',
      'Warm',
      'Tenfold, warm',
      'Growth',
      'Target',
      'MiB',
      'Tenfold MiB',
      'Growth',
      'Target',
    ],
    results.map(({ name, own, tenfold, oclgrindMs }) => [
      name,
      ...[oclgrindMs, own.coldMs, own.warmMs, tenfold.warmMs].map(ms),
      ...judged(tenfold.warmMs / own.warmMs, { atMost: 12 }),
      ...[own.grownMiB, tenfold.grownMiB].map((mib) => mib.toFixed(0)),
      ...judged(tenfold.grownMiB / Math.max(1, own.grownMiB), { atMost: 12 }),
    ]),
  );
}
