import type { Histogram, Tally } from '../../../../shared/plots.ts';
import { Counter } from './counter.ts';
import { blocksOf, readValues, type Source } from './values.ts';

interface Binning {
  readonly from: number;
  readonly binWidth: number;
  readonly length: number;
}

async function tallyOf(source: Source): Promise<Tally> {
  const counter = new Counter();
  for await (const block of blocksOf([source.channel], { start: 0, count: source.channel.count }))
    counter.add(readValues(source, block), block.start, block.start, block.start + block.count);
  return counter.tally;
}

/** Bins of integers have a whole width, or some would hold more distinct values than their neighbours. */
function binningOf(tallies: readonly Tally[], isWhole: boolean, maxBins: number): Binning {
  const ends = tallies.flatMap(({ finite }) => (finite ? [finite.min, finite.max] : []));
  if (ends.length === 0) return { from: 0, binWidth: 0, length: 0 };
  const [from, to] = [Math.min(...ends), Math.max(...ends)];
  if (!isWhole) return { from, binWidth: to / maxBins - from / maxBins, length: from === to ? 1 : maxBins };
  const binWidth = Math.ceil((to - from + 1) / maxBins);
  return { from, binWidth, length: Math.ceil((to - from + 1) / binWidth) };
}

async function fillBins(source: Source, { from, binWidth, length }: Binning): Promise<Histogram['bins']> {
  const bins = Array.from({ length }, (): { count: number; first: number | null } => ({ count: 0, first: null }));
  for await (const block of blocksOf([source.channel], { start: 0, count: source.channel.count })) {
    const { numbers, isMissing } = readValues(source, block);
    for (let i = 0; i < block.count; i++) {
      const value = numbers[i] ?? NaN;
      if (isMissing[i] === 1 || !Number.isFinite(value)) continue;
      const bin = bins[binWidth > 0 ? Math.min(length - 1, Math.floor((value - from) / binWidth)) : 0];
      if (!bin) continue;
      bin.count++;
      bin.first ??= block.start + i;
    }
  }
  return bins;
}

export async function histograms(sources: readonly Source[], maxBins: number): Promise<Histogram[]> {
  const tallied = await Promise.all(sources.map(async (source) => ({ source, tally: await tallyOf(source) })));
  const isWhole = sources.every(({ channel }) => !channel.scalar.startsWith('f'));
  const binning = binningOf(
    tallied.map(({ tally }) => tally),
    isWhole,
    maxBins,
  );
  const { from, binWidth } = binning;
  return Promise.all(
    tallied.map(async ({ source, tally }) => ({ tally, from, binWidth, bins: await fillBins(source, binning) })),
  );
}
