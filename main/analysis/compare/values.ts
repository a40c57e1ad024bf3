/** Counts the values that differ between two stretches of bytes: integers exactly, floats within a tolerance. */
import type { DifferingValue } from '../../../shared/comparison.ts';
import { SCALAR_SIZES, type DataType, type Scalar, scalarsIn } from '../../../shared/data-type.ts';
import { between, cutAt, endOf, type Range } from '../../../shared/ranges.ts';
import { formatScalar, READ_SCALAR, viewOf } from '../../../shared/scalars.ts';
import type { Side } from '../buffers/buffer-diff.ts';
import { looksLikeFloats } from './reordering.ts';
import { Tolerance } from './tolerance.ts';

const BLOCK_BYTES = 1024 * 1024;
const MOST_EXAMPLES = 8;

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
  /** Asked only if they differ. */
  wereHalves?(): boolean;
}

export interface ValueDifferences {
  readonly differing: number;
  /** Floats that differ, but within the tolerance. */
  readonly tolerated: number;
  readonly examples: readonly DifferingValue[];
}

export const NO_DIFFERENCES: ValueDifferences = { differing: 0, tolerated: 0, examples: [] };

interface ValueSpot {
  readonly scalar: Scalar;
  /** The vector that it is part of, or itself. */
  readonly vector: Range;
  /** Of the outermost array around it; 0 outside any. */
  readonly stride: number;
  /** That array's bytes. */
  readonly array: Range;
  readonly isPadding: boolean;
}

/** Padding counts as words. `path`, if given, gets the steps. */
export function placeAt(root: DataType, offset: number, path?: string[]): ValueSpot {
  let [type, start, stride] = [root, 0, 0];
  let array = between(0, Infinity);
  while (type.kind === 'array' || type.kind === 'struct') {
    if (type.kind === 'array') {
      const index = Math.floor((offset - start) / type.stride);
      if (index >= (type.count ?? Infinity)) break;
      path?.push(`[${index}]`);
      if (stride === 0)
        [stride, array] = [type.stride, { offset: start, size: (type.count ?? Infinity) * type.stride }];
      start += index * type.stride;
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
    return { scalar: 'u32', vector: { offset: offset - (offset % 4), size: 4 }, stride, array, isPadding: true };
  }
  const { scalar } = type.kind === 'vector' ? type.element : type;
  if (type.kind === 'vector') path?.push(`.${'xyzw'[Math.floor((offset - start) / SCALAR_SIZES[scalar])]}`);
  return { scalar, vector: { offset: start, size: type.size }, stride, array, isPadding: false };
}

function scalarAround({ scalar, vector }: ValueSpot, byte: number): Range {
  const size = SCALAR_SIZES[scalar];
  return { offset: byte - ((byte - vector.offset) % size), size };
}

/** One block of both sides. Offsets count from the start of the type. */
class Block {
  private readonly floats: Tolerance;

  constructor(
    readonly left: DataView,
    readonly right: DataView,
    private readonly start: number,
    tolerance: number,
    wereHalves: boolean,
  ) {
    this.floats = new Tolerance(left, right, tolerance, wereHalves);
  }

  holds({ offset, size }: Range): boolean {
    return offset >= this.start && offset + size <= this.start + this.left.byteLength;
  }

  agrees({ scalar, vector, stride, array }: ValueSpot, offset: number, holdsFloatBits = false): boolean {
    const at = offset - this.start;
    const isFloat = scalar === 'f16' || scalar === 'f32' || scalar === 'f64';
    if (!isFloat && !(holdsFloatBits && SCALAR_SIZES[scalar] === 4 && looksLikeFloats([this.left, this.right], at)))
      return false;
    const own = vector.offset - this.start;
    const from = Math.max(0, array.offset - this.start);
    // A vector that the block's start cuts through is left out of its field.
    const first = stride > 0 ? from + ((own - from + stride) % stride) : own < 0 ? Infinity : own;
    const end = Math.min(this.left.byteLength, endOf(array) - this.start);
    return this.floats.accepts(
      { scalar: isFloat ? scalar : 'f32', first, end, size: vector.size, stride: stride || Infinity },
      at,
    );
  }

  example(type: DataType, byte: number, base: number): DifferingValue {
    const path: string[] = [];
    const place = placeAt(type, byte, path);
    const whole = scalarAround(place, byte);
    const [scalar, at] = this.holds(whole) ? [place.scalar, whole.offset] : (['u8', byte] as const);
    const text = (side: DataView): string => formatScalar(READ_SCALAR[scalar](side, at - this.start), scalar);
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
  { left, right, range, type, base, holdsFloatBits, wereHalves }: ValuePair,
  tolerance: number | null,
  earlier?: Pick<ValuePair, 'left' | 'right'>,
): ValueDifferences | null {
  const examples: DifferingValue[] = [];
  let [differing, tolerated] = [0, 0];
  const isWords = range.size % 4 === 0 && scalarsIn(type).every((scalar) => SCALAR_SIZES[scalar] === 4);
  const Units = isWords ? Uint32Array : Uint8Array;
  const width = Units.BYTES_PER_ELEMENT;

  for (const { offset, size } of cutAt({ offset: 0, size: range.size }, BLOCK_BYTES)) {
    const part = { offset: range.offset + offset, size };
    const [a, b] = [left.read(part), right.read(part)];
    if (a.missing.length + b.missing.length > 0) return null;
    if (Buffer.compare(a.bytes, b.bytes) === 0) continue;
    const [ours, theirs] = [new Units(a.bytes.buffer as ArrayBuffer), new Units(b.bytes.buffer as ArrayBuffer)];
    const [oursBefore, theirsBefore] = [earlier?.left, earlier?.right].map(
      (side) => side && new Units(side.read(part).bytes.buffer as ArrayBuffer),
    );
    const areCoarse = !!tolerance && !!wereHalves?.();
    const block = new Block(viewOf(a.bytes), viewOf(b.bytes), part.offset - base, tolerance ?? 0, areCoarse);
    for (let i = 0; i < ours.length; i++) {
      if (ours[i] === theirs[i] || (oursBefore?.[i] === ours[i] && theirsBefore?.[i] === theirs[i])) continue;
      const byte = part.offset - base + i * width;
      if (!isWords || tolerance !== null) {
        const place = placeAt(type, byte);
        const value = scalarAround(place, byte);
        if (!isWords) i += endOf(value) - byte - 1;
        if (tolerance !== null && block.holds(value) && block.agrees(place, value.offset, holdsFloatBits)) {
          tolerated++;
          continue;
        }
      }
      if (differing++ < MOST_EXAMPLES) examples.push(block.example(type, byte, base));
    }
  }
  return { differing, tolerated, examples };
}
