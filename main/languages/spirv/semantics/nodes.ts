/**
 * Makes the IR's expressions, and checks their operands, since the module may be damaged. SPIR-V's integers have no sign
 * of their own: each operation says how it reads them, so they are converted as it needs.
 */
import type { DataType, ScalarType, VectorType } from '../../../../shared/data-type.ts';
import { formatCount } from '../../../../shared/format.ts';
import { LIMITS } from '../../../../shared/limits.ts';
import type { BuiltinName } from '../../../ir/builtins.ts';
import { foldComputation } from '../../../ir/fold.ts';
import type { BuiltinInput, Constant, Expression } from '../../../ir/ir.ts';
import { isComputation } from '../../../ir/lowered/computations.ts';
import { isComparison, type BinaryOperator, type UnaryOperator } from '../../../ir/primitives.ts';
import { bitsOf, fit, kindOf, type AnyScalar, type ScalarKind } from '../../../ir/scalars.ts';
import type { Span } from '../../../ir/source.ts';
import { heldAs, isFloat, isIndexable, isInteger, isStored, scalarOf, type Type } from '../../../ir/types.ts';
import { partsOf, type Value } from '../../../ir/values.ts';
import { childrenOf } from '../../../ir/walk.ts';
import { invalid, refuse } from '../binary/instruction.ts';
import type { Types } from './types.ts';

/** `int` leaves an integer's sign as it is. */
export type Kind = ScalarKind | 'int';

type Bare<T> = T extends unknown ? Omit<T, 'span'> : never;

export function mismatch(): never {
  return invalid('an instruction has operands or a result of the wrong type');
}

export function isNumeric(type: Type): type is ScalarType | VectorType {
  return type.kind === 'scalar' || type.kind === 'vector';
}

export function heldIn(type: Type): AnyScalar {
  return heldAs(scalarOf(type) ?? mismatch());
}

export function widthOf(type: Type): number {
  return type.kind === 'scalar' ? 1 : type.kind === 'vector' ? type.count : mismatch();
}

export function partCount(type: Type): number {
  return type.kind === 'struct' ? type.members.length : isIndexable(type) ? (type.count ?? Infinity) : 0;
}

export function partOf(type: Type, index: number): DataType {
  if (index >= partCount(type)) invalid(`${type.name} has no part ${index}`);
  return type.kind === 'struct' ? (type.members[index]?.type as DataType) : (type as VectorType).element;
}

const alikeStructs = new WeakMap<Type, Set<Type>>();

/** The IR moves values between types that differ only in their layout. */
export function isSameShape(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind === 'scalar' && b.kind === 'scalar') return heldAs(a) === heldAs(b);
  if (a.kind === 'struct' && b.kind === 'struct') {
    const known = alikeStructs.get(a) ?? new Set();
    const isSame =
      known.has(b) ||
      (a.members.length === b.members.length && a.members.every(({ type }, i) => isSameShape(type, partOf(b, i))));
    if (isSame) alikeStructs.set(a, known.add(b));
    return isSame;
  }
  if (a.kind === 'texture' || a.kind === 'sampler') return a.kind === b.kind && a.name === b.name;
  const isMatrix = (type: Type): boolean => 'isMatrix' in type;
  return (
    isIndexable(a) &&
    isIndexable(b) &&
    a.kind === b.kind &&
    isMatrix(a) === isMatrix(b) &&
    a.count === b.count &&
    isSameShape(a.element, b.element)
  );
}

/** On its own, it takes constants alone and computes each result. */
export class Nodes {
  /** Of the instruction being read. */
  span: Span = { start: 0, end: 0 };
  protected foldsFloats = true;

  constructor(
    readonly types: Types,
    private readonly budget: { spent: number },
  ) {}

  /** An expression that gives the same value however often it is used. */
  shared(value: Expression): Expression {
    return value;
  }

  node(bare: Bare<Expression>): Expression {
    const node = { ...bare, span: this.span } as Expression;
    // A float that is computed where the kernel runs keeps its bits, and a NaN its origin.
    if (!isComputation(node) || (!this.foldsFloats && isFloat(scalarOf(node.type) ?? node.type))) return node;
    const operands = childrenOf(node) as readonly Expression[];
    if (!operands.every((each): each is Constant => each.kind === 'constant')) return node;
    return this.constant(node.type, foldComputation(node, operands), operands);
  }

  constant(type: Type, value: Value, from: readonly Constant[] = []): Constant {
    return { kind: 'constant', type, value, usesOverride: from.some((each) => each.usesOverride), span: this.span };
  }

  /** In each component. */
  number(type: Type, value: number | bigint): Constant {
    const scalar = fit(heldIn(type), value);
    return this.constant(type, type.kind === 'scalar' ? scalar : new Array<Value>(widthOf(type)).fill(scalar));
  }

  u32(value: number): Constant {
    return this.number(this.types.scalar('u32'), value);
  }

  /** The same shape, of another scalar. */
  shaped(type: Type, scalar: AnyScalar): ScalarType | VectorType {
    return this.types.vector(scalar, widthOf(type));
  }

  input(input: BuiltinInput, width = 1): Expression {
    return this.node({ kind: 'input', input, type: this.types.vector('u32', width) });
  }

  convert(operand: Expression, scalar: AnyScalar): Expression {
    const type = this.shaped(operand.type, scalar);
    return heldIn(operand.type) === scalar ? operand : this.node({ kind: 'convert', operand, type });
  }

  /** A scalar or a vector, as an operation of this kind reads it. */
  read(value: Expression, kind: Kind): Expression {
    if (!isNumeric(value.type)) mismatch();
    const scalar = heldIn(value.type);
    if (kind === 'bool' || kind === 'float') return kindOf(scalar) === kind ? value : mismatch();
    if (!isInteger(this.types.scalar(scalar))) mismatch();
    return kind === 'int' ? value : this.convert(value, `${kind === 'sint' ? 'i' : 'u'}${bitsOf(scalar)}` as AnyScalar);
  }

  /** A scalar integer of any width, as a count or a lane. */
  count(value: Expression): Expression {
    return value.type.kind === 'scalar' ? this.convert(this.read(value, 'uint'), 'u32') : mismatch();
  }

  /** The value has to be of this type, but for an integer's sign. */
  as(value: Expression, type: Type): Expression {
    if (isSameShape(value.type, type)) return value;
    const converted = isNumeric(type) ? this.read(value, kindOf(heldIn(type))) : mismatch();
    return isSameShape(converted.type, type) ? converted : mismatch();
  }

  /** Operands of one type. */
  alike(values: readonly Expression[], kind: Kind): Expression[] {
    const first = this.read(values[0] ?? mismatch(), kind);
    return values.map((value, i) => (i === 0 ? first : this.as(value, first.type)));
  }

  unary(operator: UnaryOperator, operand: Expression): Expression {
    if (operator === '!' && operand.kind === 'unary') return operand.operand;
    return this.node({ kind: 'unary', operator, operand, type: operand.type });
  }

  binary(operator: BinaryOperator, left: Expression, right: Expression): Expression {
    const type = isComparison(operator) ? this.shaped(left.type, 'bool') : left.type;
    return this.node({ kind: 'binary', operator, left, right, type });
  }

  builtin(name: BuiltinName, type: Type, ...args: Expression[]): Expression {
    return this.node({ kind: 'builtin', name, args, type });
  }

  splat(operand: Expression, type: Type): Expression {
    if (operand.type.kind !== 'scalar' || heldIn(operand.type) !== heldIn(type)) mismatch();
    if (type.kind === 'scalar') return operand;
    return this.node({ kind: 'splat', operand, type });
  }

  /** A member, an element, a column or a component. */
  part(base: Expression, index: number): Expression {
    const type = partOf(base.type, index);
    if (base.kind === 'constant') return this.constant(type, partsOf(base.value)[index] as Value, [base]);
    const member = base.type.kind === 'struct' && base.type.members[index];
    if (member) return this.node({ kind: 'member', base, member: { ...member, index }, type });
    return this.node({ kind: 'index', base, index: this.u32(index), type });
  }

  element(base: Expression, given: Expression): Expression {
    if (!isIndexable(base.type) || given.type.kind !== 'scalar') mismatch();
    const index = this.read(given, 'int');
    const known = index.kind === 'constant' ? Number(index.value) : -1;
    if (known >= 0 && known < partCount(base.type)) return this.part(base, known);
    return this.node({ kind: 'index', base, index, type: base.type.element });
  }

  construct(type: Type, given: readonly Expression[]): Expression {
    if (!isStored(type) || type.kind === 'scalar') mismatch();
    const isVector = type.kind === 'vector';
    const count = isVector ? given.reduce((sum, part) => sum + widthOf(part.type), 0) : given.length;
    if (count !== partCount(type)) mismatch();
    const parts = given.map((part, i) =>
      this.as(part, isVector ? this.shaped(part.type, heldIn(type)) : partOf(type, i)),
    );
    if (!parts.every((part): part is Constant => part.kind === 'constant'))
      return this.node({ kind: 'construct', parts, type });
    const values = parts.map(({ value }) => value);
    return this.constant(type, isVector ? values.flatMap(partsOf) : values, parts);
  }

  /** Chooses by a bool, or by a vector of them. */
  select(condition: Expression, accept: Expression, reject: Expression): Expression {
    if (condition.kind === 'constant' && condition.type.kind === 'scalar') {
      const [kept, dropped] = condition.value ? [accept, reject] : [reject, accept];
      // Its loads happen all the same.
      this.shared(dropped);
      return kept;
    }
    if (isNumeric(accept.type)) return this.builtin('select', accept.type, reject, accept, condition);
    const [test, yes, no] = [this.shared(condition), this.shared(accept), this.shared(reject)];
    return this.fromParts(accept.type, (i) => this.select(test, this.part(yes, i), this.part(no, i)));
  }

  fromParts(type: Type, part: (index: number) => Expression): Expression {
    const count = partCount(type);
    this.spend(count);
    return this.construct(
      type,
      Array.from({ length: count }, (_, i) => part(i)),
    );
  }

  /** Counts work that a few words of the module can ask any amount of. */
  spend(operations: number): void {
    if ((this.budget.spent += operations) > LIMITS.operations)
      refuse(`A kernel of over ${formatCount(LIMITS.operations)} operations, counting each call,`);
  }
}
