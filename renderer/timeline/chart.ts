import { CustomChart, type CustomSeriesOption } from 'echarts/charts';
import { GridComponent, type GridComponentOption } from 'echarts/components';
import { use, type ComposeOption } from 'echarts/core';
import { CanvasRenderer } from 'echarts/renderers';
import type { CustomSeriesRenderItemReturn } from 'echarts';
import { formatCount } from '../../shared/format.ts';
import type { TimelineItem } from '../../shared/model.ts';
import { AXIS_HEIGHT, type Mark, type Viewport } from './marks.ts';
import { formatTime, spanOf } from './time-range.ts';

export { init as createChart } from 'echarts/core';

use([CustomChart, GridComponent, CanvasRenderer]);

export interface ChartStyle {
  /** The value of a CSS variable, which a canvas cannot read by itself. */
  readonly resolve: (variable: string) => string;
  readonly colorOf: (kernel: string) => string;
}

const MIN_LABEL_WIDTH = 36;
const TICK_SPACING = 150;

const FILLS: Record<Exclude<TimelineItem['kind'], 'launch'>, string> = {
  call: '--event-call',
  upload: '--event-upload',
  wait: '--event-wait',
  error: '--error',
  submit: '--event-submit',
  refused: '--error',
  render: '--event-call',
  barrier: '--event-barrier',
};

const INKS: Partial<Record<TimelineItem['kind'], string>> = { wait: '--muted', launch: '--on-kernel' };

function fillOf({ kind, count, label }: TimelineItem, colorOf: ChartStyle['colorOf']): string {
  if (kind === 'error' || kind === 'refused') return FILLS[kind];
  if (count > 1) return '--event-merged';
  return kind === 'launch' ? colorOf(label) : FILLS[kind];
}

function draw({ item, x, y, width, height }: Mark, { resolve, colorOf }: ChartStyle): CustomSeriesRenderItemReturn {
  const fill = resolve(fillOf(item, colorOf));
  const middle = y + height / 2;
  const single = item.count === 1;

  if (item.kind === 'error' || item.kind === 'refused') {
    const pathData = `M${x - 4} ${middle - 4}l8 8m0 -8l-8 8`;
    return { type: 'path', shape: { pathData }, style: { fill: 'none', stroke: fill, lineWidth: 2 } };
  }
  if (single && item.kind === 'barrier') {
    // Dashed, because the program never asked for it.
    const shape = { x1: x, y1: y, x2: x, y2: y + height };
    return { type: 'line', shape, style: { stroke: fill, lineWidth: 1.5, lineDash: [3, 2] } };
  }
  if (single && item.kind === 'launch' && item.durationNs === 0) {
    // A ring has no width that could be read as a time.
    return {
      type: 'circle',
      shape: { cx: x, cy: middle, r: 3.5 },
      style: { fill: 'none', stroke: fill, lineWidth: 2 },
    };
  }

  // The gap keeps back-to-back launches of one kernel apart.
  const shape = { x, y, width: width > 4 ? width - 1 : width, height, r: width > 8 ? 2 : 0 };
  const opacity = single ? 1 : Math.min(1, 0.55 + Math.log10(item.count) / 6);
  const bar = { type: 'rect', shape, style: { fill, opacity } } as const;
  if (width < MIN_LABEL_WIDTH) return bar;

  const left = Math.max(0, x);
  const label = {
    type: 'text',
    style: {
      text: single ? item.label : `${formatCount(item.count)} merged`,
      x: left + 5,
      y: middle + 0.5,
      width: x + width - left - 9,
      overflow: 'truncate',
      ellipsis: '…',
      verticalAlign: 'middle',
      font: `11px ${resolve('--sans')}`,
      fill: resolve((single && INKS[item.kind]) || '--surface'),
    },
  } as const;
  return { type: 'group', children: [bar, label] };
}

export function chartOption(
  marks: readonly Mark[],
  { range, width }: Viewport,
  style: ChartStyle,
): ComposeOption<CustomSeriesOption | GridComponentOption> {
  const ticks = Math.max(2, Math.round(width / TICK_SPACING));
  return {
    animation: false,
    grid: { left: 0, right: 0, top: AXIS_HEIGHT, bottom: 0, outerBoundsMode: 'none' },
    xAxis: {
      type: 'value',
      position: 'top',
      min: range.fromNs,
      max: range.toNs,
      splitNumber: ticks,
      axisLine: { show: false },
      axisTick: { show: false },
      splitLine: { showMinLine: false, showMaxLine: false, lineStyle: { color: style.resolve('--line-soft') } },
      axisLabel: {
        showMinLabel: false,
        showMaxLabel: false,
        margin: 5,
        color: style.resolve('--muted'),
        fontFamily: style.resolve('--sans'),
        fontSize: 11,
        formatter(ns: number): string {
          const text = formatTime(ns, spanOf(range) / ticks / 10, range);
          const x = ((ns - range.fromNs) / spanOf(range)) * width;
          // A label cut by the edge would read as another number.
          return ns < 0 || Math.min(x, width - x) < text.length * 3.5 ? '' : text;
        },
      },
    },
    yAxis: { type: 'value', show: false, min: 0, max: 1 },
    series: {
      type: 'custom',
      silent: true,
      progressive: 0,
      data: marks.map(({ item }) => [item.startNs, 0]),
      renderItem: ({ dataIndex }) => marks[dataIndex] && draw(marks[dataIndex], style),
    },
  };
}
