/** Draws the bytes around a fault as the host and as the kernel lay them out. */
import { SCALAR_SIZES, type DataType } from '../../../../shared/data-type.ts';
import type { LaidField, LayoutPicture } from '../../../../shared/findings.ts';
import { between, endOf, intersect, type Range } from '../../../../shared/ranges.ts';
import { ARRAY_SCALARS } from '../../../../shared/scalars.ts';
import { readBefore } from '../../../trace/sources.ts';
import { fieldsIn } from '../../buffers/fields.ts';
import type { CheckContext } from '../source.ts';
import type { Piece } from './host-data.ts';

const ROW_BYTES = 16;
const PICTURE_BYTES = 2 * ROW_BYTES;

/** From the row before the fault's, within `size` bytes. */
export function windowAround({ offset }: Range, size: number): Range {
  const start = Math.max(0, Math.floor(offset / ROW_BYTES) - 1) * ROW_BYTES;
  return between(Math.min(start, size), Math.min(size, start + PICTURE_BYTES));
}

/** With the padding between them, for a value that starts at `offset`. */
export function kernelFields(type: DataType, offset: number, window: Range, fault: Range): LaidField[] {
  const laid: LaidField[] = [];
  const add = (range: Range, name: string, scalar: LaidField['scalar']): void => {
    if (range.size > 0) laid.push({ ...range, name, scalar, faulty: intersect(range, fault) !== null });
  };
  let reached = Math.max(window.offset, offset);
  for (const { path, scalar, ...range } of fieldsIn(type, offset, window)) {
    add(between(reached, range.offset), 'padding', null);
    add(range, path.replace(/^\./, '') || scalar, scalar);
    reached = endOf(range);
  }
  const isOpenEnded =
    type.kind === 'array' ? type.count === null : type.kind === 'struct' && type.members.at(-1)?.type.size === 0;
  add(between(reached, isOpenEnded ? endOf(window) : Math.min(endOf(window), offset + type.size)), 'padding', null);
  return laid;
}

/** The elements of the arrays that were uploaded; words where those had no type. */
export function uploadedFields(pieces: readonly Piece[], window: Range, fault: Range): LaidField[] {
  return pieces.flatMap((piece) => {
    const part = intersect(piece, window);
    if (!part) return [];
    const { arrayType, offset: start } = piece.upload.operation;
    const scalar = ARRAY_SCALARS[arrayType ?? ''] ?? 'u32';
    const size = SCALAR_SIZES[scalar];
    return Array.from({ length: Math.floor(part.size / size) }, (_, i) => {
      const range = { offset: part.offset + i * size, size };
      const name = `[${Math.floor((range.offset + piece.shift - start) / size)}]`;
      return { ...range, name, scalar, faulty: intersect(range, fault) !== null };
    });
  });
}

/** Adds the buffer's bytes before the command at `position`, and moves everything by `shift`. */
export function withBytes(
  { catalog, run }: CheckContext,
  buffer: number,
  position: number,
  { range, host, kernel }: Omit<LayoutPicture, 'bytes'>,
  shift = 0,
): LayoutPicture {
  const moved = <Part extends Range>(part: Part): Part => ({ ...part, offset: part.offset + shift });
  const { bytes, missing } = readBefore(catalog.trace, run.id, buffer, moved(range), position);
  return {
    range: moved(range),
    bytes: missing.length > 0 ? null : [...bytes],
    host: { ...host, fields: host.fields.map(moved) },
    kernel: { ...kernel, fields: kernel.fields.map(moved) },
  };
}
