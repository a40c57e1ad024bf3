/** Tests whether dropped barriers are why two runs differ, by running again with them. */
import type { Comparison, RunAddress } from '../../../shared/comparison.ts';
import { UserError } from '../../../shared/errors.ts';
import { replaySettings, type ReplaySettings } from '../../../shared/replay.ts';
import { blameBarriers } from '../../analysis/compare/explain.ts';
import { requireBackend } from '../drivers.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { listLaunches } from '../../trace/commands.ts';
import { discardRun, getRun } from '../../trace/runs.ts';
import type { Workspace } from '../handlers.ts';
import { editOf } from './edits.ts';
import { replay } from './replay.ts';

/** The run's own settings, but with its barriers. Null if it had them, or the launch had nothing to overlap. */
function controlFor(catalog: Catalog, run: number, launch: number): ReplaySettings | null {
  const { backend, replay: info, devices } = getRun(catalog.trace, run);
  if (info?.sync !== 'none') return null;
  const near = listLaunches(catalog.trace, run, Math.max(0, launch - 1), 3).filter(({ status }) => status === 'ran');
  // A backend may overlap launches across submits too.
  if (near.length < 2) return null;
  return replaySettings.parse({
    ...info,
    backend,
    sync: 'recorded',
    subgroupSize: requireBackend(catalog.api, backend).choosesSchedule ? devices[0]?.adapter.subgroupSizes[0] : null,
    edits: info.edits.map(({ original, module }) => editOf(original, catalog.module(module))),
  });
}

/** The runs that it makes are not kept. */
export async function withBarriersTested(
  workspace: Workspace,
  comparison: Comparison,
  compare: (left: RunAddress, right: RunAddress) => Promise<Comparison>,
): Promise<Comparison> {
  const { traces } = workspace;
  const { left, right, firstDivergence: first } = comparison;
  if (first?.cause !== 'unexplained' || first.launch === null || first.rightLaunch === null) return comparison;
  const made: RunAddress[] = [];
  const ordered = async (side: RunAddress, launch: number): Promise<RunAddress> => {
    const settings = await traces.use(side.trace, (catalog) => controlFor(catalog, side.run, launch));
    if (!settings) return side;
    const control = { trace: side.trace, run: (await replay(workspace, side.trace, settings)).run };
    made.unshift(control);
    return control;
  };
  try {
    const sides = [await ordered(left, first.launch), await ordered(right, first.rightLaunch)] as const;
    if (made.length === 0) return comparison;
    const { firstDivergence: still, launches } = await compare(...sides);
    const isGone = (still?.launch ?? Infinity) > first.launch && launches.uncompared <= comparison.launches.uncompared;
    return isGone ? { ...comparison, firstDivergence: blameBarriers(first) } : comparison;
  } catch (error) {
    // This machine may lack the backend, and then the cause stays unknown.
    if (error instanceof UserError && !workspace.signal.aborted) return comparison;
    throw error;
  } finally {
    for (const { trace, run } of made) await traces.use(trace, (catalog) => discardRun(catalog.trace, run));
  }
}
