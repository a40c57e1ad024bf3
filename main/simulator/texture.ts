/** Textures in ordinary memory. */
import { viewOf } from '../../shared/scalars.ts';
import {
  levelExtent,
  type Extent,
  type TexelOrigin,
  type TextureDescriptor,
  type ViewDescriptor,
} from '../trace/textures.ts';
import type { TexelOutput } from '../trace/texel-outputs.ts';
import { texelFormat, type TexelFormat } from './texel-formats.ts';

/** Rows of texels in a buffer or a mip level. */
export interface Rows {
  readonly bytes: Uint8Array;
  readonly offset: number;
  readonly bytesPerRow: number;
  readonly rowsPerImage: number;
}

export class Texture {
  readonly levels: Uint8Array[];

  constructor(
    readonly descriptor: TextureDescriptor,
    readonly format: TexelFormat,
  ) {
    this.levels = Array.from({ length: descriptor.mipLevelCount ?? 1 }, (_, level) => {
      const [width, height, depth] = this.size(level);
      return new Uint8Array(width * height * depth * format.bytes);
    });
  }

  size(level: number): Extent {
    return levelExtent(this.descriptor, level);
  }

  rows({ mipLevel, origin: [x, y, z] }: Omit<TexelOrigin, 'texture'>): Rows {
    const [width, height] = this.size(mipLevel);
    const { bytes: texel } = this.format;
    const bytes = this.levels[mipLevel] ?? new Uint8Array();
    return { bytes, offset: texel * (x + width * (y + height * z)), bytesPerRow: texel * width, rowsPerImage: height };
  }

  /** A level, in the form in which a trace keeps it. */
  output(output: TexelOutput): Uint8Array {
    const { mipLevel, extent, texelBytes, bytesPerRow, size } = output;
    const kept = { bytes: new Uint8Array(size), offset: 0, bytesPerRow, rowsPerImage: extent[1] };
    copyRows(this.rows({ mipLevel, origin: [0, 0, 0] }), kept, extent[0] * texelBytes, extent[1], extent[2]);
    return kept.bytes;
  }

  copy(): Texture {
    const copy = new Texture(this.descriptor, this.format);
    this.levels.forEach((bytes, level) => copy.levels[level]?.set(bytes));
    return copy;
  }
}

export function copyRows(from: Rows, to: Rows, rowBytes: number, height: number, depth: number): void {
  const start = ({ offset, bytesPerRow, rowsPerImage }: Rows, y: number, z: number): number =>
    offset + bytesPerRow * (y + rowsPerImage * z);
  for (let z = 0; z < depth; z++) {
    for (let y = 0; y < height; y++)
      to.bytes.set(from.bytes.subarray(start(from, y, z), start(from, y, z) + rowBytes), start(to, y, z));
  }
}

export class TextureView {
  private readonly format: TexelFormat;
  /** For each channel, its index in `unswizzled`. */
  private readonly swizzle: readonly number[];
  /** The last texel that was loaded, and then the two constants. */
  private readonly unswizzled = Float64Array.of(0, 0, 0, 0, 0, 1);

  constructor(
    readonly texture: Texture,
    readonly descriptor: ViewDescriptor,
  ) {
    this.format = texelFormat(descriptor.format ?? '') ?? texture.format;
    this.swizzle = Array.from(descriptor.swizzle ?? 'rgba', (letter) => 'rgba01'.indexOf(letter));
  }

  /** With the number of levels last. */
  size(level: number): [number, number, number, number] {
    const { baseMipLevel = 0, baseArrayLayer = 0, mipLevelCount, arrayLayerCount, dimension } = this.descriptor;
    const [width, height, depth] = this.texture.size(baseMipLevel + level);
    const layers = this.texture.descriptor.dimension === '3d' ? depth : (arrayLayerCount ?? depth - baseArrayLayer);
    const levels = mipLevelCount ?? this.texture.levels.length - baseMipLevel;
    return [width, height, dimension === 'cube-array' ? layers / 6 : layers, levels];
  }

  load(x: number, y: number, z: number, level: number, texel: Float64Array): void {
    const { bytes, offset } = this.locate(x, y, z, level);
    this.decode(viewOf(bytes), offset, texel);
  }

  /** A border has only the channels of the format. */
  loadBorder(colour: readonly number[], texel: Float64Array): void {
    const held = new DataView(new ArrayBuffer(this.format.bytes));
    this.format.write(held, 0, Float64Array.from(colour));
    this.decode(held, 0, texel);
  }

  /** Gives whether the texel already had that value. */
  store(x: number, y: number, z: number, texel: Float64Array): boolean {
    const { bytes, offset } = this.locate(x, y, z, 0);
    const old = bytes.slice(offset, offset + this.format.bytes);
    this.format.write(viewOf(bytes), offset, texel);
    return old.every((byte, i) => byte === bytes[offset + i]);
  }

  private decode(view: DataView, offset: number, texel: Float64Array): void {
    this.format.read(view, offset, this.unswizzled);
    this.swizzle.forEach((from, channel) => (texel[channel] = this.unswizzled[from] as number));
  }

  private locate(x: number, y: number, z: number, level: number): Rows {
    const { baseMipLevel = 0, baseArrayLayer = 0 } = this.descriptor;
    return this.texture.rows({ mipLevel: baseMipLevel + level, origin: [x, y, baseArrayLayer + z] });
  }
}
