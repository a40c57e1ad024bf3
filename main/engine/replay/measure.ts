import { UserError } from '../../../shared/errors.ts';
import type { ReplaySettings } from '../../../shared/replay.ts';
import { backendFor } from '../drivers.ts';
import type { Workspace } from '../handlers.ts';
import { Interrupted, runTask } from '../kernel-process/run-task.ts';
import type { Measured, Variant } from '../kernel-process/tasks.ts';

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
  return runTask(workspace, 'measure', { path, file, settings, variants, repeats }, backend).catch((error: unknown) => {
    throw error instanceof Interrupted ? new UserError(`Timing ended early: ${error.message}.`) : error;
  });
}
