/** Times the recording with and without what `barriers` found needless. */
import type { BarrierReport } from '../../../shared/barriers.ts';
import { UserError } from '../../../shared/errors.ts';
import { replaySettings, type SyncCost } from '../../../shared/replay.ts';
import type { JudgedBarriers } from '../../analysis/barriers/barriers.ts';
import type { BarrierAdvice } from '../../analysis/barriers/recorded-barriers.ts';
import type { BarrierChanges } from '../../replay/recorded-sync.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { getCommand } from '../../trace/commands.ts';
import type { RecordedBarrier } from '../../trace/operations.ts';
import { RECORDING } from '../../trace/runs.ts';
import type { Dependency } from '../../trace/synchronization.ts';
import { backendsFor } from '../drivers.ts';
import type { Workspace } from '../handlers.ts';
import { measure, syncCostOf } from './measure.ts';

/** Each takes a pass of its own in every repeat, so only the rows with the most barriers are timed alone. */
const MOST_TIMED = 4;

function changesOf({ trace }: Catalog, advice: readonly BarrierAdvice[]): BarrierChanges {
  const changes = new Map<number, Dependency[]>();
  for (const { positions, narrowed } of advice) {
    for (const position of positions) {
      const { dependencies = [] } = narrowed
        ? (getCommand(trace, RECORDING, position).operation as RecordedBarrier)
        : {};
      changes.set(
        position,
        dependencies.map((dependency) => ({ ...dependency, ...narrowed })),
      );
    }
  }
  return changes;
}

export async function withBarrierCosts(
  workspace: Workspace,
  path: string,
  { advice, ...report }: JudgedBarriers,
  isWanted: boolean,
): Promise<BarrierReport> {
  const advised = advice.filter((each) => each !== null);
  const untimed = (costProblem: string): BarrierReport => ({ ...report, costProblem });
  if (advised.length === 0) return report;
  if (!isWanted) return untimed('Timing was switched off.');
  if (report.run !== RECORDING) return untimed("Only the recording's barriers can be timed.");
  const api = await workspace.traces.use(path, (catalog) => catalog.api);
  // Any other backend would time its own barriers.
  const backend = backendsFor(api).find(({ runs }) => runs === 'own');
  if (!backend) return untimed(`No backend replays ${api.title} as it was recorded.`);
  const costsOf = async (sets: readonly (readonly BarrierAdvice[])[]): Promise<SyncCost[]> => {
    const changes = await workspace.traces.use(path, (catalog) => sets.map((set) => changesOf(catalog, set)));
    const variants = [undefined, ...changes].map((barriers) => ({
      plan: { sync: 'recorded' as const, substitutes: new Map(), barriers },
      timestamps: false,
    }));
    const { samples } = await measure(workspace, path, replaySettings.parse({ backend: backend.name }), variants);
    return samples.slice(1).map((changed) => syncCostOf(samples[0] ?? [], changed));
  };
  try {
    const [cost] = (await costsOf([advised])) as [SyncCost];
    const timed = advised.toSorted((a, b) => b.positions.length - a.positions.length).slice(0, MOST_TIMED);
    // What cannot be measured for all of them cannot be for a part.
    const costs = advised.length === 1 ? [cost] : cost.withinNoise ? [] : await costsOf(timed.map((each) => [each]));
    const recorded = report.recorded.map((row, i) => ({
      ...row,
      cost: costs[timed.indexOf(advice[i] as BarrierAdvice)] ?? null,
    }));
    return { ...report, recorded, cost };
  } catch (error) {
    if (error instanceof UserError && !workspace.signal.aborted) return untimed(error.message);
    throw error;
  }
}
