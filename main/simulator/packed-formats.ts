/** The formats that pack unlike channels into one word. */
import { clamp, f16FromBits, f16ToBits, round } from '../ir/float-functions.ts';

interface Packing {
  decode(word: number): number[];
  encode(texel: readonly number[]): number;
}

/** Channels lie from the lowest bit up. */
function fields(
  widths: readonly number[],
  decode: (bits: number, width: number) => number,
  encode: (value: number, width: number) => number,
): Packing {
  const starts = widths.map((_, i) => widths.slice(0, i).reduce((sum, width) => sum + width, 0));
  return {
    decode: (word) => widths.map((width, i) => decode((word >>> (starts[i] as number)) % 2 ** width, width)),
    encode: (texel) =>
      widths.reduce((word, width, i) => word | (encode(texel[i] ?? 0, width) << (starts[i] as number)), 0),
  };
}

const highest = (width: number): number => 2 ** width - 1;

/** A short float is an f16 without its sign and its last bits. */
function toShortFloat(value: number, width: number): number {
  if (Number.isNaN(value)) return highest(width);
  return f16ToBits(value === Infinity ? value : clamp(value, 0, 65504) + 0) >> (15 - width);
}

const NINE_BITS = fields([9, 9, 9, 5], Number, Number);
/** The exponent's bias, and the bits of the fraction. */
const SHARED_SHIFT = 15 + 9;

const SHARED_EXPONENT: Packing = {
  decode(word) {
    const [r = 0, g = 0, b = 0, exponent = 0] = NINE_BITS.decode(word);
    return [r, g, b].map((fraction) => fraction * 2 ** (exponent - SHARED_SHIFT));
  },
  encode() {
    throw new Error('No API stores to rgb9e5ufloat');
  },
};

export const PACKED_FORMATS: ReadonlyMap<string, Packing> = new Map([
  ['rgb10a2uint', fields([10, 10, 10, 2], Number, (value, width) => clamp(value, 0, highest(width)))],
  [
    'rgb10a2unorm',
    fields(
      [10, 10, 10, 2],
      (bits, width) => bits / highest(width),
      (value, width) => round(clamp(value, 0, 1) * highest(width)),
    ),
  ],
  ['rg11b10ufloat', fields([11, 11, 10], (bits, width) => f16FromBits(bits << (15 - width)), toShortFloat)],
  ['rgb9e5ufloat', SHARED_EXPONENT],
]);
