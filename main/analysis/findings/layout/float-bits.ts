/** Floats that the host uploaded and the kernel computes with as integers. */
import { endOf } from '../../../../shared/ranges.ts';
import { formatScalar, READ_SCALAR } from '../../../../shared/scalars.ts';
import type { Consumption } from '../../../ir/static/accesses.ts';
import { covers, instancesOf } from '../../../ir/static/parts.ts';
import { isInteger, scalarOf } from '../../../ir/types.ts';
import { fieldAt } from '../../buffers/fields.ts';
import type { BoundSlot, Mismatch } from './bound-slot.ts';
import type { Sample } from './host-data.ts';

/** Below this many words, only round values count: one random integer in five is an ordinary float. */
const ENOUGH_WORDS = 8;
/** Of the words that one dynamic index can reach. Fewer, and the array holds both kinds on purpose. */
const FLOAT_SHARE = 0.9;
const MOST_WORDS = 256;
/** These say nothing about their contents. Null is a mapping. */
const UNTYPED = [null, 'ArrayBuffer', 'SharedArrayBuffer'];
/** 2 and -2 as floats, but also masks and limits that programs use. */
const COMMON_INTEGERS = [0x40000000, 0xc0000000];

interface Word {
  readonly offset: number;
  readonly sample: Sample;
  readonly bits: number;
  readonly float: number;
}

function isOrdinary({ float }: Word): boolean {
  return Math.abs(float) >= 1e-6 && Math.abs(float) <= 1e9;
}

/** From 2^21 up, so many bit patterns are whole numbers that the last bits have to be zero too. */
function isWhole(word: Word): boolean {
  return isOrdinary(word) && Number.isInteger(word.float) && (word.bits & 7) === 0 && Math.abs(word.float) <= 2 ** 24;
}

function isRound(word: Word): boolean {
  return isWhole(word) || (isOrdinary(word) && Math.fround(Number(word.float.toPrecision(4))) === word.float);
}

/** Those that are not zero, for each component. */
function wordsOf({ data }: BoundSlot, place: Consumption, component: number): Word[] {
  const words: Word[] = [];
  const pattern = { offset: place.offset + 4 * component, size: 4, repeats: place.repeats };
  for (const sample of data.samples) {
    const limit = words.length + MOST_WORDS;
    for (const offset of instancesOf(pattern, sample.offset, endOf(sample))) {
      const at = offset - sample.offset;
      // A copy may start or end inside a word.
      if (at < 0 || at + 4 > sample.size) continue;
      const bits = sample.view.getUint32(at, true);
      if (bits !== 0 && words.push({ offset, sample, bits, float: sample.view.getFloat32(at, true) }) >= limit) break;
    }
  }
  return words;
}

/** Whether the upload also has small integers, which shows that the host writes through an integer view. */
function hasIntegers({ view, size }: Sample): boolean {
  for (let at = 0; at < size; at += 4) if ((view.getUint32(at, true) - 1) >>> 0 < 0x7fffff) return true;
  return false;
}

function firstFloat(words: readonly Word[], { as, repeats }: Consumption): Word | undefined {
  // Masks and shifts on an array of floats are how a radix sort works.
  if (as === 'masked' && repeats.length > 0) return undefined;
  const floats = words.filter((word) => {
    const { arrayType } = word.sample.upload.operation;
    const isCommon = COMMON_INTEGERS.includes(word.bits) && words.length === 1;
    if (UNTYPED.includes(arrayType)) return as === 'number' && isWhole(word) && !isCommon;
    if (arrayType !== 'Float32Array' || (isCommon && hasIntegers(word.sample))) return false;
    if (as === 'masked') return isWhole(word);
    return words.length < ENOUGH_WORDS ? isRound(word) : isOrdinary(word);
  });
  return floats.length >= FLOAT_SHARE * words.length ? floats[0] : undefined;
}

export function isIntegerUse({ as, type }: Consumption): boolean {
  return as !== 'bits' && isInteger(scalarOf(type) ?? type);
}

export function floatBitsMismatch(slot: BoundSlot): Mismatch | undefined {
  const { variable, type, consumptions, data } = slot;
  const deliberate = consumptions.filter(({ as }) => as === 'bits');
  const found = consumptions.filter(isIntegerUse).flatMap((use) => {
    const isDynamic = use.repeats.length > 0;
    // A heap of words: the index may well lead to the part that kernels wrote.
    if (isDynamic && data.isMixed) return [];
    return Array.from({ length: use.size / 4 }, (_, component) => firstFloat(wordsOf(slot, use, component), use))
      .filter((word) => word !== undefined)
      .filter(({ offset }) => !((isDynamic || use.as === 'masked') && deliberate.some((cast) => covers(cast, offset))))
      .map((word) => ({ use, word }));
  });
  const [first] = found.toSorted((a, b) => a.word.offset - b.word.offset);
  const field = first && fieldAt(type, 0, first.word.offset);
  if (!first || !field) return undefined;

  const { sample, float, offset } = first.word;
  const isTyped = sample.upload.operation.arrayType === 'Float32Array';
  const integer = READ_SCALAR[field.scalar](sample.view, offset - sample.offset);
  const view = field.scalar === 'i32' ? 'an Int32Array' : 'a Uint32Array';
  const message =
    `The host uploaded the float ${formatScalar(float, 'f32')}${isTyped ? ' from a Float32Array' : ''} to ` +
    `${variable.name}${field.path}, which the kernel uses as the ${field.scalar} ${integer}. ` +
    `Write it ${isTyped ? `through ${view} over the same memory` : 'as an integer'}, or declare it as a float.`;
  return {
    severity: isTyped && first.use.as === 'number' ? 'error' : 'warning',
    message,
    bytes: { offset, size: 4 },
    spans: found.flatMap(({ use }) => [use.span, use.consumerSpan]),
    upload: sample.upload,
  };
}
