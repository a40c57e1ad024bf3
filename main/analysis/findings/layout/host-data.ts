/**
 * Which bytes of each buffer are still as the host uploaded them, through copies too. Kept in memory, because asking
 * the trace at each launch would search the buffer's whole history for the bytes that nothing wrote.
 */
import { Lru } from '../../../../shared/lru.ts';
import { between, CHUNK_BYTES, cutAt, endOf, type Range } from '../../../../shared/ranges.ts';
import { viewOf } from '../../../../shared/scalars.ts';
import { readStored } from '../../../trace/contents.ts';
import type { Copy } from '../../../trace/operations.ts';
import { RECORDING } from '../../../trace/runs.ts';
import type { Trace } from '../../../trace/trace.ts';
import type { UploadCommand } from '../../overwritten-uploads.ts';
import { RangeMap, type Segment } from '../../range-map.ts';

/** A binding is judged by this many windows, spread evenly over what was uploaded to it. */
const MOST_SAMPLES = 8;
const SAMPLE_BYTES = 16 * 1024;

interface Uploaded {
  readonly upload: UploadCommand;
  /** Turns an offset here into one in the buffer that was uploaded to. */
  readonly shift: number;
}

/** Null is the zero that buffers start with. */
type Origin = Uploaded | 'device' | null;

export type Piece = Range & Uploaded;

export interface Sample extends Piece {
  readonly view: DataView;
}

function spread<T>(items: readonly T[], most: number): readonly T[] {
  if (items.length <= most) return items;
  return Array.from({ length: most }, (_, i) => items[Math.round((i * (items.length - 1)) / (most - 1))] as T);
}

/** The host's bytes in one binding. Offsets count from the binding's start. */
export class HostData {
  readonly samples: readonly Sample[];
  private end: number | undefined;

  constructor(
    private readonly trace: Trace,
    readonly pieces: readonly Piece[],
    /** Commands on the device wrote some of the rest. */
    readonly isMixed: boolean,
  ) {
    const windows = spread(pieces, MOST_SAMPLES).flatMap((piece) =>
      [...cutAt(piece, SAMPLE_BYTES)].map((window) => ({ ...piece, ...window })),
    );
    this.samples = spread(windows, MOST_SAMPLES).map((window) => ({ ...window, view: viewOf(this.read(window)) }));
  }

  get uploadedEnd(): number {
    const last = this.pieces.at(-1);
    return last ? endOf(last) : 0;
  }

  /** Just past the last byte that is not zero. */
  get dataEnd(): number {
    return (this.end ??= this.findDataEnd());
  }

  private findDataEnd(): number {
    for (const piece of this.pieces.toReversed()) {
      for (const part of [...cutAt(piece, CHUNK_BYTES)].reverse()) {
        const bytes = this.read({ ...piece, ...part });
        for (let i = part.size; i > 0; i--) if (bytes[i - 1] !== 0) return part.offset + i;
      }
    }
    return 0;
  }

  private read({ offset, size, shift, upload: { position, operation } }: Piece): Uint8Array {
    return readStored(this.trace, RECORDING, position, operation.buffer, { offset: offset + shift, size }).bytes;
  }
}

export class HostBytes {
  private readonly buffers = new Map<number, { readonly origins: RangeMap<Origin>; version: number }>();
  private readonly latest = new Lru<string, { version: number; data?: HostData }>(256);

  constructor(private readonly trace: Trace) {}

  upload(upload: UploadCommand): void {
    this.set(upload.operation.buffer, upload.operation, { upload, shift: 0 });
  }

  copy({ source, sourceOffset, buffer, offset, size }: Copy): void {
    const delta = sourceOffset - offset;
    for (const { offset: start, end, state } of this.originsOf(source, { offset: sourceOffset, size })) {
      const moved = state && state !== 'device' ? { ...state, shift: state.shift + delta } : state;
      this.set(buffer, between(start - delta, end - delta), moved);
    }
  }

  clear(buffer: number, range: Range): void {
    this.set(buffer, range, null);
  }

  writeOnDevice(buffer: number, range: Range): void {
    if (this.originsOf(buffer, range).some(({ state }) => state !== 'device')) this.set(buffer, range, 'device');
  }

  /** The same object for as long as the buffer stays as it is. */
  dataIn(buffer: number, range: Range): HostData {
    const { version = 0 } = this.buffers.get(buffer) ?? {};
    const known = this.latest.get(`${buffer} ${range.offset} ${range.size}`, () => ({ version }));
    if (known.data && known.version === version) return known.data;
    const segments = this.originsOf(buffer, range);
    const pieces: Piece[] = [];
    segments.forEach(({ offset, end, state }, i) => {
      if (!state || state === 'device') return;
      // Looking at a range cuts the map there, which must not read as two uploads.
      const start = segments[i - 1]?.state === state ? (pieces.pop()?.offset ?? 0) : offset - range.offset;
      pieces.push({ ...between(start, end - range.offset), upload: state.upload, shift: state.shift + range.offset });
    });
    const isMixed = segments.some(({ state }) => state === 'device');
    known.version = version;
    return (known.data = new HostData(this.trace, pieces, isMixed));
  }

  private originsOf(buffer: number, range: Range): Segment<Origin>[] {
    return (this.buffers.get(buffer)?.origins ?? new RangeMap<Origin>(null)).within(range);
  }

  private set(buffer: number, range: Range, origin: Origin): void {
    let state = this.buffers.get(buffer);
    if (!state) this.buffers.set(buffer, (state = { origins: new RangeMap<Origin>(null), version: 0 }));
    state.origins.set(range, origin);
    state.version++;
  }
}
