/**
 * For each byte, the last command to touch it in each way, on each stage of each queue. Whatever orders that command
 * before a later one orders the earlier ones too, so they need not be kept.
 */
import { RangeMap } from '../../../shared/range-map.ts';
import { between, endOf, type Range } from '../../../shared/ranges.ts';
import { isLeaf, remembered, segmentsOf, type Rope } from '../../../shared/rope.ts';
import { bytewise, cellBytes, PAGE_BYTES, WORD_BYTES, type Cells, type Part, type Touch } from './touches.ts';

const WORD_SHIFT = Math.log2(WORD_BYTES);

/** With cells, `touch` is the latest of them. */
type Stretch = Pick<Part, 'touch' | 'cells'>;

/** Bytes that two commands both touch. */
export interface Overlap {
  readonly earlier: Touch;
  readonly later: Touch;
  readonly resource: number;
  readonly range: Range;
}

const latestBelow = remembered((node: Rope<Stretch | null>): number =>
  isLeaf(node) ? latestIn(node) : Math.max(latestIn(node.left), latestIn(node.right)),
);

function latestIn(node: Rope<Stretch | null>): number {
  return isLeaf(node) ? (node.state?.touch.position ?? -1) : latestBelow(node);
}

function touchAt({ touch, cells }: Stretch, byte: number): Touch | undefined {
  // In integers, since this runs for every word that two launches share.
  return cells ? cells[(byte & (PAGE_BYTES - 1)) >> (cells.length === PAGE_BYTES ? 0 : WORD_SHIFT)] : touch;
}

/** The most bytes that count as one in this range of these stretches. */
function grainOf({ offset, size }: Range, ...stretches: Stretch[]): number {
  const isWordwise = stretches.every(({ cells }) => !cells || cellBytes(cells) === WORD_BYTES);
  return isWordwise && offset % WORD_BYTES === 0 && size % WORD_BYTES === 0 ? WORD_BYTES : 1;
}

/** The touches of one resource that differ only in their commands and lines. */
export class Layer {
  private readonly map = new RangeMap<Stretch | null>(null);

  constructor(readonly like: Touch) {}

  add({ range, touch, cells }: Part): void {
    this.map.set(range, { touch, cells: cells && this.filled(range, cells) });
  }

  /** The position of the last command to touch any of it, or -1. */
  latest(range: Range): number {
    return latestIn(this.map.slice(range));
  }

  /** In the order of their bytes. `isSettled` passes over the commands up to a position, and may change meanwhile. */
  *overlaps(part: Part, isSettled: (position: number) => boolean): Generator<Overlap> {
    const { resource } = part;
    const matters = (node: Rope<Stretch | null>): boolean => latestIn(node) >= 0 && !isSettled(latestIn(node));
    for (const { offset, size, state } of segmentsOf(this.map.slice(part.range), part.range.offset, matters)) {
      const stretch = state as Stretch;
      const end = offset + size;
      const step = stretch.cells || part.cells ? grainOf({ offset, size }, stretch, part) : size;
      for (let byte = offset; byte < end;) {
        const start = byte;
        const earlier = touchAt(stretch, byte);
        const later = touchAt(part, byte);
        do byte += step;
        while (byte < end && touchAt(stretch, byte) === earlier && touchAt(part, byte) === later);
        if (earlier && later && !isSettled(earlier.position))
          yield { earlier, later, resource, range: between(start, byte) };
      }
    }
  }

  /** With what the layer has in the gaps. */
  private filled(range: Range, given: Cells): Cells {
    let cells = given;
    for (const segment of this.map.within(range)) {
      const { state } = segment;
      if (!state) continue;
      if (grainOf(segment, state) === 1) cells = bytewise(cells);
      const step = cellBytes(cells);
      for (let byte = segment.offset; byte < endOf(segment); byte += step)
        cells[(byte & (PAGE_BYTES - 1)) / step] ??= touchAt(state, byte);
    }
    return cells;
  }
}

export class LastTouches {
  private readonly resources = new Map<number, Layer[]>();

  layersOf(resource: number): readonly Layer[] {
    return this.resources.get(resource) ?? [];
  }

  /** Takes over the part's cells. */
  add(part: Part): Layer {
    const { resource, touch } = part;
    const layers = this.resources.get(resource) ?? [];
    this.resources.set(resource, layers);
    let layer = layers.find(({ like }) =>
      (['queue', 'stage', 'access', 'action', 'isSure'] as const).every((key) => like[key] === touch[key]),
    );
    if (!layer) layers.push((layer = new Layer(touch)));
    layer.add(part);
    return layer;
  }

  release(resource: number): void {
    this.resources.delete(resource);
  }
}
