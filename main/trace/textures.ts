/** One mip level, as rows of texels. */
export interface TextureContents {
  readonly texture: number;
  readonly mipLevel: number;
  readonly layout: { readonly bytesPerRow: number; readonly rowsPerImage: number };
  readonly size: readonly [number, number, number];
  readonly bytes: Uint8Array;
}
