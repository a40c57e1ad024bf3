/** Finds what two sides have in common from where their bytes are stored, which costs far less than reading them. */
import { endOf, intersect, type Range } from '../../../shared/ranges.ts';
import type { Extent } from '../../trace/contents.ts';
import type { StoredSide } from './buffer-diff.ts';

function addressAt({ from, offset }: Extent, byte: number): string {
  return typeof from === 'string' ? from : `${from.chunk}+${from.skip + byte - offset}`;
}

export class SharedChunks {
  /** A buffer that nothing wrote has no chunk, but the zeros that a launch leaves in it have one, over and over. */
  private readonly equalToZero = new Map<string, boolean>();

  constructor(
    private readonly left: StoredSide,
    private readonly right: StoredSide,
  ) {}

  /** The parts of a range that may differ, or that a side lacks. */
  unsharedIn(range: Range): Range[] {
    const [lefts, rights] = [this.left.locate(range), this.right.locate(range)];
    const parts: Range[] = [];
    let [l, r] = [0, 0];
    for (let left = lefts[l], right = rights[r]; left && right; left = lefts[l], right = rights[r]) {
      const part = intersect(left, right);
      if (part && !this.isShared(left, right, part)) parts.push(part);
      if (endOf(left) <= endOf(right)) l++;
      if (endOf(right) <= endOf(left)) r++;
    }
    return parts;
  }

  private isShared(left: Extent, right: Extent, part: Range): boolean {
    const [a, b] = [addressAt(left, part.offset), addressAt(right, part.offset)];
    if (a === 'missing' || b === 'missing') return false;
    // Chunks are numbered within one trace.
    if (a === b && (a === 'zero' || this.left.trace === this.right.trace)) return true;
    if (a !== 'zero' && b !== 'zero') return false;
    const key = `${a} ${b} ${part.size}`;
    const isZero =
      this.equalToZero.get(key) ??
      Buffer.alloc(part.size).equals((a === 'zero' ? this.right : this.left).read(part).bytes);
    this.equalToZero.set(key, isZero);
    return isZero;
  }
}
