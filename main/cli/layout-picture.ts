/** A layout picture as text: four columns for each byte. */
import type { LaidField, LayoutPicture } from '../../shared/findings.ts';
import { cutAt, endOf, intersect, type Range } from '../../shared/ranges.ts';
import { formatByte } from '../../shared/scalars.ts';

const ROW_BYTES = 16;
const BYTE_COLUMNS = 4;

/** Fields that overlap go on lines of their own. */
function lanesOf(fields: readonly LaidField[]): LaidField[][] {
  const lanes: LaidField[][] = [];
  for (const field of fields) {
    const free = lanes.find((lane) => lane.every((other) => !intersect(other, field)));
    if (free) free.push(field);
    else lanes.push([field]);
  }
  return lanes;
}

function drawLane(lane: readonly LaidField[], row: Range): string {
  let text = '';
  for (const field of lane) {
    const part = intersect(field, row);
    if (!part) continue;
    const room = part.size * BYTE_COLUMNS - 1;
    const typed = `${field.name}: ${field.scalar}`;
    const plain = field.name.length <= room ? field.name : `${field.name.slice(0, room - 1)}…`;
    const name = field.scalar && typed.length < room ? typed : plain;
    const start = field.offset < row.offset ? ' ' : '|';
    text = text.padEnd((part.offset - row.offset) * BYTE_COLUMNS) + start + name.padEnd(room, field.faulty ? '!' : ' ');
  }
  return text;
}

export function drawPicture({ range, bytes, host, kernel }: LayoutPicture): string[] {
  const width = Math.max(host.title.length, kernel.title.length, `Bytes ${endOf(range)} to ${endOf(range)}`.length) + 1;
  const line = (title: string, cells: string): string => (title.padEnd(width) + cells).trimEnd();
  return [...cutAt({ offset: 0, size: range.size }, ROW_BYTES)].flatMap((part) => {
    const row = { offset: range.offset + part.offset, size: part.size };
    const values = bytes?.slice(part.offset, endOf(part)).map((byte) => ` ${formatByte(byte)}`.padEnd(BYTE_COLUMNS));
    return [
      line(`Bytes ${row.offset} to ${endOf(row) - 1}`, values?.join('') ?? ' not recorded'),
      ...[host, kernel].flatMap(({ title, fields }) =>
        lanesOf(fields).map((lane, i) => line(i === 0 ? title : '', drawLane(lane, row))),
      ),
    ];
  });
}
