/** Memory that only a launch's bindings decide: the elements of an array of descriptors, and the buffers behind addresses. */
import { runtimeArray, scalarType, type DataType, type Scalar } from '../../../shared/data-type.ts';
import { ADDRESS_GROUP, type Kernel, type Variable } from '../ir.ts';
import { bitsOf, unsignedOf } from '../scalars.ts';
import { rootOf, walk } from '../walk.ts';
import type { Builder } from './builder.ts';
import type { Atom, Memory, MemoryPlace, Register, AccessSite } from './program.ts';

/** An array of more is taken to be bound only in part. */
const MOST_DECLARED = 256;

/** One of a launch's. `name` is its buffer's, for one in the `ADDRESS_GROUP`. */
export interface Descriptor {
  readonly group: number;
  readonly binding: number;
  readonly element: number;
  readonly name: string | null;
}

/** Whether a program that is lowered without a launch's descriptors lacks this variable's elements. */
export function isLeftToLaunch({ count }: Variable): boolean {
  return count === null || (count ?? 0) > MOST_DECLARED;
}

/** By element. Without descriptors, all that are declared. */
export function elementsOf(variable: Variable, descriptors: readonly Descriptor[] | undefined): Map<number, Variable> {
  const { name, slot, count } = variable;
  const declared = (): number[] => (isLeftToLaunch(variable) ? [] : Array.from({ length: count ?? 0 }, (_, i) => i));
  const bound = descriptors
    ?.filter(
      ({ group, binding, element }) =>
        group === slot?.group && binding === slot.binding && element < (count ?? Infinity),
    )
    .map(({ element }) => element);
  return new Map(
    (bound ?? declared()).map((element) => [
      element,
      { ...variable, name: `${name}[${element}]`, slot: slot && { ...slot, element } },
    ]),
  );
}

export function addScalars(type: DataType, scalars: Set<Scalar>, seen: Set<DataType>): void {
  if (seen.has(type)) return;
  seen.add(type);
  if (type.kind === 'scalar') scalars.add(type.scalar);
  else
    for (const part of type.kind === 'struct' ? type.members.map((member) => member.type) : [type.element])
      addScalars(part, scalars, seen);
}

/**
 * A variable for each buffer that an address may lead to; null if the kernel follows none. It is an array of the scalar
 * that the kernel reaches that way, or else of the smallest.
 */
export function addressedVariables(
  { functions, entryPoint }: Kernel,
  descriptors: readonly Descriptor[] = [],
): Variable[] | null {
  const [scalars, seen] = [new Set<Scalar>(), new Set<DataType>()];
  walk(
    functions.flatMap(({ body }) => body),
    (node) => {
      if ('reference' in node && rootOf(node.reference).kind === 'addressed')
        addScalars(node.reference.type as DataType, scalars, seen);
    },
  );
  const [only, other] = scalars;
  if (!only) return null;
  const type = runtimeArray(scalarType(other ? unsignedOf(Math.min(...Array.from(scalars, bitsOf))) : only));
  return descriptors
    .filter(({ group }) => group === ADDRESS_GROUP)
    .map(({ group, binding, element, name }) => ({
      ...{ id: 0, name: name ?? 'buffer', type, space: 'storage', access: 'read-write', initializer: null },
      slot: { group, binding, element },
      span: entryPoint.span,
    }));
}

/** Calls `access` under a test for each element that a place may be in. With none, `targets` become zero. */
export function eachElement(
  b: Builder,
  { choice, ...place }: MemoryPlace,
  kind: AccessSite['kind'],
  targets: readonly Register[],
  access: (place: MemoryPlace) => void,
): void {
  if (!choice) return access(place);
  const { index, elements } = choice;
  const all = [...elements].sort(([a], [b]) => a - b);
  let site: AccessSite | undefined;
  const missing = (): void => {
    const name = place.memory.variable?.name ?? '';
    site ??= b.site({ kind, isAtomic: false, memory: null, name, bytes: 0, cellBytes: 0 });
    b.emit({ op: 'stray', targets, index, count: all.length, site });
  };
  const among = (some: readonly (readonly [number, Memory])[], at: Atom): void => {
    const half = some.length >> 1;
    const [element, memory] = some[half] ?? [];
    if (!memory) missing();
    else if (half === 0) b.branch(b.op('==', at, element as number), () => access({ ...place, memory }), missing);
    else
      b.branch(
        b.op('<', at, element as number),
        () => among(some.slice(0, half), at),
        () => among(some.slice(half), at),
      );
  };
  const known = 'value' in index ? elements.get(Number(index.value)) : undefined;
  if (known) access({ ...place, memory: known });
  else among(all, index);
}
