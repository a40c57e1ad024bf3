import { viewOf } from '../../../shared/scalars.ts';
import { floatAt, Tolerance } from './tolerance.ts';

function sortedWords(bytes: Uint8Array): Uint32Array {
  return new Uint32Array(Uint8Array.from(bytes).buffer, 0, bytes.length >>> 2).sort();
}

/** Integers of ordinary size are subnormals or NaNs as floats, and stay integers. */
export function looksLikeFloats(sides: readonly DataView[], offset: number): boolean {
  return sides
    .map((side) => Math.abs(floatAt(side, 'f32', offset)))
    .every((size) => size === 0 || (size > 1e-30 && size < 1e30));
}

/** Whether they hold the same words in any order, as two runs of an append do. `tolerance` is for floats among them. */
export function holdSameValues(left: Uint8Array, right: Uint8Array, tolerance: number): boolean {
  const [ours, theirs] = [sortedWords(left), sortedWords(right)];
  const [a, b] = [viewOf(new Uint8Array(ours.buffer)), viewOf(new Uint8Array(theirs.buffer))];
  const floats = new Tolerance(a, b, tolerance);
  const field = { scalar: 'f32', first: 0, end: a.byteLength, size: 4, stride: 4 } as const;
  return ours.every(
    (word, i) => word === theirs[i] || (looksLikeFloats([a, b], 4 * i) && floats.accepts(field, 4 * i)),
  );
}
