/** The numbers of `Data` and `FillValue`, as LLVM's YAML reader spells them. */
import { SCALAR_SIZES, type Scalar } from '../../../shared/data-type.ts';

export const FORMATS = {
  Hex8: 'u8',
  Hex16: 'u16',
  Hex32: 'u32',
  Hex64: 'u64',
  UInt16: 'u16',
  UInt32: 'u32',
  UInt64: 'u64',
  Int16: 'i16',
  Int32: 'i32',
  Int64: 'i64',
  Float16: 'f16',
  Float32: 'f32',
  Float64: 'f64',
  Depth32: 'f32',
  Bool: 'u32',
} as const satisfies Record<string, Scalar>;

export type Format = keyof typeof FORMATS;

/** As C's `strtod`, and YAML's `.inf` and `.nan`. */
export function parseFloatText(text: string): number | undefined {
  const sign = text.startsWith('-') ? -1 : 1;
  const body = text.replace(/^[-+]/, '').toLowerCase();
  if (/^\.?nan$/.test(body)) return NaN;
  if (/^\.?inf(inity)?$/.test(body)) return sign * Infinity;
  if (/^(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/.test(body)) return sign * Number(body);
  const hex = /^0x(?=\.?[\da-f])([\da-f]*)\.?([\da-f]*)(?:p([-+]?\d+))?$/.exec(body);
  if (!hex) return undefined;
  const [, whole = '', fraction = '', exponent = '0'] = hex;
  return sign * (Number(`0x${whole}${fraction}`) / 16 ** fraction.length) * 2 ** Number(exponent);
}

/** A leading zero means octal. */
export function parseInteger(text: string): bigint | undefined {
  const [, sign, digits] = /^([-+]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+|0|[1-9]\d*)$/i.exec(text) ?? [];
  return digits === undefined ? undefined : (sign === '-' ? -1n : 1n) * BigInt(digits.replace(/^0(?=\d)/, '0o'));
}

/** Gives why it cannot, if it cannot. A Float16 is given by its bits. */
export function writeValue(view: DataView, offset: number, format: Format, text: string): string | undefined {
  const scalar = FORMATS[format];
  const size = SCALAR_SIZES[scalar];
  if (scalar === 'f32' || scalar === 'f64') {
    const value = parseFloatText(text);
    if (value === undefined) return `"${text}" is not a number`;
    view[scalar === 'f32' ? 'setFloat32' : 'setFloat64'](offset, value, true);
    // JavaScript has one NaN, and the exact rule sees the sign.
    if (Number.isNaN(value)) view.setUint8(offset + size - 1, text.startsWith('-') ? 0xff : 0x7f);
    return undefined;
  }
  const value = parseInteger(text);
  if (value === undefined)
    return `"${text}" is not ${scalar === 'f16' ? 'the bits of a Float16, such as 0x3c00' : `a whole number, as ${format} needs`}`;
  if (BigInt[scalar.startsWith('i') ? 'asIntN' : 'asUintN'](8 * size, value) !== value)
    return `${text} is out of the range of ${format}`;
  for (let byte = 0; byte < size; byte++) view.setUint8(offset + byte, Number((value >> BigInt(8 * byte)) & 0xffn));
  return undefined;
}
