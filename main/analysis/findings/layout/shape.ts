/** Where WGSL's layout rules part from tight packing. */
import type { ArrayType, DataType } from '../../../../shared/data-type.ts';
import type { Pattern } from '../../../ir/static/parts.ts';

export interface Gap extends Pattern {
  /** After a vec3 or at the end of a struct, where a host may well keep one more value than the kernel declares. */
  readonly isSpare: boolean;
}

export interface RuntimeArray extends ArrayType {
  readonly offset: number;
  /** What follows the variable's name. */
  readonly path: string;
}

export interface Shape {
  readonly gaps: readonly Gap[];
  readonly array: RuntimeArray | null;
}

function isRuntimeSized(type: DataType): type is ArrayType {
  return type.kind === 'array' && type.count === null;
}

function gapsOf(type: DataType, offset: number, repeats: Pattern['repeats']): Gap[] {
  const gap = (start: number, end: number, isSpare: boolean, within = repeats): Gap[] =>
    end > start ? [{ offset: offset + start, size: end - start, repeats: within, isSpare }] : [];
  if (type.kind === 'array') {
    const { element, stride, count } = type;
    const within = [...repeats, { stride, count }];
    return [...gapsOf(element, offset, within), ...gap(element.size, stride, true, within)];
  }
  if (type.kind !== 'struct') return [];
  return type.members.flatMap((member, i) => {
    const inside = gapsOf(member.type, offset + member.offset, repeats);
    if (isRuntimeSized(member.type)) return inside;
    const next = type.members[i + 1];
    const isSpare = !next || (member.type.kind === 'vector' && member.type.count === 3);
    return [...inside, ...gap(member.offset + member.type.size, next?.offset ?? type.size, isSpare)];
  });
}

export function shapeOf(type: DataType): Shape {
  const last = type.kind === 'struct' ? type.members.at(-1) : undefined;
  const { type: tail = type, offset = 0 } = last ?? {};
  const array = isRuntimeSized(tail) ? { ...tail, offset, path: last ? `.${last.name}` : '' } : null;
  return { gaps: gapsOf(type, 0, []), array };
}
