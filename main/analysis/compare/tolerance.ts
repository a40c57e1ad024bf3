/** The one rule for when two floats that are not equal agree. */
import { SCALAR_SIZES } from '../../../shared/data-type.ts';
import { toleranceForHalves } from '../../../shared/comparison.ts';
import { READ_SCALAR } from '../../../shared/scalars.ts';
import { median } from '../statistics.ts';

const MOST_SAMPLES = 64;
/** The part of the tolerance that an f32 near zero may take from its field's size. A half has no bits to spare. */
const NEAR_ZERO = { f64: 0.1, f32: 0.1, f16: 1 };
/** How far the rounding of one value may exceed what the others show. */
const MARGIN = 8;

/** One scalar or vector of each element of an array, by offsets into the bytes that are compared. */
export interface Field {
  readonly scalar: 'f64' | 'f32' | 'f16';
  readonly first: number;
  readonly end: number;
  readonly size: number;
  /** Infinity outside an array. */
  readonly stride: number;
}

export function floatAt(side: DataView, scalar: Field['scalar'], offset: number): number {
  return Number(READ_SCALAR[scalar](side, offset));
}

export class Tolerance {
  private readonly allowances = new Map<number, number>();

  constructor(
    private readonly left: DataView,
    private readonly right: DataView,
    private readonly share: number,
    /** The values went through f16, whatever they are now. */
    private readonly wereHalves = false,
  ) {}

  accepts(field: Field, offset: number): boolean {
    const [a, b] = [floatAt(this.left, field.scalar, offset), floatAt(this.right, field.scalar, offset)];
    if (!Number.isFinite(a) || !Number.isFinite(b)) return Object.is(a, b);
    return this.isClose(field, a, b) || Math.abs(a - b) <= this.allowance(field);
  }

  private precisionOf({ scalar }: Field): Field['scalar'] {
    return this.wereHalves ? 'f16' : scalar;
  }

  private shareFor(field: Field): number {
    return this.precisionOf(field) === 'f16' ? toleranceForHalves(this.share) : this.share;
  }

  private isClose(field: Field, a: number, b: number): boolean {
    return Math.abs(a - b) <= this.shareFor(field) * Math.max(Math.abs(a), Math.abs(b));
  }

  /**
   * A sum that nearly cancels keeps the rounding of its terms. Large neighbours alone do not show that there is any, since
   * they may be a mask, so all but a tiny gap needs the field's other values to have been rounded about as much.
   */
  private allowance(field: Field): number {
    let allowance = this.allowances.get(field.first);
    if (allowance === undefined) {
      const share = NEAR_ZERO[this.precisionOf(field)] * this.shareFor(field);
      allowance = Math.min(share * this.usualSize(field), Math.max(share, MARGIN * this.roundingSeen(field)));
      this.allowances.set(field.first, allowance);
    }
    return allowance;
  }

  /** The largest gap among values that are close, leaving out the one value with the very largest, which may be a mask. */
  private roundingSeen(field: Field): number {
    const { scalar, first, end, size, stride } = field;
    let [largest, itsValue, next] = [0, NaN, 0];
    for (let start = first; start + size <= end; start += stride) {
      for (let at = start; at < start + size; at += SCALAR_SIZES[scalar]) {
        const [a, b] = [floatAt(this.left, scalar, at), floatAt(this.right, scalar, at)];
        const gap = Math.abs(a - b);
        if (gap <= next || gap === Infinity || !this.isClose(field, a, b)) continue;
        const value = Math.max(Math.abs(a), Math.abs(b));
        if (value !== itsValue) next = Math.min(gap, largest);
        if (gap > largest) [largest, itsValue] = [gap, value];
      }
    }
    return next;
  }

  private usualSize({ scalar, first, end, size, stride }: Field): number {
    const { left, right } = this;
    const leap = stride * Math.max(1, Math.floor((end - first) / stride / MOST_SAMPLES) || 0);
    const samples: number[] = [];
    for (let start = first; start + size <= end; start += leap) {
      let largest = 0;
      for (let at = start; at < start + size; at += SCALAR_SIZES[scalar]) {
        const sizes = [left, right].map((side) => Math.abs(floatAt(side, scalar, at)));
        largest = Math.max(largest, Math.min(...sizes));
      }
      if (largest > 0 && largest < Infinity) samples.push(largest);
    }
    return median(samples) || 0;
  }
}
