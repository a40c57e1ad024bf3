/** CUDA C++ for operations on scalars, with WGSL's meaning where C++ has none or another. */
import { f16ToBits } from '../../wgsl/float-functions.ts';
import type { Atom, Primitive, ScalarBuiltin } from '../../wgsl/lowered/program.ts';
import type { Scalar } from '../../wgsl/types.ts';

export const C_TYPES: Readonly<Record<Scalar, string>> = {
  bool: 'bool',
  i32: 'int',
  u32: 'unsigned',
  f32: 'float',
  // Not `f16`, which is the name of a float register.
  f16: 'Half',
};
const PREFIXES: Readonly<Record<Scalar, string>> = { bool: 'b', i32: 'i', u32: 'u', f32: 'f', f16: 'h' };

function floatCode(value: number): string {
  const rounded = Math.fround(value);
  if (!Number.isFinite(rounded)) return `__uint_as_float(${new Uint32Array(Float32Array.of(rounded).buffer)[0]}u)`;
  // Nine digits tell any two floats apart.
  const digits = Object.is(rounded, -0) ? '-0' : String(Number(rounded.toPrecision(9)));
  const text = `${digits}${/[.e]/.test(digits) ? '' : '.0'}f`;
  return text.startsWith('-') ? `(${text})` : text;
}

export function atomCode(atom: Atom): string {
  if ('id' in atom) return `${PREFIXES[atom.scalar]}${atom.id}`;
  const value = Number(atom.value);
  switch (atom.scalar) {
    case 'bool':
      return String(value !== 0);
    case 'u32':
      return `${value >>> 0}u`;
    case 'i32':
      return value >= 0 ? String(value | 0) : `(${(value | 0) + 1} - 1)`;
    case 'f32':
      return floatCode(value);
    case 'f16':
      return `Half{${f16ToBits(value)}}`;
  }
}

type Template = (a: string, b: string, c: string, d: string) => string;

const call =
  (name: string): Template =>
  (...args) =>
    `${name}(${args.filter(Boolean).join(', ')})`;
const FLOAT_FUNCTIONS =
  'acos acosh asin asinh atan atan2 atanh ceil cos cosh exp exp2 floor fma ldexp log log2 pow sin sinh sqrt tan trunc';

const ON_FLOATS: Readonly<Partial<Record<Primitive, Template>>> = {
  ...Object.fromEntries(FLOAT_FUNCTIONS.split(' ').map((name) => [name, call(`${name}f`)])),
  '%': (a, b) => `${a} - ${b} * truncf(__fdiv_rn(${a}, ${b}))`,
  negate: (a) => `-${a}`,
  abs: call('fabsf'),
  min: call('fminf'),
  max: call('fmaxf'),
  sign: (a) => `float(${a} > 0) - float(${a} < 0)`,
  round: call('rintf'),
  inverseSqrt: call('rsqrtf'),
  tanh: call('accurate_tanh'),
  frexpFraction: call('frexp_fraction'),
  frexpExponent: call('frexp_exponent'),
};

/** Signed overflow is undefined in C++, so an int is wrapped as unsigned. */
function onIntegers(isSigned: boolean): Partial<Record<Primitive, Template>> {
  const wrapping =
    (operator: string): Template =>
    (a, b) =>
      isSigned ? `int(unsigned(${a}) ${operator} unsigned(${b}))` : `${a} ${operator} ${b}`;
  const builtins: Partial<Record<ScalarBuiltin, Template>> = {
    abs: (a) => (isSigned ? `${a} < 0 ? int(0u - unsigned(${a})) : ${a}` : a),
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
  return {
    ...builtins,
    '+': wrapping('+'),
    '-': wrapping('-'),
    '*': wrapping('*'),
    '/': call('divide'),
    '%': call('remainder_of'),
    '<<': (a, b) => `${isSigned ? `unsigned(${a})` : a} << (${b} & 31)`,
    '>>': (a, b) => `${a} >> (${b} & 31)`,
    negate: (a) => `int(0u - unsigned(${a}))`,
  };
}

const TEMPLATES = { bool: {}, f32: ON_FLOATS, f16: ON_FLOATS, i32: onIntegers(true), u32: onIntegers(false) };

/** A float saturates at the last integer that both types can hold. */
function convert(a: string, from: Scalar, to: Scalar): string {
  if (from !== 'f32' && from !== 'f16') return `${C_TYPES[to === 'f16' ? 'f32' : to]}(${a})`;
  if (to === 'bool') return `${a} != 0`;
  if (to !== 'i32' && to !== 'u32') return a;
  const bounded =
    from === 'f16'
      ? `fmaxf(-65504.0f, fminf(${a}, 65504.0f))`
      : `fminf(${a}, ${to === 'i32' ? '2147483520.0f' : '4294967040.0f'})`;
  return `__float2${to === 'i32' ? 'int' : 'uint'}_rz(${bounded})`;
}

function bitcast(a: string, from: Scalar, to: Scalar): string {
  if (from === 'f16') return `${a}.bits`;
  if (to === 'f16') return `Half{(unsigned short)${a}}`;
  return from === 'f32' ? `__float_as_uint(${a})` : to === 'f32' ? `__uint_as_float(${a})` : `${C_TYPES[to]}(${a})`;
}

export function operationCode(
  primitive: Primitive,
  args: readonly Atom[],
  to: Scalar,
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
  const template = (TEMPLATES[from] as Partial<Record<Primitive, Template>>)[primitive];
  const plain = y ? `${x} ${primitive} ${y}` : `${primitive}${x}`;
  const code = primitive === 'convert' ? convert(x, from, to) : (template?.(x, y, z, w) ?? plain);
  return to === 'f16' ? `narrow(${code})` : code;
}
