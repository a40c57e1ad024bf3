/** Values in registers and in memory, as text. */
import { formatCount } from '../../../shared/format.ts';
import { formatScalar, READ_SCALAR, viewOf } from '../../../shared/scalars.ts';
import type { Views } from '../../replay/cpu/views.ts';
import type { Memory, Site } from '../../wgsl/lowered/program.ts';
import { partType, type Scalar, type StoredType } from '../../wgsl/types.ts';

/** Of one value; the rest of an array is counted instead. */
const MOST_SCALARS = 64;

export interface Element {
  readonly name: string;
  readonly type: StoredType;
  readonly offset: number;
}

/** Scalars are asked for in order. */
type ScalarSource = (scalar: Scalar, offset: number) => number | bigint | boolean;

export function formatValue(type: StoredType, source: ScalarSource, start = 0): string {
  let scalars = 0;
  const format = (part: StoredType, offset: number): string => {
    if (part.kind === 'atomic') return format(part.element, offset);
    if (part.kind === 'scalar') {
      scalars++;
      const value = source(part.scalar, offset);
      return part.scalar === 'bool' ? String(Boolean(value)) : formatScalar(Number(value), part.scalar);
    }
    if (part.kind === 'struct') {
      const members = part.members.map((member) => `${member.name}: ${format(member.type, offset + member.offset)}`);
      return `{ ${members.join(', ')} }`;
    }
    const count = part.count ?? 0;
    const texts: string[] = [];
    while (texts.length < count && (part.kind !== 'array' || scalars < MOST_SCALARS))
      texts.push(format(part.element, offset + texts.length * part.stride));
    if (texts.length < count) texts.push(`… ${formatCount(count - texts.length)} more`);
    return part.kind === 'array' ? `[${texts.join(', ')}]` : `(${texts.join(', ')})`;
  };
  return format(type, start);
}

export function bytesOf({ half }: Views): Uint8Array {
  return new Uint8Array(half.buffer, half.byteOffset, half.byteLength);
}

export function formatStored(type: StoredType, bytes: Uint8Array, start: number): string {
  const view = viewOf(bytes);
  return formatValue(type, (scalar, offset) => READ_SCALAR[scalar === 'bool' ? 'u32' : scalar](view, offset), start);
}

function partOf({ name, type, offset }: Element, index: number): Element {
  const member = type.kind === 'struct' ? type.members[index] : undefined;
  const step = member ? `.${member.name}` : type.kind === 'vector' ? `.${'xyzw'[index]}` : `[${index}]`;
  const inside = member?.offset ?? ('stride' in type ? index * type.stride : 0);
  return { name: name + step, type: partType(type, index), offset: offset + inside };
}

function wholeOf({ variable, type }: Memory): Element {
  return { name: variable?.name ?? '', type: type as StoredType, offset: 0 };
}

/** The scalar, vector or component that an access at this offset touches. */
export function elementAt(site: Site, offset: number): Element {
  let element = wholeOf(site.memory as Memory);
  for (;;) {
    const { type } = element;
    const inside = offset - element.offset;
    if (type.kind === 'scalar' || type.kind === 'atomic' || (type.kind === 'vector' && type.size === site.bytes))
      return element;
    const index =
      type.kind === 'struct'
        ? type.members.findLastIndex((member) => member.offset <= inside)
        : Math.floor(inside / type.stride);
    element = partOf(element, index);
  }
}

/** The scalars and vectors of a memory whose size is fixed. */
export function cellsOf(memory: Memory): Element[] {
  const within = (element: Element): Element[] => {
    const { type } = element;
    if (type.kind !== 'struct' && type.kind !== 'array' && type.kind !== 'matrix') return [element];
    const length = type.kind === 'struct' ? type.members.length : (type.count ?? 0);
    return Array.from({ length }, (_, index) => within(partOf(element, index))).flat();
  };
  return within(wholeOf(memory));
}
