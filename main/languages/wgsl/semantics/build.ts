/**
 * Makes IR expressions from checked operands, converting them as WGSL does. Constants fold as they would run, although
 * WGSL makes overflow and dividing by zero errors there, because the driver has already judged the shader.
 */
import type { ScalarType } from '../../../../shared/data-type.ts';
import { foldComputation } from '../../../ir/fold.ts';
import { isComputation } from '../../../ir/lowered/computations.ts';
import type { BinaryOperator, UnaryOperator } from '../../../ir/primitives.ts';
import { conversion, fit, type ScalarValue } from '../../../ir/scalars.ts';
import { SIGNATURES, type Atomic } from '../typing/builtin-signatures.ts';
import { isPure, type BuiltinName } from '../../../ir/builtins.ts';
import { fail, unsupported } from '../../../ir/error.ts';
import type { Constant, Expression, Reference } from '../../../ir/ir.ts';
import { BINARY_OPERATORS, MATRIX_PRODUCT, UNARY_OPERATORS } from '../typing/operators.ts';
import { pickSignature, type Callable } from '../typing/overloads.ts';
import type { Span } from '../../../ir/source.ts';
import { heldAs, isFloat, isIndexable, isInteger, isMatrix, isStored, partType, scalarOf } from '../../../ir/types.ts';
import type { Member, PointerType, Type } from '../../../ir/types.ts';
import { isComposite, partsOf, type Value } from '../../../ir/values.ts';
import { childrenOf } from '../../../ir/walk.ts';
import { ABSTRACT_INT, atomicElement, BOOL, concreteType, convertsAutomatically, I32 } from '../typing/types.ts';
import { isAbstract, pointerType, sameType, U32, vectorType, withScalar } from '../typing/types.ts';

/** Constants that nest each other can double in size with every line. */
const MAX_CONSTANT_BYTES = 1 << 22;

export function checkConstantSize(type: Type, span: Span): void {
  if (isStored(type) && type.size > MAX_CONSTANT_BYTES) unsupported(span, `A constant of ${type.size} bytes`);
}

export function constant(value: Value, type: Type, span: Span, usesOverride = false): Constant {
  checkConstantSize(type, span);
  return { kind: 'constant', value, type, span, usesOverride };
}

function isConstant(expression: Expression): expression is Constant {
  return expression.kind === 'constant';
}

function isConstExpression(expression: Expression): boolean {
  return isConstant(expression) && !expression.usesOverride;
}

/** `node` itself, or the constant that it comes to when all its operands are constants. */
function fold(node: Expression, operands: readonly Expression[], compute: (values: Value[]) => Value): Expression {
  if (!operands.every(isConstant)) return node;
  const usesOverride = operands.some((operand) => operand.usesOverride);
  return constant(compute(operands.map(({ value }) => value)), node.type, node.span, usesOverride);
}

function folded(node: Expression): Expression {
  const operands = childrenOf(node) as readonly Expression[];
  return isComputation(node) ? fold(node, operands, () => foldComputation(node, operands as Constant[])) : node;
}

/** Whether an abstract number is within a concrete type's range. */
export function fits(value: ScalarValue, type: ScalarType): boolean {
  const fitted = fit(heldAs(type), value);
  return isInteger(type) ? Number(fitted) === Number(value) : !isFloat(type) || Number.isFinite(fitted);
}

function convertValue(value: Value, from: Type, to: Type, span: Span): Value {
  if (isComposite(value)) return value.map((part, i) => convertValue(part, partType(from, i), partType(to, i), span));
  if (from.kind !== 'scalar' || to.kind !== 'scalar') throw new Error(`${from.name} and ${to.name} differ in shape`);
  const mustFit = from === ABSTRACT_INT || (isAbstract(from) && isFloat(to));
  if (mustFit && !fits(value, to)) fail(span, `${value} does not fit in ${to.name}`);
  return conversion(heldAs(from), heldAs(to))(value);
}

/** An explicit conversion between types of one shape. */
export function convert(operand: Expression, type: Type, span: Span): Expression {
  if (sameType(operand.type, type)) return operand;
  if (!isConstant(operand)) return { kind: 'convert', operand, type, span };
  return constant(convertValue(operand.value, operand.type, type, span), type, span, operand.usesOverride);
}

/** A pointer to a part of the buffer that another pointer leads to. */
export function view(
  buffer: Expression,
  type: Type,
  offset: Expression,
  size: Expression | null,
  span: Span,
): Expression {
  const { space, access } = buffer.type as PointerType;
  const reference = { kind: 'view', buffer, offset, size, type, space, access, span } as const;
  return { kind: 'address', reference, type: pointerType(space, type, access), span };
}

/** A pointer to a buffer of a fixed size can stand for one to a shorter buffer, or to one of any size. */
function asBufferPointer(operand: Expression, to: Type): Expression | undefined {
  const { type: from, span } = operand;
  if (from.kind !== 'pointer' || to.kind !== 'pointer' || from.space !== to.space || from.access !== to.access)
    return undefined;
  if (from.target.kind !== 'buffer' || to.target.kind !== 'buffer') return undefined;
  if (!to.target.bytes) return operand;
  return (from.target.bytes ?? 0) > to.target.bytes
    ? view(operand, to.target, constant(0, U32, span), null, span)
    : undefined;
}

/** The conversion that WGSL applies unasked, from abstract numbers and pointers to buffers. */
export function coerce(operand: Expression, type: Type): Expression {
  const pointer = asBufferPointer(operand, type);
  if (pointer) return pointer;
  if (!convertsAutomatically(operand.type, type)) fail(operand.span, `Expected ${type.name}, not ${operand.type.name}`);
  return convert(operand, type, operand.span);
}

export function concretize(operand: Expression): Expression {
  return convert(operand, concreteType(operand.type), operand.span);
}

export function coerceEach(args: readonly Expression[], types: readonly Type[], span: Span): Expression[] {
  if (args.length !== types.length) fail(span, `Expected ${types.length} arguments, not ${args.length}`);
  return args.map((argument, i) => coerce(argument, types[i] ?? argument.type));
}

export function splat(operand: Expression, type: Type, span: Span): Expression {
  const fill = (shape: Type, value: Value): Value =>
    isIndexable(shape) ? new Array<Value>(shape.count ?? 0).fill(fill(shape.element, value)) : value;
  if (!isConstant(operand)) return { kind: 'splat', operand, type, span };
  return constant(fill(type, operand.value), type, span, operand.usesOverride);
}

export function construct(parts: readonly Expression[], type: Type, span: Span): Expression {
  const node: Expression = { kind: 'construct', parts, type, span };
  return fold(node, parts, (values) => (type.kind === 'vector' ? values.flatMap(partsOf) : values));
}

export function bitcast(argument: Expression, type: Type, span: Span): Expression {
  // An AbstractInt cast to u32 may use the whole unsigned range, and Dawn also takes a negative one.
  const isWide = isConstant(argument) && partsOf(argument.value).some((x) => typeof x === 'bigint' && !fits(x, I32));
  const operand =
    isWide && isStored(argument.type) ? coerce(argument, withScalar(argument.type, U32)) : concretize(argument);
  const from = operand.type;
  const shaped =
    (from.kind === 'scalar' || from.kind === 'vector') && (type.kind === 'scalar' || type.kind === 'vector');
  if (!shaped || from.size !== type.size || scalarOf(from) === BOOL || scalarOf(type) === BOOL) {
    fail(span, `Cannot bitcast ${from.name} to ${type.name}`);
  }
  return folded({ kind: 'bitcast', operand, type, span });
}

/** Picks an overload and brings the arguments to its types. */
function resolve<const Args extends readonly Expression[]>(
  name: string,
  { overloads, isComponentwise }: Callable,
  given: Args,
  span: Span,
  folds = true,
): { args: { [Index in keyof Args]: Expression }; type: Type } {
  const types = given.map(({ type }) => type);
  const match = pickSignature(overloads, types, folds && given.every(isConstExpression));
  if (!match) fail(span, `'${name}' does not take (${types.map((type) => type.name).join(', ')})`);
  const { parameters, result } = match;
  const args = coerceEach(given, parameters, span).map((argument) => {
    if (!isComponentwise || argument.type.kind !== 'scalar' || !isIndexable(result)) return argument;
    return splat(argument, withScalar(result, argument.type), argument.span);
  });
  return { args: args as { [Index in keyof Args]: Expression }, type: result };
}

export function unary(operator: UnaryOperator, given: Expression, span: Span): Expression {
  const { args, type } = resolve(operator, UNARY_OPERATORS[operator], [given], span);
  return folded({ kind: 'unary', operator, operand: args[0], type, span });
}

export function binary(operator: BinaryOperator, a: Expression, b: Expression, span: Span): Expression {
  const types = [a.type, b.type];
  const isProduct = operator === '*' && types.some(isMatrix) && types.every(isIndexable);
  const { args, type } = resolve(operator, isProduct ? MATRIX_PRODUCT : BINARY_OPERATORS[operator], [a, b], span);
  const [left, right] = args;
  if (isProduct) return folded({ kind: 'matrix-product', left, right, type, span });
  // An AbstractInt may be shifted right by any count.
  const count = operator === '>>' && isAbstract(type) ? atMost(right, 63) : right;
  return folded({ kind: 'binary', operator, left, right: count, type, span });
}

function atMost(count: Expression, most: number): Expression {
  const limit = constant(most, U32, count.span);
  return builtin('min', [count, count.type === U32 ? limit : splat(limit, count.type, count.span)], count.span);
}

/** The right side is not checked when a constant rules it out, because there it need not be computable. */
export function logical(operator: '&&' | '||', a: Expression, checkRight: () => Expression, span: Span): Expression {
  const left = coerce(a, BOOL);
  if (isConstant(left) && left.value === (operator === '||')) return { ...left, span };
  const right = coerce(checkRight(), BOOL);
  const node: Expression = { kind: 'logical', operator, left, right, type: BOOL, span };
  return fold(node, [left, right], (values) => values[1] === true);
}

export function builtin(name: BuiltinName, given: readonly Expression[], span: Span): Expression {
  const { args, type } = resolve(name, SIGNATURES[name] as Callable, given, span, isPure(name));
  return folded({ kind: 'builtin', name, args, type, span });
}

export function atomic(name: string, callable: Atomic, given: readonly Expression[], span: Span): Expression {
  const { args, type } = resolve(name, callable, given, span, false);
  const [pointer, ...operands] = args as [Expression, ...Expression[]];
  const reference = dereference(pointer, pointer.span);
  return { kind: 'atomic', operation: callable.operation, reference, args: operands, type, span };
}

export function member(base: Expression, chosen: Member, span: Span): Expression {
  const node: Expression = { kind: 'member', base, member: chosen, type: chosen.type, span };
  const value = isConstant(base) ? partsOf(base.value)[chosen.index] : undefined;
  return value === undefined ? node : fold(node, [base], () => value);
}

export function swizzle(base: Expression, components: readonly number[], span: Span): Expression {
  const type = vectorType(scalarOf(base.type) ?? I32, components.length);
  const node: Expression = { kind: 'swizzle', base, components, type, span };
  return fold(node, [base], (values) => components.map((component) => values.flatMap(partsOf)[component] ?? NaN));
}

function checkIndex(base: Type, given: Expression): Expression {
  if (!isIndexable(base)) fail(given.span, `Cannot index ${base.name}`);
  if (!isInteger(given.type)) fail(given.span, `An index must be an integer, not ${given.type.name}`);
  return concretize(given);
}

export function index(given: Expression, givenIndex: Expression, span: Span): Expression {
  const position = checkIndex(given.type, givenIndex);
  const inBounds = isConstant(given) && isConstant(position) && Number(position.value) in partsOf(given.value);
  const base = inBounds && isConstExpression(position) ? given : concretize(given);
  const node: Expression = { kind: 'index', base, index: position, type: partType(base.type, 0), span };
  return inBounds ? fold(node, [base, position], ([value = 0, at]) => partsOf(value)[Number(at)] ?? NaN) : node;
}

export function indexReference(base: Reference, given: Expression, span: Span): Reference {
  const { space, access } = base;
  const position = checkIndex(base.type, given);
  return { kind: 'index-reference', base, index: position, type: partType(base.type, 0), space, access, span };
}

export function load(reference: Reference): Expression {
  const { type, span } = reference;
  if (atomicElement(type) || type.kind === 'buffer' || (type.kind === 'array' && type.count === null))
    fail(span, `Cannot load ${type.name}`);
  return { kind: 'load', reference, type, span };
}

export function dereference(pointer: Expression, span: Span): Reference {
  if (pointer.kind === 'address') return { ...pointer.reference, span };
  if (pointer.type.kind !== 'pointer') fail(span, `Expected a pointer, not ${pointer.type.name}`);
  const { target, space, access } = pointer.type;
  return { kind: 'dereference', pointer, type: target, space, access, span };
}
