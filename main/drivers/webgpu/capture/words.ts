/**
 * Events in a frame. Its f64 words give them; whatever is not a number or an object's id waits in the JSON, in order.
 * JSON for everything cost 2 µs a call, as much as Dawn takes to encode a launch.
 */
import type { Json } from '../../../../shared/json.ts';
import { frameParts, type Frame, type Sink } from '../../../recording/frames.ts';
import { plain } from './plain.ts';
import type { CallDetails, CallEvent, Piece, Slot } from './protocol.ts';
import { trackedOf } from './tracked.ts';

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
const FIRST_BRIEF = -6;

/** The commonest calls in their commonest forms. Each takes seven words, of which the last three are its values. */
export const BRIEF = { beginComputePass: 0, setPipeline: 1, setBindGroup: 2, dispatchWorkgroups: 3, end: 4 } as const;
const BRIEF_NAMES = Object.keys(BRIEF) as (keyof typeof BRIEF)[];

/** A grid's omitted counts are negative. */
function argumentsOf(name: keyof typeof BRIEF, values: readonly [number, number, number]): Json[] {
  if (name === 'setPipeline') return [{ $: values[0] }];
  if (name === 'setBindGroup') return [values[0], { $: values[1] }];
  return name === 'dispatchWorkgroups' ? values.filter((count) => count >= 0) : [];
}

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

  addBrief(form: number, id: number, timeUs: number, target: number, a: number, b: number, c: number): void {
    if (this.isClosedToCalls) return;
    const { words, wordCount: at } = this;
    words[at] = FIRST_BRIEF - form;
    words[at + 1] = id;
    words[at + 2] = timeUs;
    words[at + 3] = target;
    words[at + 4] = a;
    words[at + 5] = b;
    words[at + 6] = c;
    this.wordCount = at + 7;
    if (at >= FRAME_WORDS || !this.isPending) this.endEvent(undefined);
  }

  flush(tail?: Uint8Array): void {
    if (this.wordCount === 0) return;
    const words = new Uint8Array(this.words.buffer, 0, 8 * this.wordCount);
    const arena = this.arena.subarray(0, this.arenaUsed);
    const parts = frameParts(words, this.json, tail ? [arena, tail] : [arena]);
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

export function decodeFrame<Note>(frame: Frame): DecodedFrame<Note> {
  const { json, bytes } = frame;
  const words = new Float64Array(frame.words);
  let offset = 0;
  const take = (length: number): Uint8Array => bytes.subarray(offset, (offset += length));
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

  const brief = (tag: number): CallEvent => {
    const name = BRIEF_NAMES[FIRST_BRIEF - tag] as keyof typeof BRIEF;
    const [id, timeUs, target] = [word(), word(), word()];
    const values = [word(), word(), word()] as const;
    const result = name === 'beginComputePass' ? values[0] : 0;
    const absent = { site: 0, durationUs: null, timer: null, pieces: null, details: {} };
    return { type: 'call', name, id, timeUs, target, result, args: argumentsOf(name, values), ...absent };
  };

  const events: (CallEvent | Note)[] = [];
  while (atWord < words.length) {
    const tag = word();
    events.push(tag === IN_JSON ? (json[atJson++] as Note) : tag <= FIRST_BRIEF ? brief(tag) : call(tag));
  }
  return { events, take };
}
