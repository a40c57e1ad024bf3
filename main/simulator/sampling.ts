/** Filtered reads of a texture, as Vulkan and WebGPU define them. Weights are exact, where a GPU keeps about 8 bits of each. */
import { clamp } from '../ir/float-functions.ts';
import { everyInstruction, type Program, type Sampling } from '../ir/lowered/program.ts';
import type { AddressMode, Comparison, SamplerDescriptor } from '../trace/textures.ts';
import { onFace, texelBeyondFace, type Vector } from './cube-faces.ts';
import type { TextureView } from './texture.ts';

const modulo = (x: number, size: number): number => ((x % size) + size) % size;

/** -1 is on the border. */
const WRAPS: Readonly<Record<AddressMode, (i: number, size: number) => number>> = {
  'clamp-to-edge': (i, size) => clamp(i, 0, size - 1),
  repeat: modulo,
  'mirror-repeat': (i, size) => Math.min(modulo(i, 2 * size), modulo(-1 - i, 2 * size)),
  'mirror-clamp-to-edge': (i, size) => Math.min(Math.max(i, -1 - i), size - 1),
  'clamp-to-border': (i, size) => (i >= 0 && i < size ? i : -1),
};

const COMPARISONS: Readonly<Record<Comparison, (reference: number, depth: number) => boolean>> = {
  never: () => false,
  less: (a, b) => a < b,
  equal: (a, b) => a === b,
  'less-equal': (a, b) => a <= b,
  greater: (a, b) => a > b,
  'not-equal': (a, b) => a !== b,
  'greater-equal': (a, b) => a >= b,
  always: () => true,
};

/** In the order of a gather's result. */
const CORNERS = [
  [0, 1],
  [1, 1],
  [1, 0],
  [0, 0],
] as const;

const samplings = new WeakMap<Program, ReadonlyMap<number, Sampling>>();

/** By site. */
export function samplingsOf(program: Program): ReadonlyMap<number, Sampling> {
  const find = (): [number, Sampling][] =>
    [...everyInstruction(program.body)].flatMap((each) =>
      each.op === 'texel' && each.sampling ? [[each.site.id, each.sampling] as [number, Sampling]] : [],
    );
  const found = samplings.get(program) ?? new Map(find());
  samplings.set(program, found);
  return found;
}

/** One lookup. */
export class Sample {
  private readonly point: number[];
  private readonly layer: number;
  private readonly face: number;
  private readonly axes: number;
  private readonly texel = new Float64Array(4);

  /** `operands` are as `Sampling` lists them. `onRead` hears of each texel, by its index in its level. */
  constructor(
    private readonly view: TextureView,
    private readonly sampler: SamplerDescriptor,
    private readonly sampling: Sampling,
    private readonly operands: readonly number[],
    private readonly onRead: (texel: number) => void,
  ) {
    const { dimension, mode } = sampling;
    // What an infinite or NaN coordinate gives is undefined.
    const [x = 0, y = 0, z = 0, layer = 0] = operands.map((value) => (Number.isFinite(value) ? value : 0));
    const size = view.size(0);
    [this.face, ...this.point] = dimension === 'cube' ? onFace([x, y, z]) : [0, x, y, z];
    this.axes = dimension === 'cube' ? 2 : parseInt(dimension);
    this.layer = sampling.isArrayed ? clamp(layer, 0, size[2] - 1) : 0;
    const halfTexel = (axis: number): number => 0.5 / (size[axis] as number);
    if (mode === 'clamped') this.point = [x, y].map((at, axis) => clamp(at, halfTexel(axis), 1 - halfTexel(axis)));
  }

  result(): number[] {
    const { sampler, sampling, view } = this;
    if (sampling.mode === 'gather') {
      const [x = 0, y = 0] = this.position(0, 0.5).map(Math.floor);
      return CORNERS.map(([i, j]) => this.fetch([x + i, y + j, 0], 0)[sampling.component] as number);
    }
    const detail = clamp(this.detail() + (sampler.lodBias ?? 0), sampler.lodMinClamp ?? 0, sampler.lodMaxClamp ?? 32);
    const isLinear = (detail <= 0 ? sampler.magFilter : sampler.minFilter) === 'linear';
    const exact = clamp(detail, 0, view.size(0)[3] - 1);
    const level = sampler.mipmapFilter === 'linear' ? exact : Math.ceil(exact + 0.5) - 1;
    return this.mixed(level, (each) => this.filter(each, isLinear));
  }

  /** The level of detail, before any clamp. */
  private detail(): number {
    const { operands, sampling, axes } = this;
    if (sampling.mode !== 'gradient') return sampling.mode === 'level' ? (operands[4] as number) || 0 : 0;
    const size = this.view.size(0);
    const lengths = [4, 7].map((first) => {
      const change = operands.slice(first, first + 3);
      const onPlane = sampling.dimension === 'cube' ? this.changeOnFace(change) : change;
      return Math.hypot(...onPlane.slice(0, axes).map((part, axis) => part * (size[axis] as number)));
    });
    return Math.log2(Math.max(...lengths)) || 0;
  }

  private changeOnFace(change: readonly number[]): number[] {
    const step = 1e-6;
    const moved = change.map((part, axis) => (this.operands[axis] as number) + step * part);
    const [, ...there] = onFace(moved as unknown as Vector, this.face);
    return there.map((at, axis) => (at - (this.point[axis] as number)) / step);
  }

  /** In texels of a level. */
  private position(level: number, less: number): number[] {
    const size = this.sampler.isInTexels ? [1, 1, 1] : this.view.size(level);
    const inTexels = (axis: number): number => Math.fround((this.point[axis] as number) * (size[axis] as number));
    return [0, 1, 2].map((axis) => (axis < this.axes ? inTexels(axis) + (this.sampling.offset[axis] ?? 0) - less : 0));
  }

  private filter(level: number, isLinear: boolean): number[] {
    if (!isLinear) {
      const last = this.sampling.dimension === 'cube' ? this.view.size(level)[0] - 1 : Infinity;
      const nearest = this.position(level, 0).map((at) => Math.min(Math.floor(at), last));
      return this.fetch(nearest, level);
    }
    const [x = 0, y = 0, z = 0] = this.position(level, 0.5);
    return this.mixed(z, (k) => this.mixed(y, (j) => this.mixed(x, (i) => this.fetch([i, j, k], level))));
  }

  /** The texel may lie outside the level. */
  private fetch([x = 0, y = 0, z = 0]: readonly number[], level: number): number[] {
    const { sampler, layer, face } = this;
    const [width, height, depth] = this.view.size(level);
    if (this.sampling.dimension !== 'cube') {
      const wrapped = (i: number, size: number, mode: AddressMode = 'clamp-to-edge'): number => WRAPS[mode](i, size);
      const slice = this.axes === 3 ? wrapped(z, depth, sampler.addressModeW) : layer;
      return this.read(wrapped(x, width, sampler.addressModeU), wrapped(y, height, sampler.addressModeV), slice, level);
    }
    const [i, j] = [clamp(x, 0, width - 1), clamp(y, 0, width - 1)];
    if (i === x && j === y) return this.read(x, y, 6 * layer + face, level);
    if (i === x || j === y) {
      const [other, ...at] = texelBeyondFace(face, x, y, width);
      return this.read(...at, 6 * layer + other, level);
    }
    // Past a corner there is no texel, and the three that meet there stand for it.
    const three = [this.fetch([i, j], level), this.fetch([x, j], level), this.fetch([i, y], level)];
    return [0, 1, 2, 3].map((channel) => three.reduce((sum, texel) => sum + (texel[channel] as number), 0) / 3);
  }

  private read(x: number, y: number, z: number, level: number): number[] {
    const { view, texel, sampling } = this;
    const [width, height] = view.size(level);
    if (Math.min(x, y, z) < 0) view.loadBorder(this.sampler.border ?? [0, 0, 0, 0], texel);
    else {
      view.load(x, y, z, level, texel);
      this.onRead(x + width * (y + height * z));
    }
    if (!sampling.compares) return [...texel];
    const given = this.operands[5] as number;
    const reference = view.texture.descriptor.format.includes('float') ? given : clamp(given, 0, 1);
    return [Number(COMPARISONS[this.sampler.compare ?? 'never'](reference, Math.fround(texel[0] as number))), 0, 0, 1];
  }

  /** Between the values at the two whole numbers around `at`. A value of no weight is not read. */
  private mixed(at: number, valueAt: (whole: number) => number[]): number[] {
    const below = Math.floor(at);
    const low = valueAt(below);
    if (at === below) return low;
    const [high, { reduction }] = [valueAt(below + 1), this.sampler];
    return low.map((value, channel) => {
      const other = high[channel] as number;
      return reduction ? Math[reduction](value, other) : value * (below + 1 - at) + other * (at - below);
    });
  }
}
