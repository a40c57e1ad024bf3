/** CUDA C++ for operations on scalars, with the IR's meaning where C++ has none or another. */
import type { Primitive } from '../../ir/primitives.ts';
import { bitsOf, commonRange, kindOf, type AnyScalar } from '../../ir/scalars.ts';
import { f16ToBits } from '../../ir/float-functions.ts';
import type { Atom } from '../../ir/lowered/program.ts';

export const C_TYPES: Readonly<Record<AnyScalar, string>> = {
  bool: 'bool',
  i8: 'signed char',
  u8: 'unsigned char',
  i16: 'short',
  u16: 'unsigned short',
  i32: 'int',
  u32: 'unsigned',
  i64: 'long long',
  u64: 'unsigned long long',
  f32: 'float',
  f64: 'double',
  // Not `f16`, which is the name of a float register.
  f16: 'Half',
};

function cast(to: AnyScalar, code: string): string {
  const type = C_TYPES[to];
  return type.includes(' ') ? `(${type})(${code})` : `${type}(${code})`;
}

function floatCode(scalar: AnyScalar, value: number): string {
  const isDouble = scalar === 'f64';
  const rounded = isDouble ? value : Math.fround(value);
  if (!Number.isFinite(rounded)) {
    const float = `__uint_as_float(${new Uint32Array(Float32Array.of(rounded).buffer)[0]}u)`;
    return isDouble ? cast(scalar, float) : float;
  }
  // Nine digits tell any two floats apart.
  const digits = Object.is(rounded, -0) ? '-0' : String(isDouble ? rounded : Number(rounded.toPrecision(9)));
  const text = `${digits}${/[.e]/.test(digits) ? '' : '.0'}${isDouble ? '' : 'f'}`;
  return text.startsWith('-') ? `(${text})` : text;
}

export function atomCode(atom: Atom): string {
  const { scalar } = atom;
  if ('id' in atom) return `${scalar === 'f16' ? 'h' : scalar.charAt(0)}${atom.id}`;
  const value = Number(atom.value);
  if (scalar === 'bool') return String(value !== 0);
  if (scalar === 'f16') return `Half{${f16ToBits(value)}}`;
  if (kindOf(scalar) === 'float') return floatCode(scalar, value);
  if (scalar === 'u32') return `${value >>> 0}u`;
  if (scalar === 'i32') return value >= 0 ? String(value | 0) : `(${(value | 0) + 1} - 1)`;
  return cast(scalar, `${BigInt.asUintN(bitsOf(scalar), BigInt(atom.value))}ull`);
}

type Template = (a: string, b: string, c: string, d: string) => string;
type Templates = Partial<Record<Primitive, Template>>;

const call =
  (name: string): Template =>
  (...args) =>
    `${name}(${args.filter(Boolean).join(', ')})`;
const FLOAT_FUNCTIONS =
  'acos acosh asin asinh atan atan2 atanh ceil cos cosh exp exp2 floor fma ldexp log log2 pow sin sinh sqrt tan trunc';

function onFloats(isDouble: boolean): Templates {
  const math = (name: string): Template => call(isDouble ? name : `${name}f`);
  return {
    ...Object.fromEntries(FLOAT_FUNCTIONS.split(' ').map((name) => [name, math(name)])),
    '%': isDouble ? call('fmod') : (a, b) => `${a} - ${b} * truncf(__fdiv_rn(${a}, ${b}))`,
    negate: (a) => `-${a}`,
    abs: math('fabs'),
    min: math('fmin'),
    max: math('fmax'),
    sign: (a) => `float(${a} > 0) - float(${a} < 0)`,
    round: math('rint'),
    inverseSqrt: math('rsqrt'),
    tanh: call(isDouble ? 'tanh' : 'accurate_tanh'),
    frexpFraction: call('frexp_fraction'),
    frexpExponent: call('frexp_exponent'),
  };
}

/** Signed overflow is undefined in C++, and short types are promoted to int, so both are wrapped as unsigned. */
function onIntegers(scalar: AnyScalar): Templates {
  const isSigned = kindOf(scalar) === 'sint';
  const wide = bitsOf(scalar) === 64 ? 'u64' : 'u32';
  const unsigned = (code: string): string => (scalar === wide ? code : cast(wide, code));
  const back = (code: string): string => (scalar === wide ? code : cast(scalar, code));
  const wrapping =
    (operator: string): Template =>
    (a, b) =>
      back(`${unsigned(a)} ${operator} ${unsigned(b)}`);
  const negate = (a: string): string => back(`0u - ${unsigned(a)}`);
  return {
    '+': wrapping('+'),
    '-': wrapping('-'),
    '*': wrapping('*'),
    '/': call('divide'),
    '%': call('remainder_of'),
    '<<': (a, b) => `${unsigned(a)} << (${b} & ${bitsOf(scalar) - 1})`,
    '>>': (a, b) => `${a} >> (${b} & ${bitsOf(scalar) - 1})`,
    negate,
    abs: (a) => (isSigned ? `${a} < 0 ? ${negate(a)} : ${a}` : a),
    sign: (a) => `int(${a} > 0) - int(${a} < 0)`,
    min: call('min'),
    max: call('max'),
    countLeadingZeros: call('__clz'),
    countOneBits: call('__popc'),
    countTrailingZeros: (a) => `__clz(__brev(${a}))`,
    firstLeadingBit: (a) => `31 - __clz(${isSigned ? `${a} < 0 ? ~${a} : ${a}` : a})`,
    firstTrailingBit: (a) => `__ffs(${a}) - 1`,
    reverseBits: call('__brev'),
    extractBits: call('extract_bits'),
    insertBits: call('insert_bits'),
  };
}

const TEMPLATES = Object.fromEntries(
  (Object.keys(C_TYPES) as AnyScalar[]).map((scalar) => [
    scalar,
    scalar === 'bool' ? {} : kindOf(scalar) === 'float' ? onFloats(scalar === 'f64') : onIntegers(scalar),
  ]),
) as Readonly<Record<AnyScalar, Templates>>;

/** A float saturates at the last integer that both types can hold. `a` is not a `Half`, and nor is the result. */
function convert(a: string, from: AnyScalar, to: AnyScalar): string {
  if (kindOf(from) !== 'float') return cast(to === 'f16' ? 'f32' : to, a);
  if (to === 'bool') return `${a} != 0`;
  if (kindOf(to) === 'float') return a;
  const held = from === 'f64' ? from : 'f32';
  const [low, high] = commonRange(from, to).map((bound) => floatCode(held, bound));
  const suffix = held === 'f32' ? 'f' : '';
  const capped = `fmin${suffix}(${a}, ${high})`;
  // The instruction has the lower bound of a long type itself.
  const bounded = from === 'f16' || bitsOf(to) < 32 ? `fmax${suffix}(${low}, ${capped})` : capped;
  const target = `${kindOf(to) === 'uint' ? 'u' : ''}${bitsOf(to) === 64 ? 'll' : 'int'}`;
  return `__${C_TYPES[held]}2${target}_rz(${bounded})`;
}

function bitcast(a: string, from: AnyScalar, to: AnyScalar): string {
  if (from === 'f16') return `${a}.bits`;
  if (to === 'f16') return `Half{(unsigned short)${a}}`;
  if (from === 'f64') return `__double_as_longlong(${a})`;
  if (to === 'f64') return `__longlong_as_double(${a})`;
  return from === 'f32' ? `__float_as_uint(${a})` : to === 'f32' ? `__uint_as_float(${a})` : cast(to, a);
}

export function operationCode(
  primitive: Primitive,
  args: readonly Atom[],
  to: AnyScalar,
  codes = args.map(atomCode),
): string {
  const from = args[0]?.scalar ?? to;
  const [a = '', b = '', c = ''] = codes;
  if (primitive === 'move') return a;
  if (primitive === 'select') return `${c} ? ${b} : ${a}`;
  if (primitive === 'bitcast') return bitcast(a, from, to);
  if (from === 'f16' && (primitive === '+' || primitive === '-' || primitive === '*')) return `${a} ${primitive} ${b}`;

  // The rest of f16's arithmetic is done in floats.
  const [x = '', y = '', z = '', w = ''] = codes.map((code, i) =>
    args[i]?.scalar === 'f16' ? `widen(${code})` : code,
  );
  const plain = y ? `${x} ${primitive} ${y}` : `${primitive}${x}`;
  const code = primitive === 'convert' ? convert(x, from, to) : (TEMPLATES[from][primitive]?.(x, y, z, w) ?? plain);
  return to === 'f16' ? `narrow(${code})` : code;
}
