import type { Diff } from '../../shared/api.ts';
import type { Channel, Series } from '../../shared/plots.ts';

export const PLOT_KINDS = {
  line: 'Line plot',
  histogram: 'Histogram',
  heat: 'Heat map',
  cloud: 'Point cloud',
} as const;
export type PlotKind = keyof typeof PLOT_KINDS;

/** What every kind of plot is given. */
export interface PlotProps {
  request: Diff & { series: Series[] };
  channel: Channel;
  titles: Readonly<Record<Series, string>>;
  /** Goes to one of the channel's values in the table. */
  onpick: (index: number) => void;
}
