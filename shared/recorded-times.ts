/** Two recordings' own GPU times, side by side by kernel, and how the terminal and the app word them. */
import { describeAdapter, formatCount, formatDuration } from './format.ts';
import type { AdapterInfo } from './model.ts';
import type { Profile, Ratio } from './profile.ts';
import { describeSpeedup } from './ratio-text.ts';

export interface TimedRecording {
  readonly path: string;
  readonly api: string;
  /** Those of its devices that launched. */
  readonly adapters: readonly AdapterInfo[];
  readonly complete: boolean;
}

/** Of the launches that have a time, less the first where there are more. */
export interface RecordedKernel {
  readonly name: string;
  /** All that ran. */
  readonly launches: number;
  readonly medianNs: number | null;
  readonly totalNs: number | null;
}

export interface RecordedRatio extends Pick<Ratio, 'kernel' | 'ratio' | 'withheld' | 'withinNoise'> {
  /** Null where that recording lacks the kernel. `ratio` is the first's total over the second's. */
  readonly sides: readonly [RecordedKernel | null, RecordedKernel | null];
}

export interface RecordedTimes {
  readonly recordings: readonly [TimedRecording, TimedRecording];
  /** The most time first. The last, whose `kernel` is null, is of all that have a ratio. */
  readonly ratios: readonly RecordedRatio[];
  readonly hardware: NonNullable<Profile['hardware']>;
  readonly remarks: readonly string[];
}

export const SIDE_NAMES = ['A', 'B'] as const;
export const TIMES_NOTE =
  "As recorded, less a kernel's first launch if it has more. Outputs and grids were not compared.";
export const TIMES_HEAD = [
  'Kernel',
  ...SIDE_NAMES.flatMap((side) => [`${side} launches`, `${side} median`, `${side} total`]),
  'Ratio of totals',
];

export function describeRecordings({ recordings }: RecordedTimes): string[] {
  return recordings.map(
    ({ path, api, adapters }, i) =>
      `${SIDE_NAMES[i]}: ${path}, ${api} on ${adapters.map(describeAdapter).join(' and ')}`,
  );
}

/** Under `TIMES_HEAD`. */
export function timesRow(row: RecordedRatio): string[] {
  const time = (ns: number | null): string => (ns === null ? '' : formatDuration(ns));
  return [
    row.kernel ?? 'All with a ratio',
    ...row.sides.flatMap((side) =>
      side ? [formatCount(side.launches), time(side.medianNs), time(side.totalNs)] : ['0', '', ''],
    ),
    row.withheld === null ? describeSpeedup(row, SIDE_NAMES) : `withheld: ${row.withheld}`,
  ];
}
