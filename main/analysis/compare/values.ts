/** Counts the values that differ between two stretches of bytes: integers exactly, floats within a tolerance. */
import type { DifferingValue } from '../../../shared/comparison.ts';
import { SCALAR_SIZES, type DataType, type Scalar } from '../../../shared/data-type.ts';
import { cutAt, type Range } from '../../../shared/ranges.ts';
import { formatScalar, READ_SCALAR, viewOf } from '../../../shared/scalars.ts';
import type { Side } from '../buffer-diff.ts';
import { median } from '../statistics.ts';

const BLOCK_BYTES = 1024 * 1024;
const MOST_EXAMPLES = 8;
const MOST_SAMPLES = 64;
/** A half has eleven bits, so one step in its last place is already 0.1%. */
const LEAST_F16_TOLERANCE = 0.01;

export interface ValuePair {
  /** Both sides are read at the left's offsets. */
  readonly left: Side;
  readonly right: Side;
  readonly range: Range;
  readonly type: DataType;
  /** The offset at which `type` starts. */
  readonly base: number;
  /** The kernel stores floats in these integers, so those that look like floats get the tolerance too. */
  readonly holdsFloatBits?: boolean;
}

export interface ValueDifferences {
  readonly differing: number;
  /** Floats that differ, but within the tolerance. */
  readonly tolerated: number;
  readonly examples: readonly DifferingValue[];
}

export const NO_DIFFERENCES: ValueDifferences = { differing: 0, tolerated: 0, examples: [] };

interface Place {
  readonly scalar: Scalar;
  /** The vector that it is part of, or itself. */
  readonly vector: Range;
  /** Of the outermost array around it; 0 outside any. */
  readonly stride: number;
  readonly isPadding: boolean;
}

/** Padding counts as words. `path`, if given, gets the steps. */
export function placeAt(root: DataType, offset: number, path?: string[]): Place {
  let [type, start, stride] = [root, 0, 0];
  while (type.kind === 'array' || type.kind === 'struct') {
    if (type.kind === 'array') {
      const index = Math.floor((offset - start) / type.stride);
      if (index >= (type.count ?? Infinity)) break;
      path?.push(`[${index}]`);
      start += index * type.stride;
      stride ||= type.stride;
      type = type.element;
    } else {
      const member = type.members.findLast((candidate) => start + candidate.offset <= offset);
      if (!member) break;
      path?.push(`.${member.name}`);
      start += member.offset;
      type = member.type;
    }
  }
  if ((type.kind !== 'scalar' && type.kind !== 'vector') || offset >= start + type.size) {
    path?.push(' padding');
    return { scalar: 'u32', vector: { offset: offset - (offset % 4), size: 4 }, stride, isPadding: true };
  }
  const { scalar } = type.kind === 'vector' ? type.element : type;
  if (type.kind === 'vector') path?.push(`.${'xyzw'[Math.floor((offset - start) / SCALAR_SIZES[scalar])]}`);
  return { scalar, vector: { offset: start, size: type.size }, stride, isPadding: false };
}

export function scalarsIn(type: DataType): Scalar[] {
  if (type.kind === 'struct') return type.members.flatMap((member) => scalarsIn(member.type));
  return type.kind === 'scalar' ? [type.scalar] : scalarsIn(type.element);
}

/** One block of both sides. Offsets count from the start of the type. */
class Block {
  private readonly typical = new Map<number, number>();

  constructor(
    readonly left: DataView,
    readonly right: DataView,
    private readonly start: number,
  ) {}

  read(side: DataView, scalar: Scalar, offset: number): number {
    return Number(READ_SCALAR[scalar](side, offset - this.start));
  }

  /** Integers of ordinary size are subnormals or NaNs as floats, and stay integers. */
  asFloat(place: Place, offset: number): Place {
    const sizes = [this.left, this.right].map((side) => Math.abs(this.read(side, 'f32', offset)));
    const isFloat = sizes.every((size) => size === 0 || (size > 1e-30 && size < 1e30));
    return isFloat && place.scalar !== 'f16' ? { ...place, scalar: 'f32' } : place;
  }

  /** A sum that nearly cancels keeps the rounding of its terms, so small values are judged by their field's usual size. */
  agrees(place: Place, offset: number, tolerance: number): boolean {
    const { scalar } = place;
    if (scalar !== 'f32' && scalar !== 'f16') return false;
    const [a, b] = [this.read(this.left, scalar, offset), this.read(this.right, scalar, offset)];
    if (!Number.isFinite(a) || !Number.isFinite(b)) return Object.is(a, b);
    const share = scalar === 'f16' && tolerance > 0 ? Math.max(tolerance, LEAST_F16_TOLERANCE) : tolerance;
    const gap = Math.abs(a - b);
    return gap <= share * Math.max(Math.abs(a), Math.abs(b)) || gap <= share * this.usualSize(place);
  }

  private usualSize({ scalar, vector, stride }: Place): number {
    const step = stride || Infinity;
    const first = this.start + ((vector.offset - this.start + (stride || 0)) % step);
    let size = this.typical.get(first);
    if (size !== undefined) return size;
    const end = this.start + this.left.byteLength;
    const leap = step * Math.max(1, Math.floor(this.left.byteLength / step / MOST_SAMPLES));
    const samples: number[] = [];
    for (let at = first; at >= this.start && at + vector.size <= end; at += leap) {
      let largest = 0;
      for (let i = 0; i < vector.size; i += SCALAR_SIZES[scalar]) {
        largest = Math.max(largest, Math.abs(this.read(this.left, scalar, at + i)));
      }
      if (largest > 0 && largest < Infinity) samples.push(largest);
    }
    this.typical.set(first, (size = median(samples) || 0));
    return size;
  }

  example(type: DataType, offset: number, base: number): DifferingValue {
    const path: string[] = [];
    const { scalar, vector } = placeAt(type, offset, path);
    const at = offset - ((offset - vector.offset) % SCALAR_SIZES[scalar]);
    const text = (side: DataView): string => formatScalar(this.read(side, scalar, at), scalar);
    return {
      path: path.join('').replace(/^\./, ''),
      offset: base + at,
      left: text(this.left),
      right: text(this.right),
    };
  }
}

/**
 * Null when a side lacks some of the bytes.
 *
 * @param tolerance Null compares bit for bit.
 * @param earlier Both sides before a command: values that it changed on neither side are then left out.
 */
export function compareValues(
  { left, right, range, type, base, holdsFloatBits }: ValuePair,
  tolerance: number | null,
  earlier?: Pick<ValuePair, 'left' | 'right'>,
): ValueDifferences | null {
  const examples: DifferingValue[] = [];
  let [differing, tolerated] = [0, 0];
  const hasHalves = scalarsIn(type).includes('f16');
  const Units = hasHalves ? Uint16Array : Uint32Array;
  const width = Units.BYTES_PER_ELEMENT;

  for (const part of cutAt({ offset: range.offset, size: range.size - (range.size % 4) }, BLOCK_BYTES)) {
    const [a, b] = [left.read(part), right.read(part)];
    if (a.missing.length + b.missing.length > 0) return null;
    if (Buffer.compare(a.bytes, b.bytes) === 0) continue;
    const [ours, theirs] = [new Units(a.bytes.buffer as ArrayBuffer), new Units(b.bytes.buffer as ArrayBuffer)];
    const [oursBefore, theirsBefore] = [earlier?.left, earlier?.right].map(
      (side) => side && new Units(side.read(part).bytes.buffer as ArrayBuffer),
    );
    const block = new Block(viewOf(a.bytes), viewOf(b.bytes), part.offset - base);
    for (let i = 0; i < ours.length; i++) {
      if (ours[i] === theirs[i] || (oursBefore?.[i] === ours[i] && theirsBefore?.[i] === theirs[i])) continue;
      let offset = part.offset - base + i * width;
      if (hasHalves || tolerance !== null) {
        const place = placeAt(type, offset);
        if (hasHalves && place.scalar !== 'f16') [offset, i] = [offset - (offset % 4), i | 1];
        if (
          tolerance !== null &&
          block.agrees(holdsFloatBits ? block.asFloat(place, offset) : place, offset, tolerance)
        ) {
          tolerated++;
          continue;
        }
      }
      if (differing++ < MOST_EXAMPLES) examples.push(block.example(type, offset, base));
    }
  }
  return { differing, tolerated, examples };
}
