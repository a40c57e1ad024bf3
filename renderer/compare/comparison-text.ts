import type { Comparison } from '../../shared/comparison.ts';
import { formatDuration } from '../../shared/format.ts';

/** Never says "equal" of launches that were not compared. */
export function headlineOf({ equal, launches, firstDivergence, laterDivergence, tolerance }: Comparison): string {
  if (firstDivergence?.cause === 'atomic-order' && !laterDivergence) {
    return 'The outputs differ by the order of atomics, which is not a fault by itself';
  }
  if (!equal) return 'The outputs differ';
  if (launches.uncompared > 0) return 'No difference in what could be compared';
  return tolerance === null ? 'The outputs are equal' : 'The outputs agree';
}

export function describeTimeChange(fromNs: number, toNs: number, withinNoise: boolean): string {
  if (withinNoise || fromNs === toNs) return 'no measurable difference';
  const [shorter, longer] = [Math.min(fromNs, toNs), Math.max(fromNs, toNs)];
  const ratio = shorter > 0 ? ` (${(longer / shorter).toFixed(2)}×)` : '';
  return `${formatDuration(longer - shorter)} ${toNs > fromNs ? 'slower' : 'faster'}${ratio}`;
}
