import { diffArrays } from 'diff';
import type { AlignedSpan } from '../../../shared/comparison.ts';

/** Myers' algorithm is quadratic in the number of edits. Runs further apart than this are paired as they come. */
const MOST_EDITS = 4000;

/** The keys of one item, from the strictest to the loosest. */
export type Keys = readonly string[];

/** Pairs items by their strictest key, and what is left between those pairs by the next. */
export function align(left: readonly Keys[], right: readonly Keys[]): AlignedSpan[] {
  const spans: AlignedSpan[] = [];
  const add = (from: number | null, to: number | null, count: number): void => {
    if (count === 0) return;
    const last = spans.at(-1);
    const joins = last && (last.left === null) === (from === null) && (last.right === null) === (to === null);
    if (joins) spans[spans.length - 1] = { ...last, count: last.count + count };
    else spans.push({ left: from, right: to, count });
  };

  const alignPart = (l: number, lEnd: number, r: number, rEnd: number, level: number): void => {
    const [a, b] = [left.slice(l, lEnd), right.slice(r, rEnd)].map((items) => items.map((keys) => keys[level]));
    const shared = Math.min(lEnd - l, rEnd - r);
    const canPair = a?.[0] !== undefined && b?.[0] !== undefined;
    const changes = canPair ? diffArrays(a, b, { maxEditLength: MOST_EDITS }) : undefined;
    if (!changes) {
      if (canPair && left[l]?.[level + 1] !== undefined) return alignPart(l, lEnd, r, rEnd, level + 1);
      const paired = canPair ? shared : 0;
      add(l, r, paired);
      add(l + paired, null, lEnd - l - paired);
      return add(null, r + paired, rEnd - r - paired);
    }
    let [gapLeft, gapRight] = [l, r];
    for (const { added, removed, count } of changes) {
      if (!added && !removed) {
        alignPart(gapLeft, l, gapRight, r, level + 1);
        add(l, r, count);
        [gapLeft, gapRight] = [l + count, r + count];
      }
      if (!added) l += count;
      if (!removed) r += count;
    }
    alignPart(gapLeft, lEnd, gapRight, rEnd, level + 1);
  };
  alignPart(0, left.length, 0, right.length, 0);
  return spans;
}

/** For runs of one trace, where a run that ended early is the only way to differ. */
export function alignInOrder(left: number, right: number): AlignedSpan[] {
  const shared = Math.min(left, right);
  const spans: AlignedSpan[] = [
    { left: 0, right: 0, count: shared },
    { left: shared, right: null, count: left - shared },
    { left: null, right: shared, count: right - shared },
  ];
  return spans.filter(({ count }) => count > 0);
}
