import { EVERY_BYTE, RangeMap } from '../../shared/range-map.ts';
import type { Range } from '../../shared/ranges.ts';
import {
  overwritesIn,
  partsUnlike,
  type Missed,
  type Overwrite,
  type UploadCommand,
} from '../trace/overwritten-uploads.ts';
import type { Use } from '../trace/operations.ts';

function partOf(upload: UploadCommand, { offset, size }: Range): UploadCommand {
  return { ...upload, operation: { ...upload.operation, offset, size } };
}

/** Puts back the uploads that commands missed, and afterwards the ones that had replaced them. */
export class UploadSwapper {
  private readonly swapped = new Map<number, RangeMap<Overwrite | null>>();
  /** For a buffer that its last command used once, what that missed, which is what is now swapped in that range. */
  private readonly lastMissed = new Map<number, Missed>();

  /** The uploads to make before a command. Bytes that hold the right one keep what launches have since made of it. */
  *before(uses: readonly Use[], missed: readonly Missed[]): Generator<UploadCommand> {
    const unsettled = this.unsettledParts(uses, missed);
    const overwrites = missed.flatMap((each) =>
      (unsettled.get(each.buffer) ?? [each.range]).flatMap((part) => [...overwritesIn(each, part)]),
    );
    for (const { resource, range } of uses) {
      if (!range || !this.swapped.has(resource)) continue;
      const isMissed = new RangeMap(false);
      for (const overwrite of overwrites) if (overwrite.buffer === resource) isMissed.set(overwrite.range, true);
      for (const stretch of unsettled.get(resource) ?? [range])
        for (const part of isMissed.within(stretch)) if (!part.state) yield* this.unswap(resource, part);
    }
    for (const overwrite of overwrites) {
      const { buffer, range, meant } = overwrite;
      const bytes = this.swapped.get(buffer) ?? new RangeMap<Overwrite | null>(null);
      this.swapped.set(buffer, bytes);
      for (const part of bytes.within(range)) if (part.state?.meant !== meant) yield partOf(meant, part);
      bytes.set(range, overwrite);
    }
  }

  *restore(): Generator<UploadCommand> {
    for (const buffer of this.swapped.keys()) yield* this.unswap(buffer, EVERY_BYTE);
    this.swapped.clear();
    this.lastMissed.clear();
  }

  /**
   * For buffers that the last command used in the same way, the only parts that can need another upload. Each launch
   * of a ring misses all the entries after its own, and going through those again for each would be quadratic.
   */
  private unsettledParts(uses: readonly Use[], missed: readonly Missed[]): Map<number, Range[]> {
    const parts = new Map<number, Range[]>();
    const onlyUses = missed.filter(({ buffer }) => uses.filter(({ resource }) => resource === buffer).length === 1);
    for (const each of onlyUses) {
      const last = this.lastMissed.get(each.buffer);
      const isAlike = last?.range.offset === each.range.offset && last.range.size === each.range.size;
      if (isAlike) parts.set(each.buffer, partsUnlike(each, last.call));
    }
    for (const { resource } of uses) this.lastMissed.delete(resource);
    for (const each of onlyUses) this.lastMissed.set(each.buffer, each);
    return parts;
  }

  private *unswap(buffer: number, range: Range): Generator<UploadCommand> {
    const bytes = this.swapped.get(buffer);
    for (const part of bytes?.within(range) ?? []) if (part.state) yield partOf(part.state.seen, part);
    bytes?.set(range, null);
  }
}
