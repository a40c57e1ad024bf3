/** Every builtin function that a kernel can call, except `bitcast` and the constructors, which have their own nodes. */
import * as bits from './bit-functions.ts';
import * as floats from './float-functions.ts';
import type { Vector } from './float-functions.ts';
import * as expand from './lowered/expansions.ts';
import type { Combiner } from './lowered/program.ts';
import { overMatrix } from './operators.ts';
import {
  ANY_WIDTH,
  CONCRETE_INTEGERS,
  fixed,
  FLOATS,
  generic,
  NUMBERS,
  SCALARS,
  signature,
  SIGNED_NUMBERS,
  uniform,
  VECTORS,
} from './overloads.ts';
import type { Evaluation, Implementations, Overload, Signature } from './overloads.ts';
import { ABSTRACT_INT, BOOL, F32, I32, matrixType, resultStruct, U32, vectorType, VOID, withScalar } from './types.ts';
import type { PointerType, ScalarType, TextureType, Type } from './types.ts';
import { partsOf, type Value } from './values.ts';

export interface Builtin {
  /**
   * What it needs besides its arguments: nothing, a binding's size, atomic memory, the rest of the workgroup or of the
   * subgroup, or a texture.
   */
  readonly category: 'pure' | 'array-length' | 'atomic' | 'barrier' | 'subgroup' | 'texture';
  readonly overloads: readonly Overload[];
  /** Pure builtins only. */
  readonly evaluation: Evaluation | null;
  /** How every backend builds it from simpler operations. A pure builtin without one is an operation of its own. */
  readonly expansion?: expand.Expansion;
  /** How an atomic that reads and writes makes the new value. */
  readonly update?: Combiner | 'exchange' | 'compare';
}

function built(expansion: expand.Expansion, builtin: Builtin): Builtin {
  return { ...builtin, expansion };
}

function componentwise(overloads: readonly Overload[], implementations: Implementations): Builtin {
  return { category: 'pure', overloads, evaluation: { componentwise: true, ...implementations } };
}

function whole(overload: Overload, implementations: Implementations): Builtin {
  return { category: 'pure', overloads: [overload], evaluation: { componentwise: false, ...implementations } };
}

function impure(category: Builtin['category'], ...overloads: Overload[]): Builtin {
  return { category, overloads, evaluation: null };
}

function float(arity: number, implementation: (...args: number[]) => number): Builtin {
  return componentwise([uniform(FLOATS, arity)], { float: implementation });
}

function integer(i32: (x: number) => number, u32: (x: number) => number = i32): Builtin {
  return componentwise([uniform(CONCRETE_INTEGERS, 1)], { i32, u32 });
}

/** A builtin that splits each component in two, and returns the halves as a struct. */
function splitting(name: 'frexp' | 'modf', split: (x: number) => [number, number]): Builtin {
  return whole(
    generic(FLOATS, ANY_WIDTH, (T) => signature([T], resultStruct(name, T))),
    { float: (x: number | Vector) => (typeof x === 'number' ? split(x) : floats.transpose(x.map(split))) },
  );
}

function packing(scalar: ScalarType, count: number, any: (vector: Vector) => number): Builtin {
  return whole(fixed([vectorType(scalar, count)], U32), { any });
}

function unpacking(scalar: ScalarType, count: number, unpack: (word: number, count: number) => Vector): Builtin {
  return whole(fixed([U32], vectorType(scalar, count)), { u32: (word: number) => unpack(word, count) });
}

function overPointer(describe: (pointer: PointerType) => Signature | false): Overload {
  return ([pointer]) => {
    const described = pointer?.kind === 'pointer' && describe(pointer);
    return described ? [described] : [];
  };
}

function atomic(operands: number, result: (S: ScalarType) => Type = (S) => S): Builtin {
  const describe = (pointer: PointerType): Signature | false => {
    if (pointer.target.kind !== 'atomic') return false;
    const S = pointer.target.element;
    return signature([pointer, ...new Array<Type>(operands).fill(S)], result(S));
  };
  return impure('atomic', overPointer(describe));
}

function updating(update: Builtin['update']): Builtin {
  return { ...atomic(1), update };
}

/** Coordinates, layers, levels and samples may each be signed or not, so they take their type from the argument. */
function overTexture(describe: (texture: TextureType) => { widths: number[]; texel?: Type; result: Type }[]): Builtin {
  return impure('texture', ([texture, ...rest]) => {
    if (texture?.kind !== 'texture') return [];
    return describe(texture).map(({ widths, texel, result }) => {
      const integers = widths.map((width, i) => {
        const argument = rest[i];
        const S = (argument?.kind === 'vector' ? argument.element : argument) === U32 ? U32 : I32;
        return width === 1 ? S : vectorType(S, width);
      });
      return signature([texture, ...integers, ...(texel ? [texel] : [])], result);
    });
  });
}

const AXES = { '1d': 1, '2d': 2, '3d': 3, cube: 2 };

function texelAddress({ dimension, arrayed }: TextureType): number[] {
  return arrayed ? [AXES[dimension], 1] : [AXES[dimension]];
}

const smaller = (a: bigint, b: bigint): bigint => (b < a ? b : a);
const larger = (a: bigint, b: bigint): bigint => (a < b ? b : a);

const toScalar = (arity: number, scalars: readonly ScalarType[], widths: readonly number[]): Overload =>
  generic(scalars, widths, (T, S) => signature(new Array<Type>(arity).fill(T), S));

const BARRIER = impure('barrier', fixed([], VOID));
const ACROSS_NUMBERS = impure('subgroup', uniform(NUMBERS, 1));
const ACROSS_INTEGERS = impure('subgroup', uniform(CONCRETE_INTEGERS, 1));
const VOTE = impure('subgroup', fixed([BOOL], BOOL));

function fromLane(...lanes: ScalarType[]): Builtin {
  return impure('subgroup', ...lanes.map((lane) => generic(NUMBERS, ANY_WIDTH, (T) => signature([T, lane], T))));
}

const FROM_GIVEN_LANE = expand.shuffled((_b, given) => given);

function fromOtherLane(combine: Combiner, fixed?: number): expand.Expansion {
  return expand.shuffled((b, given) => b.op(combine, b.lane(), fixed ?? given));
}

export const BUILTINS = {
  all: built(
    expand.fold('&'),
    whole(toScalar(1, [BOOL], ANY_WIDTH), { bool: (x: Value) => partsOf(x).every(Boolean) }),
  ),
  any: built(expand.fold('|'), whole(toScalar(1, [BOOL], ANY_WIDTH), { bool: (x: Value) => partsOf(x).some(Boolean) })),
  select: componentwise(
    [
      generic(SCALARS, ANY_WIDTH, (T) => signature([T, T, BOOL], T)),
      generic(SCALARS, VECTORS, (T) => signature([T, T, withScalar(T, BOOL)], T)),
    ],
    { any: (reject: Value, accept: Value, condition: boolean) => (condition ? accept : reject) },
  ),

  abs: componentwise([uniform(NUMBERS, 1)], {
    any: Math.abs,
    i32: (x: number) => Math.abs(x) | 0,
    abstractInt: (x: bigint) => BigInt.asIntN(64, larger(x, -x)),
  }),
  sign: componentwise([uniform(SIGNED_NUMBERS, 1)], {
    any: Math.sign,
    abstractInt: (x: bigint) => larger(-1n, smaller(x, 1n)),
  }),
  min: componentwise([uniform(NUMBERS, 2)], { any: floats.min, abstractInt: smaller }),
  max: componentwise([uniform(NUMBERS, 2)], { any: floats.max, abstractInt: larger }),
  clamp: built(
    expand.clamp,
    componentwise([uniform(NUMBERS, 3)], {
      any: floats.clamp,
      abstractInt: (x: bigint, low: bigint, high: bigint) => smaller(larger(x, low), high),
    }),
  ),

  acos: float(1, Math.acos),
  acosh: float(1, Math.acosh),
  asin: float(1, Math.asin),
  asinh: float(1, Math.asinh),
  atan: float(1, Math.atan),
  atan2: float(2, Math.atan2),
  atanh: float(1, Math.atanh),
  ceil: float(1, Math.ceil),
  cos: float(1, Math.cos),
  cosh: float(1, Math.cosh),
  degrees: built(
    expand.scaled(180 / Math.PI),
    float(1, (x) => x * (180 / Math.PI)),
  ),
  exp: float(1, Math.exp),
  exp2: float(1, (x) => 2 ** x),
  floor: float(1, Math.floor),
  fma: float(3, (a, b, c) => a * b + c),
  fract: built(
    expand.fract,
    float(1, (x) => x - Math.floor(x)),
  ),
  inverseSqrt: float(1, (x) => 1 / Math.sqrt(x)),
  log: float(1, Math.log),
  log2: float(1, Math.log2),
  pow: float(2, floats.pow),
  radians: built(
    expand.scaled(Math.PI / 180),
    float(1, (x) => x * (Math.PI / 180)),
  ),
  round: float(1, floats.round),
  saturate: built(
    expand.saturate,
    float(1, (x) => floats.clamp(x, 0, 1)),
  ),
  sin: float(1, Math.sin),
  sinh: float(1, Math.sinh),
  smoothstep: built(expand.smoothstep, float(3, floats.smoothstep)),
  sqrt: float(1, Math.sqrt),
  step: built(
    expand.step,
    float(2, (edge, x) => (edge <= x ? 1 : 0)),
  ),
  tan: float(1, Math.tan),
  tanh: float(1, Math.tanh),
  trunc: float(1, Math.trunc),
  mix: built(
    expand.mix,
    componentwise([uniform(FLOATS, 3), generic(FLOATS, VECTORS, (T, S) => signature([T, T, S], T))], {
      float: floats.mix,
    }),
  ),
  quantizeToF16: built(expand.quantizeToF16, componentwise([uniform([F32], 1)], { float: floats.roundToF16 })),
  ldexp: componentwise(
    [generic(FLOATS, ANY_WIDTH, (T, S) => signature([T, withScalar(T, S.abstract ? ABSTRACT_INT : I32)], T))],
    {
      float: (x: number, exponent: number | bigint) => floats.ldexp(x, Number(exponent)),
    },
  ),
  frexp: built(expand.frexp, splitting('frexp', floats.frexp)),
  modf: built(expand.modf, splitting('modf', floats.modf)),

  cross: built(expand.cross, whole(uniform(FLOATS, 2, [3]), { float: floats.cross })),
  distance: built(expand.distance, whole(toScalar(2, FLOATS, ANY_WIDTH), { float: floats.distance })),
  dot: built(
    expand.dot,
    whole(toScalar(2, NUMBERS, VECTORS), {
      float: floats.dot,
      i32: bits.dotI32,
      u32: bits.dotU32,
      abstractInt: (a: bigint[], b: bigint[]) =>
        BigInt.asIntN(
          64,
          a.reduce((sum, x, i) => sum + x * (b[i] ?? 0n), 0n),
        ),
    }),
  ),
  faceForward: built(expand.faceForward, whole(uniform(FLOATS, 3, VECTORS), { float: floats.faceForward })),
  length: built(expand.length, whole(toScalar(1, FLOATS, ANY_WIDTH), { float: floats.length })),
  normalize: built(expand.normalize, whole(uniform(FLOATS, 1, VECTORS), { float: floats.normalize })),
  reflect: built(expand.reflect, whole(uniform(FLOATS, 2, VECTORS), { float: floats.reflect })),
  refract: built(
    expand.refract,
    whole(
      generic(FLOATS, VECTORS, (T, S) => signature([T, T, S], T)),
      { float: floats.refract },
    ),
  ),
  determinant: built(
    expand.determinant,
    whole(
      overMatrix((M, S) => (M.count === M.element.count ? [signature([M], S)] : [])),
      { float: floats.determinant },
    ),
  ),
  transpose: built(
    expand.transpose,
    whole(
      overMatrix((M, S) => [signature([M], matrixType(S, M.element.count, M.count))]),
      { float: floats.transpose },
    ),
  ),

  countLeadingZeros: integer(Math.clz32),
  countOneBits: integer(bits.countOneBits),
  countTrailingZeros: integer(bits.countTrailingZeros),
  firstLeadingBit: integer(bits.firstLeadingBitI32, bits.firstLeadingBitU32),
  firstTrailingBit: integer(bits.firstTrailingBitI32, bits.firstTrailingBitU32),
  reverseBits: integer(bits.reverseBitsI32, bits.reverseBitsU32),
  extractBits: componentwise([generic(CONCRETE_INTEGERS, ANY_WIDTH, (T) => signature([T, U32, U32], T))], {
    i32: bits.extractBitsI32,
    u32: bits.extractBitsU32,
  }),
  insertBits: componentwise([generic(CONCRETE_INTEGERS, ANY_WIDTH, (T) => signature([T, T, U32, U32], T))], {
    i32: bits.insertBitsI32,
    u32: bits.insertBitsU32,
  }),

  dot4I8Packed: built(
    expand.dotPacked('i32'),
    whole(fixed([U32, U32], I32), {
      u32: (a: number, b: number) => bits.dotI32(bits.unpackSigned(a, 4), bits.unpackSigned(b, 4)),
    }),
  ),
  dot4U8Packed: built(
    expand.dotPacked('u32'),
    whole(fixed([U32, U32], U32), {
      u32: (a: number, b: number) => bits.dotU32(bits.unpackUnsigned(a, 4), bits.unpackUnsigned(b, 4)),
    }),
  ),
  pack2x16float: built(expand.packHalves, packing(F32, 2, bits.pack2x16float)),
  pack2x16snorm: built(expand.packNorm(true), packing(F32, 2, bits.packSnorm)),
  pack2x16unorm: built(expand.packNorm(false), packing(F32, 2, bits.packUnorm)),
  pack4x8snorm: built(expand.packNorm(true), packing(F32, 4, bits.packSnorm)),
  pack4x8unorm: built(expand.packNorm(false), packing(F32, 4, bits.packUnorm)),
  pack4xI8: built(expand.pack, packing(I32, 4, bits.pack)),
  pack4xU8: built(expand.pack, packing(U32, 4, bits.pack)),
  pack4xI8Clamp: built(
    expand.packClamped(-128, 127),
    packing(I32, 4, (vector) => bits.pack(vector.map((x) => floats.clamp(x, -128, 127)))),
  ),
  pack4xU8Clamp: built(
    expand.packClamped(0, 255),
    packing(U32, 4, (vector) => bits.pack(vector.map((x) => Math.min(x, 255)))),
  ),
  unpack2x16float: built(expand.unpackHalves, unpacking(F32, 2, bits.unpack2x16float)),
  unpack2x16snorm: built(expand.unpackNorm(true, 2), unpacking(F32, 2, bits.unpackSnorm)),
  unpack2x16unorm: built(expand.unpackNorm(false, 2), unpacking(F32, 2, bits.unpackUnorm)),
  unpack4x8snorm: built(expand.unpackNorm(true, 4), unpacking(F32, 4, bits.unpackSnorm)),
  unpack4x8unorm: built(expand.unpackNorm(false, 4), unpacking(F32, 4, bits.unpackUnorm)),
  unpack4xI8: built(expand.unpack('i32', 4), unpacking(I32, 4, bits.unpackSigned)),
  unpack4xU8: built(expand.unpack('u32', 4), unpacking(U32, 4, bits.unpackUnsigned)),

  arrayLength: impure(
    'array-length',
    overPointer(
      (pointer) => pointer.target.kind === 'array' && pointer.target.count === null && signature([pointer], U32),
    ),
  ),

  atomicLoad: atomic(0),
  atomicStore: atomic(1, () => VOID),
  atomicAdd: updating('+'),
  atomicSub: updating('-'),
  atomicMin: updating('min'),
  atomicMax: updating('max'),
  atomicAnd: updating('&'),
  atomicOr: updating('|'),
  atomicXor: updating('^'),
  atomicExchange: updating('exchange'),
  atomicCompareExchangeWeak: { ...atomic(2, (S) => resultStruct('atomicCompareExchangeWeak', S)), update: 'compare' },

  storageBarrier: BARRIER,
  textureBarrier: BARRIER,
  workgroupBarrier: BARRIER,
  workgroupUniformLoad: impure(
    'barrier',
    overPointer((pointer) => {
      const { space, target } = pointer;
      return space === 'workgroup' && signature([pointer], target.kind === 'atomic' ? target.element : target);
    }),
  ),

  subgroupAdd: built(expand.combined('reduce', '+'), ACROSS_NUMBERS),
  subgroupExclusiveAdd: built(expand.combined('exclusive', '+'), ACROSS_NUMBERS),
  subgroupInclusiveAdd: built(expand.combined('inclusive', '+'), ACROSS_NUMBERS),
  subgroupMul: built(expand.combined('reduce', '*'), ACROSS_NUMBERS),
  subgroupExclusiveMul: built(expand.combined('exclusive', '*'), ACROSS_NUMBERS),
  subgroupInclusiveMul: built(expand.combined('inclusive', '*'), ACROSS_NUMBERS),
  subgroupMin: built(expand.combined('reduce', 'min'), ACROSS_NUMBERS),
  subgroupMax: built(expand.combined('reduce', 'max'), ACROSS_NUMBERS),
  subgroupAnd: built(expand.combined('reduce', '&'), ACROSS_INTEGERS),
  subgroupOr: built(expand.combined('reduce', '|'), ACROSS_INTEGERS),
  subgroupXor: built(expand.combined('reduce', '^'), ACROSS_INTEGERS),
  subgroupAll: built(expand.combined('reduce', '&'), VOTE),
  subgroupAny: built(expand.combined('reduce', '|'), VOTE),
  subgroupBallot: built(expand.ballot, impure('subgroup', fixed([BOOL], vectorType(U32, 4)))),
  subgroupElect: built(expand.elect, impure('subgroup', fixed([], BOOL))),
  subgroupBroadcast: built(FROM_GIVEN_LANE, fromLane(I32, U32)),
  subgroupBroadcastFirst: built(expand.fromFirstLane, ACROSS_NUMBERS),
  subgroupShuffle: built(FROM_GIVEN_LANE, fromLane(I32, U32)),
  subgroupShuffleDown: built(fromOtherLane('+'), fromLane(U32)),
  subgroupShuffleUp: built(fromOtherLane('-'), fromLane(U32)),
  subgroupShuffleXor: built(fromOtherLane('^'), fromLane(U32)),
  quadBroadcast: built(
    expand.shuffled((b, given) => b.op('+', b.op('&', b.lane(), 0xfffffffc), given)),
    fromLane(I32, U32),
  ),
  quadSwapDiagonal: built(fromOtherLane('^', 3), ACROSS_NUMBERS),
  quadSwapX: built(fromOtherLane('^', 1), ACROSS_NUMBERS),
  quadSwapY: built(fromOtherLane('^', 2), ACROSS_NUMBERS),

  textureDimensions: overTexture(({ dimension }) => {
    const result = dimension === '1d' ? U32 : vectorType(U32, AXES[dimension]);
    return [
      { widths: [], result },
      { widths: [1], result },
    ];
  }),
  textureLoad: overTexture((texture) => {
    const levelOrSample = texture.usage === 'storage' ? [] : [1];
    const result = texture.usage === 'depth' ? F32 : vectorType(texture.channel, 4);
    return [{ widths: [...texelAddress(texture), ...levelOrSample], result }];
  }),
  textureStore: overTexture((texture) =>
    texture.usage === 'storage'
      ? [{ widths: texelAddress(texture), texel: vectorType(texture.channel, 4), result: VOID }]
      : [],
  ),
  textureNumLayers: overTexture(({ arrayed }) => (arrayed ? [{ widths: [], result: U32 }] : [])),
  textureNumLevels: overTexture(() => [{ widths: [], result: U32 }]),
  textureNumSamples: overTexture(({ multisampled }) => (multisampled ? [{ widths: [], result: U32 }] : [])),
} satisfies Record<string, Builtin>;

export type BuiltinName = keyof typeof BUILTINS;

export function isBuiltinName(name: string): name is BuiltinName {
  return Object.hasOwn(BUILTINS, name);
}
