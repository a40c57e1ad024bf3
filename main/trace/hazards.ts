/** Where a command depends on an earlier one. Under an API without barrier calls, a barrier is implied there. */
import type { Hazard } from '../../shared/model.ts';
import { RangeMap } from '../../shared/range-map.ts';
import { endOf, type Range } from '../../shared/ranges.ts';
import type { ImpliedBarrier } from './commands.ts';
import type { Use } from './operations.ts';

/** Positions of commands. Of the readers since the write only the last is kept: waiting for it waits for all. */
interface LastUse {
  readonly writers: RangeMap<number | null>;
  readonly readers: RangeMap<number | null>;
}

const WHOLE_TEXTURE: Range = { offset: 0, size: 1 };
/** A read of more pieces than this leaves out the writes that an earlier read has waited for. */
const MOST_REPEATED = 16;

function hazardsOf(writer: number | null, reader: number | null, { access }: Use): [Hazard, number][] {
  const hazards: [Hazard, number][] = [];
  if (writer !== null && access !== 'write') hazards.push(['read-after-write', writer]);
  if (access === 'read') return hazards;
  if (reader !== null) hazards.push(['write-after-read', reader]);
  else if (writer !== null && access === 'write') hazards.push(['write-after-write', writer]);
  return hazards;
}

export class Dependencies {
  private readonly resources = new Map<number, LastUse>();

  /** Takes a run's commands in queue order, and gives the barriers that each waits on. */
  add(position: number, uses: readonly Use[]): ImpliedBarrier[] {
    // Two slots may bind the same bytes for reading.
    const distinct = new Map(uses.map((use) => [keyOf(use), use]));
    const barriers = [...distinct.values()].flatMap((use) => this.barriersFor(use));
    for (const { resource, range, access } of uses) {
      if (access === 'read') this.of(resource).readers.set(range ?? WHOLE_TEXTURE, position);
    }
    for (const { resource, range, access } of uses) {
      if (access === 'read') continue;
      this.of(resource).writers.set(range ?? WHOLE_TEXTURE, position);
      this.of(resource).readers.set(range ?? WHOLE_TEXTURE, null);
    }
    return barriers;
  }

  /** The host has waited for this resource or destroyed it, so no later command can overlap an earlier one on it. */
  forget(resource: number): void {
    this.resources.delete(resource);
  }

  private of(resource: number): LastUse {
    let last = this.resources.get(resource);
    if (!last) {
      last = { writers: new RangeMap<number | null>(null), readers: new RangeMap<number | null>(null) };
      this.resources.set(resource, last);
    }
    return last;
  }

  private barriersFor(use: Use): ImpliedBarrier[] {
    const { resource } = use;
    const { writers, readers } = this.of(resource);
    const range = use.range ?? WHOLE_TEXTURE;
    const skipsRead = use.access === 'read' && writers.slice(range).leaves > MOST_REPEATED;
    const found: { waitsOn: number; hazard: Hazard; resource: number; range: Range }[] = [];
    let previous: typeof found = [];
    for (const read of readers.within(range)) {
      if (skipsRead && read.state !== null) continue;
      for (const { offset, size, state: writer } of writers.within(read)) {
        previous = hazardsOf(writer, read.state, use).map(([hazard, waitsOn]) => {
          const adjoining = previous.find(
            (b) => b.hazard === hazard && b.waitsOn === waitsOn && endOf(b.range) === offset,
          );
          if (adjoining)
            return Object.assign(adjoining, { range: { ...adjoining.range, size: adjoining.range.size + size } });
          const barrier = { waitsOn, hazard, resource, range: { offset, size } };
          found.push(barrier);
          return barrier;
        });
      }
    }
    return use.range ? found : found.map((barrier) => ({ ...barrier, range: null }));
  }
}

function keyOf({ resource, access, range }: Use): string {
  return `${resource} ${access} ${range?.offset} ${range?.size}`;
}
