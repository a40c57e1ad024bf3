/** Compares two runs launch by launch. */
import {
  describeTolerance,
  type AlignedSpan,
  type ComparedRun,
  type Comparison,
  type Divergence,
} from '../../../shared/comparison.ts';
import { formatCount, plural } from '../../../shared/format.ts';
import { labelOfKernel } from '../../../shared/kernel-label.ts';
import { launchesOf, type LaunchCommand } from '../../trace/commands.ts';
import { portableName } from '../../trace/kernel-names.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import type { Pace } from '../pace.ts';
import { align, alignInOrder, type Keys } from './align.ts';
import { explainLaunch, explainLoneLaunch, explainReadback, explainTexels, kernelChange } from './explain.ts';
import { pairLaunches, type ComparedBuffer, type LaunchPair } from './launch-pair.ts';
import { compareReadbacks } from './readbacks.ts';
import type { ComparedSide, RunPair } from './run-pair.ts';
import { Spread } from './spread.ts';
import { compareTexels, type TexelComparison } from './texels.ts';
import { incompleteRuns, uncheckedLaunches, uncheckedReadbacks, type LaunchGap } from './unchecked.ts';

function launchKeys({ catalog, run }: ComparedSide): Keys[] {
  const known = new Map<string, Keys>();
  return Array.from(launchesOf(catalog.trace, run), ({ operation: { kernel: id, grid } }) => {
    const key = `${id} ${grid}`;
    if (!known.has(key)) {
      const kernel = catalog.kernel(id);
      const name = portableName(kernel);
      known.set(key, [`${name} ${grid}`, name, labelOfKernel(kernel?.name ?? '')]);
    }
    return known.get(key) as Keys;
  });
}

/** A replay of an incomplete recording ends where that does. */
function isWhole({ catalog, summary }: ComparedSide): boolean {
  return summary.complete && getRun(catalog.trace, RECORDING).complete;
}

function alignLaunches({ left, right, isOneTrace }: RunPair): AlignedSpan[] {
  if (isOneTrace) return alignInOrder(left.summary.launches, right.summary.launches);
  return align(launchKeys(left), launchKeys(right));
}

function gapsIn(
  pair: RunPair,
  { unmatched, after }: LaunchPair,
  outputs: readonly ComparedBuffer[],
  texels: readonly TexelComparison[],
): Set<LaunchGap> {
  const gaps = new Set<LaunchGap>();
  for (const { parts, found } of outputs) {
    if (!found) gaps.add('missing');
    else if (pair.isUnconfirmed(parts, after)) gaps.add('replayed');
  }
  for (const { range, kernelAccess } of unmatched.filter((slot) => !texels.some(({ slots }) => slots.includes(slot))))
    if (kernelAccess !== 'read') gaps.add(range ? 'unmatched' : 'texture');
  return gaps;
}

class LaunchComparer {
  readonly counts = { paired: 0, differing: 0, uncompared: 0, notRun: 0, onlyLeft: 0, onlyRight: 0 };
  readonly gaps = new Map<LaunchGap, number>();
  readonly spread: Spread;
  first: Divergence | null = null;
  later: Divergence | null = null;

  constructor(private readonly pair: RunPair) {
    this.spread = new Spread(pair);
  }

  /** Differences that the order of atomics explains must not hide a real one after them. */
  private get isSearching(): boolean {
    return !this.first || (this.first.cause === 'atomic-order' && !this.later);
  }

  lone(side: 'left' | 'right', launch: LaunchCommand): void {
    this.counts[side === 'left' ? 'onlyLeft' : 'onlyRight']++;
    const [other, alone] =
      side === 'left' ? [this.pair.right, this.counts.onlyRight] : [this.pair.left, this.counts.onlyLeft];
    const hasEnded = this.counts.paired + alone === other.summary.launches;
    if (hasEnded && !isWhole(other)) this.lack('unreached');
    else if (this.isSearching) this.note(explainLoneLaunch(this.pair, side, launch));
  }

  paired(launches: LaunchPair): void {
    const { pair, counts } = this;
    const { before, after } = launches;
    counts.paired++;
    const outputs = launches.buffers
      .filter(({ isWritable }) => isWritable)
      .map((parts) => ({ parts, found: pair.compare(parts, after) }));
    const texels = compareTexels(pair, launches);
    if (launches.left.status !== 'ran' && launches.right.status !== 'ran') counts.notRun++;
    else {
      const gaps = gapsIn(pair, launches, outputs, texels);
      if (gaps.size > 0) counts.uncompared++;
      for (const gap of gaps) this.lack(gap);
    }
    const differing = outputs.filter(({ found }) => found?.differing);

    for (const { parts } of differing) {
      if (!this.isSearching) break;
      // A difference that the launch only passed over, such as stale bytes in a pooled buffer, is not its output.
      const made = pair.compare(parts, after, before);
      if (!made?.differing) continue;
      this.note(explainLaunch(pair, launches, pair.describe(parts, after, made)), launches);
      break;
    }
    const texel = texels.find(({ difference }) => difference)?.difference;
    if (texel && !this.first) this.note(explainTexels(pair, launches, texel), launches);
    if (!this.first) return;
    if (differing.length > 0 || texel) counts.differing++;
    this.spread.add(launches, outputs);
  }

  private lack(gap: LaunchGap): void {
    this.gaps.set(gap, (this.gaps.get(gap) ?? 0) + 1);
  }

  private note(divergence: Divergence, launches?: LaunchPair): void {
    const { cause, inputs } = divergence;
    const isFed = cause === 'input' && inputs.every(({ leftWriter }) => (leftWriter?.launch ?? null) !== null);
    const isInherited = isFed && !(launches && kernelChange(this.pair, launches));
    if (!this.first) this.first = divergence;
    else if (cause !== 'atomic-order' && !isInherited) this.later = divergence;
  }
}

/** How many launches ran and had all their outputs compared. */
export function launchesCompared({ launches }: Pick<Comparison, 'launches'>): number {
  return launches.paired - launches.uncompared - launches.notRun;
}

function summarize(pair: RunPair, comparison: Omit<Comparison, 'summary'>): string {
  const { equal, unchecked, launches, readbacks, firstDivergence: first, laterDivergence } = comparison;
  const both = `${pair.left.name} and ${pair.right.name}`.replace(/^run/, 'Run');
  const refused =
    launches.notRun > 0
      ? [`${pair.left.catalog.api.title} refused or dropped ${plural(launches.notRun, 'launch', 'launches')} in both.`]
      : [];
  const lacking = [...unchecked, ...refused].map((sentence) => ` ${sentence}`).join('');
  if (first) {
    const where =
      first.launch === null
        ? first.output
          ? 'a readback'
          : `launch ${first.rightLaunch} of the latter`
        : `launch ${first.launch}`;
    const harmless =
      first.cause === 'atomic-order' && !laterDivergence ? ', at first only as the order of atomics allows' : '';
    return `${both} differ from ${where} on${harmless}.${lacking}`;
  }
  const compared = `${plural(launchesCompared(comparison), 'launch', 'launches')} and ${plural(readbacks.compared, 'readback')}`;
  if (equal === null) {
    const extent =
      launchesCompared(comparison) + readbacks.compared > 0
        ? `could be compared only in part: no difference was found in ${compared}`
        : 'could not be compared';
    return `${both} ${extent}.${lacking}`;
  }
  const how =
    pair.tolerated > 0
      ? `, ${formatCount(pair.tolerated)} floats only within a tolerance of ${describeTolerance(comparison)}`
      : ', bit for bit';
  return `${both} agree in ${compared}${how}.${lacking}`;
}

export async function compareRuns(pair: RunPair, pace: Pace): Promise<Comparison> {
  const alignment = alignLaunches(pair);
  const comparer = new LaunchComparer(pair);
  const [ours, theirs] = [pair.left, pair.right].map(({ catalog, run }) => launchesOf(catalog.trace, run));
  const next = (launches: typeof ours): LaunchCommand => launches?.next().value as LaunchCommand;
  for (const { left, right, count } of alignment) {
    for (let i = 0; i < count; i++) {
      if (right === null) comparer.lone('left', next(ours));
      else if (left === null) comparer.lone('right', next(theirs));
      else comparer.paired(pairLaunches(pair, next(ours), next(theirs)));
      await pace.step('Comparing', comparer.counts.paired / pair.left.summary.launches);
    }
  }

  const { first: readback, ...readbacks } = compareReadbacks(pair);
  const firstDivergence = comparer.first ?? (readback && explainReadback(pair, readback));
  const address = ({ catalog, run, contents }: ComparedSide): ComparedRun => ({
    trace: catalog.trace.path,
    run,
    rebuilt: contents.isRebuilt,
  });
  const gaps = [...incompleteRuns(pair), ...uncheckedLaunches(comparer.gaps), ...uncheckedReadbacks(readbacks)];
  const isEmpty = !firstDivergence && launchesCompared({ launches: comparer.counts }) + readbacks.compared === 0;
  const unchecked = isEmpty && gaps.length === 0 ? ['No launch ran, and nothing was read back.'] : gaps;
  const comparison = {
    left: address(pair.left),
    right: address(pair.right),
    equal: firstDivergence ? false : unchecked.length > 0 ? null : true,
    unchecked,
    tolerance: pair.tolerance,
    hasHalves: pair.hasHalves,
    launches: comparer.counts,
    readbacks,
    firstDivergence,
    laterDivergence: comparer.later,
    alignment,
    spread: comparer.spread.points,
    reached: comparer.spread.reached,
    syncCost: pair.right.summary.replay?.syncCost ?? null,
  };
  return { ...comparison, summary: summarize(pair, comparison) };
}
