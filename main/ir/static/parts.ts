/** Parts of a variable, as far as the source alone tells which. */
import { strideOf } from '../../../shared/data-type.ts';
import type { Variable } from '../ir.ts';
import type { Quantity } from './quantities.ts';
import { isIndexable, isStored, type Member, type Type } from '../types.ts';

/** `size` bytes at `offset`, and again at every combination of the repeats. */
export interface Pattern {
  readonly offset: number;
  readonly size: number;
  /** Outermost first. A null count is a runtime-sized array's. */
  readonly repeats: readonly { readonly stride: number; readonly count: number | null }[];
}

/** Each dynamic index is a repeat. */
export interface VariablePart extends Pattern {
  readonly variable: Variable;
  /** Such as `cells[].position[1]`. */
  readonly path: string;
  readonly type: Type;
  /** The index into the variable's runtime-sized array, if the place is within it. */
  readonly element: Quantity | null;
}

export function wholeOf(variable: Variable): VariablePart {
  const { name, type } = variable;
  return { variable, path: name, type, offset: 0, size: isStored(type) ? type.size : 0, repeats: [], element: null };
}

export function memberOf(base: VariablePart, { name, offset, type }: Member): VariablePart {
  return { ...base, path: `${base.path}.${name}`, type, offset: base.offset + offset, size: type.size };
}

export function elementOf(base: VariablePart, index: Quantity): VariablePart {
  if (!isIndexable(base.type)) throw new Error(`${base.type.name} has no elements`);
  const { element: type, count } = base.type;
  const stride = strideOf(base.type);
  const part = { ...base, type, size: type.size, element: count === null ? index : base.element };
  return index.kind === 'constant'
    ? { ...part, path: `${base.path}[${index.value}]`, offset: base.offset + index.value * stride }
    : { ...part, path: `${base.path}[]`, repeats: [...base.repeats, { stride, count }] };
}

export function covers({ offset, size, repeats }: Pattern, byte: number): boolean {
  let rest = byte - offset;
  if (rest < 0) return false;
  for (const { stride, count } of repeats) {
    if (count !== null && rest >= count * stride) return false;
    rest %= stride;
  }
  return rest < size;
}

/** Where the pattern's instances start, for those that have a byte from `start` up to `end`. */
export function* instancesOf(pattern: Pattern, start: number, end: number): Generator<number> {
  const { offset, size, repeats } = pattern;
  const [outer, ...inner] = repeats;
  if (!outer) {
    if (offset < end && offset + size > start) yield offset;
    return;
  }
  const { stride, count } = outer;
  const last = Math.min(count ?? Infinity, Math.ceil((end - offset) / stride));
  for (let i = Math.max(0, Math.floor((start - offset) / stride)); i < last; i++) {
    const at = offset + i * stride;
    if (inner.length > 0) yield* instancesOf({ offset: at, size, repeats: inner }, start, end);
    else if (at + size > start) yield at;
  }
}
