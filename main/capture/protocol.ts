/**
 * What the recorder streams to the engine. A stream is a series of frames:
 * two little-endian u32 lengths, a JSON array of events, then the events' bytes in the same order.
 */
import type { Json } from '../../shared/json.ts';
import type { AdapterInfo, ErrorRow, Frame } from '../../shared/model.ts';

export const FRAME_HEADER_BYTES = 8;

/** Ends the name of the entry that a call such as `requestDevice` gets when its promise resolves. */
export const RESOLVED = '.resolved';

export interface CaptureOptions {
  /** No timestamps and no copies, so passes are left whole; call sites are sampled. */
  readonly light: boolean;
  /** The most launch output to copy in all, in bytes. */
  readonly budget: number;
}

export type BufferRange = readonly [buffer: number, offset: number, size: number];
/** A place in the collector's GPU memory. */
export type Slot = readonly [page: number, offset: number];
/** Part of a buffer, and where its copy waits. */
export type Piece = readonly [...BufferRange, ...Slot];

export interface CallDetails {
  /** The length of the bytes that come with this call. */
  bytes?: number;
  /** The typed array that an upload came from. */
  arrayType?: string;
  /** The error note that this call raised. */
  error?: number;
  /** Each command that fails when encoded alone, by call id, with its own message. */
  culprits?: [call: number, message: string][];
  durationUs?: number;
  timer?: Slot;
  pieces?: readonly Piece[];
  /** What a render pass may write. */
  writes?: readonly BufferRange[];
}

/** A tuple, because there are millions. Ids count from 1, and 0 means none. */
export type CallEvent = readonly [
  name: string,
  id: number,
  timeUs: number,
  target: number,
  site: number,
  result: number,
  args: readonly Json[],
  details?: CallDetails,
];

export type CollectorNote =
  /** Everything submitted so far in these pages will arrive under this batch. */
  | { readonly type: 'flush'; readonly batch: number; readonly pages: readonly number[] }
  | {
      readonly type: 'collected';
      readonly batch: number;
      readonly page: number;
      readonly offset: number;
      readonly bytes: number;
    };

export type Note =
  | CollectorNote
  | { readonly type: 'start'; readonly epochMs: number }
  | { readonly type: 'site'; readonly id: number; readonly stack: readonly Frame[] }
  | {
      readonly type: 'device';
      readonly id: number;
      readonly queue: number;
      readonly adapter: AdapterInfo;
      readonly features: readonly string[];
      readonly limits: Readonly<Record<string, number>>;
    }
  | {
      readonly type: 'error';
      readonly id: number;
      readonly kind: ErrorRow['type'];
      readonly message: string;
      readonly call: string | null;
      readonly timeUs: number;
      readonly site: number;
    }
  | { readonly type: 'lost'; readonly device: number }
  | { readonly type: 'waited'; readonly call: number; readonly timeUs: number; readonly failure?: string }
  /** What the program left in a range that it had mapped for writing; the `unmap` call follows. */
  | { readonly type: 'mapped-write'; readonly buffer: number; readonly offset: number; readonly bytes: number };

export type CaptureEvent = CallEvent | Note;

export function isCall(event: CaptureEvent): event is CallEvent {
  return Array.isArray(event);
}
