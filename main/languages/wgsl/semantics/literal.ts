import type { Literal } from 'wesl/core';
import { fit } from '../../../ir/scalars.ts';
import { constant, fits } from './build.ts';
import { fail } from '../../../ir/error.ts';
import { ldexp } from '../../../ir/float-functions.ts';
import type { Constant } from '../../../ir/ir.ts';
import { spanOf } from '../../../ir/source.ts';
import { ABSTRACT_FLOAT, ABSTRACT_INT, BOOL, F16, F32, I32, U32 } from '../typing/types.ts';

const INTEGER = /^(0x[\da-f]+|\d+)([iu]?)$/i;
const HEX_FLOAT = /^0x([\da-f]*)\.?([\da-f]*)(?:p([+-]?\d+)([fh]?))?$/i;

export function checkLiteral(node: Literal): Constant {
  const text = node.value;
  const span = spanOf(node);
  if (text === 'true' || text === 'false') return constant(text === 'true', BOOL, span);

  const [, digits, integerSuffix] = INTEGER.exec(text) ?? [];
  if (digits !== undefined) {
    const value = BigInt(digits);
    const type = integerSuffix === 'i' ? I32 : integerSuffix === 'u' ? U32 : ABSTRACT_INT;
    if (!fits(value, type)) fail(span, `${text} does not fit in ${type.name}`);
    return constant(fit(type.scalar, value), type, span);
  }

  const { value, suffix } = readFloat(text);
  const type = suffix === 'f' ? F32 : suffix === 'h' ? F16 : ABSTRACT_FLOAT;
  if (!fits(value, type)) fail(span, `${text} does not fit in ${type.name}`);
  return constant(fit(type.scalar, value), type, span);
}

function readFloat(text: string): { value: number; suffix: string | undefined } {
  const hex = HEX_FLOAT.exec(text);
  if (!hex) return { value: parseFloat(text), suffix: text.at(-1) };
  // Without an exponent, a final `f` is a digit.
  const [, whole = '', fraction = '', exponent = '0', suffix] = hex;
  return { value: ldexp(Number(BigInt(`0x${whole}${fraction}`)), Number(exponent) - 4 * fraction.length), suffix };
}
