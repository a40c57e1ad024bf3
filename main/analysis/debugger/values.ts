/** Values in registers and in memory, as text. */
import { strideOf, type DataType, type Scalar } from '../../../shared/data-type.ts';
import { formatCount } from '../../../shared/format.ts';
import type { Json } from '../../../shared/json.ts';
import { formatScalar, READ_SCALAR, scalarInJson, viewOf } from '../../../shared/scalars.ts';
import type { ScalarValue } from '../../ir/scalars.ts';
import type { Memory, AccessSite } from '../../ir/lowered/program.ts';
import { partOffset, partType } from '../../ir/types.ts';
import type { Views } from '../../simulator/views.ts';

/** Of one value; the rest of an array is counted instead. */
const MOST_SCALARS = 64;

export interface Element {
  readonly name: string;
  readonly type: DataType;
  readonly offset: number;
}

/** Scalars are asked for in order. Null is one that nothing has written. */
export type ScalarSource = (scalar: Scalar, offset: number) => ScalarValue | null;

export function formatValue(type: DataType, source: ScalarSource): string {
  let scalars = 0;
  const format = (part: DataType, offset: number): string => {
    if (part.kind === 'scalar') {
      scalars++;
      const value = source(part.scalar, offset);
      if (value === null) return 'unwritten';
      return part.isBool ? String(Boolean(value)) : formatScalar(value as number | bigint, part.scalar);
    }
    if (part.kind === 'struct') {
      const members = part.members.map((member) => `${member.name}: ${format(member.type, offset + member.offset)}`);
      return `{ ${members.join(', ')} }`;
    }
    const count = part.count ?? 0;
    const texts: string[] = [];
    const isList = part.kind === 'array' && !part.isMatrix;
    while (texts.length < count && (!isList || scalars < MOST_SCALARS))
      texts.push(format(part.element, offset + texts.length * strideOf(part)));
    if (texts.length < count) texts.push(`… ${formatCount(count - texts.length)} more`);
    return isList ? `[${texts.join(', ')}]` : `(${texts.join(', ')})`;
  };
  return format(type, 0);
}

/** All of it, where the text leaves out the end of a long array. */
export function jsonOf(type: DataType, source: ScalarSource, offset = 0): Json {
  if (type.kind === 'struct')
    return Object.fromEntries(type.members.map((part) => [part.name, jsonOf(part.type, source, offset + part.offset)]));
  if (type.kind !== 'scalar')
    return Array.from({ length: type.count ?? 0 }, (_, i) => jsonOf(type.element, source, offset + i * strideOf(type)));
  const value = source(type.scalar, offset);
  if (value === null || type.isBool) return value === null ? null : Boolean(value);
  return scalarInJson(value as number | bigint, type.scalar);
}

type Stored = Pick<Views, 'byte' | 'mask'>;

export function storedSource({ byte, mask }: Stored, start: number): ScalarSource {
  const view = viewOf(byte);
  return (scalar, offset) => (mask?.byte[start + offset] ? null : READ_SCALAR[scalar](view, start + offset));
}

export function formatStored(type: DataType, views: Stored, start: number): string {
  return formatValue(type, storedSource(views, start));
}

function partOf({ name, type, offset }: Element, index: number): Element {
  const member = type.kind === 'struct' ? type.members[index] : undefined;
  const step = member ? `.${member.name}` : type.kind === 'vector' ? `.${'xyzw'[index]}` : `[${index}]`;
  return { name: name + step, type: partType(type, index), offset: offset + partOffset(type, index) };
}

function wholeOf({ variable, type }: Memory): Element {
  return { name: variable?.name ?? '', type: type as DataType, offset: 0 };
}

/** The scalar, vector or component that an access at this offset touches. */
export function elementAt(site: AccessSite, offset: number): Element {
  let element = wholeOf(site.memory as Memory);
  for (;;) {
    const { type } = element;
    const inside = offset - element.offset;
    if (type.kind === 'scalar' || (type.kind === 'vector' && type.size === site.bytes)) return element;
    const index =
      type.kind === 'struct'
        ? type.members.findLastIndex((member) => member.offset <= inside)
        : Math.floor(inside / strideOf(type));
    element = partOf(element, index);
  }
}

/** The scalars and vectors of a memory whose size is fixed. */
export function cellsOf(memory: Memory): Element[] {
  const within = (element: Element): Element[] => {
    const { type } = element;
    if (type.kind !== 'struct' && type.kind !== 'array') return [element];
    const length = type.kind === 'struct' ? type.members.length : (type.count ?? 0);
    return Array.from({ length }, (_, index) => within(partOf(element, index))).flat();
  };
  return within(wholeOf(memory));
}
