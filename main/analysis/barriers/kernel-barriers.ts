/** Which of a kernel's barriers its launches need, found by running them again without each. */
import type { BarrierKernel, KernelBarrier } from '../../../shared/barriers.ts';
import { plural } from '../../../shared/format.ts';
import { KernelFault, type LaunchRun } from '../../replay/cpu/launch-run.ts';
import type { Barrier, Program } from '../../wgsl/lowered/program.ts';
import { locate, type Span } from '../../wgsl/source.ts';
import { findRaces, type Race } from '../execution/race-detector.ts';
import { realDifference } from '../execution/rounding.ts';
import type { Trial } from '../execution/trial.ts';
import { groupedBy, pathIn } from '../findings/kernel/examined.ts';

/** Forward, backward and two at random. */
const SEEDS = [1, 2, 3, 4];

/** One call in the source, which inlining may have made into several barriers. */
interface Call {
  readonly span: Span;
  readonly space: Barrier['space'];
  isReached: boolean;
  /** The first launch that needs it, and the race that appears there. */
  need: { readonly launch: number; readonly race: Race } | null;
  isRevealed: boolean;
  isRemovable: boolean;
}

function racesWithout(trial: Trial, calls: readonly Call[]): Race[] {
  // Threads still wait there, so that they compute the same and only the verdict on their accesses changes.
  const removedBarriers = new Set(calls.map(({ span }) => span.start));
  const screened = trial.run({ removedBarriers, flavour: { screens: true } });
  return findRaces(trial, screened, { removedBarriers }).filter(({ crossesWorkgroups }) => !crossesWorkgroups);
}

const pairOf = ({ accesses }: Race): string => accesses.map(({ site }) => site.id).join();

export class KernelBarriers {
  private readonly calls: readonly Call[];
  private launches = 0;
  private isRevealed = false;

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
    const known = new Set(
      racesWithout(trial, [])
        .filter(({ isSameValue }) => !isSameValue)
        .map(pairOf),
    );
    const newRace = (without: readonly Call[]): Race | undefined =>
      racesWithout(trial, without).find((race) => !race.isSameValue && !known.has(pairOf(race)));
    this.launches++;

    const removed: Call[] = [];
    for (const call of calls) {
      call.isReached = true;
      const race = call.need?.race ?? newRace([call]);
      if (race) {
        call.need ??= { launch, race };
        call.isRevealed ||= this.changesOutput(trial, original, [call]);
      }
      // Any part of a set that can go can go too, so each launch only narrows the set.
      call.isRemovable &&= !race && (removed.length === 0 || !newRace([...removed, call]));
      if (call.isRemovable) removed.push(call);
    }
    this.isRevealed ||= removed.length < calls.length && this.changesOutput(trial, original, calls);
  }

  report(): { barriers: KernelBarrier[]; kernel: BarrierKernel } {
    const barriers = this.calls.map((call): KernelBarrier => ({
      kernel: this.name,
      ...locate(this.program.kernel.source, call.span.start),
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

  private changesOutput(trial: Trial, original: LaunchRun, calls: readonly Call[]): boolean {
    const { subgroupSize } = this;
    const removedBarriers = new Set(calls.map(({ span }) => span.start));
    return SEEDS.some((seed) => {
      try {
        const without = trial.run({ subgroupSize, seed, removedBarriers, runsPastRemoved: true });
        if (!realDifference(trial, original, without)) return false;
        // The order alone may be what changed it.
        return realDifference(trial, trial.run({ subgroupSize, seed }), without) !== undefined;
      } catch (error) {
        if (error instanceof KernelFault) return true;
        throw error;
      }
    });
  }

  private reasonFor({ isReached, need, isRevealed, isRemovable }: Call): string {
    if (!isReached) return 'No examined launch reached it.';
    if (!need)
      return isRemovable
        ? 'No race appears without it.'
        : 'No race appears without it alone, but one does once the removable ones are gone.';
    const { memory, cell, accesses } = need.race;
    const [first, second] = accesses.map(({ site }) => locate(this.program.kernel.source, site.span.start).line);
    const lines = first === second ? `line ${first} races with itself` : `lines ${first} and ${second} race`;
    const effect = isRevealed ? 'and the output changes' : 'but the output does not show it';
    return `Without it, ${lines} on ${memory.variable?.name}${pathIn(memory.type, cell)}, ${effect}.`;
  }

  private summarize(barriers: readonly KernelBarrier[], removable: readonly number[]): string {
    const needed = barriers.filter((barrier) => barrier.needed).length;
    const threads = this.program.kernel.workgroupSize.reduce((product, length) => product * length);
    const why = threads <= this.subgroupSize ? `, because its ${plural(threads, 'thread')} share a subgroup` : '';
    const isAnyKept = barriers.some((barrier) => barrier.needed !== null && !barrier.removable);
    return [
      `${this.name} needs ${needed} of its ${plural(barriers.length, 'barrier')}.`,
      removable.length > 0 &&
        (removable.length > 1
          ? `Those at lines ${removable.join(', ')} can be removed together.`
          : `The one at line ${removable[0]} can be removed.`),
      isAnyKept && !this.isRevealed && `A test of its output would pass with its barriers removed${why}.`,
    ]
      .filter(Boolean)
      .join(' ');
  }
}
