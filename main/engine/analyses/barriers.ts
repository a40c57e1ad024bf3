import type { BarrierReport } from '../../../shared/barriers.ts';
import type { ScreenMode } from '../../../shared/checked.ts';
import type { BarrierSettings } from '../../analysis/barriers/barriers.ts';
import type { HandlerKit, Handlers, Workspace } from '../handlers.ts';
import { withBarrierCosts } from '../replay/barrier-cost.ts';
import { withScreen } from './screen.ts';
import { effortOf } from './seconds.ts';
import { runAnalysis } from './tasks.ts';

/** With `cost`, it replays the recording to time the barriers that can go. */
export async function examineBarriers(
  workspace: Workspace,
  {
    trace,
    cost = true,
    screen: asked,
    ...settings
  }: BarrierSettings & { readonly trace: string; readonly cost?: boolean; readonly screen?: ScreenMode },
): Promise<BarrierReport> {
  const request = {
    ...settings,
    ...effortOf(settings),
    ...(await workspace.traces.locate(trace)),
  };
  const judged = await withScreen(workspace, asked, (job, screen, needs) =>
    runAnalysis(job, 'barriers', { ...request, screen }, needs),
  );
  return withBarrierCosts(workspace, trace, judged, cost);
}

export function barrierHandlers(kit: HandlerKit): Handlers<'barriers'> {
  return { barriers: kit.job('barriers', examineBarriers) };
}
