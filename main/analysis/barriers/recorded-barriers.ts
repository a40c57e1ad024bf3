/** Which of a program's own barriers the bytes that its commands really touch depend on. */
import type { RecordedBarriers } from '../../../shared/barriers.ts';
import { between, endOf } from '../../../shared/ranges.ts';
import { firstPassing } from '../../../shared/sorted.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { findSite } from '../../trace/objects.ts';
import type { Command, RecordedBarrier } from '../../trace/operations.ts';
import type { Dependency, Stage } from '../../trace/synchronization.ts';
import { capitalized } from '../findings/kernel/examined.ts';
import { dependencyFor } from '../ordering/conflicts.ts';
import { describeOverlap } from '../ordering/describe.ts';
import { LastTouches, type Layer, type Overlap } from '../ordering/last-touches.ts';
import { HOST, Links, type Link } from '../ordering/links.ts';
import { Ordering, type Witness } from '../ordering/ordering.ts';
import { asLater, declaredParts, type Part } from '../ordering/touches.ts';

/** What replay is to make of a row's barriers: leave them out, or narrow them to this. */
export interface BarrierAdvice {
  readonly positions: readonly number[];
  readonly narrowed: Dependency | null;
}

/** The barriers of one call site that name the same stages and accesses. */
interface Site {
  /** One of each kind of pair that relies on its kept barriers. */
  readonly pairs: Map<string, Overlap>;
  /** A pair relies on one as a link in a chain, or is not known for sure. */
  isOpen: boolean;
}

/** One call, which runs as often as its commands are submitted. */
interface Encoded {
  readonly first: Command<RecordedBarrier>;
  readonly site: Site;
  readonly nextLaunch: number;
  readonly positions: number[];
  /** Until it is kept. */
  readonly links: Link[];
  isKept: boolean;
  /** Why it is needed, or else why it may be. */
  need?: Overlap;
  doubt?: Overlap | string;
}

const MEANT_FOR_HAZARD = 'It lies between two commands that it fails to order; `check` names them.';

const stagesOf = (dependencies: readonly Dependency[], side: 'source' | 'destination'): Stage[] =>
  dependencies.flatMap((dependency) => dependency[side].stages);

/** The older form of a barrier has one name for both of the transfer stages. */
function isWider(dependencies: readonly Dependency[], enough: Dependency): boolean {
  const coarse = (stage: Stage): Stage => (stage === 'clear' ? 'copy' : stage);
  return (['source', 'destination'] as const).some((side) =>
    stagesOf(dependencies, side).some((stage) => !enough[side].stages.map(coarse).includes(coarse(stage))),
  );
}

export class RecordedBarrierJudge {
  readonly links: Links;
  /** With every barrier, with those that are not removable, and with none. */
  private readonly all = new Ordering();
  private readonly kept = new Ordering();
  private readonly bare = new Ordering();
  private readonly touches = new LastTouches();
  private readonly encoded = new Map<number, Encoded>();
  private readonly sites = new Map<string, Site>();
  /** By queue. */
  private readonly latest = new Map<number, Encoded>();
  private launches = 0;
  private draws = false;

  constructor(
    private readonly catalog: Catalog,
    run: number,
  ) {
    this.links = new Links(catalog, run);
  }

  /** Takes the commands that ran, in order. `observed` is what a launch touched, if it was run. */
  add(command: Command, observed?: readonly Part[]): void {
    const { operation, launch } = command;
    const queue = this.links.queueOf(command);
    const links = this.links.of(command);
    for (const link of links) this.all.add(link);
    if (operation.kind === 'barrier') this.addBarrier(command as Command<RecordedBarrier>, queue, links);
    else for (const link of links) for (const ordering of [this.kept, this.bare]) ordering.add(link);
    if (launch !== null) this.launches = launch + 1;
    this.draws ||= operation.kind === 'render';

    // Values that happen to be equal, and atomics, count too: without the barrier their order would be open.
    const parts = observed ?? declaredParts(this.catalog, command, queue);
    for (const part of parts)
      for (const layer of this.touches.layersOf(part.resource))
        if (part.touch.action !== 'read' || layer.like.action !== 'read') this.judgeAgainst(part, layer);
    if (queue !== HOST) for (const part of parts) this.touches.add(part);
  }

  release(resource: number): void {
    this.touches.release(resource);
  }

  /** In the order of their first barriers. */
  report(isComplete: boolean): { row: RecordedBarriers; advice: BarrierAdvice | null }[] {
    const groups = new Map<Site, Map<string, Encoded[]>>();
    for (const barrier of this.encoded.values()) {
      barrier.doubt ??= this.unfollowed(barrier, isComplete);
      const rows = groups.get(barrier.site) ?? new Map<string, Encoded[]>();
      const key = barrier.need ? 'needed' : barrier.doubt ? 'unknown' : barrier.isKept ? 'kept' : 'removable';
      groups.set(barrier.site, rows);
      if (!rows.get(key)?.push(barrier)) rows.set(key, [barrier]);
    }
    return [...groups.values()].flatMap((rows) => Array.from(rows.values(), (alike) => this.rowOf(alike, isComplete)));
  }

  private addBarrier(command: Command<RecordedBarrier>, queue: number, links: readonly Link[]): void {
    let barrier = this.encoded.get(command.call);
    if (!barrier) {
      const scopes = command.operation.dependencies.map(({ source, destination }) =>
        JSON.stringify([source, destination]),
      );
      const key = [command.site, ...new Set(scopes.sort())].join();
      const site = this.sites.get(key) ?? { pairs: new Map(), isOpen: false };
      this.sites.set(key, site);
      barrier = { first: command, site, nextLaunch: this.launches, positions: [], links: [], isKept: false };
      this.encoded.set(command.call, barrier);
    }
    barrier.positions.push(command.position);
    barrier.links.push(...links);
    if (barrier.isKept) this.keep(barrier);
    this.latest.set(queue, barrier);
  }

  private keep(barrier: Encoded): void {
    barrier.isKept = true;
    for (const link of barrier.links.splice(0)) this.kept.add(link);
  }

  /** Between two limits of barriers all bytes fare alike, and what orders the latest command there orders the others. */
  private judgeAgainst(part: Part, layer: Layer): void {
    for (let start = part.range.offset; start < endOf(part.range);) {
      const range = between(start, Math.min(endOf(part.range), this.all.nextLimit(part.resource, start)));
      const newest = layer.latest(range);
      const piece = { ...part, range };
      let [latest] = layer.overlaps(piece, (position) => position < newest);
      // The newest may lie in the gaps of a part that has cells.
      if (!latest)
        for (const overlap of layer.overlaps(piece, (position) => position <= (latest?.earlier.position ?? -1)))
          latest = overlap;
      if (latest) this.judge(latest);
      start = endOf(range);
    }
  }

  private judge(pair: Overlap): void {
    const { earlier, later, resource, range } = pair;
    const find = (ordering: Ordering, position: number, without?: number): Witness | undefined =>
      ordering.witness({ ...earlier, position }, asLater(later), resource, range.offset, without);
    if (find(this.bare, earlier.position)) return;
    let { position } = earlier;
    let isSure = earlier.isSure && later.isSure;

    if (!find(this.kept, position)) {
      // Keeping the latest barriers that will do serves the most pairs still to come.
      const lastOrdered = firstPassing(0, later.position, (start) => !find(this.all, start)) - 1;
      if (lastOrdered < position) {
        if (later.queue === HOST) return;
        const nearest = this.latest.get(later.queue);
        if (isSure && nearest && (nearest.positions.at(-1) as number) > position) nearest.doubt ??= MEANT_FOR_HAZARD;
        // It hides the commands before it, which may rely on a barrier.
        if (lastOrdered < 0 || find(this.bare, lastOrdered)) return;
        [position, isSure] = [lastOrdered, false];
      }
      for (const call of find(this.all, lastOrdered)?.barriers ?? []) this.keep(this.encoded.get(call) as Encoded);
    }

    const { barriers, links } = find(this.kept, position) as Witness;
    for (const call of barriers) {
      const barrier = this.encoded.get(call) as Encoded;
      barrier.site.isOpen ||= links > 1 || !isSure;
      barrier.site.pairs.set([earlier.stage, earlier.access, later.stage, later.access, later.action].join(), pair);
      if (barrier.need || find(this.all, position, call)) continue;
      if (isSure) barrier.need = pair;
      else barrier.doubt ??= pair;
    }
  }

  /** What it may do that no touch shows. */
  private unfollowed({ first }: Encoded, isComplete: boolean): string | undefined {
    const { dependencies } = first.operation;
    if (dependencies.some(({ limit }) => limit?.range === null))
      return 'It names a texture, whose layout it may change.';
    const stages = [...stagesOf(dependencies, 'source'), ...stagesOf(dependencies, 'destination')];
    if (this.draws && stages.includes('graphics')) return 'It may order drawing, which is not followed.';
    return isComplete ? undefined : 'The recording is incomplete, and what it lacks may need it.';
  }

  private rowOf(
    alike: readonly Encoded[],
    isComplete: boolean,
  ): { row: RecordedBarriers; advice: BarrierAdvice | null } {
    const { catalog } = this;
    const { first, site, nextLaunch, need, doubt, isKept } = alike[0] as Encoded;
    const { dependencies } = first.operation;
    const needed = need ? true : doubt ? null : false;
    const removable = needed === null ? null : !isKept;
    const isFollowed = !site.isOpen && alike.every((barrier) => !this.unfollowed(barrier, isComplete));
    const enough = isKept && needed !== null && isFollowed ? dependencyFor([...site.pairs.values()]) : null;
    const tooWide = removable ? false : enough && isWider(dependencies, enough);
    const positions = alike.flatMap((barrier) => barrier.positions);
    const why = need ?? doubt;
    const reason =
      typeof why === 'object'
        ? `${capitalized(describeOverlap(catalog, why))}${need ? '' : '; the bytes were not followed'}.`
        : (why ??
          (isKept
            ? 'Another would do in its place, but not both can go.'
            : 'All that it orders is ordered without it, or shares no byte.'));
    const scopes = new Map(
      dependencies.map(({ source, destination }) => [JSON.stringify([source, destination]), { source, destination }]),
    );
    return {
      row: {
        site: findSite(catalog.trace, first.site),
        dependencies: [...scopes.values()],
        count: positions.length,
        position: first.position,
        launch: this.launches > 0 ? Math.min(nextLaunch, this.launches - 1) : null,
        needed,
        removable,
        tooWide,
        enough: tooWide ? enough : null,
        cost: null,
        reason,
      },
      advice: removable || tooWide ? { positions, narrowed: removable ? null : enough } : null,
    };
  }
}
