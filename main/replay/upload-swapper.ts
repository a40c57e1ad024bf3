import { between, subtract, type Range } from '../../shared/ranges.ts';
import type { Overwrite, UploadCommand } from '../analysis/overwritten-uploads.ts';
import { RangeMap } from '../analysis/range-map.ts';
import type { Use } from '../trace/operations.ts';

const WHOLE: Range = { offset: 0, size: Number.MAX_SAFE_INTEGER };

function partOf(upload: UploadCommand, range: Range): UploadCommand {
  return { ...upload, operation: { ...upload.operation, ...range } };
}

/** Puts back the uploads that commands missed, and afterwards the ones that had replaced them. */
export class UploadSwapper {
  private readonly swapped = new Map<number, RangeMap<Overwrite | null>>();

  /** The uploads to make before a command. Bytes that hold the right one keep what launches have since made of it. */
  *before(uses: readonly Use[], missed: readonly Overwrite[]): Generator<UploadCommand> {
    for (const { resource, range } of uses) {
      const holes = missed.filter(({ buffer }) => buffer === resource);
      const rest = holes.reduce(
        (parts, hole) => parts.flatMap((part) => subtract(part, hole.range)),
        range ? [range] : [],
      );
      for (const part of rest) yield* this.unswap(resource, part);
    }
    for (const overwrite of missed) {
      const { buffer, range, meant } = overwrite;
      const bytes = this.swapped.get(buffer) ?? new RangeMap<Overwrite | null>(null);
      this.swapped.set(buffer, bytes);
      for (const { offset, end, state } of bytes.within(range)) {
        if (state?.meant !== meant) yield partOf(meant, between(offset, end));
      }
      bytes.set(range, overwrite);
    }
  }

  *restore(): Generator<UploadCommand> {
    for (const buffer of this.swapped.keys()) yield* this.unswap(buffer, WHOLE);
    this.swapped.clear();
  }

  private *unswap(buffer: number, range: Range): Generator<UploadCommand> {
    for (const segment of this.swapped.get(buffer)?.within(range) ?? []) {
      if (segment.state) yield partOf(segment.state.seen, between(segment.offset, segment.end));
      segment.state = null;
    }
  }
}
