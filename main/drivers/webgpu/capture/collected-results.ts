/** Matches what a collector reads back to the commands that reserved room in it. */
import { intersect } from '../../../../shared/ranges.ts';
import { viewOf } from '../../../../shared/scalars.ts';
import { GpuClock } from '../../../recording/gpu-clock.ts';
import type { CollectorNote, Piece, Reservation } from './protocol.ts';
import type { BufferRange } from '../../../trace/operations.ts';

/** A command that has been submitted. */
interface Submitted {
  readonly startNs: number;
  readonly written: readonly BufferRange[];
  readonly texels?: readonly BufferRange[];
}

interface ResultSink<Placed> {
  addContents(placed: Placed, buffer: number, offset: number, bytes: Uint8Array): void;
  setTime(placed: Placed, startNs: number, durationNs: number): void;
}

interface Awaited<Placed> {
  readonly placed: Placed;
  /** In its page. */
  readonly offset: number;
  /** Null for a launch's two timestamps. */
  readonly piece: Piece | null;
}

interface Page<Placed> {
  readonly device: number;
  readonly awaited: Awaited<Placed>[];
}

export class CollectedResults<Placed extends Submitted> {
  private readonly submitted = new Map<number, Page<Placed>>();
  private readonly flushed = new Map<string, Page<Placed>>();
  private readonly clocks = new Map<number, GpuClock>();

  constructor(private readonly sink: ResultSink<Placed>) {}

  expect(placed: Placed, device: number, { timer, pieces }: Reservation): void {
    if (timer) this.page(timer[0], device).push({ placed, offset: timer[1], piece: null });
    for (const piece of pieces ?? []) {
      const [buffer, offset, size, page, at] = piece;
      // The recorder does not parse shaders, so it also copies slots that the kernel never uses.
      const holds = (range: BufferRange): boolean =>
        range.buffer === buffer && intersect(range, { offset, size })?.size === size;
      if (placed.written.some(holds) || placed.texels?.some(holds))
        this.page(page, device).push({ placed, offset: at, piece });
    }
  }

  accept(note: CollectorNote, take: (length: number) => Uint8Array): void {
    if (note.type === 'flush') {
      for (const id of note.pages) {
        const page = this.submitted.get(id);
        if (page) this.flushed.set(`${note.batch} ${id}`, page);
        this.submitted.delete(id);
      }
      return;
    }
    const bytes = take(note.bytes);
    const key = `${note.batch} ${note.page}`;
    const page = this.flushed.get(key);
    this.flushed.delete(key);
    if (page?.awaited[0]?.piece === null) return this.storeTimes(page, viewOf(bytes), note.offset);
    for (const { placed, offset, piece } of page?.awaited ?? []) {
      const start = offset - note.offset;
      if (piece) this.sink.addContents(placed, piece[0], piece[1], bytes.subarray(start, start + piece[2]));
    }
  }

  private page(id: number, device: number): Awaited<Placed>[] {
    let page = this.submitted.get(id);
    if (!page) this.submitted.set(id, (page = { device, awaited: [] }));
    return page.awaited;
  }

  private storeTimes({ device, awaited }: Page<Placed>, view: DataView, base: number): void {
    const stamps = awaited
      .map(({ placed, offset }) => ({
        placed,
        begin: view.getBigUint64(offset - base, true),
        end: view.getBigUint64(offset - base + 8, true),
      }))
      // Zero is a query that was never written, and a GPU may reset its counter.
      .filter(({ begin, end }) => begin > 0n && end >= begin);
    if (!stamps[0]) return;
    const clock = this.clocks.get(device) ?? new GpuClock(stamps[0].begin);
    this.clocks.set(device, clock);
    for (const { placed, begin } of stamps) clock.startedAfter(begin, placed.startNs);
    for (const { placed, begin, end } of stamps) {
      this.sink.setTime(placed, clock.timeOf(begin), Number(end - begin));
    }
  }
}
