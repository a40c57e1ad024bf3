import type { HeatMap } from '../../../../shared/plots.ts';
import { Counter } from './counter.ts';
import { blocksOf, readValues, type Source } from './values.ts';

/** Lays the values out `width` to a row, and merges neighbours until at most `maxCells` lie along each side. */
export async function heatMap(source: Source, width: number, maxCells: number): Promise<HeatMap> {
  const { count } = source.channel;
  const height = Math.ceil(count / width);
  const [cellWidth, cellHeight] = [Math.ceil(width / maxCells), Math.ceil(height / maxCells)];
  const [columns, rows] = [Math.ceil(width / cellWidth), Math.ceil(height / cellHeight)];
  const cells = Array.from({ length: columns * rows }, () => new Counter());
  const all = new Counter();
  for await (const block of blocksOf([source.channel], { start: 0, count })) {
    const [values, end] = [readValues(source, block), block.start + block.count];
    all.add(values, block.start, block.start, end);
    for (let index = block.start; index < end;) {
      const [x, y] = [index % width, Math.floor(index / width)];
      const column = Math.floor(x / cellWidth);
      const next = Math.min(end, y * width + Math.min(width, (column + 1) * cellWidth));
      cells[Math.floor(y / cellHeight) * columns + column]?.add(values, block.start, index, next);
      index = next;
    }
  }
  return {
    tally: all.tally,
    columns,
    rows,
    cellWidth,
    cellHeight,
    means: cells.map(({ tally }) => tally.finite?.mean ?? null),
    oddCells: cells.flatMap(({ oddities }, cell) =>
      oddities.missing > 0 || oddities.firstNonFinite !== null ? [{ ...oddities, cell }] : [],
    ),
  };
}
