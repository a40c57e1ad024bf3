/** Where the timeline's items lie, in pixels: one geometry for both drawing and pointing. */
import type { Lane, LaunchRow, RunSummary, Timeline, TimelineItem } from '../../shared/model.ts';
import { clamp } from '../widgets/clamp.ts';
import { spanOf, type TimeRange } from './time-range.ts';

export interface LaneShape {
  readonly id: Lane;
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

/** Only a page draws frames. */
export function lanesOf({ frames }: RunSummary): readonly LaneShape[] {
  return LANES.filter(({ id }) => id !== 'frames' || frames > 0);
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
function boxOf(lane: Lane, startNs: number, durationNs: number, { lanes, range, width, height }: Viewport): Box {
  const pixelAt = (ns: number): number =>
    clamp(((ns - range.fromNs) / spanOf(range)) * width, -OVERHANG, width + OVERHANG);
  const x = pixelAt(startNs);
  const lanesHeight = (height - AXIS_HEIGHT) / lanes.reduce((sum, { share }) => sum + share, 0);
  let y = AXIS_HEIGHT;
  let laneHeight = 0;
  for (const { id, share } of lanes) {
    y += laneHeight;
    laneHeight = share * lanesHeight;
    if (id === lane) break;
  }
  return {
    x,
    y: Math.round(y + LANE_PADDING),
    width: Math.max(MIN_WIDTH, pixelAt(startNs + durationNs) - x),
    height: Math.max(1, Math.round(laneHeight - 2 * LANE_PADDING)),
  };
}

/** Surrounds a launch's bar, or the ring or cross that is centred on a launch without a time. */
export function selectionBox({ startNs, durationNs }: LaunchRow, viewport: Viewport): Box {
  const { x, y, width, height } = boxOf('launches', startNs, durationNs ?? 0, viewport);
  const sides = durationNs ? { x: x - 2, width: width + 3 } : { x: x - 7, width: 14 };
  return { ...sides, y: y - 2, height: height + 4 };
}

/** In drawing order: waits under the calls made during them, errors over everything. */
export function layOut(timeline: Timeline, viewport: Viewport): Mark[] {
  const layerOf = ({ item }: Mark): number => (item.kind === 'wait' ? 0 : item.kind === 'error' ? 2 : 1);
  return viewport.lanes
    .flatMap(({ id: lane }) =>
      timeline[lane].map((item) => ({ lane, item, ...boxOf(lane, item.startNs, item.durationNs, viewport) })),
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
