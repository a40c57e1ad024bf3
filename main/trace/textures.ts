/** Textures, their views and copies of texels, under any API. Fields that are left out have their defaults. */
import type { Catalog } from './catalog.ts';
import type { Binding, Operation } from './operations.ts';

export const LARGEST_TEXEL_BYTES = 16;

export type Extent = readonly [width: number, height: number, depthOrLayers: number];
export type StoredExtent =
  Iterable<number> | { readonly width: number; readonly height?: number; readonly depthOrArrayLayers?: number };

export interface TextureDescriptor {
  readonly size: StoredExtent;
  /** Channels, bits and kind, as in `rgba8unorm`, `bgra8unorm-srgb` or `r32float`. */
  readonly format: string;
  readonly dimension?: '1d' | '2d' | '3d';
  readonly mipLevelCount?: number;
  readonly sampleCount?: number;
}

/** By default, all of its texture. */
export interface ViewDescriptor {
  readonly format?: string;
  readonly dimension?: '1d' | '2d' | '2d-array' | 'cube' | 'cube-array' | '3d';
  /** Four of `rgba01`. */
  readonly swizzle?: string;
  readonly baseMipLevel?: number;
  readonly mipLevelCount?: number;
  readonly baseArrayLayer?: number;
  readonly arrayLayerCount?: number;
}

export type AddressMode = 'clamp-to-edge' | 'repeat' | 'mirror-repeat' | 'mirror-clamp-to-edge' | 'clamp-to-border';
export type Comparison =
  'never' | 'less' | 'equal' | 'less-equal' | 'greater' | 'not-equal' | 'greater-equal' | 'always';
type Filter = 'nearest' | 'linear';

/** By default, the nearest texel, clamped to the edge. */
export interface SamplerDescriptor {
  readonly addressModeU?: AddressMode;
  readonly addressModeV?: AddressMode;
  readonly addressModeW?: AddressMode;
  readonly magFilter?: Filter;
  readonly minFilter?: Filter;
  readonly mipmapFilter?: Filter;
  readonly lodMinClamp?: number;
  readonly lodMaxClamp?: number;
  readonly compare?: Comparison;
  readonly lodBias?: number;
  /** The colour of `clamp-to-border`. */
  readonly border?: readonly [number, number, number, number];
  /** Coordinates count texels, and do not run from 0 to 1. */
  readonly isInTexels?: boolean;
  /** In place of a weighted mean. */
  readonly reduction?: 'min' | 'max';
}

/** By default, rows and images follow each other without gaps. */
export interface TexelLayout {
  readonly offset?: number;
  readonly bytesPerRow?: number;
  readonly rowsPerImage?: number;
}

export interface TexelOrigin {
  readonly texture: number;
  readonly mipLevel: number;
  readonly origin: Extent;
}

/** A null buffer stands for the data that came with the command. */
export type TexelSide = TexelOrigin | (TexelLayout & { readonly buffer: number | null });

export interface TexelCopy {
  readonly source: TexelSide;
  readonly destination: TexelSide;
  readonly size: Extent;
}

/** One mip level, as rows of texels. */
export interface TextureContents {
  readonly texture: number;
  readonly mipLevel: number;
  readonly layout: { readonly bytesPerRow: number; readonly rowsPerImage: number };
  readonly size: Extent;
  readonly bytes: Uint8Array;
}

export function extentOf(size: StoredExtent): Extent {
  const [width = 1, height = 1, depth = 1] =
    Symbol.iterator in size ? size : [size.width, size.height, size.depthOrArrayLayers];
  return [Math.trunc(width), Math.trunc(height), Math.trunc(depth)];
}

export function levelExtent({ size, dimension }: TextureDescriptor, level: number): Extent {
  const [width, height, depth] = extentOf(size);
  const shrunk = (length: number): number => Math.max(1, length >> level);
  return [shrunk(width), shrunk(height), dimension === '3d' ? shrunk(depth) : depth];
}

export function boundView(catalog: Catalog, binding: Binding | undefined): ViewDescriptor {
  return catalog.object<ViewDescriptor>(binding?.textureView ?? 0)?.descriptor ?? {};
}

/** It fills a texture from something that is not in the trace, such as a page's image or video. */
export function isImageCopy(operation: Operation): boolean {
  return (
    operation.kind === 'texture' &&
    operation.bytes === undefined &&
    operation.uses.every(({ access }) => access !== 'read')
  );
}
