/** The core instructions whose result depends on their operands alone. */
import type { DataType } from '../../../../shared/data-type.ts';
import type { BuiltinName } from '../../../ir/builtins.ts';
import type { Expression } from '../../../ir/ir.ts';
import type { BinaryOperator, UnaryOperator } from '../../../ir/primitives.ts';
import { bitsOf, kindOf, type AnyScalar } from '../../../ir/scalars.ts';
import { isMatrix, type Type } from '../../../ir/types.ts';
import { refuse } from '../binary/instruction.ts';
import type { Op } from '../binary/opcodes.ts';
import { heldIn, isNumeric, mismatch, partCount, partOf, widthOf, type Kind, type Nodes } from './nodes.ts';

/** An instruction, with the values of the operands that are ids. */
export interface Operands {
  readonly type: DataType;
  readonly values: readonly Expression[];
  readonly literals: readonly number[];
}

/** The caller checks the result against the instruction's type. */
export type Operation = (n: Nodes, operands: Operands, ...values: Expression[]) => Expression;

/** A component of a shuffle that may be anything. */
const UNDEFINED_COMPONENT = 0xffffffff;

/** `operation` names as many values as the instruction has to have. */
export function apply(n: Nodes, operation: Operation, operands: Operands): Expression {
  if (operands.values.length < operation.length - 2) mismatch();
  return n.as(operation(n, operands, ...operands.values.slice(0, 4)), operands.type);
}

function pair(n: Nodes, a: Expression, b: Expression, kind: Kind): [Expression, Expression] {
  return n.alike([a, b], kind) as [Expression, Expression];
}

const unary =
  (operator: UnaryOperator, kind: Kind): Operation =>
  (n, _, x) =>
    n.unary(operator, n.read(x, kind));

const binary =
  (operator: BinaryOperator, kind: Kind): Operation =>
  (n, _, a, b) =>
    n.binary(operator, ...pair(n, a, b, kind));

/** Taichi combines bools with these too. That is not valid, but drivers take it. */
const bitwise =
  (operator: BinaryOperator): Operation =>
  (n, operands, a, b) =>
    binary(operator, isNumeric(a.type) && heldIn(a.type) === 'bool' ? 'bool' : 'int')(n, operands, a, b);

const not =
  (operation: Operation): Operation =>
  (n, operands, a, b) =>
    n.unary('!', operation(n, operands, a, b));

/** A builtin with `count` arguments of one type, which its result has too unless `result` says otherwise. */
export const each =
  (name: BuiltinName, kind: Kind, count: number, result?: (n: Nodes, type: DataType) => DataType): Operation =>
  (n, { values }) => {
    const args = values.length === count ? n.alike(values, kind) : mismatch();
    const type = args[0]?.type as DataType;
    return n.builtin(name, result?.(n, type) ?? type, ...args);
  };

const bools = (n: Nodes, type: DataType): DataType => n.shaped(type, 'bool');
export const component = (n: Nodes, type: DataType): DataType => n.types.scalar(heldIn(type));

const shift =
  (operator: '<<' | '>>', kind: Kind): Operation =>
  (n, _, x, count) => {
    const value = n.read(x, kind);
    return n.binary(operator, value, n.as(n.convert(n.read(count, 'uint'), 'u32'), n.shaped(value.type, 'u32')));
  };

/** To the result's width. `from` and `to` say how the operand is read, and how the result. */
const conversion =
  (from: Kind, to: 'i' | 'u' | 'f'): Operation =>
  (n, { type }, x) => {
    const scalar = heldIn(type);
    if (scalar === 'bool' || (kindOf(scalar) === 'float') !== (to === 'f')) mismatch();
    return n.convert(n.read(x, from), `${to}${bitsOf(scalar)}` as AnyScalar);
  };

export const bitcast: Operation = (n, { type }, x) => {
  if (!isNumeric(type) || !isNumeric(x.type) || type.size !== x.type.size) mismatch();
  const kinds = [type, x.type].map((side) => kindOf(heldIn(side)));
  if (kinds.includes('bool')) mismatch();
  const changesOnlySign = !kinds.includes('float') && widthOf(type) === widthOf(x.type);
  return changesOnlySign || heldIn(type) === heldIn(x.type) ? x : n.node({ kind: 'bitcast', operand: x, type });
};

/** Compilers that keep bools as integers compare each with a constant. */
const boolEquality =
  (operator: '==' | '!='): Operation =>
  (n, _, a, b) => {
    const [left, right] = pair(n, a, b, 'bool');
    if (right.kind !== 'constant' || right.type.kind !== 'scalar') return n.binary(operator, left, right);
    return right.value === (operator === '==') ? left : n.unary('!', left);
  };

const lessOrGreater: Operation = (n, _, a, b) => {
  const [left, right] = pair(n, n.shared(a), n.shared(b), 'float');
  return n.binary('|', n.binary('<', left, right), n.binary('>', left, right));
};

/** For a builtin that gives two values. */
export function pairType(first: DataType, second: DataType): DataType {
  const members = [first, second].map((type, i) => ({ name: `m${i}`, offset: i * first.size, type }));
  return { kind: 'struct', name: 'pair', members, size: first.size + second.size, align: first.align };
}

export function transposed(n: Nodes, x: Expression, type: Type): Expression {
  const fits = isMatrix(type) && isMatrix(x.type) && heldIn(type) === heldIn(x.type);
  const isTurned = fits && type.count === x.type.element.count && type.element.count === x.type.count;
  return isTurned ? n.builtin('transpose', type, x) : mismatch();
}

/** The result is a struct of two values of the operands' type. */
const extended =
  (name: BuiltinName, kind: Kind): Operation =>
  (n, { type }, a, b) => {
    const args = pair(n, a, b, kind);
    const half = args[0].type as DataType;
    const halves = n.shared(n.builtin(name, pairType(half, half), ...args));
    return n.construct(type, [n.part(halves, 0), n.part(halves, 1)]);
  };

const scaled: Operation = (n, _, whole, factor) =>
  isNumeric(whole.type) || isMatrix(whole.type)
    ? n.binary('*', whole, n.splat(n.read(factor, 'float'), whole.type))
    : mismatch();

/** A vector counts as one row on the left, and as one column on the right. */
const product: Operation = (n, { type }, left, right) => {
  const extent = ({ type: side }: Pick<Expression, 'type'>, isRow: boolean): [columns: number, rows: number] => {
    if (heldIn(side) !== heldIn(type) || kindOf(heldIn(side)) !== 'float') mismatch();
    if (isMatrix(side)) return [side.count, side.element.count];
    return side.kind !== 'vector' ? mismatch() : isRow ? [side.count, 1] : [1, side.count];
  };
  const [a, b] = [extent(left, true), extent(right, false)];
  const result = extent({ type }, a[1] === 1);
  if (a[0] !== b[1] || result[0] !== b[0] || result[1] !== a[1]) mismatch();
  return n.node({ kind: 'matrix-product', left, right, type });
};

function inserted(n: Nodes, whole: Expression, value: Expression, [index, ...rest]: readonly number[]): Expression {
  if (index === undefined) return n.as(value, whole.type);
  partOf(whole.type, index);
  const base = n.shared(whole);
  return n.fromParts(base.type, (i) => (i === index ? inserted(n, n.part(base, i), value, rest) : n.part(base, i)));
}

const shuffle: Operation = (n, { type, literals }, a, b) => {
  const count = widthOf(a.type);
  const components = literals.map((index) => (index === UNDEFINED_COMPONENT ? 0 : index));
  if (a.type.kind === 'vector' && a.kind !== 'constant' && components.every((index) => index < count)) {
    n.shared(b);
    if (components.length !== widthOf(type) || components.length < 2) mismatch();
    return n.node({ kind: 'swizzle', base: a, components, type: n.shaped(type, heldIn(a.type)) });
  }
  const [first, second] = [n.shared(a), n.shared(b)];
  return n.construct(
    type,
    components.map((index) => (index < count ? n.part(first, index) : n.part(second, index - count))),
  );
};

/** Vulkan has these for 32 bits only. */
export function word(n: Nodes, value: Expression, kind: Kind): Expression {
  const read = n.read(value, kind);
  return bitsOf(heldIn(read.type)) === 32 ? read : refuse(`A bit operation on ${read.type.name}`);
}

const extractBits =
  (kind: Kind): Operation =>
  (n, _, base, offset, count) =>
    n.builtin('extractBits', word(n, base, kind).type, word(n, base, kind), n.count(offset), n.count(count));

const integerDot =
  (left: 'sint' | 'uint', right: 'sint' | 'uint', saturates = false): Operation =>
  (n, { type, values }, a, b) => {
    const scalar = `${left === 'sint' ? 'i' : 'u'}${bitsOf(heldIn(type))}` as AnyScalar;
    if (saturates && bitsOf(scalar) === 64) refuse('A saturating dot product of 64 bits');
    const exact = saturates ? 'i64' : scalar;
    const widened = (value: Expression, kind: 'sint' | 'uint'): Expression => {
      if (value.type.kind === 'vector') return n.convert(n.read(value, kind), exact);
      const fields = n.types.vector(kind === 'sint' ? 'i32' : 'u32', 4);
      return n.convert(n.builtin(kind === 'sint' ? 'unpack4xI8' : 'unpack4xU8', fields, word(n, value, 'uint')), exact);
    };
    const dot = n.builtin('dot', n.types.scalar(exact), ...pair(n, widened(a, left), widened(b, right), 'int'));
    if (!saturates) return dot;
    const start = n.convert(n.as(values[2] ?? mismatch(), n.types.scalar(scalar)), exact);
    const magnitude = 2 ** (bitsOf(scalar) - Number(left === 'sint'));
    const bounds = [left === 'sint' ? -magnitude : 0, magnitude - 1].map((bound) => n.number(dot.type, bound));
    return n.convert(n.builtin('clamp', dot.type, n.binary('+', dot, start), ...bounds), scalar);
  };

const same: Operation = (_n, _, x) => x;

export const OPERATIONS: Readonly<Partial<Record<Op, Operation>>> = {
  SNegate: unary('-', 'int'),
  FNegate: unary('-', 'float'),
  IAdd: binary('+', 'int'),
  FAdd: binary('+', 'float'),
  ISub: binary('-', 'int'),
  FSub: binary('-', 'float'),
  IMul: binary('*', 'int'),
  FMul: binary('*', 'float'),
  UDiv: binary('/', 'uint'),
  SDiv: binary('/', 'sint'),
  FDiv: binary('/', 'float'),
  UMod: binary('%', 'uint'),
  SRem: binary('%', 'sint'),
  FRem: binary('%', 'float'),
  SMod: each('floorMod', 'sint', 2),
  FMod: each('floorMod', 'float', 2),
  FmaKHR: each('fma', 'float', 3),
  IAddCarry: extended('addWithCarry', 'uint'),
  ISubBorrow: extended('subtractWithBorrow', 'uint'),
  UMulExtended: extended('multiplyExtended', 'uint'),
  SMulExtended: extended('multiplyExtended', 'sint'),

  VectorTimesScalar: scaled,
  MatrixTimesScalar: scaled,
  VectorTimesMatrix: product,
  MatrixTimesVector: product,
  MatrixTimesMatrix: product,
  OuterProduct: (n, operands, a, b) => {
    const [column, row] = [n.shared(a), n.shared(b)];
    if (partCount(row.type) !== partCount(operands.type)) mismatch();
    return n.fromParts(operands.type, (i) => scaled(n, operands, column, n.part(row, i)));
  },
  Transpose: (n, { type }, x) => transposed(n, x, type),
  Dot: each('dot', 'float', 2, component),
  SDot: integerDot('sint', 'sint'),
  UDot: integerDot('uint', 'uint'),
  SUDot: integerDot('sint', 'uint'),
  SDotAccSat: integerDot('sint', 'sint', true),
  UDotAccSat: integerDot('uint', 'uint', true),
  SUDotAccSat: integerDot('sint', 'uint', true),

  ShiftRightLogical: shift('>>', 'uint'),
  ShiftRightArithmetic: shift('>>', 'sint'),
  ShiftLeftLogical: shift('<<', 'int'),
  BitwiseOr: bitwise('|'),
  BitwiseXor: binary('^', 'int'),
  BitwiseAnd: bitwise('&'),
  Not: unary('~', 'int'),
  BitFieldInsert: (n, _, base, bits, offset, count) =>
    n.builtin('insertBits', base.type, word(n, base, 'int'), n.as(bits, base.type), n.count(offset), n.count(count)),
  BitFieldSExtract: extractBits('sint'),
  BitFieldUExtract: extractBits('uint'),
  BitReverse: (n, _, x) => n.builtin('reverseBits', x.type, word(n, x, 'int')),
  BitCount: (n, { type }, x) =>
    n.convert(
      n.builtin('countOneBits', x.type, word(n, x, 'int')),
      heldIn(type) === 'bool' ? mismatch() : heldIn(type),
    ),

  Any: each('any', 'bool', 1, component),
  All: each('all', 'bool', 1, component),
  IsNan: each('isNan', 'float', 1, bools),
  IsInf: each('isInfinite', 'float', 1, bools),
  LogicalEqual: boolEquality('=='),
  LogicalNotEqual: boolEquality('!='),
  LogicalOr: binary('|', 'bool'),
  LogicalAnd: binary('&', 'bool'),
  LogicalNot: unary('!', 'bool'),
  Select: (n, { type }, condition, accept, reject) => {
    if (condition.type.kind !== 'scalar' && widthOf(condition.type) !== widthOf(type)) mismatch();
    return n.select(n.read(condition, 'bool'), n.as(accept, type), n.as(reject, type));
  },
  IEqual: binary('==', 'int'),
  INotEqual: binary('!=', 'int'),
  UGreaterThan: binary('>', 'uint'),
  SGreaterThan: binary('>', 'sint'),
  UGreaterThanEqual: binary('>=', 'uint'),
  SGreaterThanEqual: binary('>=', 'sint'),
  ULessThan: binary('<', 'uint'),
  SLessThan: binary('<', 'sint'),
  ULessThanEqual: binary('<=', 'uint'),
  SLessThanEqual: binary('<=', 'sint'),
  FOrdEqual: binary('==', 'float'),
  FUnordEqual: not(lessOrGreater),
  FOrdNotEqual: lessOrGreater,
  FUnordNotEqual: binary('!=', 'float'),
  FOrdLessThan: binary('<', 'float'),
  FUnordLessThan: not(binary('>=', 'float')),
  FOrdGreaterThan: binary('>', 'float'),
  FUnordGreaterThan: not(binary('<=', 'float')),
  FOrdLessThanEqual: binary('<=', 'float'),
  FUnordLessThanEqual: not(binary('>', 'float')),
  FOrdGreaterThanEqual: binary('>=', 'float'),
  FUnordGreaterThanEqual: not(binary('<', 'float')),

  ConvertFToU: conversion('float', 'u'),
  ConvertFToS: conversion('float', 'i'),
  ConvertSToF: conversion('sint', 'f'),
  ConvertUToF: conversion('uint', 'f'),
  UConvert: conversion('uint', 'u'),
  SConvert: conversion('sint', 'i'),
  FConvert: conversion('float', 'f'),
  ConvertPtrToU: conversion('uint', 'u'),
  ConvertUToPtr: conversion('uint', 'u'),
  QuantizeToF16: (n, _, x) => n.builtin('quantizeToF16', x.type, n.as(x, n.shaped(x.type, 'f32'))),
  Bitcast: bitcast,

  CopyObject: same,
  CopyLogical: same,
  ExpectKHR: same,
  CompositeConstruct: (n, { type, values }) => n.construct(type, values),
  CompositeConstructReplicateEXT: (n, { type }, x) => {
    const part = n.shared(x);
    return n.fromParts(type, () => part);
  },
  CompositeExtract: (n, { literals }, whole) => literals.reduce((base, index) => n.part(base, index), whole),
  CompositeInsert: (n, { literals }, value, whole) => inserted(n, whole, value, literals),
  VectorShuffle: shuffle,
  VectorExtractDynamic: (n, _, vector, index) => n.element(vector, index),
  VectorInsertDynamic: (n, _, vector, value, index) => {
    const [base, part, at] = [
      n.shared(vector),
      n.shared(n.as(value, partOf(vector.type, 0))),
      n.shared(n.count(index)),
    ];
    return n.fromParts(base.type, (i) => n.select(n.binary('==', at, n.u32(i)), part, n.part(base, i)));
  },
};
