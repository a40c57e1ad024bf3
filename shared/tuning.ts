/** Edits that leave the code alone: a kernel's constants, grid and uniform values. */
import { z } from 'zod';

export const tuning = z.object({
  kernel: z.string(),
  /** `grid`, an override or a specialization constant, or a path into uniforms such as `params.scale`. */
  name: z.string(),
  value: z.string(),
});
export type Tuning = z.infer<typeof tuning>;

export function describeTunings(tunings: readonly Tuning[]): string {
  return tunings.map(({ name, value }) => `${name}=${value}`).join(' ');
}

export interface Tunable {
  readonly name: string;
  readonly kind: 'constant' | 'workgroups' | 'uniform' | 'push constant';
  /** As a tuning would give it. Null if it is not in the trace. */
  readonly value: string | null;
}

export interface TunableKernel {
  readonly kernel: string;
  /** Its first, which had those values. */
  readonly launch: number;
  readonly tunables: readonly Tunable[];
}

/** From a list of values with commas. */
export function choicesOf(kernel: string, name: string, values: string): Tuning[] {
  return values.split(',').map((value) => ({ kernel, name, value: value.trim() }));
}
