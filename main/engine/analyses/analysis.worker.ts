/** The tasks that judge a run by running its kernels on the simulator. */
import type { ScreenMode } from '../../../shared/checked.ts';
import { judgeBarriers, type BarrierSettings } from '../../analysis/barriers/barriers.ts';
import { gatherFindings, type CheckSettings } from '../../analysis/findings/gather.ts';
import { countKernels } from '../../analysis/profile/count-kernels.ts';
import { screenOffer } from '../check/screen.ts';
import { findingsFor } from '../drivers.ts';
import type { TraceFile } from '../kernel-process/messages.ts';
import { serveTasks, type Tasks } from '../kernel-process/serve-tasks.ts';

const TASKS = {
  check: async (session, { screen, ...request }: TraceFile & CheckSettings & { readonly screen: ScreenMode }) => {
    const catalog = session.open(request);
    const offer = screenOffer(screen, (message) => session.announce(message));
    return gatherFindings(catalog, await findingsFor(catalog.api.name), request, session.job, offer);
  },
  barriers: (session, request: TraceFile & BarrierSettings) =>
    judgeBarriers(session.open(request), request, session.job),
  countKernels: (session, request: TraceFile & { run: number; launches: readonly number[] }) =>
    countKernels(session.open(request), request, session.job),
} satisfies Tasks;
export type AnalysisTasks = typeof TASKS;
serveTasks(TASKS);
