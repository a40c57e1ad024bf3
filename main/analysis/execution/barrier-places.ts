/**
 * Where barriers would end a workgroup's races. A barrier can go before a statement that all threads run equally often,
 * and it orders two accesses if their threads had by then run that statement a different number of times.
 */
import type { Observer, SourceStep } from '../../simulator/flavour.ts';
import { KernelFault } from '../../simulator/launch-run.ts';
import type { SharedSpace } from '../../ir/ir.ts';
import { everyInstruction, sitesOf, type Barrier, type AccessSite } from '../../ir/lowered/program.ts';
import type { Span } from '../../ir/source.ts';
import { spaceOf, type Race } from './race-detector.ts';
import type { Trial } from './trial.ts';

/** Enough to see two accesses meet both within an iteration and across two. */
const MOST_MOMENTS = 4;

export interface BarrierPlace {
  /** The statement that it goes before. */
  readonly before: Span;
  /** How many calls lead there. */
  readonly depth: number;
  /** One that it ends, and the access there that it has to follow. */
  readonly race: Race;
  readonly after: AccessSite;
  /** That access is in the loop's previous iteration. */
  readonly wraps: boolean;
}

export interface BarrierPlan {
  readonly places: readonly BarrierPlace[];
  /** No statement that all threads run comes between their accesses. */
  readonly inseparable: readonly Race[];
}

/** How often one thread had started each statement. */
type Moment = Int32Array;

class Timeline implements Observer {
  /** By thread. */
  counts: Moment[] = [];
  /** When each of the two accesses was made, in the first phase that has both. */
  readonly moments: ReadonlyMap<Race, readonly [Moment[], Moment[]]>;
  private open: readonly Race[];

  constructor(
    races: readonly Race[],
    private readonly space: SharedSpace,
  ) {
    this.open = races;
    this.moments = new Map(races.map((race) => [race, [[], []]]));
  }

  wantsValues(step: number, thread: number): boolean {
    ((this.counts[thread] as Moment)[step] as number)++;
    return false;
  }

  access(site: number, thread: number, _cell: number, offset: number): void {
    for (const race of this.open) {
      const side = race.accesses.findIndex((it) => it.site.id === site && it.thread === thread && it.offset === offset);
      const moments = this.moments.get(race)?.[side];
      if (moments && moments.length < MOST_MOMENTS) moments.push((this.counts[thread] as Moment).slice());
    }
  }

  barrier({ orders }: Barrier): void {
    if (!orders.includes(this.space)) return;
    this.open = this.open.filter((race) => this.moments.get(race)?.some(({ length }) => length === 0));
    for (const race of this.open) for (const moments of this.moments.get(race) ?? []) moments.length = 0;
  }
}

/** `races` are of one region, in one workgroup. */
export function planBarriers(trial: Trial, races: readonly [Race, ...Race[]]): BarrierPlan {
  const [{ region, accesses }] = races;
  const timeline = new Timeline(races, spaceOf(races[0]));
  const flavour = { observed: Array.from(region.members.keys(), ({ id }) => id), observesSteps: true };
  const run = trial.start({ firstWorkgroup: accesses[0].workgroup, observer: timeline, flavour });
  const { steps } = run.compiled;
  timeline.counts = Array.from({ length: run.size }, () => new Int32Array(steps.length));
  try {
    run.step();
  } catch (error) {
    if (!(error instanceof KernelFault)) throw error;
  }

  const order = new Map<SourceStep | AccessSite, number>();
  for (const instruction of everyInstruction(trial.program.body)) {
    if (instruction.op === 'step') order.set(instruction, order.size);
    else for (const site of sitesOf(trial.program, instruction)) order.set(site, order.size);
  }
  const positionOf = (item: SourceStep | AccessSite): number => order.get(item) ?? 0;
  const uniform = steps
    .map((step, id) => ({ step, id, times: timeline.counts[0]?.[id] ?? 0 }))
    .filter(({ id, times }) => timeline.counts.every((counts) => counts[id] === times));

  const places = new Map<number, BarrierPlace>();
  const inseparable = new Set<Race>();
  /** For each two accesses, the statements that would part them. */
  const choices: number[][] = [];
  const separate = (race: Race, a: Moment, b: Moment): void => {
    const between = uniform.filter(({ id }) => a[id] !== b[id]);
    const [any] = between;
    if (!any) return void inseparable.add(race);
    choices.push(between.map(({ id }) => id));
    if (between.some(({ id }) => places.has(id))) return;
    const [first, second] = race.accesses;
    const [early, late] = (a[any.id] as number) < (b[any.id] as number) ? [first, second] : [second, first];
    const distance = (step: SourceStep): number => (positionOf(late.site) - positionOf(step) + order.size) % order.size;
    // The one that runs least often, outside helpers, and closest before the later access.
    const [{ id, step } = any] = between.toSorted(
      (x, y) => x.times - y.times || x.step.depth - y.step.depth || distance(x.step) - distance(y.step),
    );
    places.set(id, {
      before: step.span,
      depth: step.depth,
      race,
      after: early.site,
      wraps: positionOf(step) < positionOf(early.site),
    });
  };
  for (const [race, [firsts, seconds]] of timeline.moments) {
    for (const a of firsts) for (const b of seconds) separate(race, a, b);
  }
  // One in an inner loop makes one in the loop around it needless.
  for (const id of places.keys())
    if (choices.every((ids) => ids.some((other) => other !== id && places.has(other)))) places.delete(id);
  return {
    places: [...places.values()].sort((a, b) => a.before.start - b.before.start),
    inseparable: [...inseparable],
  };
}
