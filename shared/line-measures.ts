/** The counts that a line of a kernel has, by name. */
import { formatBytes, formatCount } from './format.ts';
import type { LineCounts } from './profile.ts';

export type Measure = Exclude<keyof LineCounts, 'line' | 'text'>;

export const MEASURE_TITLES: Readonly<Record<Measure, string>> = {
  operations: 'operations',
  flops: 'float operations',
  loads: 'loads',
  stores: 'stores',
  atomics: 'atomics',
  bytes: 'bytes',
  sectors: 'sectors',
  coalescing: 'coalescing',
  workgroupAccesses: 'workgroup accesses',
  bankConflicts: 'bank conflicts',
  idleLanes: 'idle lanes',
  contendedAtomics: 'contended atomics',
};

export const MEASURES = Object.keys(MEASURE_TITLES) as Measure[];

export function formatMeasure(measure: Measure, value: number): string {
  if (measure === 'coalescing') return `${Math.round(100 * value)}%`;
  return measure === 'bytes' ? formatBytes(value) : formatCount(value);
}
