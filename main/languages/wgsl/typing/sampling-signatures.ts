/** The sampling builtins that a compute kernel may call: those that need no derivatives of their own. */
import type { SamplingBuiltin } from '../../../ir/builtins.ts';
import type { TextureType, Type } from '../../../ir/types.ts';
import { signature, whole, type Callable } from './overloads.ts';
import { F32, I32, scalarOrVector, U32, vectorType } from './types.ts';

const AXES = { '1d': 1, '2d': 2, '3d': 3, cube: 3 };

interface Form {
  /** What follows the coordinates and the layer. An `i32` there may also be a `u32`. */
  readonly after?: readonly Type[];
  readonly result: Type;
}

function sampled(sampler: string, describe: (texture: TextureType, point: Type) => Form | false): Callable {
  return whole((args) => {
    const first = args.findIndex(({ kind }) => kind === 'texture');
    const [texture, given] = args.slice(first);
    if (texture?.kind !== 'texture' || given?.name !== sampler || texture.usage === 'storage' || texture.multisampled)
      return [];
    const { dimension, arrayed } = texture;
    const point = scalarOrVector(F32, AXES[dimension]);
    const form = describe(texture, point);
    if (!form) return [];
    const listed = [
      ...(first > 0 ? [I32] : []),
      texture,
      given,
      point,
      ...(arrayed ? [I32] : []),
      ...(form.after ?? []),
    ];
    const parameters = listed.map((type, i) => (type === I32 && args[i] === U32 ? U32 : type));
    const offsets = dimension === '2d' || dimension === '3d' ? [[vectorType(I32, AXES[dimension])]] : [];
    return [[], ...offsets].map((offset) => signature([...parameters, ...offset], form.result));
  });
}

const VEC4F = vectorType(F32, 4);
const isDepth = ({ usage }: TextureType): boolean => usage === 'depth';

export const SAMPLING_SIGNATURES: Readonly<Record<Exclude<SamplingBuiltin, 'textureSampleCompareAtLevel'>, Callable>> =
  {
    textureSampleLevel: sampled('sampler', (texture) =>
      isDepth(texture) ? { after: [I32], result: F32 } : texture.channel === F32 && { after: [F32], result: VEC4F },
    ),
    textureSampleGrad: sampled(
      'sampler',
      ({ channel }, point) => channel === F32 && { after: [point, point], result: VEC4F },
    ),
    textureSampleBaseClampToEdge: sampled('sampler', ({ dimension }) => dimension === '2d' && { result: VEC4F }),
    textureSampleCompareLevel: sampled(
      'sampler_comparison',
      (texture) => isDepth(texture) && { after: [F32], result: F32 },
    ),
    textureGather: sampled('sampler', ({ channel }) => ({ result: vectorType(channel, 4) })),
    textureGatherCompare: sampled(
      'sampler_comparison',
      (texture) => isDepth(texture) && { after: [F32], result: VEC4F },
    ),
  };
