/** WebGPU takes any iterable as a sequence, and may use it up. The recorder reads it too, so it is read once, for both. */
import { overriding } from './overriding.ts';

/** Where a value holds sequences: it is one, with items of some shape, or it has them among its members. */
type Shape = readonly [item?: Shape] | { readonly [member: string]: Shape };

const LIST: Shape = [];
const TEXEL_SIDE: Shape = { origin: LIST };
const TEXTURE_COPY = [TEXEL_SIDE, TEXEL_SIDE, LIST];
const RENDER_PIPELINE: Shape = { vertex: { buffers: [{ attributes: LIST }] }, fragment: { targets: LIST } };

/** By method, the shape of each argument. */
export const SEQUENCES: Readonly<Record<string, readonly (Shape | null)[]>> = {
  requestDevice: [{ requiredFeatures: LIST }],
  createTexture: [{ size: LIST, viewFormats: LIST }],
  createBindGroupLayout: [{ entries: LIST }],
  createPipelineLayout: [{ bindGroupLayouts: LIST }],
  createBindGroup: [{ entries: LIST }],
  createRenderPipeline: [RENDER_PIPELINE],
  createRenderPipelineAsync: [RENDER_PIPELINE],
  createRenderBundleEncoder: [{ colorFormats: LIST }],
  beginRenderPass: [{ colorAttachments: [{ clearValue: LIST }] }],
  setBindGroup: [null, null, LIST],
  setBlendConstant: [LIST],
  executeBundles: [LIST],
  copyBufferToTexture: TEXTURE_COPY,
  copyTextureToBuffer: TEXTURE_COPY,
  copyTextureToTexture: TEXTURE_COPY,
  copyExternalImageToTexture: TEXTURE_COPY,
  writeTexture: [TEXEL_SIDE, null, null, LIST],
  submit: [LIST],
};

/** Not an array, because Dawn takes only arrays, and must still refuse what it would have. */
class Items<T> implements Iterable<T> {
  constructor(private readonly items: readonly T[]) {}

  [Symbol.iterator](): Iterator<T> {
    return this.items.values();
  }
}

export function isSequence(value: unknown): value is Iterable<unknown> {
  return typeof value === 'object' && typeof (value as Iterable<unknown> | null)?.[Symbol.iterator] === 'function';
}

/** A sequence that WebGPU takes if it takes `original`. */
export function sequenceLike<Sequence extends Iterable<unknown>>(original: Sequence, items: unknown[]): Sequence {
  return (Array.isArray(original) ? items : new Items(items)) as Iterable<unknown> as Sequence;
}

function rereadableSequence(value: object, item: Shape | undefined): unknown {
  if ((Array.isArray(value) && !item) || ArrayBuffer.isView(value) || !isSequence(value)) return value;
  const items = Array.from(value, (each) => rereadable(each, item));
  return Array.isArray(value) && items.every((each, i) => each === value[i]) ? value : sequenceLike(value, items);
}

/** The program's own objects are never changed. */
export function rereadable(value: unknown, shape: Shape | null | undefined): unknown {
  if (!shape || typeof value !== 'object' || value === null) return value;
  if (Array.isArray(shape)) return rereadableSequence(value, shape[0]);
  let changed: Record<string, unknown> | undefined;
  for (const key in shape) {
    const member: unknown = Reflect.get(value, key);
    const read = rereadable(member, Reflect.get(shape, key) as Shape);
    if (read !== member) (changed ??= {})[key] = read;
  }
  return changed ? overriding(value, changed) : value;
}
