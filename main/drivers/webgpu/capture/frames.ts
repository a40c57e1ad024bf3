/**
 * A stream is a series of frames. Each has three little-endian f64 lengths and then those parts: f64 words, a JSON
 * array, and bytes. The words give the events; whatever is not a number or an object's id waits in the JSON, in order.
 * JSON for everything cost 2 µs a call, as much as Dawn takes to encode a launch.
 */
import type { Json } from '../../../../shared/json.ts';
import { dropUrlSecrets, mayHoldUrl } from '../../../../shared/url-secrets.ts';
import { plain } from './plain.ts';
import type { CallDetails, CallEvent, Piece, Slot } from './protocol.ts';
import { trackedOf } from './tracked.ts';

export const FRAME_HEADER_BYTES = 24;

const FRAME_WORDS = 32 * 1024;
const ARENA_BYTES = 256 * 1024;
/** A longer list goes into the JSON, so that one event never outgrows the spare words. */
const MOST_PACKED_ITEMS = 64;
const SPARE_WORDS = 4096;

// A word that is not negative stands for itself, and at the start of an event for a call's name.
const NOTHING = -1;
const IN_JSON = -2;
const OBJECT = -3;
const LIST = -4;
const NEW_NAME = -5;

/** Must be done with the parts when it returns: they are reused, or belong to the program. */
export type Sink = (parts: readonly Uint8Array[]) => void;

/** A call as the recorder has it, with the program's own values for arguments. */
export interface LoggedCall {
  readonly name: string;
  readonly id: number;
  readonly timeUs: number;
  readonly site: number;
  /** The object that it created. */
  result: number;
  /** Stands for the arguments. */
  logged: readonly Json[] | undefined;
  durationUs: number | undefined;
  timer: Slot | undefined;
  pieces: readonly Piece[] | undefined;
  details: CallDetails | undefined;
  bytes: Uint8Array | undefined;
}

const utf8 = new TextEncoder();

export class FrameWriter<Note> {
  isClosedToCalls = false;
  private readonly words = new Float64Array(FRAME_WORDS + SPARE_WORDS);
  private wordCount = 0;
  private json: unknown[] = [];
  private readonly names = new Map<string, number>();
  private readonly arena = new Uint8Array(ARENA_BYTES);
  private arenaUsed = 0;
  private isPending = false;

  /** `onPending` is told when an empty writer gets an event, so that a quiet program's calls are not held back. */
  constructor(
    private readonly sink: Sink,
    private readonly onPending: () => void = () => {},
  ) {}

  add(note: Note, bytes?: Uint8Array): void {
    this.putJson(note);
    this.endEvent(bytes);
  }

  addCall(call: LoggedCall, target: number, args: readonly unknown[]): void {
    if (this.isClosedToCalls) return;
    const { words } = this;
    const name = this.names.get(call.name);
    if (name === undefined) {
      this.names.set(call.name, this.names.size);
      this.json.push(call.name);
    }
    let at = this.wordCount;
    words[at++] = name ?? NEW_NAME;
    words[at++] = call.id;
    words[at++] = call.timeUs;
    words[at++] = target;
    words[at++] = call.site;
    words[at++] = call.result;
    words[at++] = call.durationUs ?? NOTHING;
    this.wordCount = at;
    if (call.logged) this.putJson(call.logged);
    else this.putList(args, 0);
    this.put(call.timer, 0);
    this.put(call.pieces, 0);
    if (call.details) this.putJson(call.details);
    else words[this.wordCount++] = NOTHING;
    this.endEvent(call.bytes);
  }

  flush(tail?: Uint8Array): void {
    if (this.wordCount === 0) return;
    const words = new Uint8Array(this.words.buffer, 0, 8 * this.wordCount);
    const json = utf8.encode(JSON.stringify(this.json));
    const header = Float64Array.of(words.length, json.length, this.arenaUsed + (tail?.length ?? 0));
    const parts: Uint8Array[] = [new Uint8Array(header.buffer), words, json, this.arena.subarray(0, this.arenaUsed)];
    if (tail) parts.push(tail);
    this.wordCount = this.arenaUsed = 0;
    this.json = [];
    this.names.clear();
    this.isPending = false;
    this.sink(parts);
  }

  private endEvent(bytes: Uint8Array | undefined): void {
    if (bytes) {
      if (bytes.length > ARENA_BYTES - this.arenaUsed) return this.flush(bytes);
      this.arena.set(bytes, this.arenaUsed);
      this.arenaUsed += bytes.length;
    }
    if (this.wordCount >= FRAME_WORDS) this.flush();
    else if (!this.isPending) {
      this.isPending = true;
      this.onPending();
    }
  }

  private putJson(value: unknown): void {
    this.words[this.wordCount++] = IN_JSON;
    this.json.push(value);
  }

  private putList(items: readonly unknown[], depth: number): void {
    const isRoomy = this.wordCount < FRAME_WORDS + SPARE_WORDS / 2;
    if (items.length > MOST_PACKED_ITEMS || depth > 1 || !isRoomy) return this.putJson(plain(items));
    this.words[this.wordCount++] = LIST;
    this.words[this.wordCount++] = items.length;
    for (let i = 0; i < items.length; i++) this.put(items[i], depth + 1);
  }

  private put(value: unknown, depth: number): void {
    if (typeof value === 'number' && value >= 0) this.words[this.wordCount++] = value;
    else if (value === undefined || value === null) this.words[this.wordCount++] = NOTHING;
    else if (Array.isArray(value)) this.putList(value, depth);
    else {
      const tracked = trackedOf(value);
      if (!tracked) return this.putJson(plain(value));
      this.words[this.wordCount++] = OBJECT;
      this.words[this.wordCount++] = tracked.id;
    }
  }
}

export interface DecodedFrame<Note> {
  readonly events: readonly (CallEvent | Note)[];
  /** Hands out the frame's bytes in order. */
  take(length: number): Uint8Array;
}

function partLengths(frame: Uint8Array): [words: number, json: number, bytes: number] {
  const view = new DataView(frame.buffer, frame.byteOffset, FRAME_HEADER_BYTES);
  return [view.getFloat64(0, true), view.getFloat64(8, true), view.getFloat64(16, true)];
}

/** The length of the whole frame that starts with this header. */
export function frameLength(header: Uint8Array): number {
  return partLengths(header).reduce((sum, length) => sum + length, FRAME_HEADER_BYTES);
}

export function decodeFrame<Note>(frame: Uint8Array): DecodedFrame<Note> {
  const [wordBytes, jsonBytes] = partLengths(frame);
  let offset = FRAME_HEADER_BYTES;
  const take = (length: number): Uint8Array => frame.subarray(offset, (offset += length));
  // Copied, for alignment.
  const words = new Float64Array(new Uint8Array(take(wordBytes)).buffer);
  const text = new TextDecoder().decode(take(jsonBytes));
  // Every call site, label and message passes here on its way to a trace.
  const json = JSON.parse(text, mayHoldUrl(text) ? dropUrlSecrets : undefined) as unknown[];
  const names: string[] = [];
  let [atWord, atJson] = [0, 0];

  const word = (): number => words[atWord++] as number;
  const value = (): unknown => {
    const tag = word();
    if (tag === OBJECT) return { $: word() };
    if (tag === IN_JSON) return json[atJson++];
    if (tag !== LIST) return tag === NOTHING ? null : tag;
    const items: unknown[] = [];
    for (let count = word(); count > 0; count--) items.push(value());
    return items;
  };
  const call = (tag: number): CallEvent => ({
    type: 'call',
    name: names[tag === NEW_NAME ? names.push(json[atJson++] as string) - 1 : tag] as string,
    id: word(),
    timeUs: word(),
    target: word(),
    site: word(),
    result: word(),
    durationUs: value() as number | null,
    args: value() as Json[],
    timer: value() as Slot | null,
    pieces: value() as Piece[] | null,
    details: (value() ?? {}) as CallDetails,
  });

  const events: (CallEvent | Note)[] = [];
  while (atWord < words.length) {
    const tag = word();
    events.push(tag === IN_JSON ? (json[atJson++] as Note) : call(tag));
  }
  return { events, take };
}
