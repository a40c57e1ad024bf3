import type { ComponentMemberExpression, ExpressionElem, UnaryExpression } from 'wesl/core';
import type { VectorType } from '../../../../shared/data-type.ts';
import { LIMITS } from '../../../../shared/limits.ts';
import * as build from './build.ts';
import { checkCall } from './call.ts';
import { specifierOf, type Specifier } from './type.ts';
import { fail, unsupported } from '../../../ir/error.ts';
import type { Constant, Expression, Reference } from '../../../ir/ir.ts';
import { checkLiteral } from './literal.ts';
import { rejectName, type Scope } from './scope.ts';
import { spanOf, type Span } from '../../../ir/source.ts';
import { isInteger, type Type } from '../../../ir/types.ts';
import { regroup, unaryOperatorOf, type Operation } from '../syntax/wesl-fixes.ts';
import { I32, pointerType, vectorType } from '../typing/types.ts';

/** Several components of a vector in memory. It can be assigned to, but is not one place. */
export interface SwizzleView {
  readonly kind: 'swizzle-view';
  readonly base: Reference;
  readonly components: readonly number[];
  readonly type: VectorType;
  readonly span: Span;
}

/** What an expression is before anything is loaded. */
export type Operand = Expression | Reference | SwizzleView;

export function isReference(operand: Operand): operand is Reference {
  return 'space' in operand;
}

export function valueOf(operand: Operand): Expression {
  if (operand.kind === 'swizzle-view') return build.swizzle(build.load(operand.base), operand.components, operand.span);
  if (operand.type.kind === 'void') fail(operand.span, 'This function returns nothing');
  return isReference(operand) ? build.load(operand) : operand;
}

export function checkExpression(node: ExpressionElem | Operation, scope: Scope): Expression {
  return valueOf(checkOperand(node, scope));
}

export function checkConstant(node: ExpressionElem, scope: Scope): Constant {
  return expectConstant(checkExpression(node, scope));
}

export function expectConstant(expression: Expression): Constant {
  return expression.kind === 'constant' ? expression : fail(expression.span, 'Expected a constant');
}

/** An array's count or an attribute's argument. */
export function checkInteger(node: ExpressionElem, scope: Scope, minimum: number): number {
  const { type, value } = checkConstant(node, scope);
  if (!isInteger(type) || Number(value) < minimum) fail(node, `Expected an integer of at least ${minimum}`);
  return Number(value);
}

let depth = 0;

export function checkOperand(node: ExpressionElem | Operation, scope: Scope): Operand {
  if (depth >= LIMITS.expressionDepth) fail(node, 'This expression is nested too deeply');
  depth++;
  try {
    return checkNode(node, scope);
  } finally {
    depth--;
  }
}

function checkNode(node: ExpressionElem | Operation, scope: Scope): Operand {
  const span = spanOf(node);
  switch (node.kind) {
    case 'literal':
      return checkLiteral(node);
    case 'ref':
    case 'type':
      return checkName(specifierOf(node), scope);
    case 'parenthesized-expression':
      return checkOperand(node.expression, scope);
    case 'unary-expression':
      return checkUnary(node, scope);
    case 'binary-expression':
      return checkNode(regroup(node, scope.code), scope);
    case 'operation': {
      const { operator } = node;
      // wesl looks operators up in a plain object, and so takes `toString` for one.
      if (/\w/.test(operator)) fail(node.right, `Expected an operator, not '${operator}'`);
      const left = valueOf(checkOperand(node.left, scope));
      const checkRight = (): Expression => valueOf(checkOperand(node.right, scope));
      if (operator === '&&' || operator === '||') return build.logical(operator, left, checkRight, span);
      return build.binary(operator, left, checkRight(), span);
    }
    case 'component-expression':
      return indexInto(checkComposite(node.base, scope), checkExpression(node.access, scope), span);
    case 'component-member-expression':
      return checkMember(node, scope);
    case 'call-expression':
      return checkCall(node, scope);
  }
}

function checkName(specifier: Specifier, scope: Scope): Operand {
  const span = spanOf(specifier);
  const meaning = scope.lookup(specifier.name) ?? rejectName(specifier.name, span);
  if (meaning.kind === 'type' || meaning.kind === 'function' || specifier.args.length > 0) {
    fail(span, `'${specifier.name}' is not a value`);
  }
  if (meaning.kind === 'constant') return { ...meaning.constant, span };
  checkSupported((meaning.kind === 'value' ? meaning.value : meaning.variable).type, span);
  if (meaning.kind === 'value') return { kind: 'value', value: meaning.value, type: meaning.value.type, span };
  const { variable } = meaning;
  const { type, space, access } = variable;
  return { kind: 'variable', variable, type, space, access, span };
}

/** An external texture can be declared, so that reflection reports it, but not used. */
function checkSupported(type: Type, span: Span): void {
  if (type.kind === 'texture' && type.usage === 'external') unsupported(span, type.name);
}

function checkUnary(node: UnaryExpression, scope: Scope): Operand {
  const span = spanOf(node);
  const operator = unaryOperatorOf(node, scope.code);
  const operand = checkOperand(node.expression, scope);
  if (operator === '*') return build.dereference(valueOf(operand), span);
  if (operator !== '&') return build.unary(operator, valueOf(operand), span);
  if (!isReference(operand)) fail(span, 'Only a place in memory has an address');
  return { kind: 'address', reference: operand, type: pointerType(operand.space, operand.type, operand.access), span };
}

/** The left of `.` or `[]`, where a pointer stands for what it points to. */
function checkComposite(node: ExpressionElem, scope: Scope): Operand {
  const operand = checkOperand(node, scope);
  return operand.type.kind === 'pointer' ? build.dereference(valueOf(operand), operand.span) : operand;
}

function indexInto(base: Operand, index: Expression, span: Span): Operand {
  if (isReference(base)) return build.indexReference(base, index, span);
  if (base.kind !== 'swizzle-view') return build.index(base, index, span);
  const components = build.constant(base.components, vectorType(I32, base.components.length), base.span);
  return build.indexReference(base.base, build.index(components, index, span), span);
}

function checkMember(node: ComponentMemberExpression, scope: Scope): Operand {
  const span = spanOf(node);
  const base = checkComposite(node.base, scope);
  const { name } = node.access;
  const missing = (type: Type): never => fail(node.access, `${type.name} has no member '${name}'`);

  if (base.type.kind === 'struct') {
    const index = base.type.members.findIndex((candidate) => candidate.name === name);
    const member = { ...(base.type.members[index] ?? missing(base.type)), index };
    if (!isReference(base)) return build.member(valueOf(base), member, span);
    return { kind: 'member-reference', base, member, type: member.type, space: base.space, access: base.access, span };
  }

  if (base.type.kind !== 'vector') return missing(base.type);
  const components = swizzleComponents(name, base.type.count) ?? missing(base.type);
  if (components.length === 1)
    return indexInto(base, build.constant(components[0] ?? 0, I32, spanOf(node.access)), span);
  const type = vectorType(base.type.element, components.length);
  if (isReference(base)) return { kind: 'swizzle-view', base, components, type, span };
  if (base.kind !== 'swizzle-view') return build.swizzle(base, components, span);
  return { ...base, components: components.map((component) => base.components[component] ?? 0), type, span };
}

function swizzleComponents(name: string, width: number): number[] | undefined {
  return ['xyzw', 'rgba']
    .map((letters) => [...name].map((letter) => letters.slice(0, width).indexOf(letter)))
    .find((components) => components.length <= 4 && !components.includes(-1));
}
