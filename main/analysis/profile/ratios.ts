/** How the variants of a profile compare, where their times and outputs allow it. */
import type { BackendProfile, KernelProfile, Ratio } from '../../../shared/profile.ts';
import { doubtAbout, nameOfVariant } from '../../../shared/ratio-text.ts';
import { isWithinNoise, median } from '../statistics.ts';
import { totalsOf } from './kernel-times.ts';

/** Doubts about kernels with less than this share of the time leave the ratio of all kernels standing. */
const SLIGHT_SHARE = 0.05;

export interface JudgedKernel {
  readonly figures: KernelProfile;
  /** Its launches' total in each pass. */
  readonly totals: readonly number[];
}

/** One backend, with or without the edits. */
export interface Timed {
  readonly profile: BackendProfile;
  readonly kernels: readonly JudgedKernel[];
  /** Whether any of its outputs were compared with the recording's. */
  readonly wasCompared: boolean;
  /** Each pass's time for each launch. */
  readonly passes: readonly Float64Array[];
  readonly emptyLaunchNs: readonly number[];
}

function objectionTo({ profile, wasCompared }: Timed, kernels: readonly JudgedKernel[]): string | null {
  if (!wasCompared) return `no output of ${nameOfVariant(profile)} could be compared with the recording`;
  const timeOf = (some: readonly JudgedKernel[]): number => some.reduce((sum, { figures }) => sum + figures.totalNs, 0);
  const doubted = kernels.filter(({ figures }) => figures.doubt !== null);
  const { name = '', doubt = null } = doubted[0]?.figures ?? {};
  return doubt !== null && timeOf(doubted) >= SLIGHT_SHARE * timeOf(kernels) ? doubtAbout(name, profile, doubt) : null;
}

function ratiosBetween(of: Timed, to: Timed): Ratio[] {
  if ([of, to].some(({ profile }) => profile.matchesRecording === false)) return [];
  const variant = ({ profile: { backend, edited, adapter } }: Timed): Ratio['of'] => ({
    backend,
    edited,
    beneath: adapter.beneath,
  });
  return [...of.kernels.map(({ figures }) => figures.name), null].flatMap((kernel) => {
    const [ours = [], theirs = []] = [of, to].map(({ kernels }) =>
      kernels.filter(({ figures }) => kernel === null || figures.name === kernel),
    );
    const [ourTotals, theirTotals] = [totalsOf(ours), totalsOf(theirs)];
    if (!(median(ourTotals) > 0 && median(theirTotals) > 0)) return [];
    const withheld = objectionTo(of, ours) ?? objectionTo(to, theirs);
    return {
      kernel,
      of: variant(of),
      to: variant(to),
      ratio: withheld === null ? median(ourTotals) / median(theirTotals) : null,
      withheld,
      withinNoise: withheld === null && isWithinNoise(ourTotals, theirTotals),
    };
  });
}

/** Of webgpu to cuda with the same code, and of the original to the edited on one backend. */
export function allRatios(timed: readonly Timed[]): Ratio[] {
  return timed.flatMap((of, i) =>
    timed
      .slice(i + 1)
      .flatMap((to) =>
        (of.profile.backend === to.profile.backend) !== (of.profile.edited === to.profile.edited)
          ? ratiosBetween(of, to)
          : [],
      ),
  );
}
