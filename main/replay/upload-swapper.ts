import { EVERY_BYTE, RangeMap } from '../../shared/range-map.ts';
import type { Range } from '../../shared/ranges.ts';
import { overwritesIn, type Missed, type Overwrite, type UploadCommand } from '../trace/overwritten-uploads.ts';
import type { Use } from '../trace/operations.ts';

function partOf(upload: UploadCommand, { offset, size }: Range): UploadCommand {
  return { ...upload, operation: { ...upload.operation, offset, size } };
}

/** Puts back the uploads that commands missed, and afterwards the ones that had replaced them. */
export class UploadSwapper {
  private readonly swapped = new Map<number, RangeMap<Overwrite | null>>();

  /** The uploads to make before a command. Bytes that hold the right one keep what launches have since made of it. */
  *before(uses: readonly Use[], missed: readonly Missed[]): Generator<UploadCommand> {
    const overwrites = missed.flatMap((each) => [...overwritesIn(each)]);
    for (const { resource, range } of uses) {
      if (!range || !this.swapped.has(resource)) continue;
      const isMissed = new RangeMap(false);
      for (const overwrite of overwrites) if (overwrite.buffer === resource) isMissed.set(overwrite.range, true);
      for (const part of isMissed.within(range)) if (!part.state) yield* this.unswap(resource, part);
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
  }

  private *unswap(buffer: number, range: Range): Generator<UploadCommand> {
    const bytes = this.swapped.get(buffer);
    for (const part of bytes?.within(range) ?? []) if (part.state) yield partOf(part.state.seen, part);
    bytes?.set(range, null);
  }
}
