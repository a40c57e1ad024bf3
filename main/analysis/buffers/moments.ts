/** A run's buffers at any moment. What the recording lacks comes from a replay that repeats it. */
import type { Moment, Provenance, RunSummary } from '../../../shared/model.ts';
import type { Range } from '../../../shared/ranges.ts';
import { getLaunch } from '../../trace/commands.ts';
import { END_OF_RUN, loadExtents, type Extent } from '../../trace/contents.ts';
import { getRun, listRuns, RECORDING } from '../../trace/runs.ts';
import { extentsBefore } from '../../trace/sources.ts';
import type { Trace } from '../../trace/trace.ts';
import type { StoredSide } from './buffer-diff.ts';

/** The first command that has not yet run at that moment. */
export function positionOf(trace: Trace, moment: Moment): number {
  if (moment.at === 'end') return END_OF_RUN;
  if (moment.at === 'position') return moment.position;
  return getLaunch(trace, moment.run, moment.launch).position + (moment.at === 'after' ? 1 : 0);
}

/** It ran the recording's commands unchanged, so each has the position that it has there. */
export function isFaithful({ replay, complete, errors, instrumentation }: RunSummary): boolean {
  const isUnchanged =
    replay?.sync === 'recorded' && replay.edits.length === 0 && !replay.addedCalls && replay.alias === null;
  return isUnchanged && complete && errors === 0 && instrumentation.contents;
}

/** Those that gave what the program read back come first, and then those on its own backend. */
export function faithfulReplays(trace: Trace): RunSummary[] {
  const differs = ({ replay, api, backend }: RunSummary): number =>
    2 * Number(replay?.matchesRecording === false) + Number(backend !== api);
  return listRuns(trace)
    .filter(isFaithful)
    .sort((a, b) => differs(a) - differs(b));
}

const isMissing = ({ from }: Extent): boolean => from === 'missing';

export class RunContents {
  /** Whether a replay has had to stand in. */
  isRebuilt = false;
  private standIns: readonly number[] | undefined;

  /** `excluded` may not stand in: a run that is compared with the recording would be compared with itself. */
  constructor(
    readonly trace: Trace,
    readonly run: number,
    private readonly excluded?: number,
  ) {}

  locate(buffer: number, range: Range, position: number): { extents: Extent[]; provenance: Provenance } {
    const { trace, run } = this;
    let extents = extentsBefore(trace, run, buffer, range, position);
    if (!extents.some(isMissing)) return { extents, provenance: run === RECORDING ? 'recorded' : 'replayed' };
    this.standIns ??= run === RECORDING ? faithfulReplays(trace).map(({ id }) => id) : [];
    for (const standIn of this.standIns) {
      if (standIn === this.excluded) continue;
      extents = extents.flatMap((part) =>
        isMissing(part) ? extentsBefore(trace, standIn, buffer, part, position) : part,
      );
    }
    if (extents.some(isMissing)) return { extents, provenance: 'missing' };
    this.isRebuilt = true;
    return { extents, provenance: 'replayed' };
  }

  /** Just before the command at `position`. */
  side(buffer: number, position: number): StoredSide {
    return {
      trace: this.trace,
      locate: (range) => this.locate(buffer, range, position).extents,
      read: (range) => loadExtents(this.trace, this.locate(buffer, range, position).extents, range),
      provenance: (range) => this.locate(buffer, range, position).provenance,
    };
  }
}

export function bufferAt(trace: Trace, buffer: number, moment: Moment): StoredSide {
  return new RunContents(trace, getRun(trace, moment.run).id).side(buffer, positionOf(trace, moment));
}

/** The same side, read at offsets that are `delta` lower than its own. */
export function shifted(side: StoredSide, delta: number): StoredSide {
  const moved = ({ offset, size }: Range, by: number): Range => ({ offset: offset + by, size });
  return {
    trace: side.trace,
    locate: (range) => side.locate(moved(range, delta)).map((extent) => ({ ...extent, ...moved(extent, -delta) })),
    read(range) {
      const { bytes, missing } = side.read(moved(range, delta));
      return { bytes, missing: missing.map((gap) => moved(gap, -delta)) };
    },
    provenance: (range) => side.provenance(moved(range, delta)),
  };
}
