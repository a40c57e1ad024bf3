/** The counts by which a kernel's lines can be coloured. */
import { formatMeasure, MEASURE_TITLES, MEASURES, type Measure } from '../../shared/line-measures.ts';
import type { LineCounts } from '../../shared/profile.ts';

export interface HeatedLine {
  readonly line: number;
  readonly label: string;
  /** From 0 to 1. */
  readonly heat: number;
  /** All its counts. */
  readonly summary: string;
}

function summarize(counts: LineCounts): string {
  return MEASURES.flatMap((measure) => {
    const value = counts[measure];
    return value ? `${MEASURE_TITLES[measure]}: ${formatMeasure(measure, value)}` : [];
  }).join('\n');
}

/** A count is hot against the kernel's largest; coalescing is hot when it is poor. */
export function heatOf(lines: readonly LineCounts[], measure: Measure): HeatedLine[] {
  const most = Math.max(...lines.map((counts) => counts[measure] ?? 0));
  return lines.flatMap((counts) => {
    const value = counts[measure];
    if (!value) return [];
    const heat = measure === 'coalescing' ? Math.max(0, 1 - value) : value / most;
    return { line: counts.line, label: formatMeasure(measure, value), heat, summary: summarize(counts) };
  });
}
