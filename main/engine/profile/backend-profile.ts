/** Checks and times a trace on one backend, with and without its edits. */
import type { BackendTraits } from '../../../shared/drivers.ts';
import { LAUNCH_STYLES, type BackendProfile, type ProfileSettings } from '../../../shared/profile.ts';
import { replaySettings, type ReplaySettings } from '../../../shared/replay.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { launchesCompared } from '../../analysis/compare/compare.ts';
import { RunPair } from '../../analysis/compare/run-pair.ts';
import { holdAgainstRecording, scatterOf, type Witnesses } from '../../analysis/profile/doubts.ts';
import { kernelTimes, launchTimesOf, totalsOf, type KernelTime } from '../../analysis/profile/kernel-times.ts';
import { launchOverhead } from '../../analysis/profile/overhead.ts';
import type { Timed } from '../../analysis/profile/ratios.ts';
import { median } from '../../analysis/statistics.ts';
import type { Plan } from '../../replay/schedule.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import type { Workspace } from '../handlers.ts';
import { compare } from '../replay/compare.ts';
import { measure } from '../replay/measure.ts';
import { replay } from '../replay/replay.ts';
import type { Sample, Variant } from '../replay/repeat-passes.ts';

interface Verified extends Pick<BackendProfile, 'run' | 'matchesRecording' | 'verdict' | 'edited' | 'adapter'> {
  readonly plan: Plan;
  readonly wasCompared: boolean;
}

async function verify(workspace: Workspace, trace: string, settings: ReplaySettings): Promise<Verified> {
  const { run, plan } = await replay(workspace, trace, settings);
  const comparison = await compare(workspace, { trace, run: RECORDING }, { trace, run }, settings.tolerance);
  const { firstDivergence: first, laterDivergence: later, readbacks, unchecked, summary } = comparison;
  const fault = first?.cause === 'atomic-order' ? later : first;
  const { devices, errors, title } = await workspace.traces.use(trace, (catalog) => ({
    ...getRun(catalog.trace, run),
    title: catalog.api.title,
  }));
  const refused = errors > 0 ? ` ${title} refused part of the replay.` : '';
  return {
    run,
    plan,
    edited: settings.edits.length > 0,
    matchesRecording: fault || refused ? false : unchecked.length > 0 ? null : true,
    wasCompared: launchesCompared(comparison) + readbacks.compared > 0,
    verdict: (fault?.explanation ?? summary) + refused,
    adapter: devices[0]?.adapter as BackendProfile['adapter'],
  };
}

/** Null unless `run` was on the recording's adapter. */
function witnessesFor(catalog: Catalog, run: number): Witnesses | null {
  if (!new RunPair({ catalog, run: RECORDING }, { catalog, run }, 0).isOneHardware) return null;
  return { recorded: launchTimesOf(catalog, RECORDING), replayed: launchTimesOf(catalog, run) };
}

/** With timestamps; with nothing, as the program batched it; its transfers alone; and then in each style. */
function variantsOf(plan: Plan): Variant[] {
  const bare = [undefined, 'transfers' as const, ...LAUNCH_STYLES].map((style) => ({
    plan: { ...plan, style },
    timestamps: false,
    isOptional: true,
  }));
  return [{ plan, timestamps: true }, ...bare];
}

function summarize(
  kernels: readonly KernelTime[],
  [timed = [], bare = [], transfers = [], ...styled]: readonly Sample[][],
  compileNs: number,
  isSoftware: boolean,
): Pick<BackendProfile, 'breakdown' | 'styles' | 'repeats'> {
  const phases = (samples: readonly Sample[]): number[] => samples.map(({ phaseNs }) => phaseNs);
  const kernelTotals = totalsOf(kernels);
  const overhead = (samples: readonly Sample[]): number | null =>
    launchOverhead({ passes: phases(samples), transfers: phases(transfers), kernels: kernelTotals }, isSoftware);
  const whole = bare.length > 0 ? bare : timed;
  const launches = kernels.reduce((sum, kernel) => sum + kernel.figures.launches, 0);
  const breakdown = {
    totalNs: median(phases(whole)),
    kernelsNs: kernels.length > 0 ? median(kernelTotals) : null,
    encodingNs: median(whole.map(({ encodingNs }) => encodingNs)),
    waitsNs: median(whole.map(({ waitsNs }) => waitsNs)),
    transfersNs: transfers.length > 0 ? median(phases(transfers)) : null,
    launchOverheadNs: overhead(bare),
    compileNs,
  };
  const styles = LAUNCH_STYLES.flatMap((style, i) => {
    const samples = styled[i] ?? [];
    const rest = overhead(samples);
    return samples.length > 0
      ? [{ style, totalNs: median(phases(samples)), overheadPerLaunchNs: rest && rest / launches }]
      : [];
  });
  return { breakdown, styles, repeats: timed.length };
}

/** `gpuName` is the GPU that another backend ran on. */
export async function profileBackend(
  workspace: Workspace,
  trace: string,
  { name: backend, hasMathModes }: BackendTraits,
  { edits, math, repeats, tolerance, timeoutSeconds }: ProfileSettings,
  byKernel: ReadonlyMap<string, readonly number[]>,
  gpuName: string | null,
): Promise<Timed[]> {
  const settings = replaySettings.parse({ backend, math, tolerance, timeoutSeconds, gpuName });
  // The edits first, so that a compile error costs no time.
  const withEdits = edits.length > 0 ? [await verify(workspace, trace, { ...settings, edits })] : [];
  const original = await verify(workspace, trace, settings);
  const checked = [original, ...withEdits];
  const variants = checked.map(({ plan }) => variantsOf(plan));
  const { samples, compileNs, compiled, emptyLaunchNs, warmedUp } = await measure(
    workspace,
    trace,
    settings,
    variants.flat(),
    repeats,
  );
  const count = samples.length / checked.length;
  const passesOf = (i: number): Float64Array[] => (samples[i * count] ?? []).map(({ launchNs }) => launchNs);

  const witnesses = await workspace.traces.use(trace, (catalog) => witnessesFor(catalog, original.run));
  const held = new Map(
    Array.from(byKernel, ([name, launches]) => [
      name,
      witnesses && holdAgainstRecording(launches, passesOf(0), witnesses),
    ]),
  );

  return checked.map(({ run, matchesRecording, wasCompared, verdict, edited, adapter }, i) => {
    const times = kernelTimes(byKernel, passesOf(i));
    const kernels = times.map((kernel) => {
      const { recordedNs = null, disagreement = null } = held.get(kernel.figures.name) ?? {};
      // The two were timed in turn, so what disturbed the original disturbed the edit.
      const inherited = edited && disagreement ? "the original's times disagree with the recording's" : disagreement;
      const judged = { recordedNs: edited ? null : recordedNs, doubt: inherited ?? scatterOf(kernel) };
      const told = compiled[i * count]?.get(kernel.figures.name) ?? null;
      return { ...kernel, figures: { ...kernel.figures, backend, edited, ...judged, compiled: told } };
    });
    const profile = {
      backend,
      edited,
      adapter,
      math: hasMathModes ? math : null,
      run,
      matchesRecording,
      verified: matchesRecording === true,
      verdict,
      warmedUp,
      ...summarize(times, samples.slice(i * count, (i + 1) * count), compileNs[i * count] ?? 0, adapter.software),
    };
    return { profile, kernels, wasCompared, passes: passesOf(i), emptyLaunchNs };
  });
}
