/** A typed range as a table: an array's elements are the rows, and their scalars the columns. Padding is left out. */
import type { ArrayType, DataType, StructMember } from '../../shared/data-type.ts';
import { UserError } from '../../shared/errors.ts';
import { formatCount, plural } from '../../shared/format.ts';
import { endOf, type Range } from '../../shared/ranges.ts';
import { countOf, formatShape, type Shape } from '../../shared/shape.ts';
import type { Side } from '../analysis/buffers/buffer-diff.ts';
import { fieldsIn, type Field } from '../analysis/buffers/fields.ts';

/** As many as a spreadsheet has. */
const MOST_COLUMNS = 16_384;

/** Columns that lie together in the buffer. With a stride of 0, every row has the same values. */
interface Part {
  readonly offset: number;
  readonly stride: number;
  /** Where the last field ends, which may be before the stride or past it. */
  readonly extent: number;
  readonly fields: readonly Field[];
}

export interface BufferTable {
  readonly side: Side;
  readonly rows: number;
  readonly parts: readonly Part[];
  /** Of the rows. */
  readonly shape: Shape;
}

type ArrayMember = StructMember & { readonly type: ArrayType };

function membersOf({ name, offset, type }: StructMember): StructMember[] {
  if (type.kind !== 'struct') return [{ name, offset, type }];
  return type.members.flatMap((member) =>
    membersOf({ ...member, name: `${name}.${member.name}`, offset: offset + member.offset }),
  );
}

/** The runtime-sized one, or else the longest ones if they are most of the struct. A matrix is one value. */
function rowArrays(members: readonly StructMember[], size: number): ArrayMember[] {
  const arrays = members.filter(
    (member): member is ArrayMember => member.type.kind === 'array' && !member.type.isMatrix,
  );
  const most = Math.max(...arrays.map(({ type }) => type.count ?? Infinity));
  const longest = arrays.filter(({ type }) => (type.count ?? Infinity) === most);
  return most === Infinity || 2 * longest.reduce((sum, { type }) => sum + type.size, 0) > size ? longest : [];
}

export function tableOf(side: Side, range: Range, type: DataType, shape?: Shape): BufferTable {
  let columns = 0;
  function partOf({ name, offset, type: element }: StructMember, stride: number): Part {
    const fields: Field[] = [];
    for (const field of fieldsIn(element, 0, { offset: 0, size: Infinity }, name)) {
      fields.push({ ...field, path: field.path.replace(/^\./, '') || 'value' });
      if (++columns > MOST_COLUMNS)
        throw new UserError(`Its type has over ${formatCount(MOST_COLUMNS)} fields. Choose a scalar type with --as.`);
    }
    return { offset, stride, fields, extent: Math.max(...fields.map(endOf)) };
  }

  const whole = { name: '', offset: range.offset, type };
  const members = membersOf(whole);
  const arrays = type.kind === 'array' ? [{ type }] : rowArrays(members, type.size);
  const parts =
    arrays.length === 0
      ? [partOf(whole, 0)]
      : members.map((member) => {
          const array = members.length === 1 ? arrays[0] : arrays.find((each) => each === member);
          if (!array) return partOf(member, 0);
          const name = members.length === 1 ? '' : member.name;
          return partOf({ name, offset: member.offset, type: array.type.element }, array.type.stride);
        });

  const fitting = parts.map(({ offset, stride, extent }) => {
    const spare = endOf(range) - offset - extent;
    return spare < 0 ? 0 : stride === 0 ? Infinity : Math.floor(spare / stride) + 1;
  });
  // A bare array goes on to the end of the range, whatever its length.
  const declared = type.kind === 'array' ? Infinity : arrays[0] ? (arrays[0].type.count ?? Infinity) : 1;
  const rows = Math.min(declared, ...fitting);
  if (rows === 0 && range.size > 0)
    throw new UserError(
      `${plural(range.size, 'byte')} cannot hold one row of ${type.name}. Choose another type with --as.`,
    );
  if (shape && countOf(shape) > rows)
    throw new UserError(
      `A shape of ${formatShape(shape)} needs ${plural(countOf(shape), 'element')}, and this ${type.name} has ${formatCount(rows)}.`,
    );
  return { side, parts, rows: shape ? countOf(shape) : rows, shape: shape ?? [rows] };
}
