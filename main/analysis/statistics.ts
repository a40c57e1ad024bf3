/** With too few samples to have a spread, only a larger difference is believed. */
const LEAST_DIFFERENCE = { withSpread: 0.02, without: 0.1 };
const ENOUGH_FOR_SPREAD = 3;

/** Gives the value at a share, from 0 to 1, of the way through them. NaN for no values. */
export function quantiles(values: ArrayLike<number>): (share: number) => number {
  const sorted = Float64Array.from(values).sort();
  return (share) => {
    const at = share * (sorted.length - 1);
    const [below = NaN, above = NaN] = [sorted[Math.floor(at)], sorted[Math.ceil(at)]];
    return below + (above - below) * (at - Math.floor(at));
  };
}

export function median(values: ArrayLike<number>): number {
  return quantiles(values)(0.5);
}

/** Whether two sets of repeated measurements are too close to call different: their middle halves overlap. */
export function isWithinNoise(a: readonly number[], b: readonly number[]): boolean {
  const [fast, slow] = median(a) <= median(b) ? [a, b] : [b, a];
  const hasSpread = Math.min(a.length, b.length) >= ENOUGH_FOR_SPREAD;
  const least = hasSpread ? LEAST_DIFFERENCE.withSpread : LEAST_DIFFERENCE.without;
  return median(slow) <= (1 + least) * median(fast) || quantiles(fast)(0.75) >= quantiles(slow)(0.25);
}
