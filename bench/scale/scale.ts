import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { formatCount } from '../../shared/format.ts';
import { judged, median, ms, report, rounds, runRecorded, scratch } from '../harness.ts';
import type { WindowFigures } from './time-window.ts';
import { timeInWindow } from './window.ts';

const COUNTS = [10_000, 1_000_000];
const ROUNDS = 5;
const MOST_MB = 600;

function timeWindow(...args: string[]): WindowFigures {
  return timeInWindow('time-window.ts', args);
}

export function longTraces(): void {
  if (process.platform !== 'linux')
    return console.log('\nThe scale section reads memory from /proc, so it needs Linux.');
  const traces = COUNTS.map((count) => {
    const trace = join(scratch, `${count}.ktrace`);
    renameSync(runRecorded(['tiny-launches.mjs', count, 'one-pass', 1000]).trace, trace);
    return trace;
  });
  const opened = rounds(ROUNDS, () => traces.map((trace) => timeWindow(trace)));
  const figures = traces.map((trace, i) => {
    const own = opened.flatMap((round) => round[i] ?? []);
    const stepsMs = own.flatMap((one) => one.stepsMs).sort((a, b) => a - b);
    return {
      startMs: median(own.map(({ startMs }) => startMs)),
      openMs: median(own.map(({ openMs }) => openMs)),
      stepMs: median(stepsMs),
      slowStepMs: stepsMs[Math.floor(0.95 * stepsMs.length)] ?? 0,
      peakMB: (timeWindow(trace, 'check').peakMiB * 2 ** 20) / 1e6,
    };
  });
  const [few, many] = figures as [(typeof figures)[0], (typeof figures)[0]];
  const row = (name: string, key: keyof typeof few): string[] => [name, ms(few[key]), ms(many[key])];
  const peaks = figures.map(({ peakMB }) => `${peakMB.toFixed(0)} MB`);
  report(
    `A long trace in the real window, medians of ${ROUNDS}`,
    ['', ...COUNTS.map((count) => `${formatCount(count)} launches`), 'Ratio', 'Target'],
    [
      [...row('Start to timeline', 'startMs'), ...judged(many.startMs / few.startMs, { atMost: 2 })],
      [...row('Page load to timeline', 'openMs'), ...judged(many.openMs / few.openMs, { atMost: 2 })],
      [...row('Pan or zoom step', 'stepMs'), '', ''],
      [...row('Its 95th percentile', 'slowStepMs'), '', ''],
      [`Peak memory, against ${MOST_MB} MB`, ...peaks, ...judged(many.peakMB / MOST_MB, { atMost: 1 })],
    ],
  );
}
