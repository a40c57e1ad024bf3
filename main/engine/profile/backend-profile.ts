/** Checks and times a trace on one backend, with and without its edits. */
import {
  LAUNCH_STYLES,
  type BackendProfile,
  type ProfileSettings,
  type TimedBackend,
} from '../../../shared/profile.ts';
import { replaySettings, type ReplaySettings } from '../../../shared/replay.ts';
import { kernelTimes, totalsOf, type KernelTime } from '../../analysis/profile/kernel-times.ts';
import { isWithinNoise, median } from '../../analysis/profile/statistics.ts';
import type { Plan } from '../../replay/schedule.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import type { Workspace } from '../handlers.ts';
import { compare } from '../replay/compare.ts';
import { measure } from '../replay/measure.ts';
import { replay } from '../replay/replay.ts';
import type { Measured, Sample, Variant } from '../kernel-process/tasks.ts';

export interface Timed {
  readonly profile: BackendProfile;
  readonly kernels: readonly KernelTime[];
}

type Verified = Pick<BackendProfile, 'run' | 'verified' | 'verdict' | 'edited' | 'adapter'> & { readonly plan: Plan };

async function verify(workspace: Workspace, trace: string, settings: ReplaySettings): Promise<Verified> {
  const edited = settings.edits.length > 0;
  const { run, plan } = await replay(workspace, trace, settings);
  const comparison = await compare(workspace, { trace, run: RECORDING }, { trace, run }, settings.tolerance);
  const { firstDivergence: first, laterDivergence: later, launches, readbacks, summary } = comparison;
  const fault = first?.cause === 'atomic-order' ? later : first;
  const { devices, errors } = await workspace.traces.use(trace, (catalog) => getRun(catalog.trace, run));
  const verified = !fault && errors === 0 && launches.paired - launches.uncompared + readbacks.compared > 0;
  return {
    run,
    plan,
    edited,
    verified,
    verdict: fault?.explanation ?? summary,
    adapter: devices[0]?.adapter as BackendProfile['adapter'],
  };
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
): Pick<BackendProfile, 'breakdown' | 'styles' | 'repeats'> {
  const phases = (samples: readonly Sample[]): number[] => samples.map(({ phaseNs }) => phaseNs);
  const kernelTotals = totalsOf(kernels);
  const accounted = phases(transfers).map((ns, pass) => ns + (kernelTotals[pass] ?? NaN));
  const overhead = (samples: readonly Sample[]): number | null => {
    const rest = median(phases(samples)) - median(accounted);
    return rest > 0 && !isWithinNoise(phases(samples), accounted) ? rest : null;
  };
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
  backend: TimedBackend,
  { edits, math, repeats, tolerance, timeoutSeconds }: ProfileSettings,
  byKernel: ReadonlyMap<string, readonly number[]>,
  gpuName: string | null,
): Promise<Timed[]> {
  const settings = replaySettings.parse({ backend, math, tolerance, timeoutSeconds, gpuName });
  // The edits first, so that a compile error costs no time.
  const edited = edits.length > 0 ? [await verify(workspace, trace, { ...settings, edits })] : [];
  const checked = [await verify(workspace, trace, settings), ...edited];
  const variants = checked.map(({ plan }) => variantsOf(plan));
  const measured: Measured = await measure(workspace, trace, settings, variants.flat(), repeats);

  return checked.map(({ run, verified, verdict, edited: isEdited, adapter }, i) => {
    const count = variants[i]?.length ?? 0;
    const samples = measured.samples.slice(i * count, (i + 1) * count);
    const kernels = kernelTimes(
      byKernel,
      (samples[0] ?? []).map(({ launchNs }) => launchNs),
    );
    const figures = summarize(kernels, samples, measured.compileNs[i * count] ?? 0);
    const { warmedUp } = measured;
    return {
      kernels,
      profile: {
        backend,
        edited: isEdited,
        adapter,
        math: backend === 'cuda' ? math : null,
        run,
        verified,
        verdict,
        warmedUp,
        ...figures,
      },
    };
  });
}
