/** A buffer's values as .npy, CSV or raw bytes, a block at a time. */
import type { DataType, Scalar } from '../../shared/data-type.ts';
import { UserError } from '../../shared/errors.ts';
import { cutAt, type Range } from '../../shared/ranges.ts';
import { formatScalar, READ_SCALAR, viewOf } from '../../shared/scalars.ts';
import type { Side } from '../analysis/buffer-diff.ts';
import { fieldsIn, type Field } from '../analysis/findings/fields.ts';
import { csvText } from './csv.ts';

const BLOCK_BYTES = 1024 * 1024;
/** As many as a spreadsheet has. */
const MOST_COLUMNS = 16_384;
const NPY_ALIGNMENT = 64;

/** An array's elements are the rows, and their scalars the columns. Padding is left out. */
export interface BufferTable {
  readonly side: Side;
  readonly rows: number;
  readonly stride: number;
  readonly columns: readonly Field[];
}

export function tableOf(side: Side, size: number, type: DataType): BufferTable {
  const [element, stride] = type.kind === 'array' ? [type.element, type.stride] : [type, size];
  const columns: Field[] = [];
  for (const field of fieldsIn(element, 0, { offset: 0, size: stride })) {
    if (field.offset + field.size <= stride) columns.push({ ...field, path: field.path.replace(/^\./, '') || 'value' });
    if (columns.length > MOST_COLUMNS)
      throw new UserError(`Its type has over ${MOST_COLUMNS} fields. Choose a scalar type with --as.`);
  }
  return { side, stride, columns, rows: stride > 0 ? Math.floor(size / stride) : 0 };
}

function* blocksOf({
  side,
  rows,
  stride,
}: BufferTable): Generator<{ first: number; count: number; bytes: Uint8Array }> {
  for (const { offset: first, size: count } of cutAt({ offset: 0, size: rows }, Math.ceil(BLOCK_BYTES / stride))) {
    yield { first, count, bytes: side.read({ offset: first * stride, size: count * stride }).bytes };
  }
}

export function* rawBytes(side: Side, range: Range): Generator<Uint8Array> {
  for (const part of cutAt(range, BLOCK_BYTES)) yield side.read(part).bytes;
}

export function* csvLines(table: BufferTable): Generator<string> {
  const { columns, stride } = table;
  yield csvText([['index', ...columns.map(({ path }) => path)]]);
  for (const { first, count, bytes } of blocksOf(table)) {
    const view = viewOf(bytes);
    const cells = (row: number): string[] =>
      columns.map(({ scalar, offset }) => formatScalar(READ_SCALAR[scalar](view, row * stride + offset), scalar));
    yield Array.from({ length: count }, (_, row) => `${first + row},${cells(row).join()}\n`).join('');
  }
}

/** Columns of one type make a plain array, and others a structured one. */
function npyHeader({ columns, rows }: BufferTable): Buffer {
  const code = (scalar: Scalar): string => `'<${scalar.charAt(0)}${Number(scalar.slice(1)) / 8}'`;
  const [first = 'u32', ...others] = new Set(columns.map(({ scalar }) => scalar));
  const isPlain = others.length === 0;
  const type = isPlain
    ? code(first)
    : `[${columns.map(({ path, scalar }) => `(${JSON.stringify(path)}, ${code(scalar)})`).join(', ')}]`;
  const shape = isPlain && columns.length !== 1 ? `(${rows}, ${columns.length})` : `(${rows},)`;
  const text = Buffer.from(`{'descr': ${type}, 'fortran_order': False, 'shape': ${shape}, }`);
  // Version 1 is the one that every reader takes; 3 allows long headers and UTF-8 names.
  const [version, start] = isPlain ? [1, 10] : [3, 12];
  const header = Buffer.alloc(NPY_ALIGNMENT * Math.ceil((start + text.length + 1) / NPY_ALIGNMENT), ' ');
  header.write(`\x93NUMPY${String.fromCharCode(version, 0)}`, 'latin1');
  header.writeUIntLE(header.length - start, 8, start - 8);
  text.copy(header, start);
  header.write('\n', header.length - 1);
  return header;
}

export function* npyBytes(table: BufferTable): Generator<Uint8Array> {
  const { columns, stride } = table;
  const picked = columns.flatMap(({ offset, size }) => Array.from({ length: size }, (_, i) => offset + i));
  const isWhole = picked.length === stride && picked.every((offset, i) => offset === i);
  yield npyHeader(table);
  for (const { count, bytes } of blocksOf(table)) {
    const packed = (_: number, i: number): number =>
      bytes[Math.floor(i / picked.length) * stride + (picked[i % picked.length] as number)] as number;
    yield isWhole ? bytes : new Uint8Array(count * picked.length).map(packed);
  }
}
