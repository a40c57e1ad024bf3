import type { BufferView, Diff } from '../../../shared/api.ts';
import { layoutType } from '../../../shared/layout.ts';
import type { BufferRow, Provenance } from '../../../shared/model.ts';
import { intersect, type Range } from '../../../shared/ranges.ts';
import type { BufferDiff } from '../../analysis/buffers/buffer-diff.ts';
import { typeOfView } from '../../analysis/buffers/buffer-type.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { bufferAt, faithfulReplays, shifted } from '../../analysis/buffers/moments.ts';
import { declaredRows, hexRows, typedRows, withShape, type Rows } from '../../analysis/buffers/rows.ts';
import { findSite, getBuffer, objectRef, type GpuBuffer } from '../../trace/objects.ts';
import { RECORDING } from '../../trace/runs.ts';
import type { Trace } from '../../trace/trace.ts';
import { expectationDiff } from '../pipeline/expectation-diff.ts';

export function bufferRow({ trace, api }: Catalog, { id, descriptor: { size, usage }, site }: GpuBuffer): BufferRow {
  const flags = Object.entries(api.bufferUsages).flatMap(([name, flag]) => (usage & flag ? [name] : []));
  return { ...objectRef(trace, id), size, usage: flags, site: findSite(trace, site) };
}

function rowsOfView(catalog: Catalog, run: number, view: BufferView, range: Range): Rows {
  if (view.as === 'layout') return declaredRows(layoutType(view.layout), range);
  if (view.as === 'hex') return hexRows(range.size);
  return typedRows(typeOfView(catalog, run, view), range.size);
}

/** `other` has the right side. */
export function openDiff(catalog: Catalog, other: Catalog, request: Diff): BufferDiff {
  const { trace } = catalog;
  const rowsIn = (range: Range): Rows => {
    const flat = rowsOfView(catalog, request.left.run, request.view, range);
    return request.shape ? withShape(flat, request.shape) : flat;
  };
  if (request.expectation !== undefined) {
    const judged = expectationDiff(catalog, request.expectation, request.left);
    return { ...judged, rows: rowsIn(judged.range) };
  }
  const { id, descriptor } = getBuffer(trace, request.buffer);
  // A refused launch may bind more than its buffer has.
  const range = intersect(request, { offset: 0, size: descriptor.size }) ?? { offset: 0, size: 0 };
  const { buffer, offset } = request.other ?? request;
  const right = shifted(bufferAt(other.trace, buffer, request.right), offset - request.offset);
  return { range, rows: rowsIn(range), left: bufferAt(trace, id, request.left), right };
}

/** For values that the recording lacks, when the replay that supplies them is not known to repeat it. */
export function unlikeReplayWarning(trace: Trace, run: number, source: Provenance): string | null {
  const [best] = source === 'replayed' && run === RECORDING ? faithfulReplays(trace) : [];
  if (!best?.replay || best.replay.matchesRecording === true) return null;
  return `These values were not recorded, and come from run ${best.id}. ${best.replay.verdict}`;
}
