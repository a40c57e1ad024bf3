/** What the recorder streams to the engine; words.ts puts it into bytes. */
import type { Json } from '../../../../shared/json.ts';
import type { AdapterInfo, ErrorRow, Frame } from '../../../../shared/model.ts';
import type { CaptureSettings } from '../../../recording/importer.ts';
import type { RunningTest } from '../../../recording/running-test.ts';

/** Ends the name of the entry that a call such as `requestDevice` gets when its promise resolves. */
export const RESOLVED = '.resolved';

/** A `light` recording also leaves passes whole, and samples call sites. */
export interface CaptureOptions extends Omit<CaptureSettings, 'spool'> {
  /** A further limit on copies, on average and at once. */
  readonly copyRate?: { readonly bytesPerSecond: number; readonly burst: number };
}

export type BufferRange = readonly [buffer: number, offset: number, size: number];
/** A place in the collector's GPU memory. */
export type Slot = readonly [page: number, offset: number];
/** Part of a buffer, and where its copy waits. */
export type Piece = readonly [...BufferRange, ...Slot];

/** What few calls have. */
export interface CallDetails {
  /** The length of the bytes that come with this call. */
  bytes?: number;
  /** The typed array that an upload came from. */
  arrayType?: string;
  /** The error note that this call raised. */
  error?: number;
  /** Each command that fails when encoded alone, by call id, with its own message. */
  culprits?: [call: number, message: string][];
  /** What a render pass may write. */
  writes?: readonly BufferRange[];
}

/** Where the collector puts a command's timestamps and output. */
export interface Reservation {
  readonly timer: Slot | null;
  readonly pieces: readonly Piece[] | null;
}

/** Ids count from 1, and 0 means none. */
export interface CallEvent extends Reservation {
  readonly type: 'call';
  readonly name: string;
  readonly id: number;
  readonly timeUs: number;
  readonly durationUs: number | null;
  readonly target: number;
  readonly site: number;
  readonly result: number;
  readonly args: readonly Json[];
  readonly details: CallDetails;
}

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
  | { readonly type: 'site'; readonly id: number; readonly stack: readonly Frame[]; readonly test?: RunningTest }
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
  /** A validation error that was reported late. It is sent ahead of its call. */
  | {
      readonly type: 'blame';
      readonly call: number;
      readonly message: string;
      readonly culprits: CallDetails['culprits'];
    }
  /** A page has drawn. */
  | { readonly type: 'frame'; readonly timeUs: number }
  /** The program has first read the range of its adapter's subgroup sizes. */
  | { readonly type: 'read-subgroup-sizes'; readonly timeUs: number }
  | { readonly type: 'lost'; readonly device: number }
  | { readonly type: 'waited'; readonly call: number; readonly timeUs: number; readonly failure?: string }
  /** What the program left in a range that it had mapped for writing; the `unmap` call follows. */
  | { readonly type: 'mapped-write'; readonly buffer: number; readonly offset: number; readonly bytes: number };
