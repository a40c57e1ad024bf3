/** Finds the pairs of accesses whose outcome depends on an order that nothing gives them. */
import type { Hazard } from '../../../shared/model.ts';
import { between, endOf } from '../../../shared/ranges.ts';
import { MEMORY_ACCESSES, STAGES, type Dependency, type SyncScope } from '../../trace/synchronization.ts';
import { LastTouches, type Layer, type Overlap } from './last-touches.ts';
import { dependencyLink, fullLink, HOST, type Link } from './links.ts';
import { isWrite, Ordering, type Access } from './ordering.ts';
import { asLater, type Action, type Part } from './touches.ts';

/** By the earlier action. Storing what is there already matters only where something else changes it. */
const CONFLICTS: Readonly<Record<Action, readonly Action[]>> = {
  read: ['write', 'update'],
  write: ['read', 'write', 'update'],
  rewrite: ['write', 'update'],
  update: ['read', 'write', 'rewrite'],
};

export function hazardOf({ earlier, later }: Pick<Overlap, 'earlier' | 'later'>): Hazard {
  if (earlier.action === 'read') return 'write-after-read';
  return later.action === 'read' || later.action === 'update' ? 'read-after-write' : 'write-after-write';
}

function scopeOf(stages: readonly Access[], accesses: readonly Access[]): SyncScope {
  return {
    stages: STAGES.filter((stage) => stages.some((each) => each.stage === stage)),
    accesses: MEMORY_ACCESSES.filter((access) => accesses.some((each) => each.access === access)),
  };
}

/** The least that a barrier between them has to name, as such barriers are usually written. */
export function dependencyFor(pairs: readonly Pick<Overlap, 'earlier' | 'later'>[]): Dependency {
  const written = pairs.filter(({ earlier }) => isWrite(earlier.access));
  const earlierOf = (some: typeof pairs): Access[] => some.map(({ earlier }) => earlier);
  const laterOf = (some: typeof pairs): Access[] => some.flatMap(({ later }) => [later, asLater(later)]);
  return {
    source: scopeOf(earlierOf(pairs), earlierOf(written)),
    destination: scopeOf(laterOf(pairs), laterOf(written)),
  };
}

/** Takes a run's links and parts in order. */
export class Conflicts {
  private readonly ordering = new Ordering();
  private readonly touches = new LastTouches();

  link(link: Link): void {
    this.ordering.add(link);
  }

  /** Takes one command's parts, and gives an example of each way in which they conflict. `narrow` may dismiss one. */
  add(parts: readonly Part[], narrow: (conflict: Overlap) => Overlap | undefined): Overlap[] {
    const found: (Overlap & { readonly layer: Layer })[] = [];
    for (const part of parts) {
      const { action, access, isSure } = part.touch;
      for (const layer of this.touches.layersOf(part.resource)) {
        if (!CONFLICTS[layer.like.action].includes(action)) continue;
        const isKnown = ({ later, layer: other }: (typeof found)[number]): boolean =>
          other === layer && later.action === action && later.access === access && later.isSure === isSure;
        const conflict = found.some(isKnown) ? undefined : this.firstConflict(part, layer, narrow);
        if (conflict) found.push({ ...conflict, layer });
      }
    }
    for (const part of parts) if (part.touch.queue !== HOST) this.touches.add(part);
    return found;
  }

  /** Goes on as if one command's conflicts had been mended just before it, so that their cause is not reported again. */
  mend(conflicts: readonly Overlap[]): void {
    for (const conflict of conflicts) {
      const { earlier, later } = conflict;
      const position = later.position - 0.25;
      if (earlier.queue !== later.queue) this.link(fullLink(earlier.queue, later.queue, position));
      else this.link(dependencyLink(later.queue, position, dependencyFor([conflict])));
    }
  }

  release(resource: number): void {
    this.touches.release(resource);
  }

  private firstConflict(
    part: Part,
    layer: Layer,
    narrow: (conflict: Overlap) => Overlap | undefined,
  ): Overlap | undefined {
    const { ordering } = this;
    const { resource } = part;
    const later = asLater(part.touch);
    let [ordered, unordered] = [-1, Infinity];
    const isSettled = (position: number): boolean => {
      if (position <= ordered || position >= unordered) return position <= ordered;
      if (ordering.firstGap({ ...layer.like, position }, later, resource, part.range) === undefined) ordered = position;
      else unordered = position;
      return position <= ordered;
    };
    for (const overlap of layer.overlaps(part, isSettled)) {
      const end = endOf(overlap.range);
      for (let from = overlap.range.offset; from < end;) {
        const gap = ordering.firstGap(overlap.earlier, later, resource, between(from, end));
        if (gap === undefined) break;
        from = Math.min(end, ordering.nextLimit(resource, gap));
        const conflict = narrow({ ...overlap, range: between(gap, from) });
        if (conflict) return conflict;
      }
    }
    return undefined;
  }
}
