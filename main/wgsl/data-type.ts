import { scalarType, type DataType, type ScalarType as DataScalar } from '../../shared/data-type.ts';
import type { ScalarType, StoredType } from './types.ts';

/** Structs can share members, and a tree of copies could be exponentially larger. */
const converted = new WeakMap<StoredType, DataType>();

/** The type's layout, in the form that the buffer views read. */
export function toDataType(type: StoredType): DataType {
  const dataType = converted.get(type) ?? convert(type);
  converted.set(type, dataType);
  return dataType;
}

/** A bool occupies a word, although no buffer can hold one. */
function convertScalar({ name, scalar }: ScalarType): DataScalar {
  return { ...scalarType(scalar === 'bool' ? 'u32' : scalar), name };
}

function convert(type: StoredType): DataType {
  const { name, size, align } = type;
  switch (type.kind) {
    case 'scalar':
      return convertScalar(type);
    case 'atomic':
      return { ...convertScalar(type.element), name };
    case 'vector':
      return { kind: 'vector', name, size, align, element: convertScalar(type.element), count: type.count };
    case 'matrix':
    case 'array':
      return {
        kind: 'array',
        name,
        size,
        align,
        element: toDataType(type.element),
        count: type.count,
        stride: type.stride,
      };
    case 'struct': {
      const members = type.members.map((member) => ({
        name: member.name,
        offset: member.offset,
        type: toDataType(member.type),
      }));
      return { kind: 'struct', name, size, align, members };
    }
  }
}
