/** Reading and writing single texels, and asking for an image's size. */
import type { Expression } from '../../../ir/ir.ts';
import { VOID, type TextureType } from '../../../ir/types.ts';
import { refuse, type Instruction } from '../binary/instruction.ts';
import type { Op } from '../binary/opcodes.ts';
import { heldIn, mismatch, widthOf, type Nodes } from './nodes.ts';

export const [LOD, GRADIENT, CONSTANT_OFFSET, OFFSET] = [0x2, 0x4, 0x8, 0x10];
const AXES: Readonly<Record<TextureType['dimension'], number>> = { '1d': 1, '2d': 2, '3d': 3, cube: 2 };

/** `values` are the operands after the image that are ids. */
type ImageOperation = (
  n: Nodes,
  instruction: Instruction,
  image: Expression & { type: TextureType },
  values: readonly Expression[],
) => Expression;

export function components(n: Nodes, value: Expression): Expression[] {
  const whole = n.shared(value);
  return widthOf(whole.type) === 1 ? [whole] : Array.from({ length: widthOf(whole.type) }, (_, i) => n.part(whole, i));
}

export function joined(n: Nodes, parts: readonly Expression[]): Expression {
  const [first = mismatch()] = parts;
  return parts.length === 1 ? first : n.construct(n.types.vector(heldIn(first.type), parts.length), parts);
}

/** The coordinates, then the layer of an array, then the level if one is given. `extras` follow their `mask`. */
function texelAt(
  n: Nodes,
  type: TextureType,
  given: Expression | undefined,
  mask: number,
  extras: readonly Expression[],
): Expression[] {
  if (type.dimension === 'cube' && type.arrayed) refuse('Reading or writing a texel of an array of cube images');
  const whole = (value: Expression | undefined): Expression[] =>
    components(n, n.convert(n.read(value ?? mismatch(), 'sint'), 'i32'));
  const level = mask & LOD ? whole(extras[0]).slice(0, 1) : [];
  const offset = mask & (CONSTANT_OFFSET | OFFSET) ? whole(extras[level.length]) : [];
  const parts = whole(given).map((part, i) => (offset[i] ? n.binary('+', part, offset[i]) : part));
  const axes = type.dimension === 'cube' ? 3 : AXES[type.dimension];
  if (parts.length < axes + Number(type.arrayed)) mismatch();
  return [joined(n, parts.slice(0, axes)), ...parts.slice(axes, axes + Number(type.arrayed)), ...level];
}

const load: ImageOperation = (n, { type, operands }, image, [place, ...extras]) => {
  const at = texelAt(n, image.type, place, operands[2] ?? 0, extras);
  const texel = n.builtin('textureLoad', n.types.vector(image.type.channel.scalar, 4), image, ...at);
  const width = widthOf(n.types.data(type));
  return width === 4 ? texel : joined(n, components(n, texel).slice(0, width));
};

const size: ImageOperation = (n, { type }, image, [level]) => {
  const extent = n.types.vector('u32', AXES[image.type.dimension]);
  const sizes = components(n, n.builtin('textureDimensions', extent, image, ...(level ? [n.count(level)] : [])));
  if (image.type.arrayed) sizes.push(n.builtin('textureNumLayers', n.types.scalar('u32'), image));
  return n.convert(joined(n, sizes), heldIn(n.types.data(type)));
};

export const IMAGE_OPERATIONS: Readonly<Partial<Record<Op, ImageOperation>>> = {
  ImageRead: load,
  ImageFetch: load,
  ImageWrite: (n, { operands }, image, [place, given, ...extras]) => {
    const { channel, usage } = image.type;
    const mask = operands[3] ?? 0;
    if (usage !== 'storage' || !given) mismatch();
    if (mask & LOD) refuse('Writing to a level of an image');
    const parts = components(n, n.as(given, n.shaped(given.type, channel.scalar)));
    const texel = joined(
      n,
      [0, 1, 2, 3].map((i) => parts[i] ?? n.number(channel, 0)),
    );
    return n.builtin('textureStore', VOID, image, ...texelAt(n, image.type, place, mask, extras), texel);
  },
  ImageQuerySize: size,
  ImageQuerySizeLod: size,
  ImageQueryLevels: (n, _, image) => n.builtin('textureNumLevels', n.types.scalar('u32'), image),
};
