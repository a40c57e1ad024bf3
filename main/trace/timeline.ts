import type { Lane, Timeline, TimelineItem } from '../../shared/model.ts';
import type { Api } from './api.ts';
import type { Catalog } from './catalog.ts';
import { SYNC_KINDS } from './commands.ts';
import { severalQueues } from './host-calls.ts';
import { kernelNames } from './kernel-names.ts';
import { getRun, RECORDING } from './runs.ts';
import type { Trace } from './trace.ts';

/** How many events before the window are looked at, for those that reach into it. */
const LOOK_BACK = 256;

/** In a bucket, the kind that most deserves attention stands for all. Traces store these ranks, so new kinds go last. */
const KINDS: readonly TimelineItem['kind'][] = [
  'call',
  'submit',
  'barrier',
  'render',
  'launch',
  'upload',
  'wait',
  'refused',
  'error',
  'frame',
  'signal',
];
const rank = (kind: TimelineItem['kind']): number => KINDS.indexOf(kind);

const sqlList = (...names: readonly string[]): string => `(${names.map((name) => `'${name}'`).join()})`;

/** A lane, or one queue's share of the launches or the barriers. */
export interface Track {
  readonly lane: Lane;
  readonly queue?: number;
}

/** What its summary is stored under. */
export const trackName = ({ lane, queue }: Track): string => (queue === undefined ? lane : `${lane} ${queue}`);

const stagesAt = (side: string): string =>
  `coalesce((SELECT replace(group_concat(DISTINCT atom), ',', ', ') FROM json_tree(operation) WHERE path LIKE '%.${side}.stages'), 'no stage')`;

const TRANSFER_LABEL = `format('%s, %,d bytes', operation ->> 'label', operation ->> 'size')`;

const RECORDED_SYNC = `
  SELECT start_ns AS time, start_ns AS start, 0 AS duration,
    iif(kind = 'barrier', ${stagesAt('source')} || ' → ' || ${stagesAt('destination')},
      iif(kind = 'signal', 'Signal of ', 'Wait for ') ||
        (SELECT iif(label = '', kind || ' #' || id, label) FROM objects WHERE id = operation ->> '$.object') ||
        ', value ' || (operation ->> '$.value')) AS label,
    iif(kind = 'barrier', ${rank('barrier')}, ${rank('signal')}) AS rank,
    (SELECT launch FROM commands AS next WHERE next.run = commands.run AND next.position BETWEEN commands.position
       AND commands.position + ${LOOK_BACK} AND next.launch IS NOT NULL ORDER BY next.position LIMIT 1) AS launch
  FROM commands WHERE run = :run AND kind IN ${SYNC_KINDS} AND submit IS NOT NULL`;

/** Gives `time`, by which it is indexed, and the columns of an event. */
export function eventsOf(api: Api, { lane, queue }: Track): string {
  const events = lane === 'barriers' && !api.impliesBarriers ? RECORDED_SYNC : lanesOf(api)[lane];
  if (queue === undefined) return events;
  return `${events} AND (SELECT queue FROM submits WHERE run = :run AND number = submit) = ${queue}`;
}

const lanesOf = ({ calls }: Api): Readonly<Record<Lane, string>> => ({
  frames: `
    SELECT time_ns AS time, time_ns AS start, duration_ns AS duration, 'frame ' || (args ->> '$[0]') AS label,
      ${rank('frame')} AS rank, NULL AS launch
    FROM calls WHERE run = :run AND name = 'frame'`,
  host: `
    SELECT time_ns AS time, time_ns AS start, coalesce(duration_ns, 0) AS duration, name AS label,
      CASE WHEN error IS NOT NULL THEN ${rank('error')}
        WHEN name IN ${sqlList(...calls.wait)} THEN ${rank('wait')}
        WHEN name IN ${sqlList(...calls.upload, ...calls.texture)} THEN ${rank('upload')} ELSE ${rank('call')} END AS rank,
      CASE WHEN run = ${RECORDING} AND name IN ${sqlList(...calls.launch)} THEN
        (SELECT launch FROM commands WHERE run = calls.run AND call = seq AND launch IS NOT NULL) END AS launch
    FROM calls WHERE run = :run AND name != 'frame'`,
  submits: `
    SELECT time_ns AS time, time_ns AS start, duration_ns AS duration, 'submit ' || number AS label,
      ${rank('submit')} AS rank, first_launch AS launch
    FROM submits WHERE run = :run`,
  launches: `
    SELECT start_ns AS time, start_ns AS start, coalesce(duration_ns, 0) AS duration,
      CASE kind WHEN 'render' THEN 'render pass' WHEN 'transfer' THEN ${TRANSFER_LABEL}
        ELSE coalesce((SELECT kernel_name(id, name) FROM kernels WHERE id = kernel), 'no kernel') END AS label,
      CASE WHEN status != 'ran' THEN ${rank('refused')} WHEN kind = 'render' THEN ${rank('render')}
        WHEN kind = 'transfer' THEN ${rank('upload')} ELSE ${rank('launch')} END AS rank, launch
    FROM commands WHERE run = :run AND kind IN ('launch', 'render', 'transfer')`,
  // Only launches are timed, so a barrier before a copy is drawn where the command that it waits on ends.
  barriers: `
    SELECT later.start_ns AS time, max(later.start_ns, earlier.start_ns + coalesce(earlier.duration_ns, 0)) AS start,
      0 AS duration, hazard AS label, ${rank('barrier')} AS rank, coalesce(later.launch, earlier.launch) AS launch
    FROM commands AS later
      CROSS JOIN barriers ON barriers.run = later.run AND barriers.position = later.position
      CROSS JOIN commands AS earlier ON earlier.run = later.run AND earlier.position = waits_on
    WHERE later.run = :run`,
});

/** Of the events in a group, or of cells that stand for them. */
export const MERGED = `iif(min(label) = max(label), min(label), '') AS label, max(rank) AS rank, min(launch) AS launch`;

export interface Window {
  readonly run: number;
  readonly fromNs: number;
  readonly toNs: number;
  readonly buckets: number;
}

type Row = Omit<TimelineItem, 'kind'> & { rank: number };

/** The events from `fromNs` on, which for a summary is the start of its first cell. */
interface Drawn {
  readonly rows: Row[];
  readonly fromNs: number;
}

/** From the coarsest level whose cells are no wider than a bucket; undefined if there is none. */
function summarized(trace: Trace, lane: string, window: Window): Drawn | undefined {
  const { run, fromNs, toNs, buckets } = window;
  const level = trace.value<number | null>(
    'SELECT max(level) FROM timeline WHERE run = ? AND lane = ? AND level <= ?',
    run,
    lane,
    Math.floor(Math.log2(Math.max(1, (toNs - fromNs) / buckets))),
  );
  if (level === null || level === undefined) return undefined;
  const [first = 0, last] = [fromNs, toNs].map((ns) => Math.floor(ns / 2 ** level));
  const rows = trace
    .sql<Row>(
      `SELECT min(start_ns) AS startNs, max(end_ns) - min(start_ns) AS durationNs, sum(events) AS count, ${MERGED}
       FROM timeline WHERE run = :run AND lane = :lane AND level = :level AND cell BETWEEN :first AND :last
       GROUP BY CAST((cell - :first) * :buckets / (:last - :first + 1) AS INTEGER)`,
    )
    .all({ run, lane, level, first, last, buckets });
  return { rows, fromNs: first * 2 ** level };
}

function laneItems({ trace, api }: Catalog, track: Track, window: Window): TimelineItem[] {
  const events = eventsOf(api, track);
  const single = 'start AS startNs, duration AS durationNs, 1 AS count, label, rank, launch';
  const inWindow = `FROM (${events}) WHERE time BETWEEN :fromNs AND :toNs`;
  const reachingIn = trace.sql<Row>(
    `SELECT ${single} FROM (SELECT * FROM (${events}) WHERE time < :drawnFromNs ORDER BY time DESC LIMIT ${LOOK_BACK})
     WHERE start + duration >= :fromNs ORDER BY time`,
  );
  const merged = trace.sql<Row>(
    `SELECT min(start) AS startNs, max(start + duration) - min(start) AS durationNs, count(*) AS count, ${MERGED} ${inWindow}
     GROUP BY min(:buckets - 1, CAST((time - :fromNs) * :buckets / max(1, :toNs - :fromNs) AS INTEGER))`,
  );
  const singles = trace.sql<Row>(`SELECT ${single} ${inWindow} ORDER BY time LIMIT :buckets + 1`).all(window);
  const isCrowded = singles.length > window.buckets;
  const summary = isCrowded ? summarized(trace, trackName(track), window) : undefined;
  const rows = summary?.rows ?? (isCrowded ? merged.all(window) : singles);
  const earlier = reachingIn.all({ ...window, drawnFromNs: summary?.fromNs ?? window.fromNs });
  return [...earlier, ...rows].map(({ rank, ...item }) => ({ ...item, kind: KINDS[rank] ?? 'call' }));
}

export function getTimeline(catalog: Catalog, { run, fromNs, toNs, buckets }: Window): Timeline {
  const { trace } = catalog;
  kernelNames(trace);
  const items = (lane: Lane, queue?: number): TimelineItem[] =>
    laneItems(catalog, { lane, queue }, { run, fromNs, toNs, buckets });
  const queues = severalQueues(trace, run).map((queue) => ({
    queue,
    launches: items('launches', queue.id),
    barriers: items('barriers', queue.id),
  }));
  // Implied barriers are found through their commands, all of which would be read to find none.
  const hasBarriers = catalog.api.impliesBarriers ? getRun(trace, run).barriers > 0 : queues.length === 0;
  return {
    frames: items('frames'),
    host: items('host'),
    submits: items('submits'),
    launches: items('launches'),
    barriers: hasBarriers ? items('barriers') : [],
    queues,
  };
}
