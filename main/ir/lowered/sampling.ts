/** Brings the sampling builtins, whose arguments depend on the texture's type, into one form. */
import type { SamplingBuiltin } from '../builtins.ts';
import { unsupported } from '../error.ts';
import type { TextureType, Type } from '../types.ts';
import { literal } from './arithmetic.ts';
import type { Builder } from './builder.ts';
import { eachElement } from './descriptors.ts';
import { isPlace, type Lowered } from './places.ts';
import { atomsOf, type Atom, type MemoryPlace, type Sampling, type Tree } from './program.ts';

const MODES: Readonly<Record<SamplingBuiltin, Sampling['mode']>> = {
  textureSampleLevel: 'level',
  textureSampleGrad: 'gradient',
  textureSampleCompareLevel: 'base',
  textureSampleCompareAtLevel: 'level',
  textureSampleBaseClampToEdge: 'clamped',
  textureGather: 'gather',
  textureGatherCompare: 'gather',
};
const ZERO = literal('f32', 0);

export function isSamplingBuiltin(name: string): name is SamplingBuiltin {
  return Object.hasOwn(MODES, name);
}

function constants(b: Builder, tree: Tree | undefined): number[] {
  const atoms = atomsOf(tree ?? []);
  return atoms.map((atom) =>
    'value' in atom ? Number(atom.value) : unsupported(b.span, 'A varying offset or component'),
  );
}

export function sample(b: Builder, name: SamplingBuiltin, args: readonly Lowered[], result: Type): Tree {
  const first = args.findIndex(isPlace);
  // An image that is combined with a sampler comes alone.
  const [texture, sampler] = args.filter(isPlace) as [MemoryPlace, MemoryPlace?];
  const rest = args.slice(first + (sampler ? 2 : 1)) as Tree[];
  const { dimension, arrayed: isArrayed, usage, channel, name: typeName } = texture.memory.type as TextureType;
  if (usage === 'external') unsupported(b.span, typeName);
  const [mode, compares] = [MODES[name], name.includes('Compare')];
  const next = (count: number, isGiven = true): Atom[] => {
    const atoms = atomsOf((isGiven && rest.shift()) || []);
    return Array.from({ length: count }, (_, i) => atoms[i] ?? ZERO);
  };
  const operands = [...next(3), ...next(1, isArrayed)];
  operands.push(
    ...(mode === 'gradient' ? [...next(3), ...next(3)] : [...next(1, mode === 'level'), ...next(1, compares)]),
  );
  const [component = 0] = constants(b, first > 0 ? (args[0] as Tree) : undefined);
  const how = { dimension, isArrayed, mode, compares, component, offset: constants(b, rest[0]) };

  const targets = [0, 1, 2, 3].map(() => b.register(channel.scalar));
  eachElement(b, texture, 'load', targets, (image) =>
    eachElement(b, sampler ?? image, 'load', targets, (chosen) => {
      const { memory } = image;
      const variable = memory.variable?.name ?? '';
      const site = b.site({ kind: 'load', isAtomic: false, memory, name: variable, bytes: 0, cellBytes: 1 });
      b.emit({ op: 'texel', targets, args: operands, site, sampling: { ...how, sampler: chosen.memory } });
    }),
  );
  return result.kind === 'vector' ? targets : (targets[0] as Atom);
}
