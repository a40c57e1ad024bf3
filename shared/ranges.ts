/** Contents are cut at multiples of this within their buffer, so that unchanged parts hash alike. */
export const CHUNK_BYTES = 64 * 1024;

export interface Range {
  readonly offset: number;
  readonly size: number;
}

export function endOf({ offset, size }: Range): number {
  return offset + size;
}

export function between(offset: number, end: number): Range {
  return { offset, size: end - offset };
}

export function intersect(a: Range, b: Range): Range | null {
  const shared = between(Math.max(a.offset, b.offset), Math.min(endOf(a), endOf(b)));
  return shared.size > 0 ? shared : null;
}

/** What is left of `whole`: no, one or two ranges. */
export function subtract(whole: Range, hole: Range): Range[] {
  if (!intersect(whole, hole)) return [whole];
  return [between(whole.offset, hole.offset), between(endOf(hole), endOf(whole))].filter(({ size }) => size > 0);
}

/** Sorted, with ranges that touch or overlap joined. */
export function merge(ranges: readonly Range[]): Range[] {
  const merged: Range[] = [];
  for (const range of ranges.toSorted((a, b) => a.offset - b.offset)) {
    const last = merged.at(-1);
    if (!last || range.offset > endOf(last)) merged.push({ offset: range.offset, size: range.size });
    else merged[merged.length - 1] = between(last.offset, Math.max(endOf(last), endOf(range)));
  }
  return merged;
}

export function totalSize(ranges: readonly Range[]): number {
  return ranges.reduce((sum, { size }) => sum + size, 0);
}

/** Cuts a range at each multiple of `step`. */
export function* cutAt(range: Range, step: number): Generator<Range> {
  for (let { offset } = range; offset < endOf(range);) {
    const end = Math.min(endOf(range), offset - (offset % step) + step);
    yield between(offset, end);
    offset = end;
  }
}

export function roundUp(value: number, multiple: number): number {
  return multiple * Math.ceil(value / multiple);
}
