/**
 * Takes timestamps and buffer copies on the GPU and reads them back without making the program wait.
 *
 * Copies land in scratch pages, and a command buffer of our own moves them to mappable memory later. Copying straight
 * to mappable memory would not do: a buffer cannot be mapped while an unsubmitted encoder still means to write to it.
 */
import { CHUNK_BYTES } from '../../../../shared/ranges.ts';
import { Lru } from '../../../../shared/lru.ts';
import type { TexelOutput } from '../../../trace/texel-outputs.ts';
import { BUFFER_USAGE, MAP_MODE_READ } from '../flags.ts';
import type { CollectorNote, Piece, Slot } from './protocol.ts';

const MIB = 1024 * 1024;
const PAGE_BYTES = 4 * MIB;
/** The most that WebGPU allows in a query set. */
const QUERIES = 4096;
const QUERY_BYTES = 8;
const TIMER_BYTES = 2 * QUERY_BYTES;

// What is in flight is capped, so that memory stays flat under a program that never waits. Replay supplies the rest.
const LEAST_IN_FLIGHT = 64 * MIB;
const MOST_IN_FLIGHT = 512 * MIB;
/** Between those two, there is room for this many copies like the one asked for. */
const COPIES_IN_FLIGHT = 256;
const MOST_TIMER_BYTES = 16 * QUERIES * QUERY_BYTES;
const MOST_READS = 256;

interface Page<Memory = GPUBuffer | GPUQuerySet> {
  readonly id: number;
  readonly memory: Memory;
  readonly pool: Pool<Memory>;
  used: number;
  /** Tickets that have room here and are not yet flushed or given up. */
  holders: number;
}

interface Pool<Memory> {
  readonly pageBytes: number;
  readonly free: Memory[];
  current: Page<Memory> | null;
  /** In pages that are in use and in reads that have not come back. */
  inFlight: number;
}

interface Span {
  readonly page: Page;
  from: number;
  to: number;
}

/** The room that one command encoder holds. */
export type Ticket = Span[];

export interface Timer {
  readonly slot: Slot;
  readonly writes: GPUComputePassTimestampWrites;
}

export interface Snapshot {
  readonly pieces: readonly Piece[];
  /** Encodes the copies; no pass may be open. */
  encode(encoder: GPUCommandEncoder): void;
}

export interface Source {
  readonly id: number;
  readonly real: GPUBuffer;
  /** The offset that its first byte stands for. */
  readonly start?: number;
}

export interface CollectorHost {
  emit(note: CollectorNote, bytes?: Uint8Array): void;
  /** Unique among all of the host's collectors. */
  nextId(): number;
  /** Runs our own WebGPU calls out of the program's sight, and gives the first error that they raised. */
  quietly(work: () => void): string | undefined;
}

export class Collector {
  private readonly scratch: Pool<GPUBuffer> = { pageBytes: PAGE_BYTES, free: [], current: null, inFlight: 0 };
  private readonly timers: Pool<GPUQuerySet> = {
    pageBytes: QUERIES * QUERY_BYTES,
    free: [],
    current: null,
    inFlight: 0,
  };
  private readonly readBuffers = new Map<number, GPUBuffer[]>();
  /** One for each shape of level, so that the ends of its rows stay zero. */
  private readonly levelBuffers = new Lru<string, GPUBuffer | null>(16);
  private idleReadBytes = 0;
  private resolveTarget: GPUBuffer | undefined;
  private readonly unflushed = new Map<Page, Span>();
  private reads = 0;
  private drained: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly device: GPUDevice,
    private readonly hasTimestamps: boolean,
    private readonly host: CollectorHost,
  ) {}

  /** Allocating takes milliseconds on a discrete GPU, which are better spent before the program's first launch. */
  warmUp(): void {
    this.host.quietly(() => this.keepForReuse(this.createReadBuffer(PAGE_BYTES), PAGE_BYTES));
  }

  get canTime(): boolean {
    return this.hasTimestamps && this.timers.inFlight < MOST_TIMER_BYTES;
  }

  /** Whether one more flush would be one too many, under a program that never lets reads come back. */
  get isBacklogged(): boolean {
    return this.reads >= MOST_READS;
  }

  /** Whether a flush would free a page. */
  get hasFullPages(): boolean {
    for (const page of this.unflushed.keys()) if (page !== page.pool.current) return true;
    return false;
  }

  timer(ticket: Ticket): Timer | null {
    if (!this.canTime) return null;
    const page = this.pageWithRoom(this.timers, TIMER_BYTES, () =>
      this.device.createQuerySet({ type: 'timestamp', count: QUERIES }),
    );
    if (!page) return null;
    const offset = this.take(ticket, page, TIMER_BYTES);
    const index = offset / QUERY_BYTES;
    return {
      slot: [page.id, offset],
      writes: { querySet: page.memory, beginningOfPassWriteIndex: index, endOfPassWriteIndex: index + 1 },
    };
  }

  hasRoomFor(bytes: number): boolean {
    const limit = Math.min(MOST_IN_FLIGHT, Math.max(LEAST_IN_FLIGHT, COPIES_IN_FLIGHT * bytes));
    return this.scratch.inFlight + bytes <= limit;
  }

  /** Stops short if the GPU is out of memory. */
  snapshot(ticket: Ticket, source: Source, offset: number, size: number): Snapshot {
    const pieces: Piece[] = [];
    const targets: GPUBuffer[] = [];
    for (let start = offset, end = offset + size; start < end;) {
      const toBoundary = Math.min(end - start, CHUNK_BYTES - (start % CHUNK_BYTES));
      const page = this.pageWithRoom(this.scratch, toBoundary, () =>
        this.device.createBuffer({ size: PAGE_BYTES, usage: BUFFER_USAGE.COPY_SRC | BUFFER_USAGE.COPY_DST }),
      );
      if (!page) break;
      const reach = start + PAGE_BYTES - page.used;
      const length = (end <= reach ? end : reach - (reach % CHUNK_BYTES)) - start;
      pieces.push([source.id, start, length, page.id, this.take(ticket, page, length)]);
      targets.push(page.memory);
      start += length;
    }
    return {
      pieces,
      encode: (encoder) =>
        pieces.forEach(([, start, length, , at], i) =>
          encoder.copyBufferToBuffer(source.real, start - (source.start ?? 0), targets[i] as GPUBuffer, at, length),
        ),
    };
  }

  /** Has no pieces if the level does not fit in a buffer. */
  snapshotLevel(ticket: Ticket, texture: GPUTexture, level: TexelOutput): Snapshot {
    const { buffer: id, offset, size, mipLevel, extent, texelBytes, bytesPerRow } = level;
    const real = this.levelBuffers.get(`${extent[0] * texelBytes} ${size}`, () => {
      let made: GPUBuffer | null = null;
      const usage = BUFFER_USAGE.COPY_SRC | BUFFER_USAGE.COPY_DST;
      return this.host.quietly(() => (made = this.device.createBuffer({ size, usage }))) === undefined ? made : null;
    });
    if (!real) return { pieces: [], encode: () => {} };
    const rows = this.snapshot(ticket, { id, real, start: offset }, offset, size);
    return {
      pieces: rows.pieces,
      encode(encoder) {
        encoder.copyTextureToBuffer({ texture, mipLevel }, { buffer: real, bytesPerRow, rowsPerImage: extent[1] }, [
          ...extent,
        ]);
        rows.encode(encoder);
      },
    };
  }

  submitted(ticket: Ticket): void {
    for (const span of ticket.splice(0)) {
      const known = this.unflushed.get(span.page);
      if (!known) this.unflushed.set(span.page, span);
      else {
        known.from = Math.min(known.from, span.from);
        known.to = Math.max(known.to, span.to);
        span.page.holders--;
      }
    }
  }

  giveUp(ticket: Ticket): void {
    for (const { page } of ticket.splice(0)) this.release(page);
  }

  /** Starts reading what has been submitted; settles when that and every earlier read has been emitted. */
  flush(): Promise<unknown> {
    if (this.unflushed.size === 0) return this.drained;
    const spans = [...this.unflushed.values()];
    this.unflushed.clear();
    const batch = this.host.nextId();
    this.host.emit({ type: 'flush', batch, pages: spans.map(({ page }) => page.id) });

    let targets: GPUBuffer[] = [];
    const failure = this.host.quietly(() => {
      const encoder = this.device.createCommandEncoder();
      targets = spans.map((span) => this.encodeRead(encoder, span));
      this.device.queue.submit([encoder.finish()]);
    });
    if (failure === undefined) {
      const reads = spans.map((span, i) => this.read(batch, span, targets[i] as GPUBuffer));
      this.drained = Promise.all([this.drained, ...reads]).then(() => undefined);
    }
    // The queue runs in order, so a page can be written again as soon as its read is submitted.
    for (const { page } of spans) this.release(page);
    return this.drained;
  }

  private pageWithRoom<Memory>(pool: Pool<Memory>, bytes: number, create: () => Memory): Page<Memory> | null {
    const previous = pool.current;
    if (previous && previous.used + bytes <= pool.pageBytes) return previous;
    pool.current = null;
    if (previous?.holders === 0) this.recycle(previous as Page);

    let memory = pool.free.pop();
    if (!memory && this.host.quietly(() => (memory = create())) !== undefined) return null;
    pool.inFlight += pool.pageBytes;
    return (pool.current = { id: this.host.nextId(), memory: memory as Memory, pool, used: 0, holders: 0 });
  }

  private take(ticket: Ticket, page: Page, bytes: number): number {
    const from = page.used;
    page.used += bytes;
    const span = ticket.findLast((candidate) => candidate.page === page);
    if (span) span.to = page.used;
    else {
      ticket.push({ page, from, to: page.used });
      page.holders++;
    }
    return from;
  }

  private release(page: Page): void {
    if (--page.holders === 0 && page !== page.pool.current) this.recycle(page);
  }

  private recycle({ pool, memory }: Page): void {
    pool.inFlight -= pool.pageBytes;
    if (pool.free.length * pool.pageBytes < LEAST_IN_FLIGHT) pool.free.push(memory);
    else this.host.quietly(() => memory.destroy());
  }

  private createReadBuffer(size: number): GPUBuffer {
    return this.device.createBuffer({ size, usage: BUFFER_USAGE.MAP_READ | BUFFER_USAGE.COPY_DST });
  }

  private encodeRead(encoder: GPUCommandEncoder, { page, from, to }: Span): GPUBuffer {
    const size = 2 ** Math.ceil(Math.log2(Math.max(4096, to - from)));
    let target = this.readBuffers.get(size)?.pop();
    if (target) this.idleReadBytes -= size;
    else target = this.createReadBuffer(size);

    if (page.pool === this.scratch) encoder.copyBufferToBuffer(page.memory as GPUBuffer, from, target, 0, to - from);
    else {
      this.resolveTarget ??= this.device.createBuffer({
        size: this.timers.pageBytes,
        usage: BUFFER_USAGE.QUERY_RESOLVE | BUFFER_USAGE.COPY_SRC,
      });
      const queries = page.memory as GPUQuerySet;
      encoder.resolveQuerySet(queries, from / QUERY_BYTES, (to - from) / QUERY_BYTES, this.resolveTarget, 0);
      encoder.copyBufferToBuffer(this.resolveTarget, 0, target, 0, to - from);
    }
    return target;
  }

  private async read(batch: number, { page, from, to }: Span, target: GPUBuffer): Promise<void> {
    const bytes = to - from;
    const { size } = target;
    const held = page.pool === this.scratch ? size : bytes;
    page.pool.inFlight += held;
    this.reads++;
    try {
      let mapped: Promise<undefined> | undefined;
      this.host.quietly(() => (mapped = target.mapAsync(MAP_MODE_READ, 0, bytes)));
      await mapped;
      this.host.quietly(() => {
        const contents = new Uint8Array(target.getMappedRange(0, bytes));
        this.host.emit({ type: 'collected', batch, page: page.id, offset: from, bytes }, contents);
        target.unmap();
        this.keepForReuse(target, size);
      });
    } catch {
      // The device was destroyed or lost. The trace shows these contents and times as not recorded.
    } finally {
      page.pool.inFlight -= held;
      this.reads--;
    }
  }

  private keepForReuse(target: GPUBuffer, size: number): void {
    if (this.idleReadBytes + size > LEAST_IN_FLIGHT) return target.destroy();
    this.idleReadBytes += size;
    const idle = this.readBuffers.get(size);
    if (idle) idle.push(target);
    else this.readBuffers.set(size, [target]);
  }
}
