import { FRAME_HEADER_BYTES } from './protocol.ts';

const MOST_EVENTS = 1024;
const ARENA_BYTES = 256 * 1024;
const utf8 = new TextEncoder();

/** Must be done with the parts when it returns: they are reused, or belong to the program. */
export type Sink = (parts: readonly Uint8Array[]) => void;

/** Batches events into the frames that protocol.ts describes. */
export class FrameWriter<Event> {
  private events: Event[] = [];
  private readonly arena = new Uint8Array(ARENA_BYTES);
  private used = 0;

  /** `onPending` is told when an empty writer gets an event, so that a quiet program's calls are not held back. */
  constructor(
    private readonly sink: Sink,
    private readonly onPending: () => void = () => {},
  ) {}

  add(event: Event, bytes?: Uint8Array): void {
    const count = this.events.push(event);
    if (bytes) {
      if (bytes.length > ARENA_BYTES - this.used) return this.flush(bytes);
      this.arena.set(bytes, this.used);
      this.used += bytes.length;
    }
    if (count >= MOST_EVENTS) this.flush();
    else if (count === 1) this.onPending();
  }

  flush(tail?: Uint8Array): void {
    if (this.events.length === 0) return;
    const json = utf8.encode(JSON.stringify(this.events));
    const header = new DataView(new ArrayBuffer(FRAME_HEADER_BYTES));
    header.setUint32(0, json.length, true);
    header.setUint32(4, this.used + (tail?.length ?? 0), true);
    const parts: Uint8Array[] = [new Uint8Array(header.buffer), json, this.arena.subarray(0, this.used)];
    if (tail) parts.push(tail);
    this.events = [];
    this.used = 0;
    this.sink(parts);
  }
}

export interface DecodedFrame<Event> {
  readonly events: readonly Event[];
  /** Hands out the frame's bytes in order. */
  take(length: number): Uint8Array;
}

/** The length of the whole frame that starts with this header. */
export function frameLength(header: Uint8Array): number {
  const view = new DataView(header.buffer, header.byteOffset, FRAME_HEADER_BYTES);
  return FRAME_HEADER_BYTES + view.getUint32(0, true) + view.getUint32(4, true);
}

export function decodeFrame<Event>(frame: Uint8Array): DecodedFrame<Event> {
  let offset = FRAME_HEADER_BYTES + new DataView(frame.buffer, frame.byteOffset).getUint32(0, true);
  return {
    events: JSON.parse(new TextDecoder().decode(frame.subarray(FRAME_HEADER_BYTES, offset))) as Event[],
    take: (length) => frame.subarray(offset, (offset += length)),
  };
}
