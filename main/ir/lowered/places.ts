/** Loads and stores of any type, in memory or in registers. */
import { strideOf, type ArrayType, type DataType, type VectorType } from '../../../shared/data-type.ts';
import { literal } from './arithmetic.ts';
import { bitsOf, kindOf } from '../scalars.ts';
import { unsupported } from '../error.ts';
import { heldAs, isIndexable, partOffset, partType, scalarOf, type Type } from '../types.ts';
import type { Ordering } from '../ir.ts';
import type { Builder } from './builder.ts';
import { eachElement } from './descriptors.ts';
import {
  atomsOf,
  isAtom,
  targetsOf,
  type Atom,
  type Index,
  type Instruction,
  type Memory,
  type MemoryPlace,
  type Register,
  type AccessSite,
  type Tree,
} from './program.ts';
import { throughView } from './views.ts';

export interface RegisterPlace {
  readonly name: string;
  readonly root: Tree;
  /** From the root down. */
  readonly path: readonly (number | Atom)[];
  readonly type: DataType;
}

export type Place = MemoryPlace | RegisterPlace;
/** A value that holds an array is a place that no one writes to. A pointer is the place that it points to. */
export type Lowered = Tree | Place;

export function isPlace(value: Lowered): value is Place {
  return 'type' in value;
}

/** Structs can share members, and a walk over all of them could be exponentially long. */
const holdingArrays = new WeakMap<Type, boolean>();

export function holdsArray(type: Type): boolean {
  if (type.kind !== 'struct') return type.kind === 'array' && !type.isMatrix;
  const holds = holdingArrays.get(type) ?? type.members.some((member) => holdsArray(member.type));
  holdingArrays.set(type, holds);
  return holds;
}

export function wholeOf(memory: Memory): MemoryPlace {
  return { memory, type: memory.type as DataType, offset: 0, indices: [], vector: null };
}

export function nameOf(place: Place): string {
  return 'root' in place ? place.name : (place.memory.variable?.name ?? place.type.name);
}

function partCount(type: DataType): number {
  return type.kind === 'struct' ? type.members.length : isIndexable(type) ? (type.count ?? 0) : 0;
}

function eachPart<T>(type: DataType, work: (index: number) => T): T[] {
  return Array.from({ length: partCount(type) }, (_, index) => work(index));
}

/** In 32 bits. One that does not fit stays out of bounds. */
export function asIndex(b: Builder, index: Atom): Atom {
  const to = kindOf(index.scalar) === 'sint' ? 'i32' : 'u32';
  if (bitsOf(index.scalar) <= 32) return b.cast('convert', index, to);
  const bounded = to === 'u32' ? b.op('min', index, 2 ** 32 - 1) : b.op('max', b.op('min', index, 2 ** 31 - 1), -1);
  return b.cast('convert', bounded, to);
}

/** A member, an element, a column or a component. */
export function partOf(place: Place, index: number | Atom): Place {
  const { type: outer } = place;
  const known = typeof index === 'number' ? index : 'value' in index ? Number(index.value) : -1;
  const isFixed = known >= 0 && known < partCount(outer);
  const dynamic = typeof index === 'number' ? literal('u32', index) : index;
  const type = partType(outer, isFixed ? known : 0);
  if ('root' in place) return { ...place, type, path: [...place.path, isFixed ? known : dynamic] };

  const { offset, indices } = place;
  if (outer.kind === 'struct') return { ...place, type, offset: offset + partOffset(outer, known) };
  const [stride, { count }] = [strideOf(outer as VectorType | ArrayType), outer as VectorType | ArrayType];
  const vector = outer.kind === 'vector' ? { offset, indices, bytes: outer.size } : null;
  const added: Index = { value: dynamic, stride, count };
  return isFixed
    ? { ...place, type, vector, offset: offset + known * stride }
    : { ...place, type, vector, indices: [...indices, added] };
}

export function registersFor(b: Builder, type: DataType): Tree {
  if (type.kind === 'scalar') return b.register(heldAs(type));
  return eachPart(type, (index) => registersFor(b, partType(type, index)));
}

/** Room for a variable or a function's result. */
export function allocate(b: Builder, type: DataType, variable: Memory['variable']): Place {
  if (holdsArray(type)) return wholeOf(b.memory('local', type, variable));
  return { name: variable?.name ?? type.name, root: registersFor(b, type), path: [], type };
}

function assign(b: Builder, targets: Tree, values: Tree): void {
  const sources = atomsOf(values);
  atomsOf(targets).forEach((target, i) => b.set(target as Register, 'move', [sources[i] as Atom]));
}

export function zero(b: Builder, place: Place): void {
  if (!('root' in place)) return b.emit({ op: 'zero', memory: place.memory });
  for (const target of atomsOf(place.root)) b.set(target as Register, 'move', [literal(target.scalar, 0)]);
}

/** Registers cannot be indexed, so each dynamic index becomes a chain of tests. */
function inRegisters(
  b: Builder,
  place: RegisterPlace,
  kind: AccessSite['kind'],
  loaded: Tree,
  reach: (part: Tree) => void,
): void {
  const descend = (tree: Tree, [index, ...rest]: RegisterPlace['path']): void => {
    if (index === undefined || isAtom(tree)) return reach(tree);
    if (typeof index === 'number') return descend(tree[index] as Tree, rest);
    const tryFrom = (i: number): void => {
      if (i < tree.length)
        return b.branch(
          b.op('==', index, i),
          () => descend(tree[i] as Tree, rest),
          () => tryFrom(i + 1),
        );
      const bytes = place.type.size;
      const site = b.site({ kind, isAtomic: false, memory: null, name: place.name, bytes, cellBytes: bytes });
      b.emit({ op: 'stray', targets: atomsOf(loaded) as Register[], index, count: tree.length, site });
    };
    tryFrom(0);
  };
  descend(place.root, place.path);
}

type Transfer = Extract<Instruction, { place: MemoryPlace }>;
type Unplaced<T> = T extends unknown ? Omit<T, 'place' | 'site'> : never;

/** Emits the load, the store or the update of a scalar or a vector. `atomic` says that it is one. */
export function access(
  b: Builder,
  whole: MemoryPlace,
  transfer: Unplaced<Transfer>,
  atomic?: { ordering?: Ordering },
): void {
  const { type, offset, indices, isCoherent, from } = whole;
  const unit = scalarOf(type)?.size ?? 1;
  if ([offset, ...indices.map(({ stride }) => stride)].some((term) => term % unit !== 0))
    unsupported(b.span, `An access to ${type.name} that is not aligned to ${unit} bytes`);
  const { op: kind } = transfer;
  eachElement(b, whole, kind, targetsOf(transfer), (given) => {
    const place = b.rules.componentTouchesVector && !atomic ? given : { ...given, vector: null };
    const described = {
      kind,
      isAtomic: !!atomic,
      ...atomic,
      isCoherent,
      bytes: type.size,
      cellBytes: place.vector?.bytes ?? type.size,
    };
    const [site] = (from ? [...from.reach, null] : [place.memory]).map((memory) =>
      b.site({ ...described, memory, name: memory ? nameOf({ ...place, memory }) : 'address' }),
    );
    const first = site as AccessSite;
    throughView(b, place, targetsOf(transfer), first, (own) => b.emit({ ...transfer, place: own, site: first }));
  });
}

function isLeaf({ kind }: DataType): boolean {
  return kind === 'scalar' || kind === 'vector';
}

/** Reads a place that will not change, so a value that holds an array needs no copy. */
export function read(b: Builder, place: Place): Lowered {
  const { type } = place;
  if (holdsArray(type)) return place;
  if (!('root' in place) && !isLeaf(type)) return eachPart(type, (index) => read(b, partOf(place, index)) as Tree);
  const loaded = registersFor(b, type);
  if ('root' in place) inRegisters(b, place, 'load', loaded, (part) => assign(b, loaded, part));
  else access(b, place, { op: 'load', targets: atomsOf(loaded) as Register[] });
  return loaded;
}

export function load(b: Builder, place: Place): Lowered {
  if (!holdsArray(place.type)) return read(b, place);
  const copy = allocate(b, place.type, null);
  store(b, copy, place);
  return copy;
}

export function store(b: Builder, place: Place, value: Lowered): void {
  const { type } = place;
  const storePart = (index: number | Atom): void =>
    store(
      b,
      partOf(place, index),
      isPlace(value) ? read(b, partOf(value, index)) : ((value as readonly Tree[])[index as number] as Tree),
    );
  if ('root' in place) inRegisters(b, place, 'store', [], (part) => assign(b, part, value as Tree));
  else if (isLeaf(type)) access(b, place, { op: 'store', args: atomsOf(value as Tree) });
  else if (type.kind !== 'array' || type.isMatrix) eachPart(type, storePart);
  else {
    const index = b.set(b.register('u32'), 'move', [literal('u32', 0)]);
    b.loop(b.span, (leave) => {
      b.branch(b.op('>=', index, type.count ?? 0), leave);
      storePart(index);
      b.set(index, '+', [index, literal('u32', 1)]);
    });
  }
}
