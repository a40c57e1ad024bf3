/** For one launch of each kernel: its work line by line, and the findings that bear on its speed. */
import type { KernelCounts, LineCounts, Profile } from '../../../shared/profile.ts';
import { KernelFault } from '../../simulator/launch-run.ts';
import { subgroupSizeFor } from '../../simulator/subgroup-size.ts';
import { loweredProgram } from '../../replay/lowered-programs.ts';
import { getLaunch } from '../../trace/commands.ts';
import { ShaderError } from '../../ir/error.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { kernelName } from '../../trace/describe.ts';
import { LaunchInputs } from '../execution/launch-inputs.ts';
import { Trial } from '../execution/trial.ts';
import { WarpCounter } from '../execution/warp-counts.ts';
import { Examined } from '../findings/kernel/examined.ts';
import { reportRedundantAccesses } from '../findings/kernel/redundant-access.ts';
import { LEAST_THREADS, reportWaste } from '../findings/kernel/waste.ts';
import { Ledger } from '../findings/ledger.ts';
import { Pace, type Progress } from '../pace.ts';
import { countLines } from './line-counts.ts';

/** In operations: no further workgroup starts after the first, and one stops at the second. */
const WORK = { budget: 2e7, workLimit: 1e9 };

export async function countKernels(
  catalog: Catalog,
  { run, launches }: { readonly run: number; readonly launches: readonly number[] },
  job: Progress,
): Promise<Pick<Profile, 'counts' | 'findings'>> {
  const pace = new Pace(job);
  const inputs = new LaunchInputs(catalog, run, new Map());
  const ledger = new Ledger(catalog, []);
  const limits = { ...WORK, subgroupSize: subgroupSizeFor(catalog, run), tick: () => void pace.tick() };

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
      const observer = new WarpCounter(trial.program);
      lines = () => countLines(trial.program, observer);
      const counted = trial.start({ observer, flavour: observer.flavour });
      none.workgroups = counted.workgroups;
      const examined = new Examined({ catalog, ledger, apiFindings: { sources: [] } }, command, trial, counted);
      reportRedundantAccesses(examined);
      counted.run(({ spent }) => spent < WORK.budget);
      const counts = { ...none, workgroupsCounted: counted.finished, lines: lines(), problem: null };
      if (counted.workgroups * counted.size >= LEAST_THREADS) reportWaste(examined, observer);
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
  return { counts, findings: ledger.report().findings };
}
