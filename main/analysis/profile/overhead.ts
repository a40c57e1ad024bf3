import { isWithinNoise, median } from '../statistics.ts';

/** By how much of their time the kernels may differ from one pass to another. In software they share the host's cores. */
const KERNEL_NOISE = { gpu: 0.05, software: 1 };

/** Each has a time for each repeat. The kernels' come from other passes than the rest. */
interface Repeats {
  readonly passes: readonly number[];
  readonly transfers: readonly number[];
  readonly kernels: readonly number[];
}

/** A pass, less its kernels and transfers. Null where a change in the kernels' time could account for that. */
export function launchOverhead({ passes, transfers, kernels }: Repeats, isSoftware: boolean): number | null {
  const accounted = transfers.map((ns, pass) => ns + (kernels[pass] ?? NaN));
  const rest = median(passes) - median(accounted);
  const drift = KERNEL_NOISE[isSoftware ? 'software' : 'gpu'] * median(kernels);
  const noise = Math.max(drift, Math.max(...kernels) - Math.min(...kernels));
  return rest > noise && !isWithinNoise(passes, accounted) ? rest : null;
}
