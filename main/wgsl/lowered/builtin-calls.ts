/** Lowers builtin calls, inputs and bit casts. */
import { BUILTINS, type Builtin, type BuiltinName } from '../builtins.ts';
import { unsupported } from '../error.ts';
import type { BuiltinInput, Kernel } from '../ir.ts';
import { scalarOf, type ScalarType, type StoredType, type TextureType, type Type } from '../types.ts';
import { literal, type Builder } from './builder.ts';
import { eachComponent, pack, splitHalves } from './expansions.ts';
import { load, registersFor, siteAt, store, type Lowered } from './places.ts';
import { atomsOf, type Atom, type MemoryPlace, type Register, type ScalarBuiltin, type Tree } from './program.ts';

const ZERO = literal('u32', 0);
const AXES = [0, 1, 2];

function atomic(b: Builder, name: BuiltinName, place: MemoryPlace, args: readonly Atom[]): Lowered {
  const { update } = BUILTINS[name] as Builtin;
  if (!update && args.length === 0) return load(b, place);
  if (!update) {
    store(b, place, args);
    return [];
  }
  const target = registersFor(b, place.type) as Register;
  b.emit({ op: 'update', target, update, args, place, site: siteAt(b, place, 'update') });
  return update === 'compare' ? [target, b.op('==', target, args[0] ?? 0)] : target;
}

function barrier(b: Builder, name: BuiltinName, place: MemoryPlace | undefined): Lowered {
  b.barrier(name === 'storageBarrier' ? 'storage' : name === 'textureBarrier' ? 'texture' : 'workgroup', !!place);
  if (!place) return [];
  const value = load(b, place);
  b.barrier('workgroup', true);
  return value;
}

function texture(b: Builder, name: BuiltinName, { memory }: MemoryPlace, args: readonly Tree[], result: Type): Tree {
  const type = memory.type as TextureType;
  if (type.multisampled || type.usage === 'depth' || type.usage === 'external') unsupported(b.span, type.name);
  const four = (scalar: Atom['scalar']): Register[] => [0, 1, 2, 3].map(() => b.register(scalar));
  if (name !== 'textureLoad' && name !== 'textureStore') {
    const sizes = four('u32');
    b.emit({ op: 'texture-size', targets: sizes, memory, level: (args[0] as Atom | undefined) ?? ZERO });
    if (name !== 'textureDimensions') return sizes[name === 'textureNumLayers' ? 2 : 3] as Atom;
    return result.kind === 'vector' ? sizes.slice(0, result.count) : (sizes[0] as Atom);
  }
  const [coordinates = [], ...rest] = args;
  const [x = ZERO, y = ZERO, z = ZERO] = atomsOf(coordinates);
  const layer = type.arrayed ? (rest.shift() as Atom) : z;
  const isLoad = name === 'textureLoad';
  const level = isLoad ? ((rest[0] as Atom | undefined) ?? ZERO) : ZERO;
  const targets = isLoad ? four(type.channel.scalar) : [];
  const site = b.site({
    kind: isLoad ? 'load' : 'store',
    isAtomic: false,
    memory,
    name: memory.variable?.name ?? '',
    bytes: 0,
  });
  b.emit({ op: 'texel', targets, args: [x, y, layer, level, ...(isLoad ? [] : atomsOf(rest))], site });
  return targets;
}

export function callBuiltin(b: Builder, name: BuiltinName, args: readonly Lowered[], result: Type): Lowered {
  const { category, expansion } = BUILTINS[name] as Builtin;
  const [place, ...rest] = args as [MemoryPlace, ...Tree[]];
  if (expansion) return expansion(b, ...(args as never[]));
  if (category === 'atomic') return atomic(b, name, place, rest as Atom[]);
  if (category === 'barrier') return barrier(b, name, place);
  if (category === 'texture') return texture(b, name, place, rest, result);
  if (category === 'pure')
    return eachComponent(args as Tree[], (first, ...others) => b.op(name as ScalarBuiltin, first, ...others));
  const target = b.register('u32');
  b.emit({ op: 'length', target, memory: place.memory });
  return target;
}

export function bitcast(b: Builder, value: Tree, to: StoredType): Tree {
  const { scalar } = scalarOf(to) as ScalarType;
  const parts = atomsOf(value);
  if (parts[0]?.scalar === scalar) return value;
  const pairs = parts.flatMap((_, i) => (i % 2 ? [] : [parts.slice(i, i + 2)]));
  const words = parts[0]?.scalar === 'f16' ? pairs.map((pair) => pack(b, pair)) : parts;
  const cast = words.flatMap((word) => (scalar === 'f16' ? splitHalves(b, word) : b.cast('bitcast', word, scalar)));
  return to.kind === 'scalar' ? (cast[0] as Atom) : cast;
}

export function lowerInput(b: Builder, input: BuiltinInput, { workgroupSize }: Kernel): Tree {
  const size = (axis: number): number => workgroupSize[axis] ?? 1;
  const global = (axis: number): Atom =>
    b.op('+', b.op('*', b.input('workgroup_id', axis), size(axis)), b.input('local_invocation_id', axis));
  const linear = (id: (axis: number) => Atom, extent: (axis: number) => Atom): Atom =>
    [1, 0].reduce((index, axis) => b.op('+', b.op('*', index, extent(axis)), id(axis)), id(2));
  const groups = (axis: number): Atom => b.input('num_workgroups', axis);
  switch (input) {
    case 'local_invocation_index':
    case 'subgroup_size':
      return b.input(input);
    case 'global_invocation_id':
      return AXES.map(global);
    case 'global_invocation_index':
      return linear(global, (axis) => b.op('*', groups(axis), size(axis)));
    case 'workgroup_index':
      return linear((axis) => b.input('workgroup_id', axis), groups);
    case 'subgroup_invocation_id':
      return b.lane();
    case 'subgroup_id':
      return b.op('/', b.input('local_invocation_index'), b.input('subgroup_size'));
    case 'num_subgroups': {
      const lanes = b.input('subgroup_size');
      return b.op('/', b.op('+', lanes, size(0) * size(1) * size(2) - 1), lanes);
    }
    default:
      return AXES.map((axis) => b.input(input, axis));
  }
}
