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

const MIN_LABEL_WIDTH = 44;
const TICK_SPACING = 150;

const FILLS: Record<Exclude<TimelineItem['kind'], 'launch'>, string> = {
  frame: '--event-call',
  call: '--event-call',
  upload: '--event-upload',
  wait: '--event-wait',
  error: '--error',
  submit: '--event-submit',
  refused: '--error',
  render: '--event-call',
  barrier: '--event-barrier',
  signal: '--event-submit',
  hazard: '--error',
};

function labelOf({ kind, count, label }: TimelineItem): { text: string; color: string } {
  if (kind === 'wait') return { text: label || 'wait', color: '--muted' };
  if (count > 1) return { text: `${formatCount(count)} merged`, color: '--surface' };
  return { text: label, color: kind === 'launch' ? '--on-kernel' : '--surface' };
}

const PENS = {
  fill: (color: string) => ({ fill: color }),
  tint: (color: string) => ({ fill: color, opacity: 0.6 }),
  line: (color: string) => ({ fill: 'none', stroke: color, lineWidth: 2 }),
  dashes: (color: string) => ({ fill: 'none', stroke: color, lineWidth: 1.5, lineDash: [3, 2] }),
};

function fillOf({ kind, count, label }: TimelineItem, colorOf: ChartStyle['colorOf']): string {
  // A bucket has the kind of its most notable event, and a wait is what makes a bucket long.
  if (kind === 'error' || kind === 'refused' || kind === 'wait') return FILLS[kind];
  if (count > 1) return '--event-merged';
  return kind === 'launch' ? colorOf(label) : FILLS[kind];
}

/** A mark's outline as SVG path data, and how it is painted. */
function shapeOf({ item, x, y, width, height }: Mark): { path: string; pen: keyof typeof PENS } {
  const middle = y + height / 2;
  if (item.kind === 'error' || item.kind === 'refused') {
    return { path: `M${x - 4} ${middle - 4}l8 8m0 -8l-8 8`, pen: 'line' };
  }
  if (item.kind === 'hazard') return { path: `M${x} ${middle - 6}l6.5 12h-13z`, pen: 'fill' };
  if (item.count === 1 && item.kind === 'signal') return { path: `M${x} ${middle - 4}l4 4l-4 4l-4 -4z`, pen: 'line' };
  if (item.count === 1 && item.kind === 'barrier') return { path: `M${x} ${y}v${height}`, pen: 'dashes' };
  if (item.count === 1 && item.kind === 'launch' && item.durationNs === 0) {
    // A ring has no width that could be read as a time.
    return { path: `M${x - 3.5} ${middle}a3.5 3.5 0 0 0 7 0a3.5 3.5 0 0 0 -7 0`, pen: 'line' };
  }
  // The gap keeps back-to-back launches of one kernel apart.
  const drawn = width > 4 ? width - 1 : width;
  // Launches too thin for a gap run together, and at full strength would pass for one long launch.
  const pen = item.kind === 'launch' && item.count === 1 && drawn === width ? 'tint' : 'fill';
  return { path: `M${x} ${y}h${drawn}v${height}h${-drawn}z`, pen };
}

/** One element for all marks that look alike, since ECharts spends more on an element than on its drawing. */
function drawShapes(marks: readonly Mark[], { resolve, colorOf }: ChartStyle): CustomSeriesRenderItemReturn[] {
  const batches = new Map<string, { paths: string[]; style: object }>();
  for (const mark of marks) {
    const { path, pen } = shapeOf(mark);
    const color = fillOf(mark.item, colorOf);
    const batch = batches.get(pen + color) ?? { paths: [], style: PENS[pen](resolve(color)) };
    batch.paths.push(path);
    batches.set(pen + color, batch);
  }
  return [...batches.values()].map(({ paths, style }) => ({
    type: 'path',
    shape: { pathData: paths.join('') },
    style,
  }));
}

function drawLabel({ item, x, y, width, height }: Mark, { resolve }: ChartStyle): CustomSeriesRenderItemReturn {
  const { text, color } = labelOf(item);
  const left = Math.max(0, x);
  return {
    type: 'text',
    style: {
      text: text.replaceAll('\n', ' '),
      x: left + 5,
      y: y + height / 2 + 0.5,
      width: x + width - left - 9,
      overflow: 'truncate',
      ellipsis: '…',
      verticalAlign: 'middle',
      font: `11px ${resolve('--sans')}`,
      fill: resolve(color),
    },
  };
}

export function chartOption(
  marks: readonly Mark[],
  { range, width }: Viewport,
  style: ChartStyle,
): ComposeOption<CustomSeriesOption | GridComponentOption> {
  const ticks = Math.max(2, Math.round(width / TICK_SPACING));
  const labelled = marks.filter((mark) => mark.width >= MIN_LABEL_WIDTH && shapeOf(mark).pen === 'fill');
  const elements = [...drawShapes(marks, style), ...labelled.map((mark) => drawLabel(mark, style))];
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
      data: elements.map(() => [range.fromNs, 0]),
      renderItem: ({ dataIndex }) => elements[dataIndex],
    },
  };
}
