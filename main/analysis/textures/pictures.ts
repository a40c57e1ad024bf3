/** Draws a window of a layer's two sides, and of their difference. */
import type { Oddities } from '../../../shared/plots.ts';
import {
  TEXEL_CHANNELS,
  type TexelChannel,
  type TexelWindow,
  type TexturePicture,
  type TexturePictures,
} from '../../../shared/textures.ts';
import { channelsIn, distance, type Layer, type LayerDiff } from './layer-diff.ts';

/** A change of one bit must still be seen beside the largest. */
const FAINTEST_CHANGE = 0.35;
const CHANGE_COLOR = [255, 170, 40];
const NOT_FINITE_COLOR = [255, 0, 255];

type Scale = Pick<TexturePicture, 'min' | 'max'>;
type Tally = { -readonly [Key in keyof Oddities]: Oddities[Key] };

/** A cell's look says its worst texel. */
const [PLAIN, CHANGED, NOT_FINITE, MISSING] = [0, 1, 2, 3];

class Cells {
  /** Three for each cell. */
  readonly values: Float64Array;
  readonly looks: Uint8Array;
  readonly tally: Tally = { nan: 0, infinite: 0, missing: 0, firstNonFinite: null };

  constructor(count: number) {
    this.values = new Float64Array(3 * count);
    this.looks = new Uint8Array(count);
  }

  mark(cell: number, look: number): void {
    this.looks[cell] = Math.max(this.looks[cell] as number, look);
  }

  lack(cell: number): void {
    this.tally.missing++;
    this.mark(cell, MISSING);
  }

  count(cell: number, index: number, value: number): void {
    if (Number.isFinite(value)) return;
    this.tally[Number.isNaN(value) ? 'nan' : 'infinite']++;
    this.tally.firstNonFinite ??= index;
    this.mark(cell, NOT_FINITE);
  }

  paint(scale: Scale, colorOf: (cell: number) => readonly number[]): TexturePicture {
    const rgba = new Uint8ClampedArray(4 * this.looks.length);
    this.looks.forEach((look, cell) => {
      if (look !== MISSING) rgba.set([...(look === NOT_FINITE ? NOT_FINITE_COLOR : colorOf(cell)), 255], 4 * cell);
    });
    return { ...scale, rgba: Buffer.from(rgba.buffer).toString('base64'), tally: this.tally };
  }
}

function scaleOf(all: readonly Cells[], least: Scale): Scale {
  let { min, max } = least;
  for (const { values } of all) {
    for (const value of values) if (Number.isFinite(value)) [min, max] = [Math.min(min, value), Math.max(max, value)];
  }
  return { min, max };
}

/** Without a `channel`, the sides are in colour, and the difference is over all channels. */
export async function texturePictures(
  diff: LayerDiff,
  window: TexelWindow,
  most: number,
  channel: TexelChannel | undefined,
): Promise<TexturePictures> {
  const { format } = diff;
  const step = Math.ceil(Math.max(window.width, window.height) / most);
  const [columns, rows] = [Math.ceil(window.width / step), Math.ceil(window.height / step)];
  const [left, right, difference] = [0, 1, 2].map(() => new Cells(columns * rows)) as [Cells, Cells, Cells];
  const counted = (channel ? [channel] : channelsIn(format)).map((name) => TEXEL_CHANNELS.indexOf(name));
  const shown = [0, 1, 2].map((primary) => (counted.length === 1 ? (counted[0] as number) : primary));
  const isFloat = format.endsWith('float');

  const visit = (layer: Layer, cells: Cells, cell: number, index: number, isFirst: boolean): void => {
    if (layer.isKnown[index] !== 1) return cells.lack(cell);
    if (!isFirst && !isFloat) return;
    const texel = layer.read(index);
    if (isFirst) shown.forEach((from, primary) => (cells.values[3 * cell + primary] = texel[from] as number));
    for (const from of counted) cells.count(cell, index, texel[from] as number);
  };
  const compare = (cell: number, index: number): void => {
    if (!diff.isCompared(index)) return difference.lack(cell);
    if (!diff.differs(index)) return;
    const [before, after] = [diff.left.read(index), diff.right.read(index)];
    for (const from of counted) {
      if (channel && Object.is(before[from], after[from])) continue;
      const size = Math.abs(distance(before[from] as number, after[from] as number));
      difference.mark(cell, CHANGED);
      difference.count(cell, index, size);
      if (size > (difference.values[3 * cell] as number)) difference.values[3 * cell] = size;
    }
  };
  for (let y = 0; y < window.height; y++) {
    for (let x = 0; x < window.width; x++) {
      const cell = Math.floor(y / step) * columns + Math.floor(x / step);
      const [index, isFirst] = [(window.y + y) * diff.width + window.x + x, x % step === 0 && y % step === 0];
      visit(diff.left, left, cell, index, isFirst);
      visit(diff.right, right, cell, index, isFirst);
      compare(cell, index);
    }
    await diff.breathe(window.width);
  }

  const scale = scaleOf([left, right], {
    min: format.endsWith('snorm') ? -1 : 0,
    max: Number(format.includes('norm')),
  });
  const [leftPicture, rightPicture] = [left, right].map((cells) =>
    cells.paint(scale, (cell) =>
      Array.from(
        cells.values.subarray(3 * cell, 3 * cell + 3),
        (value) => (255 * (value - scale.min)) / (scale.max - scale.min),
      ),
    ),
  ) as [TexturePicture, TexturePicture];
  const changes = scaleOf([difference], { min: 0, max: 0 });
  const brightness = (cell: number): number => {
    const share = (difference.values[3 * cell] as number) / (changes.max || 1);
    return difference.looks[cell] === PLAIN ? 0 : FAINTEST_CHANGE + (1 - FAINTEST_CHANGE) * share;
  };
  return {
    columns,
    rows,
    step,
    left: leftPicture,
    right: rightPicture,
    difference: difference.paint(changes, (cell) => CHANGE_COLOR.map((primary) => primary * brightness(cell))),
  };
}
