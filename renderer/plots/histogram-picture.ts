import { plural } from '../../shared/format.ts';
import type { Histogram } from '../../shared/plots.ts';
import { enclosing, type Picture } from './painter.ts';
import { formatValue } from './plot-text.ts';

/** One stray value among millions must still be seen. */
const MIN_BAR_PIXELS = 2;
const LONE_BAR_PIXELS = 12;

export function histogramPicture(
  { from, binWidth, bins, tally }: Histogram,
  isWhole: boolean,
  tallest: number,
): Picture {
  return (painter) => {
    const { context, area } = painter;
    if (!tally.finite) return painter.nothing('No finite values');
    // An integer stands in the middle of its bar.
    const start = isWhole ? from - 0.5 : from;
    const yOf = painter.yAxis({ min: 0, max: tallest }, true);
    const xOf = painter.xAxis(enclosing([{ min: start, max: start + binWidth * bins.length }]), isWhole);
    const width = binWidth > 0 ? area.width / bins.length : LONE_BAR_PIXELS;
    const left = binWidth > 0 ? area.x : xOf(from) - width / 2;
    painter.color('--accent');
    for (const [i, { count }] of bins.entries()) {
      const height = Math.max(MIN_BAR_PIXELS, yOf(0) - yOf(count));
      if (count > 0) context.fillRect(left + i * width, yOf(0) - height, Math.max(1, width - 1), height);
    }

    return (x) => {
      const i = Math.floor((x - left) / width);
      const bin = bins[i];
      if (!bin) return undefined;
      const ends = new Set([from + i * binWidth, from + (i + 1) * binWidth - Number(isWhole)]);
      const text = `${[...ends].map(formatValue).join(' to ')}: ${plural(bin.count, 'value')}`;
      return { index: bin.first, text, box: { ...area, x: left + i * width, width } };
    };
  };
}
