/** The tasks that judge a run by running its kernels on the simulator. */
import type { ScreenMode } from '../../../shared/checked.ts';
import { judgeBarriers, type BarrierSettings } from '../../analysis/barriers/barriers.ts';
import { gatherFindings, type CheckSettings } from '../../analysis/findings/gather.ts';
import { proposeFix, type ProposalRequest } from '../../analysis/fixes/propose.ts';
import { trySchedules, type ScheduleRequest } from '../../analysis/fixes/schedules.ts';
import { countKernels } from '../../analysis/profile/count-kernels.ts';
import { crewFor } from './crew.ts';
import { keptOrNew, type Keeping } from './kept.ts';
import { screenOffer } from './screen.ts';
import { editingFor, findingsFor } from '../drivers.ts';
import type { TraceFile } from '../kernel-process/messages.ts';
import { serveTasks, type Tasks } from '../kernel-process/serve-tasks.ts';

type CheckTask = TraceFile & CheckSettings & { readonly screen: ScreenMode; readonly keeping: Keeping };

const TASKS = {
  check: async (session, { screen, ...request }: CheckTask) => {
    const catalog = session.open(request);
    const offer = screenOffer(screen, (message) => session.announce(message));
    const crew = crewFor(request, () => session.tick());
    const apiFindings = await findingsFor(catalog.api.name);
    return keptOrNew(catalog.trace, request, () =>
      gatherFindings(catalog, apiFindings, request, session.job, { offer, crew }),
    );
  },
  barriers: (session, request: TraceFile & BarrierSettings & { readonly screen: ScreenMode }) =>
    judgeBarriers(
      session.open(request),
      request,
      session.job,
      screenOffer(request.screen, (message) => session.announce(message)),
    ),
  proposeFix: async (session, request: TraceFile & ProposalRequest) => {
    const catalog = session.open(request);
    return proposeFix(catalog, request, session.job, (await editingFor(catalog.api.name)).recompile);
  },
  trySchedules: (session, request: TraceFile & ScheduleRequest) =>
    trySchedules(session.open(request), request, session.job),
  countKernels: (session, request: TraceFile & { run: number; launches: readonly number[] }) =>
    countKernels(session.open(request), request, session.job),
} satisfies Tasks;
export type AnalysisTasks = typeof TASKS;
serveTasks(TASKS);
