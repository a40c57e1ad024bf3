/**
 * What injection.c writes. A frame's bytes are entries, each a u32 tag, a u32 size, a u64 key and that many bytes.
 * The file is `STREAM.idle` until the GPU has done something, and only then a stream of the spool.
 */
import { viewOf } from '../../../../shared/scalars.ts';

export const IDLE_SUFFIX = '.idle';
const HEADER_BYTES = 16;

const TAGS = [
  /** One of CUPTI's activity records. The key is that of its name, if it has one. */
  'record',
  'name',
  /** The key is the kind of record, in its high half, and the call's id. */
  'call-name',
  /** Recording has begun. The key is CUPTI's time, and the text has that in epoch seconds, then CUPTI's version. */
  'clock',
  /** The key says how many records. */
  'dropped',
  'started',
  /** Of these two, the key is CUPTI's version. The text of the second names its error. */
  'bad-version',
  'refused',
  /** The program uses CUPTI itself. */
  'stepped-aside',
  'ended',
] as const;

export interface Entry {
  readonly tag: (typeof TAGS)[number] | undefined;
  readonly key: bigint;
  readonly bytes: Uint8Array;
}

export function* entriesOf(frameBytes: Uint8Array): Generator<Entry> {
  const view = viewOf(frameBytes);
  for (let at = 0; at + HEADER_BYTES <= frameBytes.length;) {
    const end = at + HEADER_BYTES + view.getUint32(at + 4, true);
    const bytes = frameBytes.subarray(at + HEADER_BYTES, end);
    yield { tag: TAGS[view.getUint32(at, true)], key: view.getBigUint64(at + 8, true), bytes };
    at = end;
  }
}

export function textOf({ bytes }: Entry): string {
  return new TextDecoder().decode(bytes);
}

/** Before CUDA 13 it numbered its interfaces, of which 12.0's was the 19th. */
export function describeCupti(version: number): string {
  if (version >= 130_000) return `CUPTI ${Math.floor(version / 10_000)}.${Math.floor(version / 100) % 100}`;
  return version >= 19 ? 'CUPTI 12' : 'a CUPTI from before CUDA 12';
}

export const OWN_PROFILER = 'the program began to use CUPTI itself, which serves one profiler at a time';
