/** Lowers atomics, inputs, and the builtins that need more than their arguments. */
import { literal } from './arithmetic.ts';
import { isSubgroupBuiltin, SUBGROUP_BUILTINS, type BuiltinName, type Expansion } from '../builtins.ts';
import { unsupported } from '../error.ts';
import { workgroupBarrier, type BuiltinInput, type Expression, type Kernel } from '../ir.ts';
import type { TextureType, Type } from '../types.ts';
import type { Builder } from './builder.ts';
import { eachElement } from './descriptors.ts';
import { access, load, registersFor, type Lowered } from './places.ts';
import { atomsOf, type Atom, type MemoryPlace, type Register, type Tree } from './program.ts';
import { isSamplingBuiltin, sample } from './sampling.ts';
import { bufferLength } from './views.ts';

const ZERO = literal('u32', 0);
const AXES = [0, 1, 2];

export function atomic(
  b: Builder,
  { operation, ordering }: Extract<Expression, { kind: 'atomic' }>,
  place: MemoryPlace,
  args: readonly Atom[],
): Tree {
  if (operation === 'store') {
    access(b, place, { op: 'store', args }, { ordering });
    return [];
  }
  const target = args[0] ? b.register(args[0].scalar) : (registersFor(b, place.type) as Register);
  if (operation === 'load') access(b, place, { op: 'load', targets: [target] }, { ordering });
  else access(b, place, { op: 'update', target, update: operation, args }, { ordering });
  return operation === 'compare' ? [target, b.op('==', target, args[0] ?? 0)] : target;
}

function uniformLoad(b: Builder, name: BuiltinName, place: MemoryPlace): Lowered {
  b.barrier(workgroupBarrier(name, 'workgroup'), true);
  const value = load(b, place);
  b.barrier(workgroupBarrier(name, 'workgroup'), true);
  return value;
}

function texture(b: Builder, name: BuiltinName, place: MemoryPlace, args: readonly Tree[], result: Type): Tree {
  const type = place.memory.type as TextureType;
  if (type.multisampled || type.usage === 'external') unsupported(b.span, type.name);
  const four = (scalar: Atom['scalar']): Register[] => [0, 1, 2, 3].map(() => b.register(scalar));
  if (name !== 'textureLoad' && name !== 'textureStore') {
    const sizes = four('u32');
    const level = (args[0] as Atom | undefined) ?? ZERO;
    eachElement(b, place, 'load', sizes, ({ memory }) => b.emit({ op: 'texture-size', targets: sizes, memory, level }));
    if (name !== 'textureDimensions') return sizes[name === 'textureNumLayers' ? 2 : 3] as Atom;
    return result.kind === 'vector' ? sizes.slice(0, result.count) : (sizes[0] as Atom);
  }
  const [coordinates = [], ...rest] = args;
  const [x = ZERO, y = ZERO, z = ZERO] = atomsOf(coordinates);
  const layer = type.arrayed ? (rest.shift() as Atom) : z;
  const isLoad = name === 'textureLoad';
  const level = isLoad ? ((rest[0] as Atom | undefined) ?? ZERO) : ZERO;
  const targets = isLoad ? four(type.channel.scalar) : [];
  const kind = isLoad ? 'load' : 'store';
  eachElement(b, place, kind, targets, ({ memory, isCoherent }) => {
    const site = b.site({
      kind,
      isAtomic: false,
      isCoherent,
      memory,
      name: memory.variable?.name ?? '',
      bytes: 0,
      cellBytes: 1,
    });
    b.emit({ op: 'texel', targets, args: [x, y, layer, level, ...(isLoad ? [] : atomsOf(rest))], site });
  });
  return result.kind === 'scalar' ? (targets[0] as Atom) : targets;
}

export function callBuiltin(b: Builder, name: BuiltinName, args: readonly Lowered[], result: Type): Lowered {
  if (isSubgroupBuiltin(name)) return (SUBGROUP_BUILTINS[name] as Expansion<Builder>)(b, ...(args as never[]));
  if (isSamplingBuiltin(name)) return sample(b, name, args, result);
  const [place, ...rest] = args as [MemoryPlace, ...Tree[]];
  if (name === 'workgroupUniformLoad') return uniformLoad(b, name, place);
  if (name === 'bufferLength') return bufferLength(b, place);
  if (name !== 'arrayLength') return texture(b, name, place, rest, result);
  if (place.view) return place.view.length;
  const target = b.register('u32');
  eachElement(b, place, 'load', [target], ({ memory }) => b.emit({ op: 'length', target, memory }));
  return target;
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
      return b.op('/', b.input('seat'), b.input('subgroup_size'));
    case 'num_subgroups': {
      const lanes = b.input('subgroup_size');
      return b.op('/', b.op('+', lanes, size(0) * size(1) * size(2) - 1), lanes);
    }
    default:
      return AXES.map((axis) => b.input(input, axis));
  }
}
