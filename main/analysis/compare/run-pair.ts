import type { BufferView, Diff } from '../../../shared/api.ts';
import type { BufferDifference } from '../../../shared/comparison.ts';
import { runtimeArray, scalarType, type DataType } from '../../../shared/data-type.ts';
import type { Moment, RunSummary } from '../../../shared/model.ts';
import { DEFAULT_TOLERANCE } from '../../../shared/replay.ts';
import { objectRef } from '../../trace/objects.ts';
import type { BufferRange } from '../../trace/operations.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { faithfulReplays, RunContents, shifted } from '../buffers/moments.ts';
import { countValues, typedRows } from '../buffers/rows.ts';
import { HalfPrecision } from './half-precision.ts';
import { holdSameValues } from './reordering.ts';
import { compareValues, NO_DIFFERENCES, type ValueDifferences, type ValuePair } from './values.ts';

export const WORDS = runtimeArray(scalarType('u32'));

export interface OpenRun {
  readonly catalog: Catalog;
  readonly run: number;
}

export interface ComparedSide extends OpenRun {
  readonly summary: RunSummary;
  readonly contents: RunContents;
  /** Such as "run 2", or the file's name when two traces are compared. */
  readonly name: string;
  /** It is a recording, and no replay that could stand in for what it lacks gave what the program read back. */
  readonly lacksStandIn: boolean;
}

/** The bytes that stand for each other in the two runs. */
export interface Counterparts {
  readonly left: BufferRange;
  readonly right: BufferRange;
  readonly variable: string | null;
  readonly type: DataType;
  /** The offset in the left buffer at which `type` starts. */
  readonly base: number;
  readonly holdsFloatBits?: boolean;
  readonly view: BufferView;
}

/** Just before these positions of the two runs. */
export type Positions = readonly [left: number, right: number];

function hardwareOf({ backend, devices }: RunSummary): string {
  const adapters = devices.map(({ adapter: { vendor, device, description } }) => `${vendor} ${device} ${description}`);
  return JSON.stringify([backend, ...new Set(adapters)]);
}

function editsOf({ catalog, summary }: ComparedSide): string {
  return JSON.stringify(summary.replay?.edits.map(({ module }) => catalog.code(module)).sort() ?? []);
}

export class RunPair {
  readonly left: ComparedSide;
  readonly right: ComparedSide;
  readonly isOneTrace: boolean;
  readonly isOneHardware: boolean;
  /** Null when floats have to be equal bit for bit. */
  readonly tolerance: number | null;
  /** How many floats differed within it. */
  tolerated = 0;
  hasHalves = false;
  private halves: HalfPrecision | undefined;

  /** `tolerance` applies where rounding may differ: across backends, adapters and edits. */
  constructor(left: OpenRun, right: OpenRun, tolerance: number) {
    this.isOneTrace = left.catalog.trace.path === right.catalog.trace.path;
    const open = (own: OpenRun, other: OpenRun): ComparedSide => {
      const { trace } = own.catalog;
      const file = trace.path.split(/[\\/]/).at(-1) ?? '';
      const isTelling = !other.catalog.trace.path.endsWith(file);
      const excluded = this.isOneTrace ? other.run : undefined;
      const standIn = faithfulReplays(trace).find(({ id }) => id !== excluded);
      return {
        ...own,
        summary: getRun(trace, own.run),
        contents: new RunContents(trace, own.run, excluded),
        lacksStandIn: own.run === RECORDING && standIn?.replay?.matchesRecording !== true,
        name: this.isOneTrace ? `run ${own.run}` : isTelling ? file : trace.path,
      };
    };
    [this.left, this.right] = [open(left, right), open(right, left)];
    this.isOneHardware = hardwareOf(this.left.summary) === hardwareOf(this.right.summary);
    this.tolerance = this.isOneHardware && editsOf(this.left) === editsOf(this.right) ? null : tolerance;
  }

  /** Null when a run lacks the bytes. With `since`, only values that changed after that in either run count. */
  compare(parts: Counterparts, at: Positions, since?: Positions): ValueDifferences | null {
    if (this.holdsSameChunks(parts, at)) return NO_DIFFERENCES;
    const found = compareValues(this.values(parts, at), this.tolerance, since && this.values(parts, since));
    if (!since) this.tolerated += found?.tolerated ?? 0;
    return found;
  }

  /** Whether a replay that nothing confirms stands in for some of a recording's bytes. */
  isUnconfirmed(parts: Counterparts, at: Positions): boolean {
    return (['left', 'right'] as const).some((side, i) => {
      const { contents, lacksStandIn, summary } = this[side];
      const mayBe = lacksStandIn && summary.withoutContents > 0;
      return mayBe && contents.locate(parts[side].buffer, parts[side], at[i] as number).provenance === 'replayed';
    });
  }

  /** Whether the order of atomics could be all that differs: the same values in other places, or a sum's rounding. */
  isReordered(parts: Counterparts, at: Positions): boolean {
    const values = { ...this.values(parts, at), holdsFloatBits: true };
    const { left, right, range } = values;
    return (
      compareValues(values, this.tolerance ?? DEFAULT_TOLERANCE)?.differing === 0 ||
      holdSameValues(left.read(range).bytes, right.read(range).bytes, this.tolerance ?? 0)
    );
  }

  describe(parts: Counterparts, at: Positions, { differing, examples }: ValueDifferences): BufferDifference {
    const moment = ({ run }: OpenRun, position: number): Moment => ({ run, at: 'position', position });
    const diff = this.diffOf(parts, moment(this.left, at[0]), moment(this.right, at[1]));
    const buffer = objectRef(this.left.catalog.trace, parts.left.buffer);
    const { variable } = parts;
    return { buffer, variable, differingValues: differing, totalValues: valueCount(parts), examples, diff };
  }

  finalDiff(parts: Counterparts): Diff {
    return this.diffOf(parts, { run: this.left.run, at: 'end' }, { run: this.right.run, at: 'end' });
  }

  private diffOf({ left, right, view }: Counterparts, ours: Moment, theirs: Moment): Diff {
    return {
      trace: this.left.catalog.trace.path,
      buffer: left.buffer,
      offset: left.offset,
      size: Math.min(left.size, right.size),
      left: ours,
      right: theirs,
      view,
      other: { trace: this.right.catalog.trace.path, buffer: right.buffer, offset: right.offset },
    };
  }

  private values({ left, right, type, base, holdsFloatBits }: Counterparts, at: Positions): ValuePair {
    return {
      left: this.left.contents.side(left.buffer, at[0]),
      right: shifted(this.right.contents.side(right.buffer, at[1]), right.offset - left.offset),
      range: { offset: left.offset, size: Math.min(left.size, right.size) },
      type,
      base,
      holdsFloatBits,
      // By the left alone, so that an edit which brings in f16 is held to the original's precision.
      wereHalves: () => {
        const holds = (this.halves ??= new HalfPrecision(this.left.catalog, this.left.run)).holds(left.buffer, at[0]);
        this.hasHalves ||= holds;
        return holds;
      },
    };
  }

  /** A trace stores equal bytes once, so most of two runs can be seen to agree without loading them. */
  holdsSameChunks({ left, right }: Pick<Counterparts, 'left' | 'right'>, at: Positions): boolean {
    if (!this.isOneTrace) return false;
    const ours = this.left.contents.locate(left.buffer, left, at[0]);
    const theirs = this.right.contents.locate(right.buffer, right, at[1]);
    return ours.provenance !== 'missing' && JSON.stringify(ours.extents) === JSON.stringify(theirs.extents);
  }
}

export function valueCount({ type, left, right }: Counterparts): number {
  return countValues(typedRows(type, Math.min(left.size, right.size)));
}
