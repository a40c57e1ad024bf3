/** From the launch times of repeated passes to figures for each kernel. */
import type { KernelProfile } from '../../../shared/profile.ts';
import { launchesOf } from '../../trace/commands.ts';
import { RECORDING } from '../../trace/runs.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { kernelName } from '../../trace/describe.ts';
import { median, quantiles } from '../statistics.ts';

const MOST_DRAWN = 200;
const MOST_LISTED = 3;

export interface KernelTime {
  readonly figures: Omit<KernelProfile, 'backend' | 'edited' | 'recordedNs' | 'doubt'>;
  /** Its launches' total in each pass. */
  readonly totals: readonly number[];
}

export function launchesByKernel(catalog: Catalog): Map<string, number[]> {
  const byKernel = new Map<string, number[]>();
  for (const { operation, launch } of launchesOf(catalog.trace, RECORDING)) {
    const name = kernelName(catalog, operation.kernel);
    if (!byKernel.get(name)?.push(launch)) byKernel.set(name, [launch]);
  }
  return byKernel;
}

/** By launch; NaN where the run has no time. */
export function launchTimesOf({ trace }: Catalog, run: number): Float64Array {
  return Float64Array.from(launchesOf(trace, run), ({ durationNs }) => durationNs ?? NaN);
}

/** Each pass has a time for each launch, which is NaN where there is none. The most time comes first. */
export function kernelTimes(
  byKernel: ReadonlyMap<string, readonly number[]>,
  passes: readonly Float64Array[],
): KernelTime[] {
  const kernels = [...byKernel].flatMap(([name, all]) => {
    const launches = all.filter((launch) => passes.every((times) => Number.isFinite(times[launch])));
    const [launch] = launches;
    if (launch === undefined || passes.length === 0) return [];
    const samples = passes.map((times) => launches.map((each) => times[each] as number));
    const totals = samples.map((times) => times.reduce((sum, time) => sum + time));
    const at = quantiles(samples.flat());
    const drawn = Math.min(MOST_DRAWN, launches.length * passes.length);
    const spread = {
      medianNs: at(0.5),
      minNs: at(0),
      lowerQuartileNs: at(0.25),
      upperQuartileNs: at(0.75),
      maxNs: at(1),
    };
    const distribution = Array.from({ length: drawn }, (_, i) => Math.round(at(i / Math.max(1, drawn - 1))));
    const slowest = launches
      .map((each) => ({ launch: each, ns: median(passes.map((times) => times[each] as number)) }))
      .sort((a, b) => b.ns - a.ns)
      .slice(0, MOST_LISTED);
    return [
      { name, launch, slowest, launches: launches.length, ...spread, totalNs: median(totals), distribution, totals },
    ];
  });
  const whole = kernels.reduce((sum, { totalNs }) => sum + totalNs, 0);
  return kernels
    .sort((a, b) => b.totalNs - a.totalNs)
    .map(({ totals, ...kernel }) => ({
      totals,
      figures: { ...kernel, share: whole > 0 ? kernel.totalNs / whole : 0 },
    }));
}

/** All kernels together, in each pass. */
export function totalsOf(kernels: readonly Pick<KernelTime, 'totals'>[]): number[] {
  return (kernels[0]?.totals ?? []).map((_, pass) => kernels.reduce((sum, { totals }) => sum + (totals[pass] ?? 0), 0));
}
