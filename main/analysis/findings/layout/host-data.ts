/**
 * Which bytes of each buffer are still as the host uploaded them, through copies too. Kept in memory, because asking
 * the trace at each launch would search the buffer's whole history for the bytes that nothing wrote.
 */
import { Lru } from '../../../../shared/lru.ts';
import { RangeMap } from '../../../../shared/range-map.ts';
import { CHUNK_BYTES, cutAt, endOf, type Range } from '../../../../shared/ranges.ts';
import { isLeaf, remembered, segmentsOf, sliced, type Rope } from '../../../../shared/rope.ts';
import { viewOf } from '../../../../shared/scalars.ts';
import { readStored } from '../../../trace/contents.ts';
import type { Copy } from '../../../trace/operations.ts';
import type { Trace } from '../../../trace/trace.ts';
import type { UploadCommand } from '../../../trace/overwritten-uploads.ts';

/** A binding is judged by this many windows, spread evenly over what was uploaded to it. */
const MOST_SAMPLES = 8;
const SAMPLE_BYTES = 16 * 1024;

/** Null is the zero that buffers start with. */
type Origin = UploadCommand | 'device' | null;

export interface Piece extends Range {
  readonly upload: UploadCommand;
  /** Turns an offset here into one in the buffer that was uploaded to. */
  readonly shift: number;
}

export interface Sample extends Piece {
  readonly view: DataView;
}

function isUpload(origin: Origin): origin is UploadCommand {
  return origin !== null && origin !== 'device';
}

const countPieces = remembered((node: Rope<Origin>): number =>
  isLeaf(node) ? Number(isUpload(node.state)) : countPieces(node.left) + countPieces(node.right),
);

const hasDeviceBytes = remembered((node: Rope<Origin>): boolean =>
  isLeaf(node) ? node.state === 'device' : hasDeviceBytes(node.left) || hasDeviceBytes(node.right),
);

/** Indices from the first to the last. */
function spread(count: number): number[] {
  const length = Math.min(count, MOST_SAMPLES);
  return Array.from({ length }, (_, i) => Math.round((i * (count - 1)) / Math.max(1, length - 1)));
}

class UploadReader {
  /** Just past the last byte that is not zero. */
  readonly dataEnd = remembered((node: Rope<Origin>): number => {
    if (!isLeaf(node)) {
      const end = this.dataEnd(node.right);
      return end > 0 ? node.left.size + end : this.dataEnd(node.left);
    }
    const { state: upload, origin: shift, size } = node;
    if (!isUpload(upload)) return 0;
    for (const part of [...cutAt({ offset: 0, size }, CHUNK_BYTES)].reverse()) {
      const last = this.read({ ...part, upload, shift }).findLastIndex((byte) => byte !== 0);
      if (last >= 0) return part.offset + last + 1;
    }
    return 0;
  });

  constructor(
    private readonly trace: Trace,
    private readonly run: number,
  ) {}

  read({ offset, size, shift, upload: { position, operation } }: Piece): Uint8Array {
    return readStored(this.trace, this.run, position, operation.buffer, { offset: offset + shift, size }).bytes;
  }
}

/** The host's bytes in one binding. Offsets count from the binding's start. */
export class HostData {
  readonly samples: readonly Sample[];
  readonly pieceCount: number;
  /** Commands on the device wrote some of the rest. */
  readonly isMixed: boolean;

  constructor(
    private readonly reader: UploadReader,
    private readonly origins: Rope<Origin>,
  ) {
    this.pieceCount = countPieces(origins);
    this.isMixed = hasDeviceBytes(origins);
    const windows = spread(this.pieceCount).flatMap((index) => {
      const piece = this.piece(index) as Piece;
      return [...cutAt(piece, SAMPLE_BYTES)].map((window) => ({ ...piece, ...window }));
    });
    this.samples = spread(windows.length)
      .map((index) => windows[index] as Piece)
      .map((window) => ({ ...window, view: viewOf(reader.read(window)) }));
  }

  get uploadedEnd(): number {
    const last = this.piece(this.pieceCount - 1);
    return last ? endOf(last) : 0;
  }

  /** Just past the last byte that is not zero. */
  get dataEnd(): number {
    return this.reader.dataEnd(this.origins);
  }

  piece(index: number): Piece | undefined {
    let [node, offset, rest] = [this.origins, 0, index];
    while (!isLeaf(node)) {
      const before = countPieces(node.left);
      if (rest < before) node = node.left;
      else [node, offset, rest] = [node.right, offset + node.left.size, rest - before];
    }
    const { state: upload, origin, size } = node;
    return rest === 0 && isUpload(upload) ? { offset, size, upload, shift: origin - offset } : undefined;
  }

  piecesIn(range: Range): Piece[] {
    return [...segmentsOf(sliced(this.origins, range.offset, endOf(range)), range.offset)].flatMap(
      ({ offset, size, state: upload, origin }) =>
        isUpload(upload) ? { offset, size, upload, shift: origin - offset } : [],
    );
  }
}

export class HostBytes {
  private readonly buffers = new Map<number, { readonly origins: RangeMap<Origin>; version: number }>();
  private readonly latest = new Lru<string, { version: number; data?: HostData }>(256);
  private readonly reader: UploadReader;

  constructor(trace: Trace, run: number) {
    this.reader = new UploadReader(trace, run);
  }

  upload(upload: UploadCommand): void {
    this.changing(upload.operation.buffer).set(upload.operation, upload);
  }

  copy({ source, sourceOffset, buffer, offset, size }: Copy): void {
    this.changing(buffer).paste(offset, this.originsOf(source, { offset: sourceOffset, size }));
  }

  clear(buffer: number, range: Range): void {
    this.changing(buffer).set(range, null);
  }

  writeOnDevice(buffer: number, range: Range): void {
    const origins = this.originsOf(buffer, range);
    if (!isLeaf(origins) || origins.state !== 'device') this.changing(buffer).set(range, 'device');
  }

  /** The same object for as long as the buffer stays as it is. */
  dataIn(buffer: number, range: Range): HostData {
    const { version = 0 } = this.buffers.get(buffer) ?? {};
    const known = this.latest.get(`${buffer} ${range.offset} ${range.size}`, () => ({ version }));
    if (known.data && known.version === version) return known.data;
    known.version = version;
    return (known.data = new HostData(this.reader, this.originsOf(buffer, range)));
  }

  private originsOf(buffer: number, range: Range): Rope<Origin> {
    return (this.buffers.get(buffer)?.origins ?? new RangeMap<Origin>(null)).slice(range);
  }

  private changing(buffer: number): RangeMap<Origin> {
    let state = this.buffers.get(buffer);
    if (!state) this.buffers.set(buffer, (state = { origins: new RangeMap<Origin>(null), version: 0 }));
    state.version++;
    return state.origins;
  }
}
