/** A buffer's values as .npy, CSV or raw bytes, a block at a time. */
import { cutAt, type Range } from '../../shared/ranges.ts';
import { formatScalar, READ_SCALAR, viewOf } from '../../shared/scalars.ts';
import { coordinatesIn } from '../../shared/shape.ts';
import type { Side } from '../analysis/buffers/buffer-diff.ts';
import type { Field } from '../analysis/buffers/fields.ts';
import type { BufferTable } from './buffer-table.ts';
import { csvText } from './csv.ts';
import { npyHeader } from './npy-header.ts';

const BLOCK_BYTES = 1024 * 1024;

export function* rawBytes(side: Side, range: Range): Generator<Uint8Array> {
  for (const part of cutAt(range, BLOCK_BYTES)) yield side.read(part).bytes;
}

/** Each block's rows, as the bytes of their columns end to end. */
function* packedBlocks({
  side,
  rows,
  parts,
}: BufferTable): Generator<{ first: number; count: number; bytes: Uint8Array }> {
  const picks = parts.map(({ fields }) =>
    fields.flatMap(({ offset, size }) => Array.from({ length: size }, (_, i) => offset + i)),
  );
  const width = picks.flat().length;
  const perBlock = Math.ceil(BLOCK_BYTES / Math.max(1, width, ...parts.map(({ stride }) => stride)));
  for (const { offset: first, size: count } of cutAt({ offset: 0, size: rows }, perBlock)) {
    const bytes = new Uint8Array(count * width);
    let column = 0;
    for (const [index, { offset, stride, extent }] of parts.entries()) {
      const picked = picks[index] as number[];
      const read = side.read({ offset: offset + first * stride, size: (count - 1) * stride + extent }).bytes;
      if (width === stride && picked.length === width && picked.every((byte, i) => byte === i)) bytes.set(read);
      else {
        for (let row = 0; row < count; row++)
          picked.forEach((byte, i) => (bytes[row * width + column + i] = read[row * stride + byte] as number));
      }
      column += picked.length;
    }
    yield { first, count, bytes };
  }
}

export function* csvLines(table: BufferTable): Generator<string> {
  const columns = table.parts.flatMap(({ fields }) => fields);
  const { shape } = table;
  const indices = shape.length > 1 ? shape.map((_, axis) => `index ${axis}`) : ['index'];
  const indexOf = (row: number): number | string => (shape.length > 1 ? coordinatesIn(shape, row).join() : row);
  yield csvText([[...indices, ...columns.map(({ path }) => path)]]);
  for (const { first, count, bytes } of packedBlocks(table)) {
    const view = viewOf(bytes);
    let offset = 0;
    const nextCell = ({ scalar, size }: Field): string => {
      offset += size;
      return formatScalar(READ_SCALAR[scalar](view, offset - size), scalar);
    };
    yield Array.from({ length: count }, (_, row) => `${indexOf(first + row)},${columns.map(nextCell).join()}\n`).join(
      '',
    );
  }
}

export function npyWarning(table: BufferTable): string | undefined {
  return npyHeader(table).warning;
}

export function* npyBytes(table: BufferTable): Generator<Uint8Array> {
  yield npyHeader(table).bytes;
  for (const { bytes } of packedBlocks(table)) yield bytes;
}
