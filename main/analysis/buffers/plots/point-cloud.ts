import type { PointCloud } from '../../../../shared/plots.ts';
import { Counter } from './counter.ts';
import { blocksOf, readValues, type Source, type Values } from './values.ts';

/** One value for each point, which is as odd as its oddest coordinate. */
function magnitudes(axes: readonly Values[], count: number): Values {
  const all = { numbers: new Float64Array(count), isMissing: new Uint8Array(count) };
  for (const { numbers, isMissing } of axes) {
    for (let i = 0; i < count; i++) {
      all.numbers[i] = Math.max(all.numbers[i] ?? 0, Math.abs(numbers[i] ?? 0));
      if (isMissing[i] === 1) all.isMissing[i] = 1;
    }
  }
  return all;
}

/** One source for each axis. */
export async function pointCloud(sources: readonly Source[], maxPoints: number): Promise<PointCloud> {
  const channels = sources.map(({ channel }) => channel);
  const total = Math.min(...channels.map(({ count }) => count));
  const step = Math.ceil(total / maxPoints);
  const counter = new Counter();
  const points: PointCloud['points'][number][] = [];
  for await (const block of blocksOf(channels, { start: 0, count: total })) {
    const axes = sources.map((source) => readValues(source, block));
    const [all, end] = [magnitudes(axes, block.count), block.start + block.count];
    counter.add(all, block.start, block.start, end);
    for (let index = Math.ceil(block.start / step) * step; index < end; index += step) {
      if (all.isMissing[index - block.start] === 1) continue;
      const at = axes.map(({ numbers }) => numbers[index - block.start] ?? NaN);
      points.push({
        index,
        at: at.map((value) => (Number.isFinite(value) ? value : null)),
        isNan: at.some(Number.isNaN),
      });
    }
  }
  return { tally: counter.oddities, total, step, points };
}
