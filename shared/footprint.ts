import { formatBytes, plural } from './format.ts';
import type { Grid } from './model.ts';

/** What a launch took of the GPU. */
export interface Footprint {
  readonly workgroupSize: Grid;
  /** Of each thread. */
  readonly registers: number;
  /** Of each workgroup, static and dynamic. */
  readonly sharedBytes: number;
  /** Of each thread, in memory: its stack and what the registers could not hold. */
  readonly localBytes: number;
}

export function describeFootprint({ registers, sharedBytes, localBytes }: Footprint): string {
  return `${plural(registers, 'register')}, ${formatBytes(sharedBytes)} shared, ${formatBytes(localBytes)} local`;
}
