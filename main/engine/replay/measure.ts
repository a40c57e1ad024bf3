import { UserError } from '../../../shared/errors.ts';
import type { ReplaySettings, SyncCost } from '../../../shared/replay.ts';
import { isWithinNoise, median } from '../../analysis/statistics.ts';
import { backendFor } from '../drivers.ts';
import type { Workspace } from '../handlers.ts';
import { Interrupted } from '../kernel-process/run-task.ts';
import type { Measured, Sample, Variant } from './repeat-passes.ts';
import { runReplayTask } from './tasks.ts';

/** Without `repeats`, it repeats for about three seconds. */
export async function measure(
  workspace: Workspace,
  path: string,
  settings: ReplaySettings,
  variants: readonly Variant[],
  repeats: number | null = null,
): Promise<Measured> {
  const file = await workspace.traces.makeWritable(path);
  const backend = await workspace.traces.use(path, ({ api }) => backendFor(api, settings));
  return runReplayTask(workspace, 'measure', { path, file, settings, variants, repeats }, backend).catch(
    (error: unknown) => {
      throw error instanceof Interrupted ? new UserError(`Timing ended early: ${error.message}.`) : error;
    },
  );
}

export function syncCostOf(recorded: readonly Sample[], changed: readonly Sample[]): SyncCost {
  const [before = [], after = []] = [recorded, changed].map((samples) => samples.map(({ phaseNs }) => phaseNs));
  return {
    recordedNs: median(before),
    changedNs: median(after),
    repeats: before.length,
    withinNoise: isWithinNoise(before, after),
  };
}
