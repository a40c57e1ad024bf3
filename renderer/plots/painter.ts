/** The axes and marks that all plots share. */
import type { Oddities } from '../../shared/plots.ts';
import { formatAxisValue } from './plot-text.ts';

export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface Interval {
  readonly min: number;
  readonly max: number;
}

/** What lies under the pointer. */
export interface Hit {
  /** Of the value that a click goes to. */
  readonly index: number | null;
  readonly text: string;
  readonly box: Box;
}

/** Draws a plot, and gives the way to find what is at a point of it. */
export type Picture = (painter: Painter) => (x: number, y: number) => Hit | undefined;

/** Marks any closer would merge into a blot. */
const MARK_SPACING = 9;

export const MARGIN = { left: 54, right: 10, top: 16, bottom: 18 } as const;

/** The least interval that holds them all, widened if that is one point. */
export function enclosing(intervals: readonly (Interval | null)[]): Interval {
  const present = intervals.filter((interval) => interval !== null);
  if (present.length === 0) return { min: 0, max: 1 };
  const [min, max] = [Math.min(...present.map(({ min }) => min)), Math.max(...present.map(({ max }) => max))];
  const margin = min === max ? Math.abs(min) / 2 || 1 : 0;
  return { min: min - margin, max: max + margin };
}

export function shareOf(value: number, { min, max }: Interval): number {
  return (value - min) / (max - min);
}

function ticksOf({ min, max }: Interval, most: number, isWhole: boolean): { values: number[]; step: number } {
  const least = Math.max((max - min) / Math.max(2, most), isWhole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(min / step);
  const length = Number.isFinite(first) ? Math.floor(max / step) - first + 1 : 0;
  return { values: Array.from({ length }, (_, i) => (first + i) * step), step };
}

export class Painter {
  /** Inside the axes. */
  readonly area: Box;
  private readonly marked = new Set<string>();
  private readonly style = getComputedStyle(document.documentElement);

  constructor(
    readonly context: CanvasRenderingContext2D,
    readonly width: number,
    readonly height: number,
  ) {
    const { left, right, top, bottom } = MARGIN;
    this.area = { x: left, y: top, width: width - left - right, height: height - top - bottom };
    context.font = `10.5px ${this.style.getPropertyValue('--sans')}`;
    context.lineJoin = 'round';
    context.textBaseline = 'middle';
  }

  /** Takes a variable of the theme, which a canvas cannot read by itself. */
  color(variable: string): void {
    this.context.fillStyle = this.context.strokeStyle = this.style.getPropertyValue(variable);
  }

  /** Moved sideways, if need be, to stay on the canvas. */
  text(text: string, x: number, y: number, align: 'left' | 'center' | 'right'): void {
    const { width } = this.context.measureText(text);
    const left = x - width * { left: 0, center: 0.5, right: 1 }[align];
    this.color('--muted');
    this.context.fillText(text, Math.max(1, Math.min(left, this.width - width - 1)), y);
  }

  /** Stands for a picture with nothing to draw. */
  nothing(reason: string): ReturnType<Picture> {
    this.text(reason, this.width / 2, this.height / 2, 'center');
    return () => undefined;
  }

  /** Each axis gives where it puts a value. */
  xAxis(interval: Interval, isWhole: boolean): (value: number) => number {
    const { x, y, width, height } = this.area;
    const place = (value: number): number => x + width * shareOf(value, interval);
    this.color('--faint');
    this.context.fillRect(x, y + height, width, 1);
    const { values, step } = ticksOf(interval, width / 70, isWhole);
    for (const value of values) {
      this.text(formatAxisValue(value, step, 11), place(value), y + height + 11, 'center');
      this.context.fillRect(Math.round(place(value)), y + height, 1, 4);
    }
    return place;
  }

  yAxis(interval: Interval, isWhole: boolean): (value: number) => number {
    const { x, y, width, height } = this.area;
    const place = (value: number): number => y + height * (1 - shareOf(value, interval));
    const { values, step } = ticksOf(interval, height / 24, isWhole);
    for (const value of values) {
      this.color('--line-soft');
      this.context.fillRect(x, Math.round(place(value)), width, 1);
      this.text(formatAxisValue(value, step, 8), x - 5, place(value), 'right');
    }
    return place;
  }

  /** A cross for NaN and a triangle for an infinity, with a rim that shows on any background. */
  mark({ nan }: Pick<Oddities, 'nan'>, x: number, y: number): void {
    const spot = [nan > 0, Math.round(x / MARK_SPACING), Math.round(y / MARK_SPACING)].join();
    if (this.marked.has(spot)) return;
    this.marked.add(spot);
    const path = new Path2D(nan > 0 ? `M${x - 3} ${y - 3}l6 6m0 -6l-6 6` : `M${x} ${y - 3}l3.5 6h-7z`);
    this.color('--surface');
    this.context.lineWidth = 4.5;
    this.context.stroke(path);
    this.color('--error');
    this.context.lineWidth = 1.6;
    this.context.stroke(path);
    this.context.lineWidth = 1;
  }

  /** Where contents are missing. The stripes of neighbouring boxes join. */
  hatch(boxes: readonly Box[]): void {
    const { context, width, height } = this;
    context.save();
    context.beginPath();
    for (const box of boxes) context.rect(box.x, box.y, box.width, box.height);
    context.clip();
    context.beginPath();
    for (let x = 0; x < width + height; x += 7) {
      context.moveTo(x, 0);
      context.lineTo(x - height, height);
    }
    this.color('--faint');
    context.stroke();
    context.restore();
  }
}
