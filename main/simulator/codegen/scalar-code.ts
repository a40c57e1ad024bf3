/**
 * JavaScript for operations on scalars. A u32 is held as an int32, and every other scalar as its value: a 64-bit
 * integer as a bigint, and a float as a double that has been rounded.
 */
import { exactly, implementationOf, type Primitive } from '../../ir/primitives.ts';
import { bitsOf, isBigInteger, kindOf, type AnyScalar } from '../../ir/scalars.ts';
import { f16FromBits, roundToF16 } from '../../ir/float-functions.ts';
import type { Atom } from '../../ir/lowered/program.ts';
import type { CarriedBits } from './carried-bits.ts';

/** Finds the registers in generated code: bools, integers, long integers and floats. */
export const REGISTER_NAME = /\b[bilf]\d+\b/g;

let halves: Float32Array | undefined;

export function isFloat(scalar: AnyScalar): boolean {
  return kindOf(scalar) === 'float';
}

export function atomCode(atom: Atom): string {
  const { scalar } = atom;
  if ('id' in atom) return `${isBigInteger(scalar) ? 'l' : scalar.charAt(0).replace('u', 'i')}${atom.id}`;
  if (scalar === 'bool') return String(Boolean(atom.value));
  if (isBigInteger(scalar)) return `(${BigInt(atom.value)}n)`;
  const value = scalar === 'u32' ? Number(atom.value) | 0 : Number(atom.value);
  return Object.is(value, -0) ? '(-0)' : value < 0 ? `(${value})` : String(value);
}

/** The value as people and the primitives know it. */
export function natural(code: string, scalar: AnyScalar): string {
  return scalar === 'u32' ? `(${code} >>> 0)` : code;
}

export class ScalarCode {
  /** The functions and tables that the code uses, as `lib0` and so on. */
  readonly library: unknown[] = [];
  private readonly names = new Map<string, string>();

  constructor(readonly bits: CarriedBits) {}

  /** `key` tells them apart, and stays out of the code. */
  private nameOf(key: string, item: unknown): string {
    if (!this.names.has(key)) this.names.set(key, `lib${this.library.push(item) - 1}`);
    return this.names.get(key) as string;
  }

  private call(key: string, implementation: unknown, args: readonly string[]): string {
    return `${this.nameOf(key, implementation)}(${args.join(', ')})`;
  }

  /** From a table, since V8 inlines only so many calls, and each of the others allocates its result. */
  halfOf(bits: string): string {
    halves ??= Float32Array.from({ length: 2 ** 16 }, (_, each) => f16FromBits(each));
    return `${this.nameOf('halves', halves)}[${bits}]`;
  }

  /** Brings a number into its type. */
  fit(code: string, scalar: AnyScalar): string {
    const spare = 32 - bitsOf(scalar);
    if (scalar === 'bool' || scalar === 'f64') return code;
    if (scalar === 'f32') return `Math.fround(${code})`;
    if (scalar === 'f16') return this.call('roundToF16', roundToF16, [code]);
    if (spare < 0) return this.call(`fit ${scalar}`, exactly('move', scalar, scalar), [code]);
    return spare === 0 ? `(${code}) | 0` : `(${code}) << ${spare} ${kindOf(scalar) === 'sint' ? '>>' : '>>>'} ${spare}`;
  }

  /** For what has no short spelling. */
  viaLibrary(primitive: Primitive, from: AnyScalar, to: AnyScalar, args: readonly string[]): string {
    const call = this.call(`${primitive} ${from} ${to}`, implementationOf(primitive, from, to), args);
    return primitive === 'bitcast' && isFloat(to) ? call : this.fit(call, to);
  }

  operation(primitive: Primitive, args: readonly Atom[], to: AnyScalar, codes = args.map(atomCode)): string {
    const from = args[0]?.scalar ?? to;
    const [a = '', b = '', c = ''] = codes;
    if (primitive === 'move') return a;
    if (primitive === 'select') return `${c} ? ${b} : ${a}`;
    const naturals = args.map(({ scalar }, i) => natural(codes[i] ?? '', scalar));
    const spelled = isBigInteger(from) || isBigInteger(to) ? null : this.spell(primitive, args, to, codes, naturals);
    return spelled ?? this.viaLibrary(primitive, from, to, naturals);
  }

  private spell(
    primitive: Primitive,
    [first]: readonly Atom[],
    to: AnyScalar,
    [a = '', b = '', c = '']: readonly string[],
    [x = '', y = '']: readonly string[],
  ): string | null {
    const from = first?.scalar ?? to;
    const float = isFloat(from);
    const count = bitsOf(from) < 32 ? `(${b} & ${bitsOf(from) - 1})` : b;
    switch (primitive) {
      case '+':
      case '-':
        return this.fit(`${a} ${primitive} ${b}`, to);
      case '*':
        return this.fit(float ? `${a} * ${b}` : `Math.imul(${a}, ${b})`, to);
      case 'fma':
        return this.fit(`${a} * ${b} + ${c}`, to);
      case '/':
      case '%':
        if (float) return this.fit(`${a} ${primitive} ${b}`, to);
        return `${b} === 0 ? ${primitive === '/' ? a : 0} : ${this.fit(`${x} ${primitive} ${y}`, to)}`;
      case '&':
      case '|':
        return `${a} ${from === 'bool' ? primitive.repeat(2) : primitive} ${b}`;
      case '^':
        return `${a} ${from === 'bool' ? '!==' : '^'} ${b}`;
      case '<<':
        return this.fit(`${a} << ${count}`, to);
      case '>>':
        return from === 'u32' ? `(${a} >>> ${b}) | 0` : `${a} >> ${count}`;
      case '==':
      case '!=':
        return `${a} ${primitive}= ${b}`;
      case '<':
      case '<=':
      case '>':
      case '>=':
        return `${x} ${primitive} ${y}`;
      case 'negate':
        return float ? `-${a}` : this.fit(`0 - ${a}`, to);
      case '~':
      case '!':
        return this.fit(`${primitive}${a}`, to);
      case 'min':
      case 'max':
        return `${y} ${primitive === 'min' ? '<' : '>'} ${x}${float ? ` || ${a} !== ${a}` : ''} ? ${b} : ${a}`;
      case 'convert':
        if (to === 'bool') return `${x} !== 0`;
        if (from === 'bool') return `${x} ? 1 : 0`;
        return isFloat(to) || !float ? this.fit(x, to) : null;
      case 'bitcast':
        if (from === 'f32') return this.bits.of(first) ?? `(castF[0] = ${a}, castI[0])`;
        if (to === 'f32') return `(castI[0] = ${a}, castF[0])`;
        if (to === 'f16') return this.halfOf(`${a} & 0xffff`);
        return float || isFloat(to) ? null : this.fit(a, to);
      default:
        return null;
    }
  }
}
