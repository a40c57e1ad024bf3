/** The types that each of WGSL's builtin functions takes and gives. `bitcast` and the constructors have their own checks. */
import type { ScalarType } from '../../../../shared/data-type.ts';
import type { BuiltinName } from '../../../ir/builtins.ts';
import type { Expression } from '../../../ir/ir.ts';
import { overMatrix } from './operators.ts';
import {
  ANY_WIDTH,
  CONCRETE_INTEGERS,
  componentwise,
  fixed,
  FLOATS,
  generic,
  NUMBERS,
  SCALARS,
  signature,
  SIGNED_NUMBERS,
  uniform,
  VECTORS,
  whole,
} from './overloads.ts';
import type { Callable, Overload, Signature } from './overloads.ts';
import { SAMPLING_SIGNATURES } from './sampling-signatures.ts';
import { VOID, type PointerType, type TextureType, type Type } from '../../../ir/types.ts';
import { ABSTRACT_INT, atomicElement, BOOL, F32, I32, isAbstract, matrixType, resultStruct } from './types.ts';
import { U32, vectorType, withScalar } from './types.ts';

function overPointer(describe: (pointer: PointerType) => Signature | false): Callable {
  return whole(([pointer]) => {
    const described = pointer?.kind === 'pointer' && describe(pointer);
    return described ? [described] : [];
  });
}

/** Coordinates, layers, levels and samples may each be signed or not, so they take their type from the argument. */
function overTexture(describe: (texture: TextureType) => { widths: number[]; texel?: Type; result: Type }[]): Callable {
  return whole(([texture, ...rest]) => {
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

function alike<const Name extends string>(names: readonly Name[], callable: Callable): Record<Name, Callable> {
  return Object.fromEntries(names.map((name) => [name, callable])) as Record<Name, Callable>;
}

const toScalar = (arity: number, scalars: readonly ScalarType[], widths: readonly number[]): Overload =>
  generic(scalars, widths, (T, S) => signature(new Array<Type>(arity).fill(T), S));
const splitting = (name: 'frexp' | 'modf'): Callable =>
  whole(generic(FLOATS, ANY_WIDTH, (T) => signature([T], resultStruct(name, T))));
const packing = (scalar: ScalarType, count: number): Callable => whole(fixed([vectorType(scalar, count)], U32));
const unpacking = (scalar: ScalarType, count: number): Callable => whole(fixed([U32], vectorType(scalar, count)));
const fromLane = (...lanes: ScalarType[]): Callable =>
  whole(...lanes.map((lane) => generic(NUMBERS, ANY_WIDTH, (T) => signature([T, lane], T))));

const ON_ONE_FLOAT = componentwise(uniform(FLOATS, 1));
const ON_ONE_INTEGER = componentwise(uniform(CONCRETE_INTEGERS, 1));
const ON_ONE_NUMBER = componentwise(uniform(NUMBERS, 1));

export const SIGNATURES: Readonly<Partial<Record<BuiltinName, Callable>>> = {
  ...alike(['all', 'any'], whole(toScalar(1, [BOOL], ANY_WIDTH))),
  select: componentwise(
    generic(SCALARS, ANY_WIDTH, (T) => signature([T, T, BOOL], T)),
    generic(SCALARS, VECTORS, (T) => signature([T, T, withScalar(T, BOOL)], T)),
  ),
  abs: ON_ONE_NUMBER,
  sign: componentwise(uniform(SIGNED_NUMBERS, 1)),
  ...alike(['min', 'max'], componentwise(uniform(NUMBERS, 2))),
  clamp: componentwise(uniform(NUMBERS, 3)),

  ...alike(['acos', 'acosh', 'asin', 'asinh', 'atan', 'atanh', 'degrees', 'radians'], ON_ONE_FLOAT),
  ...alike(['cos', 'cosh', 'sin', 'sinh', 'tan', 'tanh'], ON_ONE_FLOAT),
  ...alike(['exp', 'exp2', 'inverseSqrt', 'log', 'log2', 'sqrt'], ON_ONE_FLOAT),
  ...alike(['ceil', 'floor', 'fract', 'round', 'saturate', 'trunc'], ON_ONE_FLOAT),
  ...alike(['atan2', 'pow', 'step'], componentwise(uniform(FLOATS, 2))),
  ...alike(['fma', 'smoothstep'], componentwise(uniform(FLOATS, 3))),
  mix: componentwise(
    uniform(FLOATS, 3),
    generic(FLOATS, VECTORS, (T, S) => signature([T, T, S], T)),
  ),
  quantizeToF16: componentwise(uniform([F32], 1)),
  ldexp: componentwise(
    generic(FLOATS, ANY_WIDTH, (T, S) => signature([T, withScalar(T, isAbstract(S) ? ABSTRACT_INT : I32)], T)),
  ),
  frexp: splitting('frexp'),
  modf: splitting('modf'),

  cross: whole(uniform(FLOATS, 2, [3])),
  distance: whole(toScalar(2, FLOATS, ANY_WIDTH)),
  dot: whole(toScalar(2, NUMBERS, VECTORS)),
  faceForward: whole(uniform(FLOATS, 3, VECTORS)),
  length: whole(toScalar(1, FLOATS, ANY_WIDTH)),
  normalize: whole(uniform(FLOATS, 1, VECTORS)),
  reflect: whole(uniform(FLOATS, 2, VECTORS)),
  refract: whole(generic(FLOATS, VECTORS, (T, S) => signature([T, T, S], T))),
  determinant: whole(overMatrix((M, S) => (M.count === M.element.count ? [signature([M], S)] : []))),
  transpose: whole(overMatrix((M, S) => [signature([M], matrixType(S, M.element.count, M.count))])),

  ...alike(['countLeadingZeros', 'countOneBits', 'countTrailingZeros'], ON_ONE_INTEGER),
  ...alike(['firstLeadingBit', 'firstTrailingBit', 'reverseBits'], ON_ONE_INTEGER),
  extractBits: componentwise(generic(CONCRETE_INTEGERS, ANY_WIDTH, (T) => signature([T, U32, U32], T))),
  insertBits: componentwise(generic(CONCRETE_INTEGERS, ANY_WIDTH, (T) => signature([T, T, U32, U32], T))),

  dot4I8Packed: whole(fixed([U32, U32], I32)),
  dot4U8Packed: whole(fixed([U32, U32], U32)),
  ...alike(['pack2x16float', 'pack2x16snorm', 'pack2x16unorm'], packing(F32, 2)),
  ...alike(['pack4x8snorm', 'pack4x8unorm'], packing(F32, 4)),
  ...alike(['pack4xI8', 'pack4xI8Clamp'], packing(I32, 4)),
  ...alike(['pack4xU8', 'pack4xU8Clamp'], packing(U32, 4)),
  ...alike(['unpack2x16float', 'unpack2x16snorm', 'unpack2x16unorm'], unpacking(F32, 2)),
  ...alike(['unpack4x8snorm', 'unpack4x8unorm'], unpacking(F32, 4)),
  unpack4xI8: unpacking(I32, 4),
  unpack4xU8: unpacking(U32, 4),

  arrayLength: overPointer(
    (pointer) => pointer.target.kind === 'array' && pointer.target.count === null && signature([pointer], U32),
  ),
  workgroupUniformLoad: overPointer((pointer) => {
    const { space, target } = pointer;
    return space === 'workgroup' && signature([pointer], atomicElement(target) ?? target);
  }),

  ...alike(['subgroupAdd', 'subgroupExclusiveAdd', 'subgroupInclusiveAdd'], ON_ONE_NUMBER),
  ...alike(['subgroupMul', 'subgroupExclusiveMul', 'subgroupInclusiveMul'], ON_ONE_NUMBER),
  ...alike(['subgroupMin', 'subgroupMax', 'subgroupBroadcastFirst'], ON_ONE_NUMBER),
  ...alike(['quadSwapDiagonal', 'quadSwapX', 'quadSwapY'], ON_ONE_NUMBER),
  ...alike(['subgroupAnd', 'subgroupOr', 'subgroupXor'], ON_ONE_INTEGER),
  ...alike(['subgroupAll', 'subgroupAny'], whole(fixed([BOOL], BOOL))),
  subgroupBallot: whole(fixed([BOOL], vectorType(U32, 4))),
  subgroupElect: whole(fixed([], BOOL)),
  ...alike(['subgroupBroadcast', 'subgroupShuffle', 'quadBroadcast'], fromLane(I32, U32)),
  ...alike(['subgroupShuffleDown', 'subgroupShuffleUp', 'subgroupShuffleXor'], fromLane(U32)),

  ...SAMPLING_SIGNATURES,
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
};

export function isBuiltinName(name: string): name is BuiltinName {
  return Object.hasOwn(SIGNATURES, name);
}

export interface Atomic extends Callable {
  readonly operation: Extract<Expression, { kind: 'atomic' }>['operation'];
}

function atomic(operation: Atomic['operation'], operands = 1, result = (S: ScalarType): Type => S): Atomic {
  const callable = overPointer((pointer) => {
    const S = atomicElement(pointer.target);
    return S !== null && signature([pointer, ...new Array<Type>(operands).fill(S)], result(S));
  });
  return { ...callable, operation };
}

export const ATOMICS: ReadonlyMap<string, Atomic> = new Map([
  ['atomicLoad', atomic('load', 0)],
  ['atomicStore', atomic('store', 1, () => VOID)],
  ['atomicAdd', atomic('+')],
  ['atomicSub', atomic('-')],
  ['atomicMin', atomic('min')],
  ['atomicMax', atomic('max')],
  ['atomicAnd', atomic('&')],
  ['atomicOr', atomic('|')],
  ['atomicXor', atomic('^')],
  ['atomicExchange', atomic('exchange')],
  ['atomicCompareExchangeWeak', atomic('compare', 2, (S) => resultStruct('atomicCompareExchangeWeak', S))],
]);
