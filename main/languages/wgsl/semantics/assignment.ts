/** Assignments of every form, as plain stores. */
import type { AssignElem, DecrementElem, IncrementElem } from 'wesl/core';
import type { BinaryOperator } from '../../../ir/primitives.ts';
import * as build from './build.ts';
import { checkExpression, checkOperand, isReference, valueOf, type SwizzleView } from './expression.ts';
import { fail } from '../../../ir/error.ts';
import type { Expression, NamedValue, Reference, Statement } from '../../../ir/ir.ts';
import type { Scope } from './scope.ts';
import { spanOf, type Span } from '../../../ir/source.ts';
import { ABSTRACT_INT, I32 } from '../typing/types.ts';

export function checkAssignment(node: AssignElem | IncrementElem | DecrementElem, scope: Scope): Statement[] {
  const span = spanOf(node);
  const left = node.kind === 'assign' ? node.lhs : node.target;
  const right = node.kind === 'assign' ? checkExpression(node.rhs, scope) : build.constant(1n, ABSTRACT_INT, span);
  if (left.kind === 'phony') return discardResult(right, span);

  const given = checkOperand(left, scope);
  if (!isReference(given) && given.kind !== 'swizzle-view') fail(left, 'Only a place in memory can be assigned to');
  if ((isReference(given) ? given : given.base).access === 'read') fail(left, 'This memory is read-only');
  const operator = operatorOf(node);
  if (!operator && isReference(given)) return [store(given, right, span)];

  const temporaries = new Temporaries(scope, span);
  const target = isReference(given) ? temporaries.pin(given) : { ...given, base: temporaries.pin(given.base) };
  const value = operator ? build.binary(operator, valueOf(target), right, span) : right;
  const stores = isReference(target)
    ? [store(target, value, span)]
    : storeComponents(target, temporaries.hold(build.coerce(value, target.type)), span);
  return [...temporaries.statements, ...stores];
}

/** A constant has no effect, and an abstract one may fit no concrete type. */
export function discardResult(expression: Expression, span: Span): Statement[] {
  return expression.kind === 'constant' ? [] : [{ kind: 'evaluate', expression, span }];
}

function operatorOf(node: AssignElem | IncrementElem | DecrementElem): BinaryOperator | null {
  if (node.kind !== 'assign') return node.kind === 'increment' ? '+' : '-';
  return node.op.value === '=' ? null : (node.op.value.slice(0, -1) as BinaryOperator);
}

function store(reference: Reference, value: Expression, span: Span): Statement {
  return { kind: 'store', reference, value: build.coerce(value, reference.type), span };
}

function storeComponents(view: SwizzleView, vector: Expression, span: Span): Statement[] {
  if (new Set(view.components).size < view.components.length) fail(view.span, 'A component is assigned twice');
  const position = (index: number): Expression => build.constant(index, I32, view.span);
  return view.components.map((component, i) =>
    store(
      build.indexReference(view.base, position(component), view.span),
      build.index(vector, position(i), vector.span),
      span,
    ),
  );
}

/** Lets an expression appear several times in the IR while it is evaluated once. */
class Temporaries {
  readonly statements: Statement[] = [];
  private readonly scope: Scope;
  private readonly span: Span;

  constructor(scope: Scope, span: Span) {
    this.scope = scope;
    this.span = span;
  }

  hold(expression: Expression): Expression {
    if (expression.kind === 'constant' || expression.kind === 'value') return expression;
    const { type, span } = expression;
    const value: NamedValue = { id: this.scope.nextId(), name: null, type, span };
    this.statements.push({ kind: 'let', value, initializer: expression, span: this.span });
    return { kind: 'value', value, type, span };
  }

  /** The same place, with its indices held. */
  pin(reference: Reference): Reference {
    if (!('base' in reference)) return reference;
    const base = this.pin(reference.base);
    if (reference.kind === 'member-reference') return { ...reference, base };
    return { ...reference, base, index: this.hold(reference.index) };
  }
}
