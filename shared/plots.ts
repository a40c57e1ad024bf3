/** What the engine makes of a buffer for drawing, and of a launch's neighbours. JSON has no NaN, so those are counted. */
import type { Scalar } from './data-type.ts';
import type { CommandRef, ObjectRef } from './model.ts';

/** A side of a diff, or the right less the left. */
export const SERIES = ['left', 'right', 'difference'] as const;
export type Series = (typeof SERIES)[number];

/** One component of one field, through all the arrays that hold it. */
export interface Channel {
  /** Such as `[].position.x`. */
  readonly name: string;
  readonly scalar: Scalar;
  readonly component: number;
  readonly components: number;
  /** Of the first value, from the start of the diff's range. */
  readonly offset: number;
  /** The first value's index, where the range starts within a declared layout. */
  readonly first: number;
  readonly count: number;
  /** The arrays, innermost first. */
  readonly arrays: readonly { readonly count: number; readonly stride: number }[];
}

/** Indices of a channel's values. */
export interface Span {
  readonly start: number;
  readonly count: number;
}

export function offsetOfValue({ offset, arrays }: Channel, index: number): number {
  let [byte, rest] = [offset, index];
  for (const { count, stride } of arrays) {
    if (rest < count) return byte + rest * stride;
    byte += (rest % count) * stride;
    rest = Math.floor(rest / count);
  }
  return byte;
}

/** The values that have no place on a scale. */
export interface Oddities {
  readonly nan: number;
  readonly infinite: number;
  readonly missing: number;
  /** The index of the first NaN or infinity. */
  readonly firstNonFinite: number | null;
}

export interface Tally extends Oddities {
  /** Null when no value is finite. */
  readonly finite: { readonly min: number; readonly max: number; readonly mean: number } | null;
}

export interface LineColumn extends Tally {
  readonly start: number;
  readonly count: number;
  /** The indices of the least and the greatest. */
  readonly minAt: number;
  readonly maxAt: number;
}

export interface LinePlot {
  readonly tally: Tally;
  readonly columns: readonly LineColumn[];
}

/** The histograms of one request have the same bins. */
export interface Histogram {
  readonly tally: Tally;
  readonly from: number;
  readonly binWidth: number;
  /** `first` is the index of a bin's first value. */
  readonly bins: readonly { readonly count: number; readonly first: number | null }[];
}

export interface HeatMap {
  readonly tally: Tally;
  readonly columns: number;
  readonly rows: number;
  /** The values across and down that one cell stands for. */
  readonly cellWidth: number;
  readonly cellHeight: number;
  /** Row by row; null for a cell without a finite value. */
  readonly means: readonly (number | null)[];
  readonly oddCells: readonly (Oddities & { readonly cell: number })[];
}

export interface PointCloud {
  /** Of all the points, not only the sample. A point counts once, as missing, else NaN, else infinite. */
  readonly tally: Oddities;
  readonly total: number;
  /** Every `step`th point is in the sample, unless it is missing. */
  readonly step: number;
  /** A coordinate that is not finite is null. */
  readonly points: readonly {
    readonly index: number;
    readonly at: readonly (number | null)[];
    readonly isNan: boolean;
  }[];
}

export interface GraphInput {
  /** The kernel's name for it, or its role in another command. */
  readonly variable: string;
  readonly resource: ObjectRef;
  /** The positions of the nodes that last wrote it. */
  readonly writers: readonly number[];
  /** Nothing has written some of it. */
  readonly unwritten: boolean;
  /** It has more writers than are listed. */
  readonly isCut: boolean;
}

export interface GraphNode extends CommandRef {
  readonly role: 'feeder' | 'selected' | 'reader';
  /** Null until expanded. A reader has only those that the selected launch wrote. */
  readonly inputs: readonly GraphInput[] | null;
}

export interface DependencyGraph {
  /** In queue order. */
  readonly nodes: readonly GraphNode[];
  readonly areFeedersCut: boolean;
  readonly areReadersCut: boolean;
}
