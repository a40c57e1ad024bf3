import { endOf, type Range } from './ranges.ts';
import { isLeaf, joined, leaf, segmentsOf, sliced, type Rope, type Segment } from './rope.ts';

/** Holds any buffer. */
export const EVERY_BYTE: Range = { offset: 0, size: 2 ** 52 };

/** A value for every byte of a buffer, held as runs of bytes. */
export class RangeMap<State> {
  private rope: Rope<State>;

  constructor(initial: State) {
    this.rope = leaf(initial, 0, EVERY_BYTE.size);
  }

  /** The range as it is now, whatever is set later. */
  slice(range: Range): Rope<State> {
    return sliced(this.rope, range.offset, endOf(range));
  }

  /** The segments that make up exactly this range. */
  within(range: Range): Segment<State>[] {
    return [...segmentsOf(this.slice(range), range.offset)];
  }

  /** Joins it with neighbours of the same state. */
  set(range: Range, state: State): void {
    if (range.size <= 0) return;
    const isAlike = (other: Segment<State>): boolean => other.state === state && other.origin === other.offset;
    const first = this.at(range.offset);
    if (isAlike(first) && endOf(first) >= endOf(range)) return;
    const [before, after] = [this.at(range.offset - 1), this.at(endOf(range))];
    const start = isAlike(before) ? before.offset : range.offset;
    const end = isAlike(after) ? endOf(after) : endOf(range);
    this.paste(start, leaf(state, start, end - start));
  }

  /** Takes a slice, of this map or another. */
  paste(offset: number, part: Rope<State>): void {
    if (part.size <= 0) return;
    const { rope } = this;
    const end = offset + part.size;
    const front = offset > 0 ? joined(sliced(rope, 0, offset), part) : part;
    this.rope = end < rope.size ? joined(front, sliced(rope, end, rope.size)) : front;
  }

  /** The first or the last segment, for a byte outside the map. */
  private at(byte: number): Segment<State> {
    let [node, offset] = [this.rope, 0];
    while (!isLeaf(node)) {
      const middle = offset + node.left.size;
      if (byte < middle) node = node.left;
      else [node, offset] = [node.right, middle];
    }
    return { offset, size: node.size, state: node.state, origin: node.origin };
  }
}
