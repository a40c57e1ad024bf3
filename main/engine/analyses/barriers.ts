import type { BarrierReport } from '../../../shared/barriers.ts';
import type { BarrierSettings } from '../../analysis/barriers/barriers.ts';
import type { HandlerKit, Handlers, Workspace } from '../handlers.ts';
import { withBarrierCosts } from '../replay/barrier-cost.ts';
import { usualSeconds } from './seconds.ts';
import { runAnalysis } from './tasks.ts';

/** With `cost`, it replays the recording to time the barriers that can go. */
export async function examineBarriers(
  workspace: Workspace,
  { trace, cost = true, ...settings }: BarrierSettings & { readonly trace: string; readonly cost?: boolean },
): Promise<BarrierReport> {
  const request = {
    ...settings,
    seconds: settings.seconds ?? usualSeconds(),
    ...(await workspace.traces.locate(trace)),
  };
  return withBarrierCosts(workspace, trace, await runAnalysis(workspace, 'barriers', request), cost);
}

export function barrierHandlers(kit: HandlerKit): Handlers<'barriers'> {
  return { barriers: kit.job('barriers', examineBarriers) };
}
