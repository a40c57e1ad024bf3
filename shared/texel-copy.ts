export const LARGEST_TEXEL_BYTES = 16;

export function extentOf(size: GPUExtent3D): [width: number, height: number, depth: number] {
  const [width = 1, height = 1, depth = 1] =
    Symbol.iterator in size ? size : [size.width, size.height, size.depthOrArrayLayers];
  return [Math.trunc(width), Math.trunc(height), Math.trunc(depth)];
}

/** A bound, for any format, on how many bytes past its offset a copy to or from a texture touches. */
export function texelCopyReach({ bytesPerRow, rowsPerImage }: GPUTexelCopyBufferLayout, size: GPUExtent3D): number {
  const [width, height, depth] = extentOf(size);
  const rows = (rowsPerImage ?? height) * Math.max(0, depth - 1) + height;
  return rows * (bytesPerRow ?? width * LARGEST_TEXEL_BYTES);
}

/** Buffer copies move whole 4-byte words. */
export function wordsCovering(from: number, to: number, bufferSize: number): { offset: number; size: number } {
  const offset = from - (from % 4);
  return { offset, size: Math.max(0, Math.min(Math.ceil(to / 4), Math.floor(bufferSize / 4)) * 4 - offset) };
}
