/** `profile` against a bare timestamp loop that shares no code with it, and its memory, as the repeats grow. */
import { basename } from 'node:path';
import { builtScript } from '../main/host/paths.ts';
import { formatDuration } from '../shared/format.ts';
import type { Profile } from '../shared/profile.ts';
import { describeDoubts } from '../shared/ratio-text.ts';
import { judged, node, report, runRecorded, runUnrecorded } from './harness.ts';

const REPEATS = [3, 15, 50];
/** The side of the matrices. A software adapter would take hours over the first. */
const SIDE = { gpu: 4096, software: 128 };

function profiled(trace: string, repeats: number): { profile: Profile; peakMiB: number } {
  const { stdout, exits } = node([builtScript('cli'), 'profile', trace, '--json', '--repeat', repeats]);
  // The last of them runs the repeats.
  const timing = exits.findLast(({ script }) => script === basename(builtScript('replay.worker')));
  return { profile: JSON.parse(stdout) as Profile, peakMiB: timing?.peakMiB ?? NaN };
}

export function profileAccuracy(): void {
  const isSoftware = runRecorded(['launch-each.mjs', 'timed', SIDE.software]).run.devices[0]?.adapter.software;
  const side = isSoftware ? SIDE.software : SIDE.gpu;
  const { trace } = runRecorded(['launch-each.mjs', 'timed', side]);
  const bare = JSON.parse(runUnrecorded(['bare-loop.mjs', side]).stdout) as Record<string, number>;
  const runs = REPEATS.map((repeats) => profiled(trace, repeats));

  const rows = Object.entries(bare).map(([kernel, bareNs]) => {
    const found = runs.map(({ profile }) => profile.kernels.find(({ name }) => name === kernel));
    const times = found.map((figures) => figures?.medianNs ?? NaN);
    const worst = Math.max(...times.flatMap((ns) => [ns / bareNs, bareNs / ns]));
    const verdict = isSoftware ? [`${worst.toFixed(2)}x`, 'only on a GPU'] : judged(worst, { atMost: 1.05 });
    return [kernel, ...[found[0]?.recordedNs ?? NaN, bareNs, ...times].map(formatDuration), ...verdict];
  });
  const columns = REPEATS.map((repeats) => `${repeats} repeats`);
  const head = ['Kernel', 'Recorded', 'Bare loop', ...columns, 'Worst ratio', 'Target'];
  report(`profile's median against a bare loop's, at size ${side}`, head, rows);
  for (const [i, { profile }] of runs.entries())
    for (const doubt of describeDoubts(profile)) console.log(`${columns[i]}: ${doubt}`);

  const peaks = runs.map(({ peakMiB }) => peakMiB);
  const growth = judged(Math.max(...peaks) / (peaks[0] ?? NaN), { atMost: 1.25 });
  const row = [...peaks.map((peak) => `${peak.toFixed(0)} MiB`), ...growth];
  report('Peak resident memory of the process that runs the repeats', [...columns, 'Growth', 'Target'], [row], 0);
}
