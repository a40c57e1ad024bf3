/** The jobs that replay and then compare. */
import { resolve } from 'node:path';
import type { Comparison, EditResult, RepeatResult, RunAddress } from '../../../shared/comparison.ts';
import { plural } from '../../../shared/format.ts';
import type { KernelTimes, ReplayResult, ReplaySettings } from '../../../shared/replay.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { compareRuns, launchesCompared } from '../../analysis/compare/compare.ts';
import { RunPair } from '../../analysis/compare/run-pair.ts';
import { kernelName } from '../../trace/describe.ts';
import { requireIntact } from '../../analysis/intact.ts';
import { Pace } from '../../analysis/pace.ts';
import { kernelTimes, launchesByKernel } from '../../analysis/profile/kernel-times.ts';
import { isWithinNoise } from '../../analysis/statistics.ts';
import type { Plan } from '../../replay/schedule.ts';
import { outputFingerprint } from '../../trace/contents.ts';
import { discardRun, getRun, RECORDING } from '../../trace/runs.ts';
import type { Workspace } from '../handlers.ts';
import { withBarriersTested } from './barrier-control.ts';
import { measure, syncCostOf } from './measure.ts';
import { rebuildAll } from './rebuild.ts';
import { replay, resultOf, updateReplayInfo, type Replayed } from './replay.ts';
import { withRoundingTested } from './rounding-control.ts';
import type { Sample } from './repeat-passes.ts';

async function compareOutputs(
  workspace: Workspace,
  left: RunAddress,
  right: RunAddress,
  tolerance: number,
): Promise<Comparison> {
  const { traces } = workspace;
  const isOneTrace = resolve(left.trace) === resolve(right.trace);
  for (const { trace: path, run } of [left, right])
    await traces.use(path, ({ trace }) => requireIntact(trace, [getRun(trace, run).id], workspace));
  for (const [own, other] of [
    [left, right],
    [right, left],
  ] as const) {
    if (own.run === RECORDING) await rebuildAll(workspace, own.trace, isOneTrace ? other.run : undefined);
  }
  return traces.use(left.trace, (ours) =>
    traces.use(right.trace, (theirs) => {
      const pair = new RunPair({ catalog: ours, run: left.run }, { catalog: theirs, run: right.run }, tolerance);
      return compareRuns(pair, new Pace(workspace));
    }),
  );
}

export async function compare(
  workspace: Workspace,
  left: RunAddress,
  right: RunAddress,
  tolerance: number,
): Promise<Comparison> {
  const outputs = (ours: RunAddress, theirs: RunAddress): Promise<Comparison> =>
    compareOutputs(workspace, ours, theirs, tolerance);
  return withRoundingTested(workspace, await withBarriersTested(workspace, await outputs(left, right), outputs));
}

export async function compareSync(workspace: Workspace, trace: string, settings: ReplaySettings): Promise<Comparison> {
  const { run, plan, backend } = await replay(workspace, trace, { ...settings, light: false });
  // `none` holds launches back to make them overlap, so its times say nothing about what a sync costs.
  if ((plan.sync === 'each' || plan.sync === 'batched') && backend.timesLaunches) {
    const variants = [{ ...plan, sync: 'recorded' as const }, plan].map((each) => ({ plan: each, timestamps: false }));
    const [recorded = [], changed = []] = (await measure(workspace, trace, settings, variants)).samples;
    const syncCost = syncCostOf(recorded, changed);
    await workspace.traces.use(trace, (catalog) => updateReplayInfo(catalog.trace, run, { syncCost }));
  }
  return compare(workspace, { trace, run: RECORDING }, { trace, run }, settings.tolerance);
}

export async function repeatReplay(
  workspace: Workspace,
  trace: string,
  settings: ReplaySettings,
  repeats: number,
): Promise<RepeatResult> {
  const distinct = new Map<string, ReplayResult & { count: number }>();
  for (let i = 0; i < repeats; i++) {
    const progress = (): void => workspace.progress(`Replay ${i + 1} of ${repeats}`, i / repeats);
    const result = await replay({ ...workspace, progress }, trace, { ...settings, seed: settings.seed + i });
    await workspace.traces.use(trace, (catalog) => {
      const fingerprint = outputFingerprint(catalog.trace, result.run);
      const known = distinct.get(fingerprint);
      if (known) discardRun(catalog.trace, result.run);
      distinct.set(fingerprint, { ...resultOf(known ?? result), count: (known?.count ?? 0) + 1 });
    });
  }

  const results = [...distinct.values()].sort((a, b) => b.count - a.count);
  const [usual, ...others] = results.map(({ run }) => ({ trace, run })) as [RunAddress, ...RunAddress[]];
  const partsAt = ({ firstDivergence }: Comparison): number => firstDivergence?.launch ?? Infinity;
  const outputs = (left: RunAddress, right: RunAddress): Promise<Comparison> =>
    compareOutputs(workspace, left, right, settings.tolerance);
  let earliest: Comparison | null = null;
  for (const other of others) {
    const next = await outputs(usual, other);
    if (!earliest || partsAt(next) < partsAt(earliest)) earliest = next;
  }
  const comparison = earliest && (await withBarriersTested(workspace, earliest, outputs));
  // A run held against itself shows how much of it there is to compare.
  return {
    ...judgeRepeats(repeats, results, comparison ?? (await outputs(usual, usual))),
    repeats,
    results,
    comparison,
  };
}

function judgeRepeats(
  repeats: number,
  results: RepeatResult['results'],
  extent: Comparison,
): Omit<RepeatResult, 'repeats' | 'results' | 'comparison'> {
  const { unchecked, readbacks } = extent;
  const distinct = results.length > 1 || launchesCompared(extent) + readbacks.compared > 0 ? results.length : null;
  const matches = results.map(({ matchesRecording }) => matchesRecording);
  const outcome =
    distinct === null
      ? 'could not be compared'
      : `gave ${plural(distinct, 'distinct result')}${unchecked.length > 0 ? ' in what could be compared' : ''}`;
  return {
    distinct,
    equal: results.length > 1 ? false : extent.equal,
    unchecked,
    matchesRecording: matches.includes(false) ? false : matches.includes(null) ? null : true,
    summary: [`${plural(repeats, 'replay')} ${outcome}.`, ...unchecked].join(' '),
  };
}

function editedKernelTimes(catalog: Catalog, plan: Plan, samples: readonly Sample[][]): KernelTimes[] {
  const edited = new Set(Array.from(plan.substitutes.values(), ({ kernel }) => kernelName(catalog, kernel)));
  const byKernel = new Map([...launchesByKernel(catalog)].filter(([name]) => edited.has(name)));
  const sides = samples.map((passes) =>
    kernelTimes(
      byKernel,
      passes.map(({ launchNs }) => launchNs),
    ),
  );
  return Array.from(byKernel, ([kernel, { length: launches }]) => {
    const [before, after] = sides.map((side) => side.find(({ figures }) => figures.name === kernel));
    const withinNoise = !!before && !!after && isWithinNoise(before.totals, after.totals);
    return {
      kernel,
      launches,
      originalNs: before?.figures.medianNs ?? null,
      editedNs: after?.figures.medianNs ?? null,
      withinNoise,
    };
  });
}

/** Holds an edited run's output and times against those of `base`, or else of the unedited program. */
export async function weighEdit(
  workspace: Workspace,
  trace: string,
  settings: ReplaySettings,
  edited: Replayed,
  base: Replayed | null = null,
): Promise<EditResult> {
  const { traces } = workspace;
  const { plan, run, backend } = edited;
  // The recording will do for the original if it ran here, and in the same way.
  const isLikeRecording = await traces.use(trace, (catalog) => {
    const { isOneHardware } = new RunPair({ catalog, run: RECORDING }, { catalog, run }, settings.tolerance);
    return isOneHardware && settings.sync === 'recorded';
  });
  const baseline =
    base?.run ??
    (isLikeRecording ? RECORDING : (await replay(workspace, trace, { ...settings, edits: [], tunings: [] })).run);
  const comparison = await compare(workspace, { trace, run: baseline }, { trace, run }, settings.tolerance);
  const plans = [base?.plan ?? { ...plan, substitutes: new Map(), adjustments: undefined }, plan];
  const variants = plans.map((each) => ({ plan: each, timestamps: true }));
  const samples = backend.timesLaunches ? (await measure(workspace, trace, settings, variants)).samples : [];
  const times = await traces.use(trace, (catalog) => editedKernelTimes(catalog, plan, samples));
  return { ...resultOf(edited), baseline, comparison, times };
}

export async function replayEdit(workspace: Workspace, trace: string, settings: ReplaySettings): Promise<EditResult> {
  return weighEdit(workspace, trace, settings, await replay(workspace, trace, settings));
}
