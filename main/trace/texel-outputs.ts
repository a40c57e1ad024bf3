/** What a launch leaves in a storage texture is kept as the whole mip level, in rows as a GPU copies them. */
import { roundUp } from '../../shared/ranges.ts';
import type { Catalog } from './catalog.ts';
import type { Binding, BufferRange, Operation } from './operations.ts';
import { boundView, levelExtent, type Extent, type TextureDescriptor } from './textures.ts';

const ROW_ALIGNMENT = 256;
/** Each level has its own stretch of offsets. */
const LEVEL_SPACING = 2 ** 36;

/** Its `buffer` is the texture. Rows end in zeros. */
export interface TexelOutput extends BufferRange {
  readonly mipLevel: number;
  readonly extent: Extent;
  readonly texelBytes: number;
  readonly bytesPerRow: number;
}

export function levelOutput(texture: number, descriptor: TextureDescriptor, mipLevel: number): TexelOutput {
  const extent = levelExtent(descriptor, mipLevel);
  // A storage format's name gives its channels, and the bits of each.
  const channels = [...descriptor.format.matchAll(/([rgba]+)(\d+)/g)];
  const texelBytes = channels.reduce((sum, [, letters = '', bits]) => sum + letters.length * Number(bits), 0) / 8;
  const bytesPerRow = roundUp(extent[0] * texelBytes, ROW_ALIGNMENT);
  const size = bytesPerRow * extent[1] * extent[2];
  return { buffer: texture, offset: mipLevel * LEVEL_SPACING, size, mipLevel, extent, texelBytes, bytesPerRow };
}

export function texelOutputOf(catalog: Catalog, slot: Binding): TexelOutput | undefined {
  if (slot.kind !== 'storage-texture' || (slot.kernelAccess ?? 'read') === 'read') return undefined;
  const descriptor = catalog.object<TextureDescriptor>(slot.resource)?.descriptor;
  return descriptor && levelOutput(slot.resource, descriptor, boundView(catalog, slot).baseMipLevel ?? 0);
}

export function texelOutputs(catalog: Catalog, operation: Operation): TexelOutput[] {
  const slots = operation.kind === 'launch' ? catalog.bindings(operation.bindingSet) : [];
  return slots.flatMap((slot) => texelOutputOf(catalog, slot) ?? []);
}
