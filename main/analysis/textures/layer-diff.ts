/** Compares one layer of a texture at two moments, bit for bit. */
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { Provenance } from '../../../shared/model.ts';
import { formatByte, formatScalar, viewOf } from '../../../shared/scalars.ts';
import {
  TEXEL_CHANNELS,
  type Texel,
  type TexelChannel,
  type TexelValue,
  type TexelValues,
  type TextureSummary,
} from '../../../shared/textures.ts';
import type { LevelAt } from './levels.ts';

const TEXELS_A_BREATH = 65_536;

/** Depth and stencil read as red. */
export function channelsIn(format: string): TexelChannel[] {
  const letters = [...format.matchAll(/([rgba]+)\d/g)].map(([, found]) => found).join('');
  return TEXEL_CHANNELS.filter((channel) => (letters || 'r').includes(channel));
}

/** Its indices count the layer's texels, row by row. */
export class Layer {
  readonly bytes: Uint8Array;
  readonly isKnown: Uint8Array;
  private readonly view: DataView;
  private readonly texel = new Float64Array(4);

  constructor(
    readonly level: LevelAt,
    layer: number,
  ) {
    const { extent, format } = level;
    const [start, end] = [layer * extent[0] * extent[1], (layer + 1) * extent[0] * extent[1]];
    this.bytes = level.bytes.subarray(start * format.bytes, end * format.bytes);
    this.isKnown = level.isKnown.subarray(start, end);
    this.view = viewOf(this.bytes);
  }

  get provenance(): Provenance {
    return this.isKnown.includes(0) ? 'missing' : this.level.provenance;
  }

  /** All four channels, which the next call overwrites. */
  read(index: number): Float64Array {
    const { format } = this.level;
    format.read(this.view, index * format.bytes, this.texel);
    return this.texel;
  }
}

export class LayerDiff {
  readonly width: number;
  readonly height: number;
  private sinceBreath = 0;

  constructor(
    readonly format: string,
    readonly left: Layer,
    readonly right: Layer,
    private readonly signal?: AbortSignal,
  ) {
    [this.width, this.height] = left.level.extent;
  }

  isCompared(index: number): boolean {
    return this.left.isKnown[index] === 1 && this.right.isKnown[index] === 1;
  }

  differs(index: number): boolean {
    const [left, right, size] = [this.left.bytes, this.right.bytes, this.left.level.format.bytes];
    for (let i = index * size, end = i + size; i < end; i++) if (left[i] !== right[i]) return true;
    return false;
  }

  /** Lets the engine answer others, and cancel this, once enough texels have been visited. */
  async breathe(texels: number): Promise<void> {
    if ((this.sinceBreath += texels) < TEXELS_A_BREATH) return;
    this.sinceBreath = 0;
    await yieldToOthers();
    this.signal?.throwIfAborted();
  }
}

export async function summarize(diff: LayerDiff, after: Texel | undefined): Promise<TextureSummary> {
  const { width, height } = diff;
  const from = after ? after.y * width + after.x : -1;
  let [changed, missing] = [0, 0];
  let [first, next]: (number | undefined)[] = [];
  for (let y = 0; y < height; y++) {
    for (let index = y * width; index < (y + 1) * width; index++) {
      if (!diff.isCompared(index)) missing++;
      else if (diff.differs(index)) {
        changed++;
        first ??= index;
        if (index > from) next ??= index;
      }
    }
    await diff.breathe(width);
  }
  next ??= first;
  return {
    changed,
    missing,
    next: next === undefined ? null : { x: next % width, y: Math.floor(next / width) },
    left: diff.left.provenance,
    right: diff.right.provenance,
  };
}

export function texelValues(diff: LayerDiff, { x, y }: Texel): TexelValues {
  const { format, left, right } = diff;
  const index = y * diff.width + x;
  const texts = (values: Float64Array): string[] =>
    channelsIn(format).map((_, i) => {
      const value = values[i] as number;
      return /int$|^stencil/.test(format) ? String(value) : formatScalar(Math.fround(value), 'f32');
    });
  const valueIn = (layer: Layer): TexelValue | null => {
    if (layer.isKnown[index] !== 1) return null;
    const size = layer.level.format.bytes;
    const bytes = Array.from(layer.bytes.subarray(index * size, (index + 1) * size), formatByte).join(' ');
    return { channels: texts(layer.read(index)), bytes };
  };
  const before = left.read(index);
  const difference = right.read(index).map((value, i) => distance(before[i] as number, value));
  return { left: valueIn(left), right: valueIn(right), difference: diff.isCompared(index) ? texts(difference) : null };
}

/** Equal infinities and two NaNs do not differ, though subtracting them gives NaN. */
export function distance(from: number, to: number): number {
  return Object.is(from, to) ? 0 : to - from;
}
