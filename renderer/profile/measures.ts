/** The counts by which a kernel's lines can be coloured. */
import { formatBytes, formatCount } from '../../shared/format.ts';
import type { LineCounts } from '../../shared/profile.ts';

export type Measure = Exclude<keyof LineCounts, 'line' | 'text'>;

export const MEASURE_TITLES: Readonly<Record<Measure, string>> = {
  bytes: 'bytes',
  loads: 'loads',
  stores: 'stores',
  atomics: 'atomics',
  workgroupAccesses: 'workgroup accesses',
  coalescing: 'coalescing',
};

export const MEASURES = Object.keys(MEASURE_TITLES) as Measure[];

export interface HeatedLine {
  readonly line: number;
  readonly label: string;
  /** From 0 to 1. */
  readonly heat: number;
  /** All its counts. */
  readonly summary: string;
}

function format(measure: Measure, value: number): string {
  if (measure === 'coalescing') return `${Math.round(100 * value)}%`;
  return measure === 'bytes' ? formatBytes(value) : formatCount(value);
}

function summarize(counts: LineCounts): string {
  return MEASURES.flatMap((measure) => {
    const value = counts[measure];
    return value ? `${MEASURE_TITLES[measure]}: ${format(measure, value)}` : [];
  }).join('\n');
}

/** A count is hot against the kernel's largest; coalescing is hot when it is poor. */
export function heatOf(lines: readonly LineCounts[], measure: Measure): HeatedLine[] {
  const most = Math.max(...lines.map((counts) => counts[measure] ?? 0));
  return lines.flatMap((counts) => {
    const value = counts[measure];
    if (!value) return [];
    const heat = measure === 'coalescing' ? Math.max(0, 1 - value) : value / most;
    return { line: counts.line, label: format(measure, value), heat, summary: summarize(counts) };
  });
}
