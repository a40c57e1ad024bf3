/** Splits a frame of the layer's log into its notes and calls. protocol.ts gives the format. */
import { viewOf } from '../../../../shared/scalars.ts';
import { FIRST_CALL, NOTES } from '../protocol.ts';
import { tables, type Command } from '../tables.ts';
import { readUint64, type Uint64 } from './decode.ts';

const RECORD_HEADER_BYTES = 8;
const CALL_HEADER_BYTES = 32;
const NOTE_NAMES = Object.keys(NOTES) as (keyof typeof NOTES)[];

type Word<Name> = Name extends 'buffer' | 'instance' | 'result' | 'clockNs' ? Uint64 : number;

export type Note = {
  [Type in keyof typeof NOTES]: { readonly type: Type; readonly bytes: Uint8Array } & {
    readonly [Name in (typeof NOTES)[Type][number]]: Word<Name>;
  };
}[keyof typeof NOTES];

export type BytesNote = Extract<Note, { buffer: Uint64 }>;

export interface CallRecord {
  readonly type: 'call';
  readonly command: Command;
  /** On the layer's clock. */
  readonly startNs: bigint;
  readonly thread: number;
  readonly site: number;
  durationNs: number;
  result: bigint;
  /** Where its arguments start in the frame. */
  readonly at: number;
}

function noteAt(view: DataView, frame: Uint8Array, tag: number, start: number, end: number): Note {
  const type = NOTE_NAMES[tag] as keyof typeof NOTES;
  const words = NOTES[type];
  const note: Record<string, unknown> = { type, bytes: frame.subarray(start + 8 * words.length, end) };
  words.forEach((name, i) => (note[name] = readUint64(view, start + 8 * i)));
  return note as Note;
}

/** A call whose end is in the same frame has its duration and result, and that end is left out. */
export function recordsOf(frame: Uint8Array): (Note | CallRecord)[] {
  const view = viewOf(frame);
  const { commands } = tables();
  const records: (Note | CallRecord)[] = [];
  const lastCalls = new Map<number, CallRecord>();
  for (let at = 0, end; at < frame.length; at = end) {
    const [tag, start] = [view.getUint32(at, true), at + RECORD_HEADER_BYTES];
    end = at + view.getUint32(at + 4, true);
    if (tag >= FIRST_CALL) {
      const call: CallRecord = {
        type: 'call',
        command: commands[tag - FIRST_CALL] as Command,
        startNs: view.getBigUint64(start, true),
        durationNs: Number(readUint64(view, start + 8)),
        result: view.getBigInt64(start + 16, true),
        site: view.getUint32(start + 24, true),
        thread: view.getUint32(start + 28, true),
        at: start + CALL_HEADER_BYTES,
      };
      lastCalls.set(call.thread, call);
      records.push(call);
      continue;
    }
    const note = noteAt(view, frame, tag, start, end);
    const ended = note.type === 'returned' && lastCalls.get(note.thread);
    if (ended) [ended.durationNs, ended.result] = [note.durationNs, BigInt.asIntN(64, BigInt(note.result))];
    else records.push(note);
  }
  return records;
}
