/** The scalars that a type lays over some bytes, by name. */
import type { DataType, Scalar } from '../../../shared/data-type.ts';
import { endOf, intersect, type Range } from '../../../shared/ranges.ts';
import { formatScalar, READ_SCALAR, viewOf } from '../../../shared/scalars.ts';

export interface Field extends Range {
  /** What follows the variable's name, such as `[3].position.x`. */
  readonly path: string;
  readonly scalar: Scalar;
}

/** Those with a byte in `range`, for a value of `type` that starts at `offset`. */
export function* fieldsIn(type: DataType, offset: number, range: Range, path = ''): Generator<Field> {
  if (type.kind === 'scalar') {
    const field = { offset, size: type.size, path, scalar: type.scalar };
    if (intersect(field, range)) yield field;
  } else if (type.kind === 'struct') {
    if (offset >= endOf(range)) return;
    for (const member of type.members) {
      yield* fieldsIn(member.type, offset + member.offset, range, `${path}.${member.name}`);
    }
  } else {
    const stride = type.kind === 'array' ? type.stride : type.element.size;
    const last = Math.min(type.count ?? Infinity, Math.ceil((endOf(range) - offset) / stride));
    for (let i = Math.max(0, Math.floor((range.offset - offset) / stride)); i < last; i++) {
      const step = type.kind === 'array' ? `[${i}]` : `.${'xyzw'[i]}`;
      yield* fieldsIn(type.element, offset + i * stride, range, path + step);
    }
  }
}

export function fieldAt(type: DataType, offset: number, byte: number): Field | undefined {
  const [field] = fieldsIn(type, offset, { offset: byte, size: 1 });
  return field;
}

export function formatValue(bytes: Uint8Array, scalar: Scalar): string {
  return formatScalar(READ_SCALAR[scalar](viewOf(bytes), 0), scalar);
}

/** Such as "bytes 4 to 7". */
export function describeBytes(range: Range): string {
  return range.size === 1 ? `byte ${range.offset}` : `bytes ${range.offset} to ${endOf(range) - 1}`;
}
