/** JavaScript for operations on scalars. Both kinds of integer are held as int32, and floats as doubles already rounded. */
import { BUILTINS } from '../../wgsl/builtins.ts';
import { f16FromBits, f16ToBits, frexp, roundToF16 } from '../../wgsl/float-functions.ts';
import type { Atom, Primitive } from '../../wgsl/lowered/program.ts';
import { implementationFor, type Evaluation } from '../../wgsl/overloads.ts';
import { BOOL, F16, F32, I32, U32, type Scalar } from '../../wgsl/types.ts';
import { floatToInteger, roundTo } from '../../wgsl/values.ts';
import type { CarriedBits } from './carried-bits.ts';

const TYPES = { bool: BOOL, i32: I32, u32: U32, f32: F32, f16: F16 };
const PREFIXES = { bool: 'b', i32: 'i', u32: 'i', f32: 'f', f16: 'f' };
/** Finds the registers in generated code. */
export const REGISTER_NAME = /\b[bif]\d+\b/g;

export function isFloat(scalar: Scalar): boolean {
  return scalar === 'f32' || scalar === 'f16';
}

export function atomCode(atom: Atom): string {
  if ('id' in atom) return `${PREFIXES[atom.scalar]}${atom.id}`;
  if (atom.scalar === 'bool') return String(Boolean(atom.value));
  const value = isFloat(atom.scalar) ? roundTo(TYPES[atom.scalar], Number(atom.value)) : Number(atom.value) | 0;
  return Object.is(value, -0) ? '(-0)' : value < 0 ? `(${value})` : String(value);
}

/** The value as people and the builtin table know it. */
export function natural(code: string, scalar: Scalar): string {
  return scalar === 'u32' ? `(${code} >>> 0)` : code;
}

export class ScalarCode {
  /** The functions that the code calls, as `lib0` and so on. */
  readonly library: unknown[] = [];
  private readonly names = new Map<string, string>();

  constructor(readonly bits: CarriedBits) {}

  /** `key` tells functions apart, and stays out of the code. */
  call(key: string, implementation: unknown, args: readonly string[]): string {
    if (!this.names.has(key)) this.names.set(key, `lib${this.library.push(implementation) - 1}`);
    return `${this.names.get(key)}(${args.join(', ')})`;
  }

  /** Brings a number into its type. */
  fit(code: string, scalar: Scalar): string {
    if (scalar === 'f16') return this.call('roundToF16', roundToF16, [code]);
    return scalar === 'f32' ? `Math.fround(${code})` : scalar === 'bool' ? code : `(${code}) | 0`;
  }

  halfFromBits(code: string): string {
    return this.call('f16FromBits', f16FromBits, [code]);
  }

  halfToBits(code: string): string {
    return this.call('f16ToBits', f16ToBits, [code]);
  }

  operation(primitive: Primitive, args: readonly Atom[], to: Scalar, codes = args.map(atomCode)): string {
    const from = args[0]?.scalar ?? to;
    const [a = '', b = '', c = ''] = codes;
    const [x = '', y = ''] = codes.map((code) => natural(code, from));
    const float = isFloat(from);
    switch (primitive) {
      case 'move':
        return a;
      case 'select':
        return `${c} ? ${b} : ${a}`;
      case '+':
      case '-':
        return this.fit(`${a} ${primitive} ${b}`, to);
      case '*':
        return float ? this.fit(`${a} * ${b}`, to) : `Math.imul(${a}, ${b})`;
      case '/':
      case '%':
        if (float) return this.fit(`${a} ${primitive} ${b}`, to);
        return `${b} === 0 ? ${primitive === '/' ? a : 0} : (${x} ${primitive} ${y}) | 0`;
      case '&':
      case '|':
        return `${a} ${from === 'bool' ? primitive.repeat(2) : primitive} ${b}`;
      case '^':
      case '<<':
        return `${a} ${primitive} ${b}`;
      case '>>':
        return from === 'u32' ? `(${a} >>> ${b}) | 0` : `${a} >> ${b}`;
      case '==':
      case '!=':
        return `${a} ${primitive}= ${b}`;
      case '<':
      case '<=':
      case '>':
      case '>=':
        return `${x} ${primitive} ${y}`;
      case 'negate':
        return float ? `-${a}` : `(0 - ${a}) | 0`;
      case '~':
      case '!':
        return `${primitive}${a}`;
      case 'min':
      case 'max':
        return `${y} ${primitive === 'min' ? '<' : '>'} ${x}${float ? ` || ${a} !== ${a}` : ''} ? ${b} : ${a}`;
      case 'convert':
        return this.convert(x, from, to);
      case 'bitcast':
        return this.bits.of(args[0]) ?? this.bitcast(a, from, to);
      case 'frexpFraction':
      case 'frexpExponent':
        return `${this.call('frexp', frexp, [a])}[${primitive === 'frexpFraction' ? 0 : 1}]`;
      default: {
        const evaluation = BUILTINS[primitive].evaluation as Evaluation;
        const given = args.map(({ scalar }, i) => natural(codes[i] ?? '', scalar));
        return this.fit(this.call(`${primitive} ${from}`, implementationFor(evaluation, TYPES[from]), given), to);
      }
    }
  }

  private convert(code: string, from: Scalar, to: Scalar): string {
    if (to === 'bool') return `${code} !== 0`;
    if (from === 'bool') return `${code} ? 1 : 0`;
    if (isFloat(to) || !isFloat(from)) return this.fit(code, to);
    return this.fit(
      this.call(`${from} to ${to}`, (x: number) => floatToInteger(x, TYPES[from], TYPES[to]), [code]),
      to,
    );
  }

  private bitcast(code: string, from: Scalar, to: Scalar): string {
    if (from === 'f16') return this.halfToBits(code);
    if (to === 'f16') return this.halfFromBits(code);
    if (from === 'f32') return `(castF[0] = ${code}, castI[0])`;
    return to === 'f32' ? `(castI[0] = ${code}, castF[0])` : code;
  }
}
