/** Where the timeline's items lie, in pixels: one geometry for both drawing and pointing. */
import type { ApiTraits } from '../../shared/drivers.ts';
import type { Finding } from '../../shared/findings.ts';
import { nameOf } from '../../shared/format.ts';
import type { Lane, LaunchDetails, RunSummary, Timeline, TimelineItem } from '../../shared/model.ts';
import { clamp } from '../widgets/clamp.ts';
import { spanOf, type TimeRange } from './time-range.ts';

export interface LaneShape {
  readonly id: Lane;
  /** Where each queue has its own. */
  readonly queue?: number;
  readonly title: string;
  /** Of the height, against the other lanes' shares. */
  readonly share: number;
}

const LANES: readonly LaneShape[] = [
  { id: 'frames', title: 'Frames', share: 0.2 },
  { id: 'host', title: 'Host calls', share: 0.26 },
  { id: 'submits', title: 'Submits', share: 0.2 },
  { id: 'launches', title: 'Launches', share: 0.34 },
  { id: 'barriers', title: 'Implied barriers', share: 0.2 },
];

/** Under an API that gives only times, each call is its own submit, and barriers are not seen. */
const UNTIMED_LANES: readonly Lane[] = ['submits', 'barriers'];

/** Only a page draws frames. */
export function lanesOf({ frames }: RunSummary, api: ApiTraits, queues: Timeline['queues']): readonly LaneShape[] {
  const absent: Lane[] = [...(frames > 0 ? [] : ['frames' as const]), ...(api.isTimesOnly ? UNTIMED_LANES : [])];
  const lanes = LANES.filter(({ id }) => !absent.includes(id)).map((lane) =>
    lane.id === 'barriers' && !api.impliesBarriers ? { ...lane, title: 'Barriers' } : lane,
  );
  if (queues.length === 0) return lanes;
  const own = lanes.filter(({ id }) => id === 'launches' || id === 'barriers');
  return [
    ...lanes.filter((lane) => !own.includes(lane)),
    ...queues.flatMap(({ queue }) =>
      own.map((lane) => ({
        ...lane,
        queue: queue.id,
        title: lane.id === 'launches' ? `${api.isTimesOnly ? '' : 'Queue '}${nameOf(queue)}` : lane.title,
      })),
    ),
  ];
}

export const AXIS_HEIGHT = 22;
const MIN_WIDTH = 2;
const LANE_PADDING = 4;
/** How far from a thin mark the pointer may be. */
const REACH = 5;
/** Far enough past the edge that nothing drawn around a mark shows. */
const OVERHANG = 10;

export interface Viewport {
  readonly lanes: readonly LaneShape[];
  readonly range: TimeRange;
  readonly width: number;
  readonly height: number;
}

export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface Mark extends Box {
  readonly lane: Lane;
  readonly item: TimelineItem;
}

/** Cut to just outside the viewport, since a canvas loses rectangles that are billions of pixels wide. */
function boxOf(
  lane: LaneShape | undefined,
  startNs: number,
  durationNs: number,
  { lanes, range, width, height }: Viewport,
): Box {
  const pixelAt = (ns: number): number =>
    clamp(((ns - range.fromNs) / spanOf(range)) * width, -OVERHANG, width + OVERHANG);
  const x = pixelAt(startNs);
  const lanesHeight = (height - AXIS_HEIGHT) / lanes.reduce((sum, { share }) => sum + share, 0);
  let y = AXIS_HEIGHT;
  let laneHeight = 0;
  for (const each of lanes) {
    y += laneHeight;
    laneHeight = each.share * lanesHeight;
    if (each === lane) break;
  }
  const padding = Math.min(LANE_PADDING, laneHeight / 6);
  return {
    x,
    y: Math.round(y + padding),
    width: Math.max(MIN_WIDTH, pixelAt(startNs + durationNs) - x),
    height: Math.max(1, Math.round(laneHeight - 2 * padding)),
  };
}

/** Surrounds a launch's bar, or the ring or cross that is centred on a launch without a time. */
export function selectionBox({ startNs, durationNs, submit }: LaunchDetails, viewport: Viewport): Box {
  const lane = viewport.lanes.find(
    ({ id, queue }) => id === 'launches' && (queue === undefined || queue === submit.queue?.id),
  );
  const { x, y, width, height } = boxOf(lane, startNs, durationNs ?? 0, viewport);
  const sides = durationNs ? { x: x - 2, width: width + 3 } : { x: x - 7, width: 14 };
  return { ...sides, y: y - 2, height: height + 4 };
}

/** A missing barrier goes where the barrier should be, and a missing wait at the host's write. */
function hazardsIn({ id, queue }: LaneShape, findings: readonly Finding[]): TimelineItem[] {
  return findings.flatMap(({ kind, buffer, unordered }) =>
    unordered
      .filter(({ later }) =>
        later.queue === null ? id === 'host' : id === 'barriers' && (queue ?? later.queue) === later.queue,
      )
      .map(({ hazard, earlier, later }) => ({
        kind: 'hazard' as const,
        startNs: later.startNs,
        durationNs: 0,
        count: 1,
        label: `${kind}: nothing orders ${later.description} after ${earlier.description} (${hazard.replaceAll('-', ' ')} of ${buffer})`,
        launch: later.launch ?? earlier.launch,
      })),
  );
}

function itemsIn({ id, queue }: LaneShape, timeline: Timeline): readonly TimelineItem[] {
  const own = timeline.queues.find((each) => each.queue.id === queue);
  return own && (id === 'launches' || id === 'barriers') ? own[id] : timeline[id];
}

/** In drawing order: waits under the calls made during them, errors and hazards over everything. */
export function layOut(timeline: Timeline, findings: readonly Finding[], viewport: Viewport): Mark[] {
  const layerOf = ({ item }: Mark): number =>
    item.kind === 'wait' ? 0 : item.kind === 'error' || item.kind === 'hazard' ? 2 : 1;
  return viewport.lanes
    .flatMap((lane) =>
      [...itemsIn(lane, timeline), ...hazardsIn(lane, findings)].map((item) => ({
        lane: lane.id,
        item,
        ...boxOf(lane, item.startNs, item.durationNs, viewport),
      })),
    )
    .filter(({ x, width }) => x + width > 0 && x < viewport.width)
    .sort((a, b) => layerOf(a) - layerOf(b));
}

/** The nearest mark in reach, and of those equally near the topmost. */
export function markAt(marks: readonly Mark[], x: number, y: number): Mark | undefined {
  let nearest: Mark | undefined;
  let nearestDistance = REACH;
  for (const mark of marks) {
    if (y < mark.y - LANE_PADDING || y > mark.y + mark.height + LANE_PADDING) continue;
    const gap = Math.max(0, mark.x - x, x - mark.x - mark.width);
    // A wait lies under many thin calls, which would otherwise need the exact pixel.
    const distance = mark.item.kind === 'wait' ? Math.max(gap, REACH / 2) : gap;
    if (distance <= nearestDistance) [nearest, nearestDistance] = [mark, distance];
  }
  return nearest;
}
