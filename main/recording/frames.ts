/**
 * A stream is a series of frames. Each has three little-endian f64 lengths in bytes, and then those parts: words, a JSON
 * array, and bytes. Any part may be empty, and what they mean is the driver's affair. Recorders in pages use this too.
 */
import { dropUrlSecrets, mayHoldUrl } from '../../shared/url-secrets.ts';

export const FRAME_HEADER_BYTES = 24;

/** Must be done with the parts when it returns: they are reused, or belong to the program. */
export type Sink = (parts: readonly Uint8Array[]) => void;

export interface Frame {
  /** Aligned for any typed array. */
  readonly words: ArrayBuffer;
  /** Without the secrets of any URL in it. */
  readonly json: readonly unknown[];
  readonly bytes: Uint8Array;
}

const utf8 = new TextEncoder();

/** For a sink. */
export function frameParts(words: Uint8Array, json: readonly unknown[], bytes: readonly Uint8Array[]): Uint8Array[] {
  const text = utf8.encode(JSON.stringify(json));
  const length = bytes.reduce((sum, part) => sum + part.length, 0);
  return [new Uint8Array(Float64Array.of(words.length, text.length, length).buffer), words, text, ...bytes];
}

function partLengths(frame: Uint8Array): [words: number, json: number, bytes: number] {
  const view = new DataView(frame.buffer, frame.byteOffset, FRAME_HEADER_BYTES);
  return [view.getFloat64(0, true), view.getFloat64(8, true), view.getFloat64(16, true)];
}

/** The length of the whole frame that starts with this header. */
export function frameLength(header: Uint8Array): number {
  return partLengths(header).reduce((sum, length) => sum + length, FRAME_HEADER_BYTES);
}

export function openFrame(frame: Uint8Array): Frame {
  const [wordBytes, jsonBytes] = partLengths(frame);
  const jsonStart = FRAME_HEADER_BYTES + wordBytes;
  const text = new TextDecoder().decode(frame.subarray(jsonStart, jsonStart + jsonBytes)) || '[]';
  return {
    words: new Uint8Array(frame.subarray(FRAME_HEADER_BYTES, jsonStart)).buffer,
    // Every call site, label and message passes here on its way to a trace.
    json: JSON.parse(text, mayHoldUrl(text) ? dropUrlSecrets : undefined) as unknown[],
    bytes: frame.subarray(jsonStart + jsonBytes),
  };
}
