/** Tests whether rounding in a launch's inputs is why two runs differ, by running it on the CPU from the inputs of each. */
import type { Comparison, RunAddress } from '../../../shared/comparison.ts';
import { UserError } from '../../../shared/errors.ts';
import { blameRounding, hasRoundedInputs } from '../../analysis/compare/explain.ts';
import type { Workspace } from '../handlers.ts';
import { runReplayTask } from './tasks.ts';

export async function withRoundingTested(workspace: Workspace, comparison: Comparison): Promise<Comparison> {
  const { left, right, tolerance, firstDivergence: first } = comparison;
  if (first?.cause !== 'unexplained' || !hasRoundedInputs(first) || tolerance === null) return comparison;
  const reproduces = async ({ trace, run }: RunAddress, launch: number | null): Promise<boolean> =>
    launch !== null &&
    runReplayTask(workspace, 'reproduces', { ...(await workspace.traces.locate(trace)), run, launch, tolerance });
  try {
    const isShown = (await reproduces(left, first.launch)) && (await reproduces(right, first.rightLaunch));
    return isShown ? { ...comparison, firstDivergence: blameRounding(first) } : comparison;
  } catch (error) {
    // The simulator may lack what the kernel needs, and then the cause stays unknown.
    if (error instanceof UserError && !workspace.signal.aborted) return comparison;
    throw error;
  }
}
