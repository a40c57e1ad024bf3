/** Whether one kernel's launch times in two recordings support a ratio. Each launch was timed once, so they are paired in order. */
import type { RecordedRatio } from '../../../shared/recorded-times.ts';

/** The first, and three for a spread. */
const LEAST_LAUNCHES = 4;
/** How far the ratio of the totals may lie from that of the typical launch. */
const AGREEMENT = 1.25;
/** With fewer, quartiles would hide the one pair that disagrees. */
const FEW_PAIRS = 10;
/** Of the pairs' ratios, the high one over the low. */
const MOST_SCATTER = 1.15;
/** Two runs of a program differ by more than one run's launches do: clocks and placement are settled anew. */
const LEAST_DIFFERENCE = 1.1;

type Judged = Pick<RecordedRatio, 'ratio' | 'withheld' | 'withinNoise'>;

export function isSlight(ratio: number): boolean {
  return Math.max(ratio, 1 / ratio) <= LEAST_DIFFERENCE;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** The first launch pays for the kernel's first use, which on some drivers is its compilation. */
export function settled(times: readonly number[]): readonly number[] {
  return times.length > 1 ? times.slice(1) : times;
}

/** A low, the median and a high ratio of the pairs. A pair weighs its shorter launch, which no stall has lengthened. */
function spreadOfRatios(first: readonly number[], second: readonly number[]): number[] {
  const pairs = first
    .map((ns, i) => ({ ratio: ns / (second[i] as number), weight: Math.min(ns, second[i] as number) }))
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => a.ratio - b.ratio);
  const whole = sum(pairs.map(({ weight }) => weight));
  const tail = pairs.length < FEW_PAIRS ? 0.1 : 0.25;
  return [tail, 0.5, 1 - tail].flatMap((share) => {
    let passed = 0;
    return pairs.find(({ weight }) => (passed += weight) >= share * whole)?.ratio ?? [];
  });
}

export function judgeLaunchTimes(first: readonly number[], second: readonly number[]): Judged {
  const withhold = (withheld: string): Judged => ({ ratio: null, withheld, withinNoise: false });
  if (first.length !== second.length) return withhold('the numbers of launches differ');
  if (first.length < LEAST_LAUNCHES) return withhold(`under ${LEAST_LAUNCHES} launches`);
  const [ours, theirs] = [settled(first), settled(second)];
  if (![...ours, ...theirs].every(Number.isFinite)) return withhold('some launches have no time');
  const [low = 1, typical, high = 1] = spreadOfRatios(ours, theirs);
  if (typical === undefined) return withhold('too short for the timer');
  const ratio = sum(ours) / sum(theirs);
  if (Math.max(ratio / typical, typical / ratio) > AGREEMENT) return withhold('a few launches make the difference');
  if (isSlight(ratio)) return { ratio, withheld: null, withinNoise: true };
  // Even the pairs that differ least must do so by more than the pairs differ among themselves.
  const least = ratio > 1 ? low : 1 / high;
  if (high / low >= Math.min(least, MOST_SCATTER)) return withhold('the launches scatter');
  return { ratio, withheld: null, withinNoise: false };
}
