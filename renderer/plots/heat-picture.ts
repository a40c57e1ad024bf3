import { formatCount } from '../../shared/format.ts';
import type { Channel, HeatMap } from '../../shared/plots.ts';
import { colorAt, type ColorScale } from './color-scales.ts';
import { shareOf, type Box, type Interval, type Painter, type Picture } from './painter.ts';
import { describeIndices, describeOddities, formatAxisValue, formatValue } from './plot-text.ts';

const KEY_PIXELS = 66;

export interface HeatStyle {
  /** Values to a row. */
  readonly width: number;
  readonly values: Interval;
  readonly scale: ColorScale;
}

/** Square if the count is a square, and otherwise the power of two that comes nearest to that. */
export function defaultWidth(count: number): number {
  const side = Math.sqrt(count);
  return Number.isInteger(side) ? side : 2 ** Math.ceil(Math.log2(side));
}

function drawKey(painter: Painter, { x, y, width, height }: Box, { values, scale }: HeatStyle): void {
  const left = x + width + 6;
  for (let i = 0; i < height; i++) {
    painter.context.fillStyle = colorAt(scale, 1 - i / height);
    painter.context.fillRect(left, y + i, 7, 1);
  }
  const step = (values.max - values.min) / 100;
  painter.text(formatAxisValue(values.max, step, 8), left + 10, y + 5, 'left');
  painter.text(formatAxisValue(values.min, step, 8), left + 10, y + height - 5, 'left');
}

export function heatPicture(map: HeatMap, channel: Channel, style: HeatStyle): Picture {
  const { columns, rows, cellWidth, cellHeight, means, oddCells } = map;
  return (painter) => {
    const { context } = painter;
    const lastRow = formatCount(Math.ceil(channel.count / style.width) - 1);
    const left = Math.max(40, Math.ceil(context.measureText(lastRow).width) + 8);
    const area = { x: left, y: 6, width: painter.width - left - KEY_PIXELS, height: painter.height - 22 };
    const boxOf = (cell: number): Box => {
      const [column, row] = [cell % columns, Math.floor(cell / columns)];
      const xAt = (edge: number): number => area.x + Math.round((edge * area.width) / columns);
      const yAt = (edge: number): number => area.y + Math.round((edge * area.height) / rows);
      return { x: xAt(column), y: yAt(row), width: xAt(column + 1) - xAt(column), height: yAt(row + 1) - yAt(row) };
    };
    for (const [cell, mean] of means.entries()) {
      if (mean === null) continue;
      const { x, y, width, height } = boxOf(cell);
      context.fillStyle = colorAt(style.scale, shareOf(mean, style.values));
      context.fillRect(x, y, width, height);
    }
    painter.hatch(oddCells.flatMap(({ cell, missing }) => (missing > 0 ? boxOf(cell) : [])));
    for (const odd of oddCells) {
      const { x, y, width, height } = boxOf(odd.cell);
      if (odd.firstNonFinite !== null) painter.mark(odd, x + width / 2, y + height / 2);
    }
    const bottom = area.y + area.height;
    painter.text('0', area.x - 4, area.y + 5, 'right');
    painter.text(lastRow, area.x - 4, bottom - 5, 'right');
    painter.text('0', area.x, bottom + 9, 'left');
    painter.text(formatCount(style.width - 1), area.x + area.width, bottom + 9, 'right');
    drawKey(painter, area, style);

    return (x, y) => {
      const column = Math.floor(((x - area.x) * columns) / area.width);
      const row = Math.floor(((y - area.y) * rows) / area.height);
      const index = row * cellHeight * style.width + column * cellWidth;
      if (column < 0 || column >= columns || row < 0 || index >= channel.count) return undefined;
      const cell = row * columns + column;
      const [mean = null, odd] = [means[cell], oddCells.find((candidate) => candidate.cell === cell)];
      const isMerged = cellWidth * cellHeight > 1;
      const value = mean === null ? [] : [`${isMerged ? 'mean ' : ''}${formatValue(mean)}`];
      const place = `${isMerged ? `${cellWidth} × ${cellHeight} from ` : ''}${describeIndices(channel, index)}`;
      const text = `${place} ${[...value, ...(odd ? describeOddities(odd) : [])].join(', ')}`;
      return { index: odd?.firstNonFinite ?? index, text, box: boxOf(cell) };
    };
  };
}
