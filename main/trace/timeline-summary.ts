/** Merges a finished run's events at each zoom level, so that drawing a million costs no more than drawing a few. */
import type { Lane } from '../../shared/model.ts';
import type { Catalog } from './catalog.ts';
import { severalQueues } from './host-calls.ts';
import { kernelNames } from './kernel-names.ts';
import { getRun } from './runs.ts';
import { eventsOf, MERGED, trackName, type Track } from './timeline.ts';

/** Fewer are as quick to read one by one. */
const LEAST_EVENTS = 4096;
/** The finest cells hold about this many events, which keeps the summary small beside the run. */
const EVENTS_A_CELL = { least: 8, most: 128 };
/** Each level's cells are 2^STEP times as wide as the last's. */
const STEP = 2;

type Cell = [
  cell: number,
  startNs: number,
  endNs: number,
  events: number,
  label: string,
  rank: number,
  launch: number | null,
];

function cellsAt({ trace, api }: Catalog, run: number, track: Track, level: number): Cell[] {
  return trace
    .sql<Cell>(
      `SELECT time >> :level, min(start), max(start + duration), count(*), ${MERGED} FROM (${eventsOf(api, track)}) GROUP BY 1`,
    )
    .raw()
    .all({ run, level });
}

function summarizeLane(catalog: Catalog, run: number, track: Track, events: number, durationNs: number): void {
  const lane = trackName(track);
  const { trace } = catalog;
  const widthFor = (ns: number): number => Math.max(0, Math.ceil(Math.log2(ns)));
  let level = widthFor((EVENTS_A_CELL.least * durationNs) / events);
  let cells = cellsAt(catalog, run, track, level);
  if (cells.length === 0) return;
  // Events that come in bursts need finer cells than their average suggests.
  if (cells.length * EVENTS_A_CELL.most < events) {
    level = widthFor((2 ** level * EVENTS_A_CELL.least * cells.length) / events);
    cells = cellsAt(catalog, run, track, level);
  }
  trace.write(() => {
    const insert = trace.sql('INSERT INTO timeline VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)');
    for (const cell of cells) insert.run(run, lane, level, cell);
    const coarsen = trace.sql(
      `INSERT INTO timeline SELECT run, lane, level + ${STEP}, cell >> ${STEP}, min(start_ns), max(end_ns), sum(events), ${MERGED}
       FROM timeline WHERE run = ? AND lane = ? AND level = ? GROUP BY cell >> ${STEP}`,
    );
    for (; 2 ** level < durationNs; level += STEP) coarsen.run(run, lane, level);
  });
}

export function summarizeTimeline(catalog: Catalog, run: number): void {
  const { trace } = catalog;
  kernelNames(trace);
  const { frames, submits, launches, barriers, durationNs } = getRun(trace, run);
  const host = trace.value<number | null>('SELECT max(seq) FROM calls WHERE run = ?', run) ?? 0;
  const counts: Record<Lane, number> = { frames, host, submits, launches, barriers };
  const tracks: Track[] = [
    ...(Object.keys(counts) as Lane[]).map((lane) => ({ lane })),
    ...severalQueues(trace, run).flatMap(({ id }) =>
      (['launches', 'barriers'] as const).map((lane) => ({ lane, queue: id })),
    ),
  ];
  for (const track of tracks)
    if (counts[track.lane] >= LEAST_EVENTS) summarizeLane(catalog, run, track, counts[track.lane], durationNs);
}
