/** The counts of sectors and bank conflicts, against the hardware counters that `ncu` reads from a replay on cuda. */
import { spawnSync } from 'node:child_process';
import { builtScript } from '../../main/host/paths.ts';
import { formatCount } from '../../shared/format.ts';
import type { Profile } from '../../shared/profile.ts';
import { judged, kernelscope, report, runRecorded } from '../harness.ts';
import { hasCuda } from './has-cuda.ts';

const SIDE = 2048;
const WITHIN = { atMost: 1.1 };
const ofLoadsAndStores = (metric: string): string[] => ['ld', 'st'].map((way) => `l1tex__${metric}_op_${way}.sum`);
const METRICS = {
  sectors: ofLoadsAndStores('t_sectors_pipe_lsu_mem_global'),
  conflicts: ofLoadsAndStores('data_bank_conflicts_pipe_lsu_mem_shared'),
  cycles: ofLoadsAndStores('data_pipe_lsu_wavefronts_mem_shared'),
};
type Counters = Record<keyof typeof METRICS, number>;

/** By launch, or why there are none. */
function readCounters(trace: string): Counters[] | string {
  const options = [
    '--clock-control',
    'none',
    '--target-processes',
    'all',
    '--csv',
    '--page',
    'raw',
    '--print-units',
    'base',
  ];
  const replay = [process.execPath, builtScript('cli'), 'replay', trace, '--backend', 'cuda', '--light'];
  const metrics = Object.values(METRICS).flat().join();
  const { stdout, error } = spawnSync('ncu', [...options, '--metrics', metrics, ...replay], { encoding: 'utf8' });
  if (error) return `ncu did not run (${error.message}).`;
  // Every field is quoted, and the second row has the units.
  const [head, , ...rows] = (stdout.match(/^".*"$/gm) ?? []).map((line) => line.slice(1, -1).split('","'));
  if (!head) return `ncu read no counters:\n${stdout}`;
  const field = (row: readonly string[], name: string): string => row[head.indexOf(name)] ?? '';
  return rows
    .filter((row) => field(row, 'Block Size') !== '(1, 1, 1)')
    .map((row) => {
      const total = (names: readonly string[]): number =>
        names.reduce((sum, name) => sum + Number(field(row, name).replaceAll(',', '')), 0);
      return { sectors: total(METRICS.sectors), conflicts: total(METRICS.conflicts), cycles: total(METRICS.cycles) };
    });
}

const apart = (a: number, b: number): number => Math.max(a / b, b / a);

export function countsAgainstCounters(): void {
  if (!hasCuda('Counters')) return;
  const { trace } = runRecorded(['launch-each.mjs', 'counted', SIDE], ['--light']);
  const counters = readCounters(trace);
  if (typeof counters === 'string') return console.log(`\nCounters: skipped. ${counters}`);
  const { counts } = kernelscope<Profile>('profile', trace, '--repeat', 1, '--allow-unchecked');
  const rows = counts
    .toSorted((a, b) => a.launch - b.launch)
    .map(({ kernel, launch, lines, workgroups, workgroupsCounted }) => {
      const { sectors = NaN, conflicts = NaN, cycles = NaN } = counters[launch] ?? {};
      const whole = (measure: 'sectors' | 'bankConflicts'): number =>
        Math.round((lines.reduce((sum, line) => sum + (line[measure] ?? 0), 0) * workgroups) / workgroupsCounted);
      const [ourSectors, ourConflicts] = [whole('sectors'), whole('bankConflicts')];
      const isPlain = cycles === 0 && ourConflicts === 0;
      return [
        ...[kernel, formatCount(ourSectors), formatCount(sectors), ...judged(apart(ourSectors, sectors), WITHIN)],
        ...[formatCount(ourConflicts), formatCount(conflicts)],
        ...(isPlain ? ['', 'none'] : judged(apart(ourConflicts, conflicts), WITHIN)),
      ];
    });
  const head = ['Kernel', 'Sectors', 'ncu', 'Apart', 'Target', 'Bank conflicts', 'ncu ', 'Apart ', 'Target '];
  report(`Counts, scaled up to the launch, against hardware counters, at size ${SIDE}`, head, rows);
}
