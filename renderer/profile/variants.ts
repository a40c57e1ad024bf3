/** A variant is one backend with the original or the edited code. */
import type { BackendProfile, KernelProfile, Profile, Ratio } from '../../shared/profile.ts';

export type Variant = Ratio['of'];

export interface TimedKernel {
  readonly variant: BackendProfile;
  readonly times: KernelProfile;
}

/** One kernel in every variant that timed it. */
export type KernelGroup = readonly [TimedKernel, ...TimedKernel[]];

/** A line of a kernel's code that a link leads to. */
export interface LineVisit {
  readonly line: number | undefined;
  readonly edited: boolean;
}

export function isSameVariant(a: Variant, b: Variant): boolean {
  return a.backend === b.backend && a.edited === b.edited;
}

/** In the first variant's order: the most time first. */
export function groupKernels({ backends, kernels }: Profile): KernelGroup[] {
  const groups = new Map<string, KernelGroup>();
  for (const variant of backends) {
    for (const times of kernels.filter((kernel) => isSameVariant(kernel, variant))) {
      groups.set(times.name, [...(groups.get(times.name) ?? []), { variant, times }]);
    }
  }
  return [...groups.values()];
}
