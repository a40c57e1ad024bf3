/** Reads through a sampler, at a level or a gradient that the kernel gives. */
import type { SamplingBuiltin } from '../../../ir/builtins.ts';
import type { Expression } from '../../../ir/ir.ts';
import type { TextureType } from '../../../ir/types.ts';
import { refuse, type Instruction } from '../binary/instruction.ts';
import { CONSTANT_OFFSET, components, GRADIENT, joined, LOD, OFFSET } from './images.ts';
import { mismatch, type Nodes } from './nodes.ts';

const AXES: Readonly<Record<TextureType['dimension'], number>> = { '1d': 1, '2d': 2, '3d': 3, cube: 3 };
/** How texels are extended, how they are shared and cached. */
const HINTS = 0x7f00;

export function isSampling({ op }: Instruction): boolean {
  return /^Image(Sample\w+|\w*Gather)$/.test(op);
}

/** `sampler` is absent for an image that is combined with one. `values` are the operands after the image that are ids. */
export function sampled(
  n: Nodes,
  { op, operands }: Instruction,
  image: Expression & { type: TextureType },
  sampler: Expression | undefined,
  values: readonly Expression[],
): Expression {
  const { dimension, arrayed, channel } = image.type;
  const [compares, gathers] = [op.includes('Dref'), op.endsWith('Gather')];
  const mask = operands[compares || gathers ? 3 : 2] ?? 0;
  if (op.includes('Implicit')) refuse('Sampling at a level that derivatives choose');
  if (mask & ~(LOD | GRADIENT | CONSTANT_OFFSET | OFFSET | HINTS) || (gathers && mask & (LOD | GRADIENT)))
    refuse('Sampling with four offsets or a least level, or gathering from a level');
  if (compares && mask & GRADIENT) refuse('Comparing depths along a gradient');
  if (!gathers && !(mask & (LOD | GRADIENT))) mismatch();

  const rest = [...values];
  const next = (): Expression => rest.shift() ?? mismatch();
  const float = (): Expression => n.convert(n.read(next(), 'float'), 'f32');
  const [given, axes] = [components(n, float()), AXES[dimension]];
  const last = (): Expression => given[axes] ?? mismatch();
  const projected = (value: Expression): Expression => (op.includes('Proj') ? n.binary('/', value, last()) : value);
  if (given.length < axes) mismatch();
  const reference = compares ? [projected(float())] : [];
  const component = gathers && !compares ? [next()] : [];
  const detail = gathers ? [] : mask & LOD ? [float()] : [float(), float()];
  const offset = mask & (CONSTANT_OFFSET | OFFSET) ? [n.read(next(), 'sint')] : [];

  const atLevel = compares ? 'textureSampleCompareAtLevel' : 'textureSampleLevel';
  const gather = compares ? 'textureGatherCompare' : 'textureGather';
  const name: SamplingBuiltin = gathers ? gather : mask & LOD ? atLevel : 'textureSampleGrad';
  return n.builtin(
    name,
    compares && !gathers ? channel : n.types.vector(channel.scalar, 4),
    ...[...component, image, ...(sampler ? [sampler] : []), joined(n, given.slice(0, axes).map(projected))],
    ...(arrayed ? [n.builtin('round', last().type, last())] : []),
    ...[...detail, ...reference, ...offset],
  );
}
