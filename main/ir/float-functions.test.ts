import { expect, test } from 'vitest';
import { READ_SCALAR } from '../../shared/scalars.ts';
import { f16FromBits, f16ToBits, roundToF16 } from './float-functions.ts';

const view = new DataView(new ArrayBuffer(2));
const decoded = (bits) => (view.setUint16(0, bits, true), READ_SCALAR.f16(view, 0));
const ALL_BITS = Array.from({ length: 0x10000 }, (_, bits) => bits);

test('every f16 goes to its bits and back', () => {
  const isWrong = (bits) =>
    !Object.is(f16FromBits(bits), decoded(bits)) ||
    f16ToBits(decoded(bits)) !== (Number.isNaN(decoded(bits)) ? 0x7e00 : bits);
  expect(ALL_BITS.filter(isWrong)).toEqual([]);
});

test('between any two neighbours, the nearer wins and a tie goes to the even one', () => {
  const isWrong = (bits) => {
    const [inner, outer] = [decoded(bits), decoded(bits + 1)];
    const tie = Number.isFinite(outer) ? (inner + outer) / 2 : Math.sign(inner) * 65520;
    return [
      [tie * (1 - 2 ** -52), inner],
      [tie, bits % 2 ? outer : inner],
      [tie * (1 + 2 ** -52), outer],
    ].some(([x, nearest]) => !Object.is(roundToF16(x), nearest));
  };
  expect(ALL_BITS.filter((bits) => (bits & 0x7fff) < 0x7c00 && isWrong(bits))).toEqual([]);
});
