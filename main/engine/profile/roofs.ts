import type { Roofs } from '../../../shared/bounds.ts';
import type { Timed } from '../../analysis/profile/ratios.ts';
import { median } from '../../analysis/statistics.ts';
import { BACKENDS } from '../../drivers/drivers.ts';
import type { Workspace } from '../handlers.ts';
import { CannotRun } from '../kernel-process/run-task.ts';
import { runReplayTask } from '../replay/tasks.ts';

/** The roofs of the GPU that a backend ran on, or why there are none, as a clause. */
export async function roofsFor(workspace: Workspace, { profile, emptyLaunchNs }: Timed): Promise<Roofs | string> {
  const { backend, adapter } = profile;
  if (adapter.software) return "a software adapter's times say nothing about a GPU";
  // The built-in kernels are WGSL. For a backend that takes none, another runs them on the same GPU.
  const able = BACKENDS.filter(({ openGauge }) => openGauge);
  const gauging = able.find(({ name }) => name === backend) ?? able[0];
  if (!gauging) return 'no backend can measure the roofs';
  workspace.progress(`${backend}: Measuring the roofs`);
  try {
    const roofs = await runReplayTask(workspace, 'roofs', { backend: gauging.name, gpuName: adapter.device }, gauging);
    return emptyLaunchNs.length > 0 ? { ...roofs, launchNs: median(emptyLaunchNs) } : roofs;
  } catch (error) {
    if (!(error instanceof CannotRun)) throw error;
    return `the roofs could not be measured (${error.message})`;
  }
}
