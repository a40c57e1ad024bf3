/** Keeps large bindings that were read and not written since, such as a network's weights, which each launch binds again. */
import { intersect, type Range } from '../../../shared/ranges.ts';

/** A smaller one is read about as quickly as it is found here. */
const LEAST_BYTES = 2 ** 18;
const MOST_BYTES = 2 ** 27;

interface Read extends Range {
  readonly buffer: number;
  readonly bytes: Uint8Array;
}

/** No other bytes and no other thread share it. */
export function hasOwnMemory({ buffer, length }: Uint8Array): boolean {
  return buffer instanceof ArrayBuffer && buffer.byteLength === length;
}

export class RecentReads {
  /** The latest comes first. */
  private reads: Read[] = [];

  /** No one may change the bytes. */
  get(buffer: number, { offset, size }: Range, read: () => Uint8Array): Uint8Array {
    if (size < LEAST_BYTES) return read();
    const known = this.reads.find((each) => each.buffer === buffer && each.offset === offset && each.size === size);
    const latest = known ?? { buffer, offset, size, bytes: read() };
    let total = 0;
    this.reads = [latest, ...this.reads.filter((each) => each !== known)].filter(
      (each) => each.size <= MOST_BYTES && (total += each.size) <= MOST_BYTES,
    );
    return latest.bytes;
  }

  /** Takes what a launch left. `isNextRead` says that a read would give the same. */
  offer(buffer: number, range: Range, bytes: Uint8Array, isNextRead: () => boolean): void {
    if (range.size >= LEAST_BYTES && hasOwnMemory(bytes) && isNextRead()) this.get(buffer, range, () => bytes);
  }

  /** Without a range, all of the buffer. */
  drop(buffer: number, range?: Range): void {
    this.reads = this.reads.filter((each) => each.buffer !== buffer || (range && !intersect(each, range)));
  }
}
