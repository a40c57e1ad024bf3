/** Pictures of a buffer, of a texture, and of what feeds a launch. */
import { UserError } from '../../../shared/errors.ts';
import type { Series } from '../../../shared/plots.ts';
import type { BufferDiff } from '../../analysis/buffers/buffer-diff.ts';
import { dependencyGraph } from '../../analysis/feeders.ts';
import { channelsOf } from '../../analysis/buffers/plots/channels.ts';
import { heatMap } from '../../analysis/buffers/plots/heat-map.ts';
import { histograms } from '../../analysis/buffers/plots/histogram.ts';
import { linePlot } from '../../analysis/buffers/plots/line.ts';
import { pointCloud } from '../../analysis/buffers/plots/point-cloud.ts';
import type { Source } from '../../analysis/buffers/plots/values.ts';
import type { HandlerKit, Handlers } from '../handlers.ts';
import { textureHandlers, type TextureMethod } from './texture-handlers.ts';

type PlotMethod =
  | 'listChannels'
  | 'getLinePlots'
  | 'getHistograms'
  | 'getHeatMaps'
  | 'getPointClouds'
  | 'getDependencyGraph'
  | 'cancelQuery'
  | TextureMethod;

function sourceOf(diff: BufferDiff, name: string, series: Series): Source {
  const channel = channelsOf(diff.rows).find((candidate) => candidate.name === name);
  if (!channel) throw new UserError(`This view of the buffer has no field "${name}".`);
  return { diff, channel, series };
}

export function plotHandlers(kit: HandlerKit): Handlers<PlotMethod> {
  return {
    ...textureHandlers(kit),
    cancelQuery: ({ ticket }) => {
      kit.tickets.cancel(ticket);
      return null;
    },
    listChannels: kit.diffQuery(({ rows }) => channelsOf(rows)),
    getLinePlots: kit.diffQuery((diff, { channel, series, start, count, columns }) =>
      Promise.all(series.map((one) => linePlot(sourceOf(diff, channel, one), { start, count }, columns))),
    ),
    getHistograms: kit.diffQuery((diff, { channel, series, bins }) =>
      histograms(
        series.map((one) => sourceOf(diff, channel, one)),
        bins,
      ),
    ),
    getHeatMaps: kit.diffQuery((diff, { channel, series, width, cells }) =>
      Promise.all(series.map((one) => heatMap(sourceOf(diff, channel, one), width, cells))),
    ),
    getPointClouds: kit.diffQuery((diff, { axes, series, points }) => {
      const sources = series.map((one) => axes.map((axis) => sourceOf(diff, axis, one)));
      return Promise.all(sources.map((ofAxes) => pointCloud(ofAxes, points)));
    }),
    getDependencyGraph: kit.query((catalog, request) => dependencyGraph(catalog, request)),
  };
}
