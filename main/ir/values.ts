/** Constants of the IR, as plain JavaScript. */
import type { DataType, ScalarType } from '../../shared/data-type.ts';
import { exactly } from './primitives.ts';
import { bitsOf, fit, unsignedOf, type ScalarValue } from './scalars.ts';
import { heldAs, isIndexable, paddedSize, partOffset, partType } from './types.ts';

/** A composite lists its components, columns, elements or members. */
export type Value = ScalarValue | readonly Value[];

export function isComposite(value: Value): value is readonly Value[] {
  return typeof value === 'object';
}

/** A scalar is its own only part. */
export function partsOf(value: Value): readonly Value[] {
  return isComposite(value) ? value : [value];
}

export function zeroValue(type: DataType): Value {
  if (type.kind === 'struct') return type.members.map((member) => zeroValue(member.type));
  return isIndexable(type) ? new Array<Value>(type.count ?? 0).fill(zeroValue(type.element)) : fit(heldAs(type), 0);
}

/** As it lies in memory, in whole words. */
export function encode(value: Value, type: DataType): Uint8Array {
  const bytes = new Uint8Array(paddedSize(type));
  const put = (part: Value, as: DataType, offset: number): void => {
    if (isComposite(part)) return part.forEach((each, i) => put(each, partType(as, i), offset + partOffset(as, i)));
    const { scalar, size } = as as ScalarType;
    const bits = BigInt(exactly('bitcast', scalar, unsignedOf(bitsOf(scalar)))(part));
    for (let byte = 0; byte < size; byte++) bytes[offset + byte] = Number((bits >> BigInt(8 * byte)) & 0xffn);
  };
  put(value, type, 0);
  return bytes;
}
