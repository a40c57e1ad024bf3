/** Slots of one launch that are bound to the same memory. */
import { intersect, type Range } from '../../shared/ranges.ts';
import type { Catalog } from './catalog.ts';
import type { Binding } from './operations.ts';
import { boundView } from './textures.ts';

export interface SlotPair<Slot = Binding> {
  readonly first: Slot;
  readonly second: Slot;
  /** Null for ranges that are apart, and for a texture. */
  readonly shared: Range | null;
}

export function sharedBytes(a: Binding | undefined, b: Binding | undefined): Range | null {
  return a?.range && b?.range && a.resource === b.resource ? intersect(a.range, b.range) : null;
}

/** The pairs of slots that hold one resource, which the layout lets at least one of them write. */
export function writablePairs<Slot extends Binding>(slots: readonly Slot[]): SlotPair<Slot>[] {
  return slots.flatMap((first, i) =>
    slots
      .slice(i + 1)
      .filter(({ resource, access }) => resource === first.resource && (access !== 'read' || first.access !== 'read'))
      .map((second) => ({ first, second, shared: sharedBytes(first, second) })),
  );
}

function viewsOverlap(catalog: Catalog, { first, second }: SlotPair): boolean {
  const extents = (slot: Binding): [mips: Range, layers: Range] => {
    const view = boundView(catalog, slot);
    const layers = view.arrayLayerCount ?? (view.dimension === '2d' ? 1 : Infinity);
    return [
      { offset: view.baseMipLevel ?? 0, size: view.mipLevelCount ?? Infinity },
      { offset: view.baseArrayLayer ?? 0, size: layers },
    ];
  };
  const [[mips, layers], [otherMips, otherLayers]] = [extents(first), extents(second)];
  return intersect(mips, otherMips) !== null && intersect(layers, otherLayers) !== null;
}

/** Of those, the ones with bytes or texels in common. */
export function overlappingPairs(catalog: Catalog, slots: readonly Binding[]): SlotPair[] {
  return writablePairs(slots).filter((pair) => pair.shared || (!pair.first.range && viewsOverlap(catalog, pair)));
}
