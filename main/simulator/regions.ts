/** Memory belongs to allocations, not variables: those that lie over the same bytes are copied and watched as one. */
import { endOf, type Range } from '../../shared/ranges.ts';
import { isShared, type Memory, type Program } from '../ir/lowered/program.ts';
import { isIndexable, isStored, paddedSize, type Type } from '../ir/types.ts';
import { TextureView } from './texture.ts';

/** By memory id. Variables share bytes where their arrays do. */
export type Bound = ReadonlyMap<number, Uint8Array | TextureView>;

export interface Region {
  /** In bytes, or for a texture in texels. */
  readonly size: number;
  /** The variables that overlap, directly or through others, and where each starts. */
  readonly members: ReadonlyMap<Memory, number>;
}

function sizeOf(memory: Memory, given: Uint8Array | TextureView | undefined): number {
  if (!(given instanceof TextureView)) return given?.length ?? paddedSize(memory.type);
  const [width, height, depth] = given.size(0);
  return width * height * depth;
}

/** Joins the items whose ranges overlap. */
export function overlapping<T extends Range>(items: readonly T[]): (Range & { readonly items: T[] })[] {
  const groups: { offset: number; size: number; items: T[] }[] = [];
  for (const item of items.toSorted((a, b) => a.offset - b.offset)) {
    const last = groups.at(-1);
    if (!last || item.offset >= endOf(last)) groups.push({ offset: item.offset, size: item.size, items: [item] });
    else {
      last.size = Math.max(last.size, endOf(item) - last.offset);
      last.items.push(item);
    }
  }
  return groups;
}

/** Each memory is in one. */
export function regionsOf({ memories }: Program, bound: Bound): Region[] {
  const byOwner = new Map<object, (Range & { memory: Memory })[]>();
  for (const memory of memories) {
    const given = bound.get(memory.id);
    const [owner, offset] =
      given instanceof Uint8Array
        ? [given.buffer, given.byteOffset]
        : [memory.variable?.isOverlaid ? memories : memory, 0];
    const item = { memory, offset, size: sizeOf(memory, given) };
    if (!byOwner.get(owner)?.push(item)) byOwner.set(owner, [item]);
  }
  return [...byOwner.values()].flatMap(overlapping).map(({ offset, size, items }) => ({
    size,
    members: new Map(items.map((item) => [item.memory, item.offset - offset])),
  }));
}

/** With bytes of their own for the regions that hold any of `changed`. Also gives how many bytes that took. */
export function copyRegions(program: Program, bound: Bound, changed: readonly Memory[]): [Bound, bytes: number] {
  const copy = new Map(bound);
  let copied = 0;
  for (const { size, members } of regionsOf(program, bound)) {
    if (!changed.some((memory) => members.has(memory))) continue;
    let bytes: Uint8Array | undefined;
    for (const [{ id }, offset] of members) {
      const given = bound.get(id);
      if (given instanceof TextureView) copy.set(id, new TextureView(given.texture.copy(), given.descriptor));
      else if (given) {
        bytes ??= new Uint8Array(given.buffer, given.byteOffset - offset, size).slice();
        copy.set(id, bytes.subarray(offset, offset + given.length));
      }
    }
    copied += bytes?.length ?? 0;
  }
  return [copy, copied];
}

/** Only memory that is shared and written can race, and updates alone do not. */
export function canRace({ sites }: Program, { members }: Region): boolean {
  if (![...members.keys()].some(({ space }) => isShared(space))) return false;
  const own = sites.filter(({ memory }) => memory && members.has(memory));
  return own.some(({ kind }) => kind !== 'load') && own.some(({ kind }) => kind !== 'update');
}

/** The exponent of the largest power of two that divides a number. */
const shiftOf = (term: number): number => (term === 0 ? 31 : 31 - Math.clz32(term & -term));

function cellShift(type: Type, hasVectorCells: boolean): number {
  const within = (part: Type, start: number): number => Math.min(shiftOf(start), cellShift(part, hasVectorCells));
  if (type.kind === 'struct') return Math.min(...type.members.map((member) => within(member.type, member.offset)));
  if (type.kind === 'array') return within(type.element, type.stride);
  return isStored(type)
    ? Math.ceil(Math.log2(isIndexable(type) && !hasVectorCells ? type.element.size : type.size))
    : 0;
}

/**
 * A shadow has one entry for each `2 ** shift` bytes of its region. Every access starts at such a multiple, so two that
 * share an entry share a byte.
 */
export function shadowShift({ kernel }: Program, { members }: Region): number {
  const { componentTouchesVector } = kernel.rules;
  return Math.min(
    ...Array.from(members, ([{ type }, offset]) => Math.min(shiftOf(offset), cellShift(type, componentTouchesVector))),
  );
}
