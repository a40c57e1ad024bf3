/** Calls of the shader's functions, of builtins and of constructors. */
import type { FunctionCallExpression } from 'wesl/core';
import type { MatrixType, ScalarType, VectorType } from '../../../../shared/data-type.ts';
import { BUFFER_BUILTINS, checkBufferCall } from './buffer-view.ts';
import * as build from './build.ts';
import { ATOMICS, isBuiltinName } from '../typing/builtin-signatures.ts';
import { WGSL_TERMS } from '../../../ir/terms.ts';
import { checkExpression } from './expression.ts';
import { checkType, predeclaredType, specifierOf, withinLimits } from './type.ts';
import { fail } from '../../../ir/error.ts';
import { workgroupBarrier, type Expression, type SharedSpace } from '../../../ir/ir.ts';
import { rejectName, type Scope } from './scope.ts';
import { spanOf, type Span } from '../../../ir/source.ts';
import { isFloat, isMatrix, isStored, VOID, type Type } from '../../../ir/types.ts';
import { zeroValue } from '../../../ir/values.ts';
import {
  ABSTRACT_FLOAT,
  ABSTRACT_INT,
  arrayType,
  atomicElement,
  commonType,
  convertibleScalar,
} from '../typing/types.ts';
import { matrixType, sameType, vectorType, withScalar } from '../typing/types.ts';

const INFERRED_CONSTRUCTOR = /^(?:array|vec([2-4])|mat([2-4])x([2-4]))$/;

export function checkCall(node: FunctionCallExpression, scope: Scope): Expression {
  const span = spanOf(node);
  const specifier = specifierOf(node.function);
  const { name } = specifier;
  // Checked after the callee, so that an unsupported function is reported rather than one of its arguments.
  const checkArguments = (): Expression[] => node.arguments.map((argument) => checkExpression(argument, scope));

  const meaning = scope.lookup(name);
  if (meaning?.kind === 'function') {
    const { callee } = meaning;
    const args = build.coerceEach(
      checkArguments(),
      callee.parameters.map(({ type }) => type),
      span,
    );
    return { kind: 'call', callee, args, type: callee.returnType, span };
  }
  if (meaning?.kind === 'type') return checkConstructor(meaning.type, checkArguments(), span);
  if (meaning) fail(span, `'${name}' cannot be called`);

  if (isBuiltinName(name)) return build.builtin(name, checkArguments(), span);
  const atomic = ATOMICS.get(name);
  if (atomic) return build.atomic(name, atomic, checkArguments(), span);
  const { barrierFor } = WGSL_TERMS;
  const space = (Object.keys(barrierFor) as SharedSpace[]).find((each) => barrierFor[each] === name);
  if (space) {
    build.coerceEach(checkArguments(), [], span);
    return { kind: 'barrier', semantics: workgroupBarrier(name, space), type: VOID, span };
  }
  if (BUFFER_BUILTINS.has(name))
    return checkBufferCall(name, checkArguments(), () => checkType(specifier.args[0], scope, span), span);
  if (name === 'print') {
    const args = checkArguments().map(build.concretize);
    if (args.length !== 1 || !args.every(({ type }) => type.kind === 'scalar' || type.kind === 'vector'))
      fail(span, 'print takes one scalar or vector');
    return { kind: 'print', format: null, args, type: VOID, span };
  }
  if (name === 'bitcast') {
    const [operand, extra] = checkArguments();
    if (!operand || extra) fail(span, 'bitcast takes one argument');
    return build.bitcast(operand, checkType(specifier.args[0], scope, span), span);
  }
  const shape = specifier.args.length === 0 && INFERRED_CONSTRUCTOR.exec(name);
  if (!shape)
    return checkConstructor(predeclaredType(specifier, scope) ?? rejectName(name, span), checkArguments(), span);
  const args = checkArguments();
  const type = inferType(
    shape,
    args.map((argument) => argument.type),
    span,
  );
  return checkConstructor(type ?? fail(span, `The arguments of ${name} have no common type`), args, span);
}

function inferType([name, width, columns, rows]: RegExpExecArray, args: readonly Type[], span: Span): Type | undefined {
  if (name === 'array') {
    const element = commonType(args);
    return element && isStored(element) ? withinLimits(arrayType(element, args.length), span) : undefined;
  }
  const scalars = args.map(convertibleScalar).filter((scalar): scalar is ScalarType => scalar !== null);
  const scalar = commonType([width ? ABSTRACT_INT : ABSTRACT_FLOAT, ...scalars]) ?? commonType(scalars);
  if (!scalar) return undefined;
  if (width) return vectorType(scalar, Number(width));
  return isFloat(scalar) ? matrixType(scalar, Number(columns), Number(rows)) : undefined;
}

function checkConstructor(type: Type, args: readonly Expression[], span: Span): Expression {
  if (!isStored(type) || atomicElement(type) || type.size === 0) fail(span, `Cannot construct ${type.name}`);
  const [first] = args;
  if (!first) {
    build.checkConstantSize(type, span);
    return build.constant(zeroValue(type), type, span);
  }
  if (type.kind === 'struct') {
    return build.construct(
      build.coerceEach(
        args,
        type.members.map((member) => member.type),
        span,
      ),
      type,
      span,
    );
  }
  if (type.kind === 'array' && !type.isMatrix) {
    if (args.length !== type.count) fail(span, `Expected ${type.count} arguments, not ${args.length}`);
    return build.construct(
      args.map((argument) => build.coerce(argument, type.element)),
      type,
      span,
    );
  }
  const scalar = convertibleScalar(first.type);
  if (args.length === 1 && scalar && sameType(withScalar(type, scalar), first.type))
    return build.convert(first, type, span);
  if (type.kind === 'vector') return constructVector(type, args, span);
  return isMatrix(type)
    ? constructMatrix(type, args, span)
    : fail(span, `Cannot convert these arguments to ${type.name}`);
}

function constructVector(type: VectorType, args: readonly Expression[], span: Span): Expression {
  let width = 0;
  const parts = args.map((argument) => {
    const count = argument.type.kind === 'vector' ? argument.type.count : 1;
    width += count;
    return build.coerce(argument, count === 1 ? type.element : vectorType(type.element, count));
  });
  if (width === 1 && parts[0]) return build.splat(parts[0], type, span);
  if (width !== type.count) fail(span, `${type.name} has ${type.count} components, not ${width}`);
  return build.construct(parts, type, span);
}

function constructMatrix(type: MatrixType, args: readonly Expression[], span: Span): Expression {
  const { count, element: column } = type;
  const rows = column.count;
  const columns =
    args.length === count * rows
      ? Array.from({ length: count }, (_, i) => constructVector(column, args.slice(i * rows, (i + 1) * rows), span))
      : args;
  return build.construct(build.coerceEach(columns, new Array<Type>(count).fill(column), span), type, span);
}
