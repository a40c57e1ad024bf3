/** An upload that has as many elements as a padded array, and no padding. */
import { packedSize, type ArrayType, type DataType } from '../../../../shared/data-type.ts';
import { plural } from '../../../../shared/format.ts';
import { endOf } from '../../../../shared/ranges.ts';
import type { BoundSlot, Mismatch } from './bound-slot.ts';
import { describeFill, type FilledGap } from './padding.ts';

/** The array that a type is or ends with, whether or not it has a count. */
function lastArray(
  type: DataType,
  offset = 0,
  path = '',
): { array: ArrayType; offset: number; path: string } | undefined {
  if (type.kind === 'array') return type.isMatrix ? undefined : { array: type, offset, path };
  const last = type.kind === 'struct' ? type.members.at(-1) : undefined;
  return last && lastArray(last.type, offset + last.offset, `${path}.${last.name}`);
}

export function tightUploadMismatch(slot: BoundSlot, filled: readonly FilledGap[]): Mismatch | undefined {
  const { array, offset = 0, path } = lastArray(slot.type) ?? {};
  if (!array) return undefined;
  const [count, stride] = [array.count ?? Math.floor((slot.size - offset) / array.stride), packedSize(array.element)];
  // Without stray values in the padding, it may as well be an update of the first elements.
  const stray = filled.find(({ bytes, sample }) => {
    const piece = slot.data.piecesIn(bytes)[0];
    const { operation } = sample.upload;
    const isFiller = filled.some((other) => other.isFiller && other.bytes === bytes);
    return (
      piece &&
      !isFiller &&
      operation.offset - piece.shift <= offset &&
      endOf(operation) - piece.shift === offset + count * stride
    );
  });
  if (!stray || count < 2 || stride >= array.stride) return undefined;
  const name = slot.variable.name + path;
  return {
    severity: 'warning',
    message:
      `An upload to ${slot.buffer} ends where ${plural(count, 'element')} of ${stride} bytes would, but the ${count} of ${name} are ` +
      `${array.stride} bytes apart: the kernel takes ${name}[1] from byte ${offset + array.stride}, and skips ${describeFill(stray)} at byte ` +
      `${stray.bytes.offset} as padding. Give each element ${array.stride} bytes on the host.`,
    bytes: { offset: offset + array.stride, size: array.element.size },
    spans: slot.accesses.filter(({ kind }) => kind === 'load').map(({ span }) => span),
    upload: stray.sample.upload,
  };
}
