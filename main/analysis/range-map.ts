import { endOf, type Range } from '../../shared/ranges.ts';

export interface Segment<State> {
  readonly offset: number;
  end: number;
  state: State;
}

/** A value for every byte of a buffer, held as runs of bytes. */
export class RangeMap<State> {
  private readonly segments: Segment<State>[];

  constructor(initial: State) {
    this.segments = [{ offset: 0, end: Infinity, state: initial }];
  }

  /** The segments that make up exactly this range. Their states may be replaced. */
  within(range: Range): Segment<State>[] {
    const first = this.cut(range.offset);
    return this.segments.slice(first, this.cut(endOf(range)));
  }

  set(range: Range, state: State): void {
    if (range.size <= 0) return;
    const first = this.cut(range.offset);
    this.segments.splice(first, this.cut(endOf(range)) - first, { offset: range.offset, end: endOf(range), state });
  }

  /** The index of the segment that starts at `offset`, made by splitting one if need be. */
  private cut(offset: number): number {
    const { segments } = this;
    let low = 0;
    for (let high = segments.length - 1; low < high;) {
      const middle = (low + high) >> 1;
      if ((segments[middle] as Segment<State>).end <= offset) low = middle + 1;
      else high = middle;
    }
    const segment = segments[low] as Segment<State>;
    if (segment.offset >= offset) return low;
    segments.splice(low + 1, 0, { offset, end: segment.end, state: segment.state });
    segment.end = offset;
    return low + 1;
  }
}
