/** Every builtin function that a kernel can call, except `bitcast` and the constructors, which have their own nodes. */
import * as bits from './bit-functions.ts';
import * as floats from './float-functions.ts';
import type { Vector } from './float-functions.ts';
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

export const BUILTINS = {
  all: whole(toScalar(1, [BOOL], ANY_WIDTH), { bool: (x: Value) => partsOf(x).every(Boolean) }),
  any: whole(toScalar(1, [BOOL], ANY_WIDTH), { bool: (x: Value) => partsOf(x).some(Boolean) }),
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
  clamp: componentwise([uniform(NUMBERS, 3)], {
    any: floats.clamp,
    abstractInt: (x: bigint, low: bigint, high: bigint) => smaller(larger(x, low), high),
  }),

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
  degrees: float(1, (x) => x * (180 / Math.PI)),
  exp: float(1, Math.exp),
  exp2: float(1, (x) => 2 ** x),
  floor: float(1, Math.floor),
  fma: float(3, (a, b, c) => a * b + c),
  fract: float(1, (x) => x - Math.floor(x)),
  inverseSqrt: float(1, (x) => 1 / Math.sqrt(x)),
  log: float(1, Math.log),
  log2: float(1, Math.log2),
  pow: float(2, floats.pow),
  radians: float(1, (x) => x * (Math.PI / 180)),
  round: float(1, floats.round),
  saturate: float(1, (x) => floats.clamp(x, 0, 1)),
  sin: float(1, Math.sin),
  sinh: float(1, Math.sinh),
  smoothstep: float(3, floats.smoothstep),
  sqrt: float(1, Math.sqrt),
  step: float(2, (edge, x) => (edge <= x ? 1 : 0)),
  tan: float(1, Math.tan),
  tanh: float(1, Math.tanh),
  trunc: float(1, Math.trunc),
  mix: componentwise([uniform(FLOATS, 3), generic(FLOATS, VECTORS, (T, S) => signature([T, T, S], T))], {
    float: floats.mix,
  }),
  quantizeToF16: componentwise([uniform([F32], 1)], { float: floats.roundToF16 }),
  ldexp: componentwise(
    [generic(FLOATS, ANY_WIDTH, (T, S) => signature([T, withScalar(T, S.abstract ? ABSTRACT_INT : I32)], T))],
    {
      float: (x: number, exponent: number | bigint) => floats.ldexp(x, Number(exponent)),
    },
  ),
  frexp: splitting('frexp', floats.frexp),
  modf: splitting('modf', floats.modf),

  cross: whole(uniform(FLOATS, 2, [3]), { float: floats.cross }),
  distance: whole(toScalar(2, FLOATS, ANY_WIDTH), { float: floats.distance }),
  dot: whole(toScalar(2, NUMBERS, VECTORS), {
    float: floats.dot,
    i32: bits.dotI32,
    u32: bits.dotU32,
    abstractInt: (a: bigint[], b: bigint[]) =>
      BigInt.asIntN(
        64,
        a.reduce((sum, x, i) => sum + x * (b[i] ?? 0n), 0n),
      ),
  }),
  faceForward: whole(uniform(FLOATS, 3, VECTORS), { float: floats.faceForward }),
  length: whole(toScalar(1, FLOATS, ANY_WIDTH), { float: floats.length }),
  normalize: whole(uniform(FLOATS, 1, VECTORS), { float: floats.normalize }),
  reflect: whole(uniform(FLOATS, 2, VECTORS), { float: floats.reflect }),
  refract: whole(
    generic(FLOATS, VECTORS, (T, S) => signature([T, T, S], T)),
    { float: floats.refract },
  ),
  determinant: whole(
    overMatrix((M, S) => (M.count === M.element.count ? [signature([M], S)] : [])),
    { float: floats.determinant },
  ),
  transpose: whole(
    overMatrix((M, S) => [signature([M], matrixType(S, M.element.count, M.count))]),
    { float: floats.transpose },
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

  dot4I8Packed: whole(fixed([U32, U32], I32), {
    u32: (a: number, b: number) => bits.dotI32(bits.unpackSigned(a, 4), bits.unpackSigned(b, 4)),
  }),
  dot4U8Packed: whole(fixed([U32, U32], U32), {
    u32: (a: number, b: number) => bits.dotU32(bits.unpackUnsigned(a, 4), bits.unpackUnsigned(b, 4)),
  }),
  pack2x16float: packing(F32, 2, bits.pack2x16float),
  pack2x16snorm: packing(F32, 2, bits.packSnorm),
  pack2x16unorm: packing(F32, 2, bits.packUnorm),
  pack4x8snorm: packing(F32, 4, bits.packSnorm),
  pack4x8unorm: packing(F32, 4, bits.packUnorm),
  pack4xI8: packing(I32, 4, bits.pack),
  pack4xU8: packing(U32, 4, bits.pack),
  pack4xI8Clamp: packing(I32, 4, (vector) => bits.pack(vector.map((x) => floats.clamp(x, -128, 127)))),
  pack4xU8Clamp: packing(U32, 4, (vector) => bits.pack(vector.map((x) => Math.min(x, 255)))),
  unpack2x16float: unpacking(F32, 2, bits.unpack2x16float),
  unpack2x16snorm: unpacking(F32, 2, bits.unpackSnorm),
  unpack2x16unorm: unpacking(F32, 2, bits.unpackUnorm),
  unpack4x8snorm: unpacking(F32, 4, bits.unpackSnorm),
  unpack4x8unorm: unpacking(F32, 4, bits.unpackUnorm),
  unpack4xI8: unpacking(I32, 4, bits.unpackSigned),
  unpack4xU8: unpacking(U32, 4, bits.unpackUnsigned),

  arrayLength: impure(
    'array-length',
    overPointer(
      (pointer) => pointer.target.kind === 'array' && pointer.target.count === null && signature([pointer], U32),
    ),
  ),

  atomicLoad: atomic(0),
  atomicStore: atomic(1, () => VOID),
  atomicAdd: atomic(1),
  atomicSub: atomic(1),
  atomicMin: atomic(1),
  atomicMax: atomic(1),
  atomicAnd: atomic(1),
  atomicOr: atomic(1),
  atomicXor: atomic(1),
  atomicExchange: atomic(1),
  atomicCompareExchangeWeak: atomic(2, (S) => resultStruct('atomicCompareExchangeWeak', S)),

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

  subgroupAdd: ACROSS_NUMBERS,
  subgroupExclusiveAdd: ACROSS_NUMBERS,
  subgroupInclusiveAdd: ACROSS_NUMBERS,
  subgroupMul: ACROSS_NUMBERS,
  subgroupExclusiveMul: ACROSS_NUMBERS,
  subgroupInclusiveMul: ACROSS_NUMBERS,
  subgroupMin: ACROSS_NUMBERS,
  subgroupMax: ACROSS_NUMBERS,
  subgroupAnd: ACROSS_INTEGERS,
  subgroupOr: ACROSS_INTEGERS,
  subgroupXor: ACROSS_INTEGERS,
  subgroupAll: VOTE,
  subgroupAny: VOTE,
  subgroupBallot: impure('subgroup', fixed([BOOL], vectorType(U32, 4))),
  subgroupElect: impure('subgroup', fixed([], BOOL)),
  subgroupBroadcast: fromLane(I32, U32),
  subgroupBroadcastFirst: ACROSS_NUMBERS,
  subgroupShuffle: fromLane(I32, U32),
  subgroupShuffleDown: fromLane(U32),
  subgroupShuffleUp: fromLane(U32),
  subgroupShuffleXor: fromLane(U32),
  quadBroadcast: fromLane(I32, U32),
  quadSwapDiagonal: ACROSS_NUMBERS,
  quadSwapX: ACROSS_NUMBERS,
  quadSwapY: ACROSS_NUMBERS,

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
