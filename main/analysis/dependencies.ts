/** WebGPU has no barrier call: one is implied wherever a command depends on an earlier one. */
import type { Hazard } from '../../shared/model.ts';
import { between, endOf, type Range } from '../../shared/ranges.ts';
import type { Barrier } from '../trace/commands.ts';
import type { Use } from '../trace/operations.ts';
import { RangeMap } from './range-map.ts';

/** Positions of commands. Of the readers since the write only the last is kept: waiting for it waits for all. */
interface LastUse {
  readonly writer: number | null;
  readonly reader: number | null;
}

const UNUSED: LastUse = { writer: null, reader: null };
const WHOLE_TEXTURE: Range = { offset: 0, size: 1 };

function hazardsOf({ writer, reader }: LastUse, { access }: Use): [Hazard, number][] {
  const hazards: [Hazard, number][] = [];
  if (writer !== null && access !== 'write') hazards.push(['read-after-write', writer]);
  if (access === 'read') return hazards;
  if (reader !== null) hazards.push(['write-after-read', reader]);
  else if (writer !== null && access === 'write') hazards.push(['write-after-write', writer]);
  return hazards;
}

export class Dependencies {
  private readonly resources = new Map<number, RangeMap<LastUse>>();

  /** Takes a run's commands in queue order, and gives the barriers that each waits on. */
  add(position: number, uses: readonly Use[]): Barrier[] {
    // Two slots may bind the same bytes for reading.
    const distinct = uses.filter((use, i) => uses.findIndex((other) => isSame(other, use)) === i);
    const barriers = distinct.flatMap((use) => this.barriersFor(use));
    for (const { resource, range, access } of uses) {
      if (access !== 'read') continue;
      for (const segment of this.of(resource).within(range ?? WHOLE_TEXTURE)) {
        segment.state = { writer: segment.state.writer, reader: position };
      }
    }
    for (const { resource, range, access } of uses) {
      if (access !== 'read') this.of(resource).set(range ?? WHOLE_TEXTURE, { writer: position, reader: null });
    }
    return barriers;
  }

  /** The host has waited for this resource or destroyed it, so no later command can overlap an earlier one on it. */
  forget(resource: number): void {
    this.resources.delete(resource);
  }

  private of(resource: number): RangeMap<LastUse> {
    let map = this.resources.get(resource);
    if (!map) this.resources.set(resource, (map = new RangeMap(UNUSED)));
    return map;
  }

  private barriersFor(use: Use): Barrier[] {
    const { resource } = use;
    const found: { waitsOn: number; hazard: Hazard; resource: number; range: Range }[] = [];
    let previous: typeof found = [];
    for (const { offset, end, state } of this.of(resource).within(use.range ?? WHOLE_TEXTURE)) {
      previous = hazardsOf(state, use).map(([hazard, waitsOn]) => {
        const adjoining = previous.find(
          (b) => b.hazard === hazard && b.waitsOn === waitsOn && endOf(b.range) === offset,
        );
        if (adjoining) return Object.assign(adjoining, { range: between(adjoining.range.offset, end) });
        const barrier = { waitsOn, hazard, resource, range: between(offset, end) };
        found.push(barrier);
        return barrier;
      });
    }
    return use.range ? found : found.map((barrier) => ({ ...barrier, range: null }));
  }
}

function isSame(a: Use, b: Use): boolean {
  return (
    a.resource === b.resource &&
    a.access === b.access &&
    a.range?.offset === b.range?.offset &&
    a.range?.size === b.range?.size
  );
}
