/** WGSL for the primitives. A narrow scalar is held in 32 bits and wrapped or rounded after each operation. */
import type { Primitive } from '../../../ir/primitives.ts';
import { bitsOf, commonRange, kindOf, type AnyScalar } from '../../../ir/scalars.ts';

const HELD = { bool: 'bool', uint: 'u32', sint: 'i32', float: 'f32' } as const;

export const heldType = (scalar: AnyScalar): string => HELD[kindOf(scalar)];

/** The builtins leave rounding, overflow and subnormals to the driver, so they get only what they must keep exactly. */
export const HALF_FUNCTIONS = `
fn round_half(x: f32) -> f32 {
  let sign = bitcast<u32>(x) & 0x80000000u;
  let size = bitcast<u32>(x) ^ sign;
  var bits = (size + 0xfffu + ((size >> 13u) & 1u)) & 0xffffe000u;
  if size < 0x38800000u { bits = bitcast<u32>(round(abs(x) * 0x1p24f) * 0x1p-24f); }
  if size >= 0x477ff000u { bits = max(size, 0x7f800000u); }
  return bitcast<f32>(sign | bits);
}
fn half_to_bits(x: f32) -> u32 {
  let size = bitcast<u32>(x) & 0x7fffffffu;
  var bits = (size - 0x38000000u) >> 13u;
  if size < 0x38800000u { bits = u32(abs(x) * 0x1p24f); }
  if size >= 0x7f800000u { bits = select(0x7c00u, 0x7e00u, size > 0x7f800000u); }
  return ((bitcast<u32>(x) >> 16u) & 0x8000u) | bits;
}
fn half_from_bits(x: u32) -> f32 {
  let size = x & 0x7fffu;
  var bits = (size << 13u) + select(0x38000000u, 0x70000000u, size >= 0x7c00u);
  if size < 0x400u { bits = bitcast<u32>(f32(size) * 0x1p-24f); }
  return bitcast<f32>(((x & 0x8000u) << 16u) | bits);
}`;

function fitted(code: string, scalar: AnyScalar): string {
  const bits = bitsOf(scalar);
  if (bits === 32) return code;
  return scalar === 'f16' ? `round_half(${code})` : `extractBits(${code}, 0u, ${bits}u)`;
}

function converted(x: string, from: AnyScalar, to: AnyScalar): string {
  const type = heldType(to);
  if (kindOf(from) !== 'float' || kindOf(to) === 'float' || to === 'bool') return `${type}(${x})`;
  const [low, high] = commonRange(from, to);
  return `select(${type}(clamp(${x}, ${low}f, ${high}f)), ${type}(), (bitcast<u32>(${x}) << 1u) > 0xff000000u)`;
}

function unfitted(primitive: Primitive, args: readonly string[], from: AnyScalar, to: AnyScalar): string {
  const [x = '', y = '', z = '', w = ''] = args;
  const isUnsigned = kindOf(from) === 'uint';
  switch (primitive) {
    case 'move':
      return x;
    case 'convert':
      return converted(x, from, to);
    case 'bitcast':
      if (to === 'f16') return `half_from_bits(u32(${x}))`;
      return `bitcast<${heldType(to)}>(${from === 'f16' ? `half_to_bits(${x})` : x})`;
    case 'negate':
      return isUnsigned ? `0u - ${x}` : `-${x}`;
    case 'sign':
      return isUnsigned ? `min(${x}, 1u)` : `sign(${x})`;
    case '!':
    case '~':
      return primitive + x;
    case '^':
      return `${x} ${from === 'bool' ? '!=' : '^'} ${y}`;
    case '<<':
    case '>>':
      return `${x} ${primitive} (u32(${y}) & ${bitsOf(from) - 1}u)`;
    case 'frexpFraction':
      return `frexp(${x}).fract`;
    case 'frexpExponent':
      return `${heldType(to)}(frexp(${x}).exp)`;
    case 'ldexp':
      return `ldexp(${x}, i32(${y}))`;
    case 'extractBits':
      return `extractBits(${x}, u32(${y}), u32(${z}))`;
    case 'insertBits':
      return `insertBits(${x}, ${y}, u32(${z}), u32(${w}))`;
    default:
      return /^\w/.test(primitive) ? `${primitive}(${args.join(', ')})` : `(${x} ${primitive} ${y})`;
  }
}

/** `from` is the first operand's type. */
export function operationCode(primitive: Primitive, args: readonly string[], from: AnyScalar, to: AnyScalar): string {
  const code = unfitted(primitive, args, from, to);
  const isExact = primitive === 'move' || primitive === 'select' || (primitive === 'bitcast' && to === 'f16');
  return isExact ? code : fitted(code, to);
}
