import type { LinePlot, Span } from '../../../../shared/plots.ts';
import { Counter } from './counter.ts';
import { blocksOf, readValues, type Source } from './values.ts';

/** Each column keeps its extremes, so one spike among millions of values is still drawn. */
export async function linePlot(source: Source, asked: Span, maxColumns: number): Promise<LinePlot> {
  const count = Math.max(0, Math.min(asked.count, source.channel.count - asked.start));
  const length = Math.min(maxColumns, count);
  const edge = (column: number): number => asked.start + Math.floor((column * count) / length);
  const columns = Array.from({ length }, (_, i) => ({ start: edge(i), end: edge(i + 1), counter: new Counter() }));
  const all = new Counter();
  for await (const block of blocksOf([source.channel], { start: asked.start, count })) {
    const [values, blockEnd] = [readValues(source, block), block.start + block.count];
    all.add(values, block.start, block.start, blockEnd);
    for (const { start, end, counter } of columns)
      counter.add(values, block.start, Math.max(start, block.start), Math.min(end, blockEnd));
  }
  return {
    tally: all.tally,
    columns: columns.map(({ start, end, counter: { tally, minAt, maxAt } }) => ({
      ...tally,
      start,
      count: end - start,
      minAt,
      maxAt,
    })),
  };
}
