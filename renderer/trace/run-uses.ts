import type { RunAddress } from '../../shared/comparison.ts';
import type { Job } from '../client/job.svelte.ts';

type Sides = Readonly<Record<'left' | 'right', RunAddress>>;

export function comparesRun(sides: Sides | undefined, { trace, run }: RunAddress): boolean {
  return [sides?.left, sides?.right].some((side) => side?.trace === trace && side.run === run);
}

/** Whether one of a trace's jobs reads this run of it, or has a result that shows it. */
export function usesRun(job: Job, address: RunAddress): boolean {
  if (job.is('compare')) return comparesRun(job.request, address);
  if (job.is('compareSync')) return comparesRun(job.value, address);
  if (job.is('replayEdit')) return comparesRun(job.value?.comparison, address);
  if (job.is('repeatReplay')) return job.value?.results.some(({ run }) => run === address.run) ?? false;
  if (job.is('sweep')) return job.value?.rows.some(({ run }) => run === address.run) ?? false;
  return job.run === address.run;
}
