/**
 * A run's buffers, for a reader that goes through its commands in order. Asking the trace at each launch would search
 * a buffer's history, and gather its small uploads, over and over.
 */
import { RangeMap } from '../../../shared/range-map.ts';
import { CHUNK_BYTES, merge, type Range } from '../../../shared/ranges.ts';
import { isLeaf, remembered, type Rope } from '../../../shared/rope.ts';
import type { Contents } from '../../trace/contents.ts';
import type { Command, Use } from '../../trace/operations.ts';
import type { RunContents } from '../buffers/moments.ts';
import { writtenBuffers } from '../../trace/uses.ts';

/** Bytes are kept in memory where they are as few as this, or where a chunk's worth is in as many pieces. */
const [FEW_BYTES, MANY_PIECES] = [256, 8];

/** The bytes are those that this buffer had just before this position, where the trace finds them at once. */
interface Held {
  readonly buffer: number;
  readonly position: number;
}

export class FollowedContents {
  private readonly buffers = new Map<number, RangeMap<Held>>();
  private readonly kept = remembered<Held, Contents>((node) => this.gather(node));
  private start: number | undefined;

  constructor(private readonly contents: RunContents) {}

  /** Takes every command that ran, from any one on. */
  pass({ operation, position }: Command, uses: readonly Use[]): void {
    this.start ??= position;
    if (operation.kind === 'copy') {
      const copied = this.of(operation.source).slice({ offset: operation.sourceOffset, size: operation.size });
      this.of(operation.buffer).paste(operation.offset, copied);
    } else
      for (const range of writtenBuffers(uses))
        this.of(range.buffer).set(range, { buffer: range.buffer, position: position + 1 });
  }

  /** `position` is the next to be passed, or any if none has been. The bytes are the caller's to change. */
  read(buffer: number, range: Range, position: number): Contents {
    if (this.start === undefined) return this.contents.side(buffer, position).read(range);
    const { bytes, missing } = this.gather(this.of(buffer).slice(range));
    return { bytes, missing: missing.map(({ offset, size }) => ({ offset: offset + range.offset, size })) };
  }

  release(buffer: number): void {
    this.buffers.delete(buffer);
  }

  private of(buffer: number): RangeMap<Held> {
    let map = this.buffers.get(buffer);
    if (!map) this.buffers.set(buffer, (map = new RangeMap({ buffer, position: this.start ?? 0 })));
    return map;
  }

  /** Offsets count from the rope's start. */
  private gather(rope: Rope<Held>): Contents {
    if (isLeaf(rope)) {
      const { state, origin, size } = rope;
      const { bytes, missing } = this.contents.side(state.buffer, state.position).read({ offset: origin, size });
      return { bytes, missing: missing.map((gap) => ({ offset: gap.offset - origin, size: gap.size })) };
    }
    const bytes = new Uint8Array(rope.size);
    const missing: Range[] = [];
    const fill = (node: Rope<Held>, at: number): void => {
      const isKept = node.size <= FEW_BYTES || (node.size <= CHUNK_BYTES && node.leaves >= MANY_PIECES);
      if (!isLeaf(node) && (!isKept || node === rope)) {
        fill(node.left, at);
        return fill(node.right, at + node.left.size);
      }
      const part = isKept ? this.kept(node) : this.gather(node);
      bytes.set(part.bytes, at);
      for (const { offset, size } of part.missing) missing.push({ offset: offset + at, size });
    };
    fill(rope, 0);
    return { bytes, missing: merge(missing) };
  }
}
