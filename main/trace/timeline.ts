import type { Lane, Timeline, TimelineItem } from '../../shared/model.ts';
import { RECORDING } from './runs.ts';
import type { Trace } from './trace.ts';

/** How many events before the window are looked at, for those that reach into it. */
const LOOK_BACK = 256;

/** In a bucket, the kind that most deserves attention stands for all. */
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
];
const rank = (kind: TimelineItem['kind']): number => KINDS.indexOf(kind);

/** Each gives `time`, by which it is indexed, and the columns of an event. */
const EVENTS: Readonly<Record<Lane, string>> = {
  host: `
    SELECT time_ns AS time, time_ns AS start, coalesce(duration_ns, 0) AS duration, name AS label,
      CASE WHEN error IS NOT NULL THEN ${rank('error')}
        WHEN name IN ('mapAsync', 'onSubmittedWorkDone') THEN ${rank('wait')}
        WHEN name IN ('writeBuffer', 'writeTexture') THEN ${rank('upload')} ELSE ${rank('call')} END AS rank,
      CASE WHEN run = ${RECORDING} AND name LIKE 'dispatch%' THEN
        (SELECT launch FROM commands WHERE run = calls.run AND call = seq AND launch IS NOT NULL) END AS launch
    FROM calls WHERE run = :run`,
  submits: `
    SELECT time_ns AS time, time_ns AS start, duration_ns AS duration, 'submit ' || number AS label,
      ${rank('submit')} AS rank, first_launch AS launch
    FROM submits WHERE run = :run`,
  launches: `
    SELECT start_ns AS time, start_ns AS start, coalesce(duration_ns, 0) AS duration,
      iif(kind = 'render', 'render pass', coalesce((SELECT name FROM kernels WHERE id = kernel), 'no kernel')) AS label,
      CASE WHEN status != 'ran' THEN ${rank('refused')} WHEN kind = 'render' THEN ${rank('render')}
        ELSE ${rank('launch')} END AS rank, launch
    FROM commands WHERE run = :run AND kind IN ('launch', 'render')`,
  // Only launches are timed, so a barrier before a copy is drawn where the command that it waits on ends.
  barriers: `
    SELECT later.start_ns AS time, max(later.start_ns, earlier.start_ns + coalesce(earlier.duration_ns, 0)) AS start,
      0 AS duration, hazard AS label, ${rank('barrier')} AS rank, coalesce(later.launch, earlier.launch) AS launch
    FROM commands AS later
      CROSS JOIN barriers ON barriers.run = later.run AND barriers.position = later.position
      CROSS JOIN commands AS earlier ON earlier.run = later.run AND earlier.position = waits_on
    WHERE later.run = :run`,
};

export interface Window {
  readonly run: number;
  readonly fromNs: number;
  readonly toNs: number;
  readonly buckets: number;
}

type Row = Omit<TimelineItem, 'kind'> & { rank: number };

function laneItems(trace: Trace, events: string, window: Window): TimelineItem[] {
  const single = 'start AS startNs, duration AS durationNs, 1 AS count, label, rank, launch';
  const inWindow = `FROM (${events}) WHERE time BETWEEN :fromNs AND :toNs`;
  const reachingIn = trace
    .sql<Row>(
      `SELECT ${single} FROM (SELECT * FROM (${events}) WHERE time < :fromNs ORDER BY time DESC LIMIT ${LOOK_BACK})
       WHERE start + duration >= :fromNs ORDER BY time`,
    )
    .all(window);
  let rows = trace.sql<Row>(`SELECT ${single} ${inWindow} ORDER BY time LIMIT :buckets + 1`).all(window);
  if (rows.length > window.buckets) {
    rows = trace
      .sql<Row>(
        `SELECT min(start) AS startNs, max(start + duration) - min(start) AS durationNs, count(*) AS count,
           iif(min(label) = max(label), min(label), '') AS label, max(rank) AS rank, min(launch) AS launch ${inWindow}
         GROUP BY min(:buckets - 1, CAST((time - :fromNs) * :buckets / max(1, :toNs - :fromNs) AS INTEGER))`,
      )
      .all(window);
  }
  return [...reachingIn, ...rows].map(({ rank, ...item }) => ({ ...item, kind: KINDS[rank] ?? 'call' }));
}

export function getTimeline(trace: Trace, { run, fromNs, toNs, buckets }: Window): Timeline {
  const lane = (name: Lane): TimelineItem[] => laneItems(trace, EVENTS[name], { run, fromNs, toNs, buckets });
  return { host: lane('host'), submits: lane('submits'), launches: lane('launches'), barriers: lane('barriers') };
}
