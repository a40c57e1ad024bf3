/** Which of a kernel's barriers its launches need, found by running them again without each. */
import { SUBGROUP_SIZES } from '../../../shared/replay.ts';
import type { LaunchRun } from '../../simulator/launch-run.ts';
import type { SharedSpace } from '../../ir/ir.ts';
import type { Barrier, Program } from '../../ir/lowered/program.ts';
import { locateOrigin } from '../../ir/origins.ts';
import type { Span } from '../../ir/source.ts';
import { handsOver } from '../execution/happens-before.ts';
import { racesIn, spaceOf, type Race } from '../execution/race-detector.ts';
import { realDifference } from '../execution/rounding.ts';
import type { Trial } from '../execution/trial.ts';
import { groupedBy } from '../findings/kernel/examined.ts';
import { racedElement } from '../findings/kernel/races.ts';

/** Forward, backward and two at random. */
const SEEDS = [1, 2, 3, 4];

/** One call in the source, which inlining may have made into several barriers. */
export interface Call {
  readonly span: Span;
  readonly name: string;
  readonly orders: Barrier['orders'];
  isReached: boolean;
  /** The first launch that needs it, and what goes wrong there. */
  need: { readonly launch: number; readonly harm: string } | null;
  isRevealed: boolean;
  isRemovable: boolean;
}

const startsOf = (calls: readonly Call[]): Set<number> => new Set(calls.map(({ span }) => span.start));
const pairOf = ({ accesses, crossesWorkgroups }: Race): string =>
  [crossesWorkgroups, ...accesses.map(({ site }) => site.id)].join();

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
  return `${lines} on ${racedElement(trial, race.accesses[0])}`;
}

export class KernelBarriers {
  readonly calls: readonly Call[];
  /** Where it races with all its barriers in place. */
  readonly racingSpaces = new Set<SharedSpace>();
  launches = 0;
  isRevealed = false;
  /** The simulator ran only some workgroups of a launch, so the output may show more than was seen. */
  isSampled = false;

  constructor(
    readonly program: Program,
    readonly name: string,
    readonly entryPoint: string | null,
    readonly firstLaunch: number,
    readonly subgroupSize: number,
  ) {
    const explicit = program.barriers.filter(({ isImplicit }) => !isImplicit);
    this.calls = Array.from(groupedBy(explicit, ({ span }) => span.start).values())
      .map(([{ span, name, orders }]) => ({
        span,
        name,
        orders,
        isReached: false,
        need: null,
        isRevealed: false,
        isRemovable: true,
      }))
      .sort((a, b) => a.span.start - b.span.start);
  }

  examine(trial: Trial, launch: number): void {
    this.launches++;
    this.examineSome(trial, launch);
  }

  /** Counts a launch whose other workgroups a GPU has cleared. */
  passScreened(): void {
    this.launches++;
    this.isSampled = true;
  }

  examineSome(trial: Trial, launch: number): void {
    // No launch could change a barrier's verdict. A race that only a later one has is left to `check`.
    if (this.isRevealed && this.calls.every(({ isRevealed }) => isRevealed)) return;
    const reached = new Set<number>();
    const { subgroupSize } = this;
    const barrier = ({ span }: Barrier): void => void reached.add(span.start);
    const original = trial.run({ subgroupSize, observer: { barrier, subgroupBarrier: barrier } });
    const calls = this.calls.filter(({ span }) => reached.has(span.start));
    const races = racesWithout(trial, []);
    const known = new Map(races.map((race) => [pairOf(race), race.meetings]));
    // Atomic updates never race, and accesses that race already cannot start to, but a barrier may still order them.
    const mayOrderMore = races.length > 0 || trial.program.sites.some(({ isAtomic }) => isAtomic);
    // It may gather a workgroup's writes for one thread to release.
    const mayOrderGroups = handsOver(trial.program);
    const harmWithout = (without: readonly Call[]): string | undefined => {
      const race = racesWithout(trial, without).find(
        (each) => (mayOrderGroups || !each.crossesWorkgroups) && each.meetings > (known.get(pairOf(each)) ?? 0),
      );
      if (race) return describeRace(trial, race);
      const changes = mayOrderMore && changesOutput(trial, original, without, SUBGROUP_SIZES[0]);
      return changes ? 'no new race appears, but threads overtake each other' : undefined;
    };
    for (const race of races) this.racingSpaces.add(spaceOf(race));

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
}
