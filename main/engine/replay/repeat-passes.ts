/** Times plans by running them again and again, each time from zeroed buffers. */
import type { Compiled } from '../../../shared/bounds.ts';
import type { ReplaySettings } from '../../../shared/replay.ts';
import type { Backend } from '../../replay/backend.ts';
import type { Plan } from '../../replay/schedule.ts';
import { kernelName } from '../../trace/describe.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import type { Session, Surveyed } from '../kernel-process/session.ts';

/** Repeats stop at whichever of these comes first, but not before there are enough for a spread. */
const REPEATS = { least: 3, most: 15, forMs: 3000 };
/** For the driver's caches and the host's compiler. */
const WARM_UP_MS = 250;
/** A pass this long has no warm-up to speak of, and is too slow to repeat. */
const LONG_PASS_NS = 3e9;
/** After a pass this long, which has warmed their code up, the variants without timestamps are timed once. */
const STEADY_PASS_NS = 1e9;

export interface Variant {
  readonly plan: Plan;
  readonly timestamps: boolean;
  /** Left out when passes are slow, and repeated for no longer than by default. */
  readonly isOptional?: boolean;
}

/** One pass over a plan. */
export interface Sample {
  readonly phaseNs: number;
  /** By launch; NaN for one that was not timed. */
  readonly launchNs: Float64Array;
  /** The host's time in submits, and waiting. */
  readonly encodingNs: number;
  readonly waitsNs: number;
}

export interface Measured {
  /** By variant, as are the next two. */
  readonly samples: readonly Sample[][];
  readonly compileNs: readonly number[];
  /** And then by kernel. */
  readonly compiled: readonly ReadonlyMap<string, Compiled | null>[];
  /** Empty unless the backend times them. */
  readonly emptyLaunchNs: readonly number[];
  readonly warmedUp: boolean;
}

export interface Passes {
  readonly settings: ReplaySettings;
  readonly variants: readonly Variant[];
  readonly repeats: number | null;
}

export async function repeatPasses(
  session: Session,
  backend: Backend,
  { settings, variants, repeats }: Passes,
): Promise<Measured> {
  const surveyed = await session.start(
    backend,
    variants.map(({ plan }) => plan),
    settings,
  );
  const { launches } = getRun(session.catalog.trace, RECORDING);

  const pass = async (message: string, index: number, timestamps: boolean): Promise<Sample> => {
    const launchNs = new Float64Array(timestamps ? launches : 0).fill(NaN);
    let [encodingNs, issuingNs] = [0, 0];
    const phaseNs = await session.run(
      message,
      backend,
      surveyed[index] as Surveyed,
      { timestamps, isSteady: true, keeps: () => false },
      (steps) => {
        for (const { kind, works, durationNs } of steps) {
          if (kind === 'submit') encodingNs += durationNs;
          if (works[0]?.command.operation.kind !== 'wait') issuingNs += durationNs;
          for (const { command, time } of works)
            if (time && command.launch !== null) launchNs[command.launch] = time.durationNs;
        }
      },
    );
    return { phaseNs, launchNs, encodingNs, waitsNs: phaseNs - issuingNs };
  };

  // In turn, so that a change in the machine's load or clocks falls on every variant.
  const round = async (message: string, takes: (variant: Variant) => boolean): Promise<(Sample | null)[]> => {
    const samples: (Sample | null)[] = [];
    for (const [i, variant] of variants.entries())
      samples.push(takes(variant) ? await pass(message, i, variant.timestamps) : null);
    return samples;
  };

  const warmUntil = performance.now() + WARM_UP_MS;
  const first: (Sample | null)[] = [];
  let longestNs = 0;
  const isSlow = (): boolean => longestNs > LONG_PASS_NS;
  const isTimedOnce = ({ timestamps, isOptional }: Variant): boolean =>
    longestNs > STEADY_PASS_NS && !timestamps && (repeats === null || !!isOptional);
  for (const [i, variant] of variants.entries()) {
    const isSkipped = isSlow() ? variant.isOptional : isTimedOnce(variant);
    first.push(isSkipped ? null : await pass('Warming up', i, variant.timestamps));
    if (!variant.isOptional) longestNs = Math.max(longestNs, first[i]?.phaseNs ?? 0);
  }
  while (performance.now() < warmUntil) await round('Warming up', () => true);
  const warmedUp = !isSlow() || repeats !== null;
  const rounds = warmedUp ? [] : [first];
  const deadline = performance.now() + REPEATS.forMs;
  const isOverTime = (): boolean => rounds.length >= REPEATS.least && performance.now() >= deadline;
  const wanted = (): number =>
    repeats ?? (isSlow() || variants.every(isTimedOnce) ? 1 : isOverTime() ? REPEATS.least : REPEATS.most);
  while (rounds.length < wanted()) {
    const isBrief = isSlow() || isOverTime();
    const takes = (variant: Variant): boolean =>
      !(isBrief && variant.isOptional) && !(rounds.length > 0 && isTimedOnce(variant));
    rounds.push(await round(`Timing, repeat ${rounds.length + 1}`, takes));
  }
  const samples = variants.map(({ isOptional }, i) =>
    isSlow() && isOptional ? [] : rounds.flatMap((each) => each[i] ?? []),
  );
  const compiled = surveyed.map(({ survey }) => {
    const kernels = [...new Set(survey.launches.map(({ kernel }) => kernel))];
    return new Map(kernels.map((id) => [kernelName(session.catalog, id), backend.describeCompiled?.(id) ?? null]));
  });
  const emptyLaunchNs = (await backend.timeEmptyLaunches?.(REPEATS.most)) ?? [];
  return { samples, warmedUp, compiled, emptyLaunchNs, compileNs: surveyed.map(({ compileNs }) => compileNs) };
}
