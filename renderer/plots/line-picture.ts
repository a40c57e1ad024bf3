import type { Channel, LineColumn, LinePlot } from '../../shared/plots.ts';
import type { Interval, Picture } from './painter.ts';
import { describeIndices, describeOddities, formatValue } from './plot-text.ts';

/** Values this many pixels apart get a dot each. */
const DOT_SPACING = 6;

function describe(channel: Channel, column: LineColumn): string {
  const { finite, start, count } = column;
  const values = finite ? [[...new Set([finite.min, finite.max])].map(formatValue).join(' to ')] : [];
  return `${describeIndices(channel, start, count)} ${[...values, ...describeOddities(column)].join(', ')}`;
}

export function linePicture({ columns }: LinePlot, channel: Channel, indices: Interval, values: Interval): Picture {
  return (painter) => {
    const { context, area } = painter;
    const yOf = painter.yAxis(values, !channel.scalar.startsWith('f'));
    const xOf = painter.xAxis({ min: channel.first + indices.min - 0.5, max: channel.first + indices.max + 0.5 }, true);
    // While a zoom loads, the columns are those of the range before it.
    const placed = columns
      .filter(({ start, count }) => start >= indices.min && start + count - 1 <= indices.max)
      .map((column) => {
        const x = xOf(channel.first + column.start - 0.5);
        const width = xOf(channel.first + column.start + column.count - 0.5) - x;
        return { column, middle: x + width / 2, box: { ...area, x, width } };
      });
    painter.hatch(placed.flatMap(({ column, box }) => (column.missing > 0 ? box : [])));

    painter.color('--accent');
    const line = new Path2D();
    let isJoined = false;
    for (const { column, middle, box } of placed) {
      const { finite, minAt, maxAt } = column;
      if (finite) {
        const [first, last] = minAt <= maxAt ? [finite.min, finite.max] : [finite.max, finite.min];
        if (isJoined) line.lineTo(middle, yOf(first));
        else line.moveTo(middle, yOf(first));
        line.lineTo(middle, yOf(last));
        const dot = box.width >= DOT_SPACING ? 4 : isJoined ? 0 : 2;
        context.fillRect(middle - dot / 2, yOf(first) - dot / 2, dot, dot);
      }
      isJoined = finite !== null;
    }
    context.stroke(line);
    const odd = placed.filter(({ column }) => column.firstNonFinite !== null);
    for (const { column, middle } of odd) painter.mark(column, middle, area.y / 2);

    return (x, y) => {
      const marked = y < area.y ? odd.find(({ middle }) => Math.abs(middle - x) <= 5) : undefined;
      const found = marked ?? placed.find(({ box }) => x >= box.x && x < box.x + box.width);
      if (!found) return undefined;
      const { column, box } = found;
      const { finite, minAt, maxAt, firstNonFinite, start } = column;
      const extreme = finite && (y < yOf((finite.min + finite.max) / 2) ? maxAt : minAt);
      return {
        box,
        text: describe(channel, column),
        index: (marked || extreme === null ? firstNonFinite : extreme) ?? start,
      };
    };
  };
}
