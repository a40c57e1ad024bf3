/** What each command wrote, and the bytes that it left. sources.ts pieces a buffer together from these. */
import { createHash } from 'node:crypto';
import { between, CHUNK_BYTES, cutAt, endOf, intersect, merge, type Range } from '../../shared/ranges.ts';
import { loadChunk, storeChunk } from './chunks.ts';
import type { Trace } from './trace.ts';

export interface Write extends Range {
  readonly buffer: number;
  readonly position: number;
  /** `stored`: the bytes are in `contents`, if they were taken. `seen`: the same, for a readback, which changes nothing. */
  readonly kind: 'stored' | 'seen' | 'zero' | 'copy';
  readonly source: number | null;
  readonly sourceOffset: number | null;
}

/** A stretch of a buffer, and where its bytes are: in a chunk from `skip` on, all zero, or not in the trace. */
export interface Extent extends Range {
  readonly from: { readonly chunk: number; readonly chunkSize: number; readonly skip: number } | 'zero' | 'missing';
}

export interface Contents {
  readonly bytes: Uint8Array;
  /** The parts that the run does not hold, as ranges of the buffer; zero in `bytes`. */
  readonly missing: readonly Range[];
}

export const END_OF_RUN = Number.MAX_SAFE_INTEGER;

const MOST_PAGE_ROWS = 1024;
const SELECT_WRITES = 'SELECT buffer, position, offset, size, kind, source, source_offset AS sourceOffset FROM writes';

export function addWrite(trace: Trace, run: number, write: Write): void {
  const { buffer, position, offset, size, kind, source, sourceOffset } = write;
  trace
    .sql('INSERT OR IGNORE INTO writes VALUES (?, ?, ?, ?, ?, ?, ?, ?)')
    .run(run, buffer, position, offset, size, kind, source, sourceOffset);
}

/** Stores the bytes that a command left at `offset` of a resource. */
export function addContents(
  trace: Trace,
  run: number,
  position: number,
  resource: number,
  offset: number,
  bytes: Uint8Array,
): void {
  const insert = trace.sql('INSERT OR IGNORE INTO contents VALUES (?, ?, ?, ?, ?, ?)');
  for (const part of cutAt({ offset, size: bytes.length }, CHUNK_BYTES)) {
    const chunk = storeChunk(trace, bytes.subarray(part.offset - offset, endOf(part) - offset));
    insert.run(run, position, resource, part.offset, part.size, chunk);
  }
}

/** The last write to any of these bytes by a command before `position`, from `since` on. */
export function lastWrite(
  trace: Trace,
  run: number,
  buffer: number,
  range: Range,
  position: number,
  since = 0,
): Write | undefined {
  return trace
    .sql<Write>(
      `${SELECT_WRITES} WHERE run = ? AND buffer = ? AND position < ? AND position >= ? AND offset < ? AND offset + size > ?
       ORDER BY position DESC LIMIT 1`,
    )
    .get(run, buffer, position, since, endOf(range), range.offset);
}

/** The writes to any of these bytes before `position`, the last first. Pages grow, since most callers need few. */
export function* writesBackward(
  trace: Trace,
  run: number,
  buffer: number,
  range: Range,
  position: number,
): Generator<Write> {
  const page = trace.sql<Write>(
    `${SELECT_WRITES} WHERE run = ? AND buffer = ? AND (position, offset, size) < (?, ?, ?)
     AND offset < ? AND offset + size > ? ORDER BY position DESC, offset DESC, size DESC LIMIT ?`,
  );
  let last: Pick<Write, 'position' | 'offset' | 'size'> | undefined = { position, offset: -1, size: 0 };
  for (let count = 1; last; count = Math.min(2 * count, MOST_PAGE_ROWS)) {
    const rows: Write[] = page.all(
      run,
      buffer,
      last.position,
      last.offset,
      last.size,
      endOf(range),
      range.offset,
      count,
    );
    yield* rows;
    last = rows[count - 1];
  }
}

/** The positions of the commands that may have written any of these bytes, from `position` on. */
export function writersFrom(
  trace: Trace,
  run: number,
  buffer: number,
  range: Range,
  position: number,
  count: number,
): number[] {
  return trace
    .sql<number>(
      `SELECT DISTINCT position FROM writes
       WHERE run = ? AND buffer = ? AND position >= ? AND offset < ? AND offset + size > ? AND kind != 'seen'
       ORDER BY position LIMIT ?`,
    )
    .pluck()
    .all(run, buffer, position, endOf(range), range.offset, count);
}

/** What one command stored of a range, in order and without gaps. */
export function storedExtents(trace: Trace, run: number, position: number, resource: number, range: Range): Extent[] {
  const rows = trace
    .sql<Range & { chunk: number }>(
      `SELECT offset, size, chunk FROM contents
       WHERE run = ? AND position = ? AND resource = ? AND offset > ? AND offset < ? ORDER BY offset`,
    )
    .all(run, position, resource, range.offset - CHUNK_BYTES, endOf(range));
  const extents: Extent[] = [];
  let reached = range.offset;
  for (const row of rows) {
    const part = intersect(row, between(reached, endOf(range)));
    if (!part) continue;
    if (part.offset > reached) extents.push({ ...between(reached, part.offset), from: 'missing' });
    extents.push({ ...part, from: { chunk: row.chunk, chunkSize: row.size, skip: part.offset - row.offset } });
    reached = endOf(part);
  }
  if (reached < endOf(range)) extents.push({ ...between(reached, endOf(range)), from: 'missing' });
  return extents;
}

export function missingIn(extents: readonly Extent[]): Range[] {
  return merge(extents.filter(({ from }) => from === 'missing'));
}

/** The bytes of `range`, from extents that cover at least that. */
export function loadExtents(trace: Trace, extents: readonly Extent[], range: Range): Contents {
  const bytes = new Uint8Array(range.size);
  const missing: Range[] = [];
  for (const extent of extents) {
    const part = intersect(extent, range);
    if (!part || extent.from === 'zero') continue;
    if (extent.from === 'missing') missing.push(part);
    else {
      const start = extent.from.skip + part.offset - extent.offset;
      const chunk = loadChunk(trace, extent.from.chunk, extent.from.chunkSize);
      bytes.set(chunk.subarray(start, start + part.size), part.offset - range.offset);
    }
  }
  return { bytes, missing: merge(missing) };
}

/** The bytes that came with one command: an upload's, or a readback's. */
export function readStored(trace: Trace, run: number, position: number, resource: number, range: Range): Contents {
  return loadExtents(trace, storedExtents(trace, run, position, resource, range), range);
}

/** Equal for two runs of one trace exactly when their launches left the same bytes. */
export function outputFingerprint(trace: Trace, run: number): string {
  const hash = createHash('sha256');
  const rows = trace.sql<string>(
    `SELECT concat_ws(' ', launch, resource, offset, chunk, '') FROM contents JOIN commands USING (run, position)
     WHERE run = ? AND kind IN ('launch', 'readback') ORDER BY position, resource, offset`,
  );
  for (const row of rows.pluck().iterate(run)) hash.update(row);
  return hash.digest('hex');
}
