/** Which of a kernel's barriers its launches need, found by running them again without each. */
import type { BarrierKernel, KernelBarrier } from '../../../shared/barriers.ts';
import { plural } from '../../../shared/format.ts';
import { SUBGROUP_SIZES } from '../../../shared/replay.ts';
import type { LaunchRun } from '../../replay/cpu/launch-run.ts';
import type { Barrier, Program } from '../../wgsl/lowered/program.ts';
import { locateOrigin } from '../../wgsl/origins.ts';
import type { Span } from '../../wgsl/source.ts';
import { racesIn, type Race } from '../execution/race-detector.ts';
import { realDifference } from '../execution/rounding.ts';
import type { Trial } from '../execution/trial.ts';
import { groupedBy, listed } from '../findings/kernel/examined.ts';
import { racedElement } from '../findings/kernel/races.ts';

/** Forward, backward and two at random. */
const SEEDS = [1, 2, 3, 4];

/** One call in the source, which inlining may have made into several barriers. */
interface Call {
  readonly span: Span;
  readonly space: Barrier['space'];
  isReached: boolean;
  /** The first launch that needs it, and what goes wrong there. */
  need: { readonly launch: number; readonly harm: string } | null;
  isRevealed: boolean;
  isRemovable: boolean;
}

const startsOf = (calls: readonly Call[]): Set<number> => new Set(calls.map(({ span }) => span.start));
const pairOf = ({ accesses }: Race): string => accesses.map(({ site }) => site.id).join();

function racesWithout(trial: Trial, calls: readonly Call[]): Race[] {
  // Threads still wait there, so that they compute the same and only the verdict on their accesses changes.
  return racesIn(trial, { removedBarriers: startsOf(calls) }).filter(({ isSameValue }) => !isSameValue);
}

function changesOutput(trial: Trial, original: LaunchRun, calls: readonly Call[], subgroupSize: number): boolean {
  return SEEDS.some((seed) => {
    const order = { subgroupSize, seed };
    const without = trial.vary(original, { ...order, removedBarriers: startsOf(calls), runsPastRemoved: true });
    if (without && !realDifference(trial, original, without)) return false;
    // The order alone may be what changed it.
    const kept = trial.vary(original, order);
    return !!kept && (!without || realDifference(trial, kept, without) !== undefined);
  });
}

function describeRace(trial: Trial, race: Race): string {
  const [first, second] = race.accesses.map(
    ({ site }) => locateOrigin(trial.program.kernel.source, site.span.start).line,
  );
  const lines = first === second ? `line ${first} races with itself` : `lines ${first} and ${second} race`;
  return `${lines} on ${racedElement(trial, race)}`;
}

export class KernelBarriers {
  private readonly calls: readonly Call[];
  private launches = 0;
  private isRevealed = false;
  private racesAnyway = false;

  constructor(
    private readonly program: Program,
    private readonly name: string,
    private readonly firstLaunch: number,
    private readonly subgroupSize: number,
  ) {
    const explicit = program.barriers.filter(({ isImplicit }) => !isImplicit);
    this.calls = Array.from(groupedBy(explicit, ({ span }) => span.start).values())
      .map(([{ span, space }]) => ({ span, space, isReached: false, need: null, isRevealed: false, isRemovable: true }))
      .sort((a, b) => a.span.start - b.span.start);
  }

  examine(trial: Trial, launch: number): void {
    const reached = new Set<number>();
    const { subgroupSize } = this;
    const original = trial.run({ subgroupSize, observer: { barrier: ({ span }) => reached.add(span.start) } });
    const calls = this.calls.filter(({ span }) => reached.has(span.start));
    const races = racesWithout(trial, []);
    const known = new Map(races.filter((race) => !race.crossesWorkgroups).map((race) => [pairOf(race), race.meetings]));
    // Atomic updates never race, and accesses that race already cannot start to, but a barrier may still order them.
    const mayOrderMore = races.length > 0 || trial.program.sites.some(({ isAtomic }) => isAtomic);
    const harmWithout = (without: readonly Call[]): string | undefined => {
      const race = racesWithout(trial, without).find(
        (each) => !each.crossesWorkgroups && each.meetings > (known.get(pairOf(each)) ?? 0),
      );
      if (race) return describeRace(trial, race);
      const changes = mayOrderMore && changesOutput(trial, original, without, SUBGROUP_SIZES[0]);
      return changes ? 'no new race appears, but threads overtake each other' : undefined;
    };
    this.launches++;
    this.racesAnyway ||= races.length > 0;

    const removed: Call[] = [];
    for (const call of calls) {
      call.isReached = true;
      const harm = call.need?.harm ?? harmWithout([call]);
      if (harm) {
        call.need ??= { launch, harm };
        call.isRevealed ||= changesOutput(trial, original, [call], subgroupSize);
      }
      // Any part of a set that can go can go too, so each launch only narrows the set.
      call.isRemovable &&= !harm && (removed.length === 0 || !harmWithout([...removed, call]));
      if (call.isRemovable) removed.push(call);
    }
    this.isRevealed ||= removed.length < calls.length && changesOutput(trial, original, calls, subgroupSize);
  }

  report(): { barriers: KernelBarrier[]; kernel: BarrierKernel } {
    const barriers = this.calls.map((call): KernelBarrier => ({
      kernel: this.name,
      ...locateOrigin(this.program.kernel.source, call.span.start),
      launch: call.need?.launch ?? this.firstLaunch,
      name: `${call.space}Barrier`,
      needed: call.isReached ? call.need !== null : null,
      revealed: call.need && call.isRevealed,
      removable: call.isReached && call.isRemovable,
      reason: this.reasonFor(call),
    }));
    const removable = barriers.filter((barrier) => barrier.removable).map(({ line }) => line);
    const kernel = {
      kernel: this.name,
      launch: this.firstLaunch,
      examinedLaunches: this.launches,
      removable,
      revealed: this.isRevealed,
    };
    return { barriers, kernel: { ...kernel, summary: this.summarize(barriers, removable) } };
  }

  private reasonFor({ isReached, need, isRevealed, isRemovable }: Call): string {
    if (!isReached) return 'No examined launch reached it.';
    if (!need)
      return isRemovable
        ? 'No race appears without it.'
        : 'No race appears without it alone, but one does once the removable ones are gone.';
    return `Without it, ${need.harm}. The output ${isRevealed ? 'shows it' : 'does not show it'}.`;
  }

  private summarize(barriers: readonly KernelBarrier[], removable: readonly number[]): string {
    const needed = barriers.filter((barrier) => barrier.needed).length;
    const threads = this.program.kernel.workgroupSize.reduce((product, length) => product * length);
    const why = threads <= this.subgroupSize ? `, because its ${plural(threads, 'thread')} share a subgroup` : '';
    const unreached = barriers.filter((barrier) => barrier.needed === null).length;
    const isAnyKept = barriers.some((barrier) => barrier.needed !== null && !barrier.removable);
    return [
      `${this.name} needs ${needed} of its ${plural(barriers.length, 'barrier')}${unreached > 0 ? `, and never reached ${unreached}` : ''}.`,
      removable.length > 0 &&
        (removable.length > 1
          ? `Those at lines ${listed(removable)} can be removed together.`
          : `The one at line ${removable[0]} can be removed.`),
      isAnyKept && !this.isRevealed && `A test of its output would pass with its barriers removed${why}.`,
      this.racesAnyway && 'It has a race as it stands, which `check` explains.',
    ]
      .filter(Boolean)
      .join(' ');
  }
}
