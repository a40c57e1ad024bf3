/** Whether a kernel's times can be believed: the recording bears them out, and the repeats agree with each other. */
import { formatDuration } from '../../../shared/format.ts';
import { median, quantiles } from '../statistics.ts';
import type { KernelTime } from './kernel-times.ts';

/** A recording has one sample of each launch, taken between its own copies. */
const RECORDED = { factor: 1.25, slackNs: 10_000 };
/** The width of the repeats' middle half, as a share of their median; and a timer's resolution, for each launch. */
const SCATTER = { share: 0.2, slackNs: 2000 };

/** Launch times on the profile's adapter, by launch and NaN where there is none. */
export interface Witnesses {
  readonly recorded: Float64Array;
  /** Of one replay, which like the program pays for a kernel's and a buffer's first use. */
  readonly replayed: Float64Array;
}

export interface Held {
  readonly recordedNs: number;
  readonly disagreement: string | null;
}

/** Compares the medians of the launches that both timed. Null when there are none. */
export function holdAgainstRecording(
  all: readonly number[],
  passes: readonly Float64Array[],
  { recorded, replayed }: Witnesses,
): Held | null {
  const launches = all.filter((launch) => [recorded, ...passes].every((times) => Number.isFinite(times[launch])));
  if (launches.length === 0) return null;
  const middle = (...runs: Float64Array[]): number =>
    median(runs.flatMap((times) => launches.map((launch) => times[launch] as number).filter(Number.isFinite)));
  const [recordedNs, profiledNs] = [middle(recorded), middle(...passes)];
  const exceeds = (ns: number, other: number): boolean => ns > RECORDED.factor * other + RECORDED.slackNs;
  const disagrees = exceeds(profiledNs, recordedNs) || exceeds(recordedNs, Math.max(profiledNs, middle(replayed) || 0));
  const clause = `a launch took ${formatDuration(profiledNs)} here and ${formatDuration(recordedNs)} in the recording`;
  return { recordedNs, disagreement: disagrees ? clause : null };
}

export function scatterOf({ totals, figures }: KernelTime): string | null {
  const at = quantiles(totals);
  if (at(0.75) - at(0.25) <= SCATTER.share * at(0.5) + SCATTER.slackNs * figures.launches) return null;
  return `the repeats scatter, with their middle half from ${formatDuration(at(0.25))} to ${formatDuration(at(0.75))}`;
}
