/**
 * Loads and stores through what SPIR-V's pointers stand for. Those have no value of their own unless they are device
 * addresses, so each is followed back to its variable where it is used.
 */
import { strideOf, type DataType } from '../../../../shared/data-type.ts';
import type { Expression, Reference, Statement } from '../../../ir/ir.ts';
import { isIndexable, isStored, runtimeArrayOf, type Type } from '../../../ir/types.ts';
import { invalid, refuse } from '../binary/instruction.ts';
import { isSameShape, mismatch, partCount, partOf, type Nodes } from './nodes.ts';
import { transposed } from './operations.ts';

export type Pointer = Readonly<
  /** An input, or a variable that only ever holds one constant. */
  | { kind: 'value'; value: Expression }
  | { kind: 'memory'; reference: Reference }
  /** An array of descriptors, and a block that stands for its only member. Each takes one index. */
  | { kind: 'descriptors'; reference: Reference & { kind: 'variable' }; isUnwrapped: boolean }
  | { kind: 'block'; reference: Reference }
  /** One column of a matrix that is stored by rows. */
  | { kind: 'column'; reference: Reference; column: Expression }
>;

function memberIndex(index: Expression): number {
  return index.kind === 'constant' && index.type.kind === 'scalar' && Number(index.value) >= 0
    ? Number(index.value)
    : mismatch();
}

function partReference(n: Nodes, base: Reference, index: Expression): Reference {
  const { type: whole, space, access, isCoherent } = base;
  const common = { base, space, access, isCoherent, span: n.span };
  if (isIndexable(whole)) return { ...common, kind: 'index-reference', index, type: whole.element };
  const type = partOf(whole, memberIndex(index));
  const member = whole.kind === 'struct' ? whole.members[memberIndex(index)] : undefined;
  if (!member) mismatch();
  const marked = n.types.isCoherent(member) ? { isCoherent: true } : {};
  return { ...common, ...marked, kind: 'member-reference', member: { ...member, index: memberIndex(index) }, type };
}

export function stepInto(n: Nodes, pointer: Pointer, given: Expression): Pointer {
  const own = given.type.kind === 'scalar' ? n.read(given, 'int') : mismatch();
  if (pointer.kind === 'value') {
    const { value } = pointer;
    return {
      kind: 'value',
      value: value.type.kind === 'struct' ? n.part(value, memberIndex(own)) : n.element(value, own),
    };
  }
  const { reference } = pointer;
  // What holds such a matrix is loaded piece by piece, which repeats the indices that lead to it.
  const index = n.types.holdsRowMajor(reference.type as DataType) ? n.shared(own) : own;
  switch (pointer.kind) {
    case 'descriptors':
      return { kind: pointer.isUnwrapped ? 'block' : 'memory', reference: { ...pointer.reference, element: index } };
    case 'block':
      return memberIndex(index) === 0 ? { kind: 'memory', reference } : mismatch();
    case 'column':
      return { kind: 'memory', reference: partReference(n, partReference(n, reference, index), pointer.column) };
    default:
      if (n.types.isRowMajor(reference.type as DataType)) return { kind: 'column', reference, column: index };
      return { kind: 'memory', reference: partReference(n, reference, index) };
  }
}

/** For what takes the place itself: an atomic, or a function's parameter. */
export function referenceOf(n: Nodes, pointer: Pointer): Reference {
  const isPlain = pointer.kind === 'memory' && !n.types.holdsRowMajor(pointer.reference.type as DataType);
  return isPlain ? pointer.reference : refuse('Passing a pointer to an input, a whole block or a row-major matrix');
}

/** In bytes. An index counts as signed. */
export function moved(n: Nodes, address: Expression, index: Expression, stride: number): Expression {
  const steps = n.as(n.convert(n.read(index, 'sint'), 'u64'), address.type);
  return n.binary('+', address, n.binary('*', steps, n.number(address.type, stride)));
}

export function addressOf(n: Nodes, reference: Reference): Expression {
  if (reference.kind === 'addressed') return reference.address;
  if (reference.kind === 'member-reference')
    return moved(n, addressOf(n, reference.base), n.u32(1), reference.member.offset);
  if (reference.kind !== 'index-reference' || !isIndexable(reference.base.type)) mismatch();
  return moved(n, addressOf(n, reference.base), reference.index, strideOf(reference.base.type));
}

/** The element so many after this one. */
export function advanced(n: Nodes, pointer: Pointer, elements: Expression): Pointer {
  if (elements.kind === 'constant' && Number(elements.value) === 0) return pointer;
  const reference = pointer.kind === 'memory' ? pointer.reference : undefined;
  if (reference?.kind !== 'index-reference') refuse('Arithmetic on a pointer that is not to an element');
  const [index, by] = [reference.index, elements].map((value) =>
    n.as(n.convert(n.read(value, 'sint'), 'i32'), n.types.scalar('i32')),
  );
  return { kind: 'memory', reference: { ...reference, index: n.binary('+', index as Expression, by as Expression) } };
}

function checkSized({ type }: Reference): void {
  if (runtimeArrayOf(type)) invalid('an array of no fixed size is loaded or stored whole');
}

/** `type` is the value's, which has its matrices by columns. */
export function load(n: Nodes, pointer: Pointer, type: Type): Expression {
  if (pointer.kind === 'value') return isStored(type) ? n.as(pointer.value, type) : pointer.value;
  const { reference } = pointer;
  const held = reference.type as DataType;
  checkSized(reference);
  if (pointer.kind === 'descriptors') refuse('Loading a whole array of descriptors');
  const whole = (): Expression => n.node({ kind: 'load', reference, type: held });
  if (pointer.kind === 'memory' && n.types.isRowMajor(held)) return transposed(n, whole(), type);
  if (pointer.kind === 'memory' && !n.types.holdsRowMajor(held)) return isStored(type) ? n.as(whole(), type) : whole();
  return n.fromParts(type, (i) => load(n, stepInto(n, pointer, n.u32(i)), partOf(type, i)));
}

export function store(
  n: Nodes,
  pointer: Pointer,
  value: Expression,
  emit: (step: Omit<Statement & { kind: 'store' }, 'span'>) => void,
): void {
  if (pointer.kind === 'value' || pointer.kind === 'descriptors' || pointer.reference.access === 'read')
    invalid('a store is to memory that cannot be written');
  const { reference } = pointer;
  const held = reference.type as DataType;
  checkSized(reference);
  if (pointer.kind === 'memory' && (n.types.isRowMajor(held) || !n.types.holdsRowMajor(held)))
    return emit({
      kind: 'store',
      reference,
      value: n.types.isRowMajor(held) ? transposed(n, value, held) : n.as(value, held),
    });
  const whole = n.shared(value);
  const count = partCount(whole.type);
  if (count === 0) mismatch();
  n.spend(count);
  for (let i = 0; i < count; i++) store(n, stepInto(n, pointer, n.u32(i)), n.part(whole, i), emit);
}

/** As the argument for a parameter of this type. */
export function passed(n: Nodes, pointer: Pointer, type: Type): Expression {
  const reference = referenceOf(n, pointer);
  const fits = type.kind === 'pointer' && isSameShape(reference.type, type.target);
  const isInSpace =
    fits && (reference.space === type.space || (reference.space === 'storage' && type.space === 'uniform'));
  return isInSpace ? n.node({ kind: 'address', reference, type }) : mismatch();
}
