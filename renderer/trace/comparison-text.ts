import type { Comparison, Divergence } from '../../shared/comparison.ts';
import { formatDuration } from '../../shared/format.ts';
import { fileName } from '../widgets/paths.ts';

/** Never says "equal" of what was not compared. */
export function headlineOf({ equal, firstDivergence, laterDivergence, tolerance }: Comparison): string {
  if (firstDivergence?.cause === 'atomic-order' && !laterDivergence) {
    return 'The outputs differ by the order of atomics, which is not a fault by itself';
  }
  if (equal === false) return 'The outputs differ';
  if (equal === null) return 'Not everything could be compared';
  return tolerance === null ? 'The outputs are equal' : 'The outputs agree';
}

/** With its call sites by file name alone, as the window shows them elsewhere. */
export function explanationOf({ explanation, inputs }: Divergence): string {
  const sites = inputs.flatMap(({ leftWriter, rightWriter }) => [leftWriter?.site, rightWriter?.site]);
  const files = sites.flatMap((site) => (site ? [site.frame.file] : []));
  return files.reduce((text, file) => text.replaceAll(file, () => fileName(file)), explanation);
}

export function describeTimeChange(fromNs: number, toNs: number, withinNoise: boolean): string {
  if (withinNoise || fromNs === toNs) return 'no measurable difference';
  const [shorter, longer] = [Math.min(fromNs, toNs), Math.max(fromNs, toNs)];
  const ratio = shorter > 0 ? ` (${(longer / shorter).toFixed(2)}×)` : '';
  return `${formatDuration(longer - shorter)} ${toNs > fromNs ? 'slower' : 'faster'}${ratio}`;
}
