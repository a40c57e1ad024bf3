import type { Channel, PointCloud } from '../../shared/plots.ts';
import type { Interval, Picture } from './painter.ts';
import { describeIndices, formatValue } from './plot-text.ts';

const PICK_PIXELS = 8;
const AXES = ['x', 'y', 'z'];

/** In radians. */
export interface Rotation {
  readonly yaw: number;
  readonly pitch: number;
}

/** For each of x, y and z. An axis without a finite coordinate is flat. */
export function boundsOf(clouds: readonly PointCloud[]): Interval[] {
  return AXES.map((_, axis) => {
    const values = clouds.flatMap(({ points }) => points.flatMap(({ at }) => at[axis] ?? []));
    return values.length > 0 ? { min: Math.min(...values), max: Math.max(...values) } : { min: 0, max: 0 };
  });
}

/** All axes have one scale, so shapes are true. A coordinate that is not finite is drawn at its axis's start. */
export function cloudPicture(
  { points }: PointCloud,
  channel: Channel,
  bounds: readonly Interval[],
  { yaw, pitch }: Rotation,
): Picture {
  return (painter) => {
    const { context, width, height } = painter;
    if (points.length === 0) return painter.nothing('No points in the trace');
    const turn = (at: readonly (number | null)[]): { x: number; y: number } => {
      const [x = 0, y = 0, z = 0] = bounds.map(({ min, max }, axis) => (at[axis] ?? min) - (min + max) / 2);
      const depth = z * Math.cos(yaw) - x * Math.sin(yaw);
      return { x: x * Math.cos(yaw) + z * Math.sin(yaw), y: y * Math.cos(pitch) - depth * Math.sin(pitch) };
    };
    /** Each bit of its number says at which end of an axis a corner lies. */
    const corner = (bits: number): number[] => bounds.map(({ min, max }, axis) => ((bits >> axis) & 1 ? max : min));
    const corners = Array.from({ length: 8 }, (_, bits) => turn(corner(bits)));
    const reach = (along: 'x' | 'y'): number => Math.max(...corners.map((turned) => turned[along]));
    const fitted = Math.min((width / 2 - 16) / reach('x'), (height / 2 - 12) / reach('y'));
    const scale = Number.isFinite(fitted) ? fitted : 1;
    const project = (at: readonly (number | null)[]): { x: number; y: number } => {
      const { x, y } = turn(at);
      return { x: width / 2 + scale * x, y: height / 2 - scale * y };
    };

    for (const [axis, name] of AXES.entries()) {
      for (let bits = 0; bits < corners.length; bits++) {
        const [from, to] = [project(corner(bits)), project(corner(bits | (1 << axis)))];
        const length = Math.hypot(to.x - from.x, to.y - from.y);
        painter.color(bits === 0 ? '--faint' : '--line');
        context.stroke(new Path2D(`M${from.x} ${from.y}L${to.x} ${to.y}`));
        if (bits > 0 || length < PICK_PIXELS) continue;
        painter.text(name, to.x + (7 * (to.x - from.x)) / length, to.y + (7 * (to.y - from.y)) / length, 'center');
      }
    }
    if (!Number.isFinite(fitted)) {
      const place = bounds.slice(0, points[0]?.at.length).map(({ min }) => formatValue(min));
      painter.text(`All at ${place.join(', ')}`, width / 2, height / 2 + 16, 'center');
    }
    const placed = points.map((point) => ({ ...point, ...project(point.at) }));
    const size = placed.length > 1000 ? 2 : placed.length > 100 ? 3 : 5;
    painter.color('--accent');
    context.globalAlpha = 0.7;
    for (const { x, y, at } of placed) if (!at.includes(null)) context.fillRect(x - size / 2, y - size / 2, size, size);
    context.globalAlpha = 1;
    for (const point of placed)
      if (point.at.includes(null)) painter.mark({ nan: Number(point.isNan) }, point.x, point.y);

    return (x, y) => {
      const distance = (point: { x: number; y: number }): number => Math.hypot(point.x - x, point.y - y);
      const [nearest] = placed
        .filter((point) => distance(point) < PICK_PIXELS)
        .sort((a, b) => distance(a) - distance(b));
      if (!nearest) return undefined;
      const coordinates = nearest.at.map((value) => (value === null ? 'not finite' : formatValue(value)));
      const text = `${describeIndices(channel, nearest.index)} ${coordinates.join(', ')}`;
      return { index: nearest.index, text, box: { x: nearest.x - 4, y: nearest.y - 4, width: 8, height: 8 } };
    };
  };
}
