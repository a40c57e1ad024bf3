/** Functions and their statements. */
import type {
  BlockElem,
  ExpressionElem,
  FnElem,
  FnParamElem,
  ForElem,
  LoopElem,
  Statement as Syntax,
  SwitchElem,
} from 'wesl/core';
import * as build from './build.ts';
import { checkAssignment, discardResult } from './assignment.ts';
import { checkCall } from './call.ts';
import { checkAssertion, checkInitializer, checkVariable } from './declaration.ts';
import { checkConstant, checkExpression, expectConstant } from './expression.ts';
import { checkType } from './type.ts';
import { fail, unsupported } from '../../../ir/error.ts';
import type { BuiltinInput, Expression, KernelFunction, NamedValue, Statement, SwitchCase } from '../../../ir/ir.ts';
import { attributeOf, builtinAttributeOf, nameOf } from '../syntax/parse.ts';
import { LocalScope, type Scope } from './scope.ts';
import { spanOf, type Span } from '../../../ir/source.ts';
import { isInteger, VOID, type Type } from '../../../ir/types.ts';
import { BOOL, builtinOf, commonType, concreteType, sameType, U32, vectorType } from '../typing/types.ts';

interface Context {
  readonly scope: LocalScope;
  readonly returnType: Type;
  /** The labels that `break` and `continue` go to, where they are allowed. */
  readonly breaks?: number;
  readonly continues?: number;
  readonly depth: number;
}

/** Keeps this checker within the stack. `checkInlinedDepth` then has the last word. */
const MAX_DEPTH = 400;

export function checkFunction(node: FnElem, module: Scope): KernelFunction {
  const scope = new LocalScope(module);
  const isEntryPoint = attributeOf(node, 'compute') !== undefined;
  const parameters: NamedValue[] = [];
  const inputs: Statement[] = [];
  for (const parameter of node.params) {
    const value = declareValue(parameter, checkType(parameter.name.typeRef, module, parameter), scope);
    if (!isEntryPoint) parameters.push(value);
    else
      inputs.push({
        kind: 'let',
        value,
        initializer: readInput(builtinAttributeOf(parameter), value.type, value.span),
        span: spanOf(parameter),
      });
  }
  const returnType = node.returnType ? checkType(node.returnType, module, node) : VOID;
  if (returnType.kind === 'pointer') fail(node.name, 'A function cannot return a pointer');
  const body = checkStatements(node.body.body, { scope, returnType, depth: 0 });
  return {
    id: module.nextId(),
    name: nameOf(node),
    parameters,
    returnType,
    body: [...inputs, ...body],
    span: spanOf(node),
  };
}

const VEC3U = vectorType(U32, 3);
const INPUT_TYPES: Readonly<Record<BuiltinInput, Type>> = {
  local_invocation_id: VEC3U,
  local_invocation_index: U32,
  global_invocation_id: VEC3U,
  global_invocation_index: U32,
  workgroup_id: VEC3U,
  workgroup_index: U32,
  num_workgroups: VEC3U,
  subgroup_invocation_id: U32,
  subgroup_size: U32,
  subgroup_id: U32,
  num_subgroups: U32,
};

function isInput(name: string): name is BuiltinInput {
  return Object.hasOwn(INPUT_TYPES, name);
}

function readInput(name: string | null, type: Type, span: Span): Expression {
  if (name === null && type.kind === 'struct' && type.members.every((member) => builtinOf(member) !== null)) {
    return build.construct(
      type.members.map((member) => readInput(builtinOf(member), member.type, span)),
      type,
      span,
    );
  }
  if (name === null) fail(span, "A kernel's parameters must be builtins");
  if (!isInput(name)) unsupported(span, `@builtin(${name})`);
  if (!sameType(type, INPUT_TYPES[name])) fail(span, `${name} is ${INPUT_TYPES[name].name}, not ${type.name}`);
  return { kind: 'input', input: name, type, span };
}

function declareValue(node: Pick<FnParamElem, 'name'>, type: Type, scope: LocalScope): NamedValue {
  const value = { id: scope.nextId(), name: nameOf(node), type, span: spanOf(node.name.decl) };
  scope.declare(value.name, { kind: 'value', value }, value.span);
  return value;
}

function nested(context: Context, span: Span, changes: Partial<Context> = {}): Context {
  if (context.depth >= MAX_DEPTH) fail(span, 'This statement is nested too deeply');
  return { ...context, ...changes, scope: new LocalScope(context.scope), depth: context.depth + 1 };
}

function inLoop(label: number): Partial<Context> {
  return { breaks: label, continues: label };
}

function checkStatements(nodes: readonly Syntax[], context: Context): Statement[] {
  return nodes.flatMap((node) => checkStatement(node, context));
}

function checkBlock(node: BlockElem, context: Context, changes?: Partial<Context>): Statement[] {
  return checkStatements(node.body, nested(context, node, changes));
}

function checkCondition(node: ExpressionElem, { scope }: Context): Expression {
  return build.coerce(checkExpression(node, scope), BOOL);
}

function checkStatement(node: Syntax, context: Context): Statement[] {
  const { scope, returnType } = context;
  const span = spanOf(node);
  switch (node.kind) {
    case 'empty':
      return [];
    case 'assert':
      checkAssertion(node, scope);
      return [];
    case 'const':
      scope.declare(nameOf(node), { kind: 'constant', constant: expectConstant(checkInitializer(node, scope)) }, span);
      return [];
    case 'let': {
      const initializer = checkInitializer(node, scope);
      return [{ kind: 'let', value: declareValue(node, initializer.type, scope), initializer, span }];
    }
    case 'var': {
      const variable = checkVariable(node, scope);
      scope.declare(variable.name, { kind: 'variable', variable }, span);
      return [{ kind: 'var', variable, span }];
    }
    case 'assign':
    case 'increment':
    case 'decrement':
      return checkAssignment(node, scope);
    case 'call':
      return discardResult(checkCall(node.call, scope), span);
    case 'block':
      return [{ kind: 'block', body: checkBlock(node, context), span }];
    case 'if': {
      const condition = checkCondition(node.condition, context);
      const accept = checkBlock(node.body, context);
      const otherwise = node.else?.kind === 'if' ? [node.else] : (node.else?.body ?? []);
      return [{ kind: 'if', condition, accept, reject: checkStatements(otherwise, nested(context, node)), span }];
    }
    case 'switch':
      return [checkSwitch(node, context)];
    case 'loop':
      return [checkLoop(node, context)];
    case 'for':
      return [checkFor(node, context)];
    case 'while': {
      const condition = checkCondition(node.condition, context);
      const label = scope.nextId();
      const body = checkBlock(node.body, context, inLoop(label));
      return [{ kind: 'loop', label, condition, body, continuing: [], breakIf: null, span }];
    }
    case 'break':
      if (context.breaks === undefined || node.condition) fail(span, 'Cannot break from here');
      return [{ kind: 'break', label: context.breaks, span }];
    case 'continue':
      return [{ kind: 'continue', label: context.continues ?? fail(span, 'Cannot continue from here'), span }];
    case 'return':
      if (!node.value && returnType !== VOID) fail(span, `Expected a value of type ${returnType.name}`);
      return [
        {
          kind: 'return',
          value: node.value ? build.coerce(checkExpression(node.value, scope), returnType) : null,
          span,
        },
      ];
    case 'continuing':
      return fail(span, 'continuing must be the last statement of a loop');
    case 'discard':
      return fail(span, 'A kernel cannot discard');
  }
}

function checkLoop(node: LoopElem, outer: Context): Statement {
  const span = spanOf(node);
  const label = outer.scope.nextId();
  const context = nested(outer, span, inLoop(label));
  const last = node.body.body.at(-1);
  if (last?.kind !== 'continuing') {
    return {
      kind: 'loop',
      label,
      condition: null,
      body: checkStatements(node.body.body, context),
      continuing: [],
      breakIf: null,
      span,
    };
  }
  const body = checkStatements(node.body.body.slice(0, -1), context);
  const inner = nested(context, last, { breaks: undefined, continues: undefined });
  const final = last.body.body.at(-1);
  const exit = final?.kind === 'break' ? final.condition : undefined;
  const continuing = checkStatements(exit ? last.body.body.slice(0, -1) : last.body.body, inner);
  const breakIf = exit ? checkCondition(exit, inner) : null;
  return { kind: 'loop', label, condition: null, body, continuing, breakIf, span };
}

function checkFor(node: ForElem, outer: Context): Statement {
  const span = spanOf(node);
  const context = nested(outer, span);
  const setup = node.init ? checkStatement(node.init, context) : [];
  const condition = node.condition ? checkCondition(node.condition, context) : null;
  const continuing = node.update ? checkStatement(node.update, context) : [];
  const label = context.scope.nextId();
  const body = checkBlock(node.body, context, inLoop(label));
  const loop: Statement = { kind: 'loop', label, condition, body, continuing, breakIf: null, span };
  return setup.length > 0 ? { kind: 'block', body: [...setup, loop], span } : loop;
}

function checkSwitch(node: SwitchElem, context: Context): Statement {
  const selector = checkExpression(node.selector, context.scope);
  const clauses = node.clauses.map((clause) => ({
    clause,
    labels: clause.selectors.filter((label) => label !== 'default').map((label) => checkConstant(label, context.scope)),
  }));
  const common = commonType([selector, ...clauses.flatMap(({ labels }) => labels)].map(({ type }) => type));
  if (!common || !isInteger(common)) fail(node.selector, 'A switch needs a selector and cases of one integer type');
  const type = concreteType(common);
  const end = context.scope.nextId();
  const cases = clauses.map(({ clause, labels }): SwitchCase => ({
    values: labels.map((label) => Number(expectConstant(build.coerce(label, type)).value)),
    isDefault: clause.selectors.includes('default'),
    body: checkBlock(clause.body, context, { breaks: end }),
    span: spanOf(clause),
  }));
  if (cases.filter(({ isDefault }) => isDefault).length !== 1) fail(node, 'A switch needs exactly one default');
  return { kind: 'switch', label: end, selector: build.coerce(selector, type), cases, span: spanOf(node) };
}
