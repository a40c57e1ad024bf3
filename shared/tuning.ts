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
