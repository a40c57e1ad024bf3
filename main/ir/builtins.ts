/** The IR's builtin functions, and what each means. A front end says which types it gives them. */
import type { Arithmetic } from './lowered/arithmetic.ts';
import * as lanes from './lowered/lane-expansions.ts';
import { isScalarBuiltin, type ScalarBuiltin } from './primitives.ts';
import type { Builder } from './lowered/builder.ts';
import * as expand from './lowered/expansions.ts';
import type { Tree } from './lowered/program.ts';

/** The IR's types, not TypeScript's, guarantee that the arguments suit the function. */
export type Expansion<With> = (b: With, ...args: never[]) => Tree;

/** Besides those that are primitives. */
export const PURE_BUILTINS = {
  all: expand.fold('&'),
  any: expand.fold('|'),
  clamp: expand.clamp,
  degrees: expand.scaled(180 / Math.PI),
  floorMod: expand.floorMod,
  fract: expand.fract,
  frexp: expand.frexp,
  isInfinite: expand.isInfinite,
  isNan: expand.isNan,
  mix: expand.mix,
  modf: expand.modf,
  quantizeToF16: expand.quantizeToF16,
  radians: expand.scaled(Math.PI / 180),
  saturate: expand.saturate,
  smoothstep: expand.smoothstep,
  step: expand.step,

  bitsBelow: expand.bitsBelow,
  addWithCarry: expand.addWithCarry,
  multiplyExtended: expand.multiplyExtended,
  subtractWithBorrow: expand.subtractWithBorrow,

  cross: expand.cross,
  determinant: expand.determinant,
  distance: expand.distance,
  dot: expand.dot,
  faceForward: expand.faceForward,
  inverse: expand.inverse,
  length: expand.length,
  normalize: expand.normalize,
  reflect: expand.reflect,
  refract: expand.refract,
  transpose: expand.transpose,

  dot4I8Packed: expand.dotPacked('i32'),
  dot4U8Packed: expand.dotPacked('u32'),
  pack2x16float: expand.packHalves,
  pack2x16snorm: expand.packNorm(true),
  pack2x16unorm: expand.packNorm(false),
  pack4x8snorm: expand.packNorm(true),
  pack4x8unorm: expand.packNorm(false),
  pack4xI8: expand.pack,
  pack4xU8: expand.pack,
  pack4xI8Clamp: expand.packClamped(-128, 127),
  pack4xU8Clamp: expand.packClamped(0, 255),
  unpack2x16float: expand.unpackHalves,
  unpack2x16snorm: expand.unpackNorm(true, 2),
  unpack2x16unorm: expand.unpackNorm(false, 2),
  unpack4x8snorm: expand.unpackNorm(true, 4),
  unpack4x8unorm: expand.unpackNorm(false, 4),
  unpack4xI8: expand.unpack('i32', 4),
  unpack4xU8: expand.unpack('u32', 4),
} satisfies Record<string, Expansion<Arithmetic>>;

const LANE_COMBINERS = { Add: '+', Mul: '*', Min: 'min', Max: 'max', And: '&', Or: '|', Xor: '^' } as const;
export type LaneCombiner = keyof typeof LANE_COMBINERS;

/** The clustered ones take a constant size after the value. */
const COMBINING = Object.fromEntries<Expansion<Builder>>(
  Object.entries(LANE_COMBINERS).flatMap(([name, combine]) => [
    [`subgroup${name}`, lanes.combined('reduce', combine)],
    [`subgroupClustered${name}`, lanes.combined('reduce', combine)],
    [`subgroupInclusive${name}`, lanes.combined('inclusive', combine)],
    [`subgroupExclusive${name}`, lanes.combined('exclusive', combine)],
  ]),
) as Record<`subgroup${'' | 'Clustered' | 'Inclusive' | 'Exclusive'}${LaneCombiner}`, Expansion<Builder>>;

export const SUBGROUP_BUILTINS = {
  ...COMBINING,
  subgroupAll: lanes.combined('reduce', '&'),
  subgroupAny: lanes.combined('reduce', '|'),
  subgroupBallot: lanes.ballot,
  subgroupElect: lanes.elect,
  subgroupBroadcast: lanes.fromGivenLane,
  subgroupBroadcastFirst: lanes.fromFirstLane,
  subgroupShuffle: lanes.fromGivenLane,
  subgroupShuffleDown: lanes.fromOtherLane('+'),
  subgroupShuffleUp: lanes.fromOtherLane('-'),
  subgroupShuffleXor: lanes.fromOtherLane('^'),
  quadBroadcast: lanes.fromQuadLane,
  quadSwapDiagonal: lanes.fromOtherLane('^', 3),
  quadSwapX: lanes.fromOtherLane('^', 1),
  quadSwapY: lanes.fromOtherLane('^', 2),
} satisfies Record<string, Expansion<Builder>>;

type PureBuiltin = ScalarBuiltin | keyof typeof PURE_BUILTINS;
type SubgroupBuiltin = keyof typeof SUBGROUP_BUILTINS;
export type SamplingBuiltin =
  `texture${`Sample${'Level' | 'Grad' | 'CompareLevel' | 'CompareAtLevel' | 'BaseClampToEdge'}` | 'Gather' | 'GatherCompare'}`;

/** They take a pointer or a texture. */
type MemoryBuiltin =
  | 'arrayLength'
  | 'bufferLength'
  | 'workgroupUniformLoad'
  | `texture${'Dimensions' | 'Load' | 'Store' | 'NumLayers' | 'NumLevels' | 'NumSamples'}`
  | SamplingBuiltin;

export type BuiltinName = PureBuiltin | SubgroupBuiltin | MemoryBuiltin;

export function isPure(name: BuiltinName): name is PureBuiltin {
  return isScalarBuiltin(name) || name in PURE_BUILTINS;
}

export function isSubgroupBuiltin(name: BuiltinName): name is SubgroupBuiltin {
  return name in SUBGROUP_BUILTINS;
}
