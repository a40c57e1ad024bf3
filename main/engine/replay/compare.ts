/** The jobs that replay and then compare. */
import { resolve } from 'node:path';
import type { Comparison, EditResult, RepeatResult, RunAddress } from '../../../shared/comparison.ts';
import type { KernelTimes, ReplayResult, ReplaySettings, SyncCost } from '../../../shared/replay.ts';
import type { Catalog } from '../../analysis/catalog.ts';
import { compareRuns } from '../../analysis/compare/compare.ts';
import { RunPair } from '../../analysis/compare/run-pair.ts';
import { kernelName } from '../../analysis/describe.ts';
import { Pace } from '../../analysis/pace.ts';
import { kernelTimes, launchesByKernel } from '../../analysis/profile/kernel-times.ts';
import { isWithinNoise, median } from '../../analysis/statistics.ts';
import type { Plan } from '../../replay/schedule.ts';
import { outputFingerprint } from '../../trace/contents.ts';
import { discardRun, getRun, RECORDING } from '../../trace/runs.ts';
import type { Workspace } from '../handlers.ts';
import { measure } from './measure.ts';
import { rebuildAll } from './rebuild.ts';
import { replay, resultOf, updateReplayInfo } from './replay.ts';
import type { Sample } from './tasks.ts';

/** `always` applies the tolerance on one adapter too. */
export async function compare(
  workspace: Workspace,
  left: RunAddress,
  right: RunAddress,
  tolerance: number,
  always = false,
): Promise<Comparison> {
  const { traces } = workspace;
  const isOneTrace = resolve(left.trace) === resolve(right.trace);
  for (const { trace: path, run } of [left, right]) await traces.use(path, ({ trace }) => getRun(trace, run));
  for (const [own, other] of [
    [left, right],
    [right, left],
  ] as const) {
    if (own.run === RECORDING) await rebuildAll(workspace, own.trace, isOneTrace ? other.run : undefined);
  }
  return traces.use(left.trace, (ours) =>
    traces.use(right.trace, (theirs) => {
      const pair = new RunPair(
        { catalog: ours, run: left.run },
        { catalog: theirs, run: right.run },
        tolerance,
        always,
      );
      return compareRuns(pair, new Pace(workspace));
    }),
  );
}

export async function compareSync(workspace: Workspace, trace: string, settings: ReplaySettings): Promise<Comparison> {
  const { run, plan } = await replay(workspace, trace, { ...settings, light: false });
  // The cpu backend's times say nothing about what a sync costs, and `none` holds launches back to make them overlap.
  if ((plan.sync === 'each' || plan.sync === 'batched') && settings.backend !== 'cpu') {
    const variants = [{ ...plan, sync: 'recorded' as const }, plan].map((each) => ({ plan: each, timestamps: false }));
    const [recorded = [], changed = []] = (await measure(workspace, trace, settings, variants)).samples.map((samples) =>
      samples.map(({ phaseNs }) => phaseNs),
    );
    const syncCost: SyncCost = {
      recordedNs: median(recorded),
      changedNs: median(changed),
      repeats: recorded.length,
      withinNoise: isWithinNoise(recorded, changed),
    };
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
  const [usual, ...others] = results;
  const partsAt = ({ firstDivergence }: Comparison): number => firstDivergence?.launch ?? Infinity;
  let comparison: Comparison | null = null;
  for (const { run } of others) {
    const next = await compare(workspace, { trace, run: usual?.run ?? run }, { trace, run }, settings.tolerance);
    if (!comparison || partsAt(next) < partsAt(comparison)) comparison = next;
  }
  return { repeats, results, comparison };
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

export async function replayEdit(workspace: Workspace, trace: string, settings: ReplaySettings): Promise<EditResult> {
  const { traces } = workspace;
  const edited = await replay(workspace, trace, settings);
  const { plan, run } = edited;
  // The recording will do for the original if it ran here, and in the same way.
  const isLikeRecording = await traces.use(trace, (catalog) => {
    const { tolerance } = new RunPair({ catalog, run: RECORDING }, { catalog, run }, settings.tolerance);
    return tolerance === null && settings.sync === 'recorded';
  });
  const baseline = isLikeRecording ? RECORDING : (await replay(workspace, trace, { ...settings, edits: [] })).run;
  // Other code may round differently, even on the same adapter.
  const comparison = await compare(workspace, { trace, run: baseline }, { trace, run }, settings.tolerance, true);
  const variants = [{ ...plan, substitutes: new Map() }, plan].map((each) => ({ plan: each, timestamps: true }));
  const samples = settings.backend === 'cpu' ? [] : (await measure(workspace, trace, settings, variants)).samples;
  const times = await traces.use(trace, (catalog) => editedKernelTimes(catalog, plan, samples));
  return { ...resultOf(edited), baseline, comparison, times };
}
