/**
 * Whether links order one access before another, by the rules of Vulkan's memory model. A write after a read needs only
 * to run later. A write after a write needs the first made available, and a read needs it made visible as well.
 *
 * Links that differ only in their positions form a route, and of a route only the next link matters. So an answer
 * costs a few binary searches, however many commands lie between the two.
 */
import { EVERY_BYTE } from '../../../shared/range-map.ts';
import { endOf, type Range } from '../../../shared/ranges.ts';
import { firstIndex } from '../../../shared/sorted.ts';
import type { MemoryAccess, Stage } from '../../trace/synchronization.ts';
import { accessBit, HOST, NO_MEMORY, stageBit, type Link, type ScopeBits } from './links.ts';

export interface Access {
  readonly queue: number;
  readonly stage: Stage;
  readonly access: MemoryAccess;
  readonly position: number;
}

/** A chain of links that orders two accesses. */
export interface Witness {
  readonly links: number;
  /** The calls of the barriers among them. */
  readonly barriers: readonly number[];
  /** It holds up to this byte. */
  readonly end: number;
}

type Stop = Pick<Link, 'since' | 'position' | 'barrier'>;

interface Route {
  readonly link: Link;
  readonly range: Range;
  /** Sorted by `since` and by `position` alike. */
  readonly stops: Stop[];
}

/** The stages of a queue that come after the earlier access from a position on, and what has become of its write there. */
interface Reach extends Witness {
  readonly queue: number;
  readonly stages: number;
  readonly position: number;
  readonly progress: number;
}

const [DONE, AVAILABLE, VISIBLE] = [0, 1, 2];

export const isWrite = (access: MemoryAccess): boolean => access.endsWith('-write');

function covers([stages, accesses]: ScopeBits, { stage, access }: Access): boolean {
  return (stages & stageBit(stage)) !== 0 && (accesses & accessBit(access)) !== 0;
}

function addStop(routes: Route[], link: Link, range: Range): Route | undefined {
  const stop = { since: link.since, position: link.position, barrier: link.barrier };
  for (const { stops } of routes) {
    const index = firstIndex(stops, ({ position }) => position > stop.position);
    const isSurpassed = (stops[index - 1]?.since ?? -1) > stop.since;
    // Only a barrier is ever left out, so only behind one can a weaker link matter.
    if (isSurpassed && stop.barrier === null) return undefined;
    if (!isSurpassed && stop.since <= (stops[index]?.since ?? Infinity)) return void stops.splice(index, 0, stop);
  }
  routes.push({ link, range, stops: [stop] });
  return routes.at(-1);
}

/** One resource's routes, filed by the power of two above their size and by where they start. */
class LimitedRoutes {
  private readonly grids = new Map<number, Map<number, Route[]>>();
  /** Where they start and end, sorted. */
  private readonly edges: number[] = [];

  edgeAfter(byte: number): number {
    return this.edges[firstIndex(this.edges, (edge) => edge > byte)] ?? Infinity;
  }

  add(route: Route): void {
    for (const byte of [route.range.offset, endOf(route.range)]) {
      const index = firstIndex(this.edges, (edge) => edge >= byte);
      if (this.edges[index] !== byte) this.edges.splice(index, 0, byte);
    }
    const width = 2 ** Math.ceil(Math.log2(Math.max(1, route.range.size)));
    const grid = this.grids.get(width) ?? new Map<number, Route[]>();
    const cell = Math.floor(route.range.offset / width);
    this.grids.set(width, grid.set(cell, [...(grid.get(cell) ?? []), route]));
  }

  covering(byte: number): Route[] {
    const found: Route[] = [];
    for (const [width, grid] of this.grids) {
      const cell = Math.floor(byte / width);
      for (const route of [...(grid.get(cell - 1) ?? []), ...(grid.get(cell) ?? [])])
        if (route.range.offset <= byte && byte < endOf(route.range)) found.push(route);
    }
    return found;
  }
}

export class Ordering {
  private readonly alike = new Map<string, Route[]>();
  private readonly unlimited: Route[] = [];
  private readonly limited = new Map<number, LimitedRoutes>();

  add(link: Link): void {
    const { from, to, waitsFor, holdsBack, flushes, shows, isFull, limit } = link;
    // A limit is on memory alone: all the work of its stages is ordered.
    if (limit) this.add({ ...link, limit: undefined, flushes: NO_MEMORY, shows: NO_MEMORY });
    const range = limit?.range ?? EVERY_BYTE;
    const key = [
      from,
      to,
      waitsFor,
      holdsBack,
      flushes,
      shows,
      isFull,
      limit?.resource,
      range.offset,
      range.size,
    ].join();
    const routes = this.alike.get(key) ?? [];
    this.alike.set(key, routes);
    const route = addStop(routes, link, range);
    if (!route) return;
    if (!limit) return void this.unlimited.push(route);
    const limited = this.limited.get(limit.resource) ?? new LimitedRoutes();
    this.limited.set(limit.resource, limited);
    limited.add(route);
  }

  /** Up to there, every answer is the same as for this byte. */
  nextLimit(resource: number, byte: number): number {
    return this.limited.get(resource)?.edgeAfter(byte) ?? Infinity;
  }

  /** The first byte of the range at which they are not ordered. */
  firstGap(earlier: Access, later: Access, resource: number, range: Range): number | undefined {
    for (let byte = range.offset; byte < endOf(range);) {
      const witness = this.witness(earlier, later, resource, byte);
      if (!witness) return byte;
      byte = witness.end;
    }
    return undefined;
  }

  /** One of the shortest, `without` the barriers of that call. */
  witness(earlier: Access, later: Access, resource: number, byte: number, without?: number): Witness | undefined {
    const needed = !isWrite(earlier.access) ? DONE : isWrite(later.access) ? AVAILABLE : VISIBLE;
    const limited = needed === DONE ? undefined : this.limited.get(resource);
    const routes = limited ? [...this.unlimited, ...limited.covering(byte)] : this.unlimited;
    // A wait does not show a write to the host. Only a barrier does, on any queue.
    const isHostRead = later.access === 'host-read';
    const isEnough = ({ queue, stages, progress }: Reach): boolean =>
      progress >= needed &&
      (isHostRead || queue === HOST || (queue === later.queue && (stages & stageBit(later.stage)) !== 0));

    const { queue, position } = earlier;
    const start = { queue, position, stages: stageBit(earlier.stage), progress: DONE };
    const reached: Reach[] = [{ ...start, links: 0, barriers: [], end: Infinity }];
    for (const from of reached) {
      for (const { link, range, stops } of routes) {
        if (link.from !== from.queue || (link.waitsFor & from.stages) === 0) continue;
        let index = firstIndex(stops, ({ since }) => since > from.position);
        while (without !== undefined && stops[index]?.barrier === without) index++;
        const stop = stops[index];
        if (!stop || stop.position >= later.position) continue;

        let { progress } = from;
        const isInScope = link.from === queue && (link.waitsFor & start.stages) !== 0;
        if (link.isFull || (isInScope && covers(link.flushes, earlier))) progress = Math.max(progress, AVAILABLE);
        const isShown = isHostRead
          ? covers(link.shows, later)
          : link.isFull || (link.to === later.queue && covers(link.shows, later));
        if (progress === AVAILABLE && isShown) progress = VISIBLE;
        const next: Reach = {
          queue: link.to,
          position: stop.position,
          stages: link.holdsBack,
          progress,
          links: from.links + 1,
          barriers: stop.barrier === null ? from.barriers : [...from.barriers, stop.barrier],
          end: Math.min(from.end, endOf(range)),
        };
        if (isEnough(next)) return next;
        if (!reached.some((other) => isAsGood(other, next))) reached.push(next);
      }
    }
    return undefined;
  }
}

function isAsGood(a: Reach, b: Reach): boolean {
  return a.queue === b.queue && a.position <= b.position && a.progress >= b.progress && (b.stages & ~a.stages) === 0;
}
