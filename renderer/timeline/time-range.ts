import { clamp } from '../widgets/clamp.ts';

export interface TimeRange {
  readonly fromNs: number;
  readonly toNs: number;
}

const MIN_SPAN_NS = 100;

export function spanOf({ fromNs, toNs }: TimeRange): number {
  return toNs - fromNs;
}

/** Adds `share` of the span on each side. */
export function padded(range: TimeRange, share: number): TimeRange {
  const margin = Math.max(spanOf(range) * share, MIN_SPAN_NS / 2);
  return { fromNs: range.fromNs - margin, toNs: range.toNs + margin };
}

export function panned({ fromNs, toNs }: TimeRange, byNs: number): TimeRange {
  return { fromNs: fromNs + byNs, toNs: toNs + byNs };
}

/** Scales the span, keeping in place the time that lies `anchor` (0 to 1) of the way across. */
export function zoomed(range: TimeRange, factor: number, anchor = 0.5): TimeRange {
  const span = Math.max(MIN_SPAN_NS, spanOf(range) * factor);
  const fromNs = range.fromNs + (spanOf(range) - span) * anchor;
  return { fromNs, toNs: fromNs + span };
}

export function centered(range: TimeRange, onNs: number): TimeRange {
  return panned(range, onNs - (range.fromNs + range.toNs) / 2);
}

export function confined(range: TimeRange, bounds: TimeRange): TimeRange {
  const span = Math.min(spanOf(range), spanOf(bounds));
  const fromNs = clamp(range.fromNs, bounds.fromNs, bounds.toNs - span);
  return { fromNs, toNs: fromNs + span };
}

export function overlaps(a: TimeRange, b: TimeRange): boolean {
  return a.fromNs <= b.toNs && b.fromNs <= a.toNs;
}

export function rangeOf({ startNs, durationNs }: { startNs: number; durationNs: number | null }): TimeRange {
  return { fromNs: startNs, toNs: startNs + (durationNs ?? 0) };
}

/** A time on the run's clock, with the digits needed to tell apart times that differ by `resolutionNs`. */
export function formatTime(ns: number, resolutionNs: number, range: TimeRange): string {
  const [unitNs, unit] = range.toNs >= 1e9 ? [1e9, 's'] : range.toNs >= 1e6 ? [1e6, 'ms'] : [1e3, 'µs'];
  const decimals = clamp(Math.ceil(Math.log10(unitNs / resolutionNs)), 0, 9);
  return `${Number((ns / unitNs).toFixed(decimals))} ${unit}`;
}
