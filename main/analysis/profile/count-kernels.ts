/** For one launch of each kernel: its work line by line, and the findings that bear on its speed. */
import type { KernelCounts, LineCounts, Profile } from '../../../shared/profile.ts';
import { KernelFault } from '../../simulator/launch-run.ts';
import { commonDivisor } from '../../simulator/random.ts';
import { subgroupSizeFor } from '../../simulator/subgroup-size.ts';
import { loweredProgram } from '../../replay/lowered-programs.ts';
import { getLaunch } from '../../trace/commands.ts';
import { ShaderError } from '../../ir/error.ts';
import { atomicRoles } from '../../ir/lowered/atomic-roles.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { kernelName } from '../../trace/describe.ts';
import { LaunchInputs } from '../execution/launch-inputs.ts';
import { countChosen, Trial } from '../execution/trial.ts';
import { WarpCounter } from '../execution/warp-counts.ts';
import { Examined } from '../findings/kernel/examined.ts';
import { reportRedundantAccesses } from '../findings/kernel/redundant-access.ts';
import { LEAST_THREADS, reportWaste } from '../findings/kernel/waste.ts';
import { Ledger } from '../findings/ledger.ts';
import { Pace, type Progress } from '../pace.ts';
import { demandOf, type Demand } from './demand.ts';
import { keptWork } from './kept-work.ts';
import { countLines } from './line-counts.ts';
import { Traffic } from './traffic.ts';

/** In operations: no further workgroup starts after the first, and one stops at the second. */
const WORK = { budget: 2e7, workLimit: 1e9 };
const MOST_WORKGROUPS = 2 ** 16;

export interface Counted extends Pick<Profile, 'counts' | 'findings'> {
  /** By kernel, for those that were counted to the end of a workgroup. */
  readonly demands: ReadonlyMap<string, Demand>;
}

/** From the middle of the grid, in an order whose every beginning is spread evenly, so that it can stand for the rest. */
export function spreadWorkgroups(count: number): number[] {
  let step = Math.round((count * (Math.sqrt(5) - 1)) / 2);
  while (commonDivisor(count, step) > 1) step++;
  return Array.from({ length: Math.min(count, MOST_WORKGROUPS) }, (_, i) => (Math.floor(count / 2) + i * step) % count);
}

export async function countKernels(
  catalog: Catalog,
  { run, launches }: { readonly run: number; readonly launches: readonly number[] },
  job: Progress,
): Promise<Counted> {
  const pace = new Pace(job);
  const inputs = new LaunchInputs(catalog, run, new Map());
  const ledger = new Ledger(catalog, []);
  const limits = { ...WORK, subgroupSize: subgroupSizeFor(catalog, run), tick: () => void pace.tick() };
  const demands = new Map<string, Demand>();

  const count = (launch: number): KernelCounts => {
    const command = getLaunch(catalog.trace, run, launch);
    const none = {
      kernel: kernelName(catalog, command.operation.kernel),
      launch,
      workgroups: 0,
      workgroupsCounted: 0,
      lines: [],
    };
    const program = loweredProgram(catalog, command.operation.kernel);
    if (program instanceof ShaderError)
      return { ...none, problem: `Kernelscope cannot run the shader: ${program.message}.` };
    let lines = (): LineCounts[] => [];
    try {
      const trial = new Trial(inputs.setUp(command, program), limits);
      const kept = keptWork(trial.program);
      const traffic = new Traffic(trial.inputs, kept);
      const observer = new WarpCounter(trial.program, (site, offsets) => traffic.add(site, offsets));
      lines = () => countLines(trial.program, observer);
      // A workgroup that polls waits for an earlier one.
      const polls = atomicRoles(trial.program).pollingLoops.size > 0;
      const workgroups = countChosen(trial.inputs);
      const spread = polls ? {} : { chosen: spreadWorkgroups(workgroups), isSample: workgroups > MOST_WORKGROUPS };
      const counted = trial.start({ observer, flavour: observer.flavour, ...spread });
      none.workgroups = counted.workgroups;
      const examined = new Examined({ catalog, ledger, apiFindings: { sources: [] } }, command, trial, counted);
      reportRedundantAccesses(examined);
      do {
        if (!counted.hasEnded) counted.step();
        observer.settle();
        traffic.reach(counted.finished);
      } while (!counted.hasEnded && counted.spent < WORK.budget);
      const counts = { ...none, workgroupsCounted: counted.finished, lines: lines(), problem: null };
      if (counted.workgroups * counted.size >= LEAST_THREADS) reportWaste(examined, observer);
      if (counted.finished > 0) demands.set(none.kernel, demandOf(examined, observer, traffic, kept));
      return counts;
    } catch (error) {
      if (!(error instanceof KernelFault)) throw error;
      return { ...none, lines: lines(), problem: `Counting stopped: ${error.message}.` };
    }
  };

  const counts: KernelCounts[] = [];
  for (const launch of launches) {
    await pace.step('Counting accesses', counts.length / launches.length);
    counts.push(count(launch));
  }
  return { counts, findings: ledger.report().findings, demands };
}
