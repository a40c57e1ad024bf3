/** Declarations other than functions, and the attributes that take numbers. */
import type {
  ConstAssertElem,
  ConstElem,
  FnElem,
  GlobalVarElem,
  HasAttributes,
  LetElem,
  OverrideElem,
  StructElem,
  VarElem,
} from 'wesl/core';
import type { StructType } from '../../../../shared/data-type.ts';
import { conversion } from '../../../ir/scalars.ts';
import * as build from './build.ts';
import { checkConstant, checkExpression, checkInteger, expectConstant } from './expression.ts';
import { checkAccess, checkAddressSpace, checkStoredType, checkType, defaultAccess, withinLimits } from './type.ts';
import { fail } from '../../../ir/error.ts';
import type { Constant, Expression, Variable } from '../../../ir/ir.ts';
import { attributeOf, builtinAttributeOf, nameOf } from '../syntax/parse.ts';
import type { Scope } from './scope.ts';
import { spanOf } from '../../../ir/source.ts';
import { heldAs, isStored } from '../../../ir/types.ts';
import { BOOL, structType } from '../typing/types.ts';

export function integerAttribute(node: HasAttributes, name: string, scope: Scope, minimum: number): number | undefined {
  const argument = attributeOf(node, name)?.[0];
  return argument && checkInteger(argument, scope, minimum);
}

export function checkWorkgroupSize(node: FnElem, scope: Scope): [number, number, number] {
  const [x, y = 1, z = 1] = (attributeOf(node, 'workgroup_size') ?? []).map((size) => checkInteger(size, scope, 1));
  return [x ?? fail(node.name, `'${nameOf(node)}' has no @workgroup_size`), y, z];
}

export function checkStruct(node: StructElem, scope: Scope): StructType {
  if (node.members.length === 0) fail(node, 'A struct needs a member');
  const members = node.members.map((member) => {
    const type = checkStoredType(member.typeRef, scope, member);
    if (type.size === 0 && member !== node.members.at(-1)) fail(member, 'Only the last member can be runtime-sized');
    return {
      name: member.name.name,
      type,
      align: integerAttribute(member, 'align', scope, 1),
      size: integerAttribute(member, 'size', scope, type.size),
      builtin: builtinAttributeOf(member),
    };
  });
  return withinLimits(structType(nameOf(node), members), node);
}

/** The initializer in the declared type. Without one, only a `const` stays abstract. */
export function checkInitializer(
  node: ConstElem | LetElem | OverrideElem | VarElem | GlobalVarElem,
  scope: Scope,
): Expression {
  const initializer = checkExpression(node.init ?? fail(node.name, `'${nameOf(node)}' has no value`), scope);
  if (node.name.typeRef) return build.coerce(initializer, checkType(node.name.typeRef, scope, node));
  return node.kind === 'const' ? initializer : build.concretize(initializer);
}

export function checkOverride(node: OverrideElem, scope: Scope, overrides: Readonly<Record<string, number>>): Constant {
  const keys = [integerAttribute(node, 'id', scope, 0), nameOf(node)];
  const key = keys.find((candidate) => candidate !== undefined && Object.hasOwn(overrides, candidate));
  const given = key === undefined ? undefined : overrides[key];
  if (given === undefined) return { ...expectConstant(checkInitializer(node, scope)), usesOverride: true };
  const type = node.name.typeRef ? checkType(node.name.typeRef, scope, node) : checkInitializer(node, scope).type;
  if (type.kind !== 'scalar') fail(node.name, `An override cannot be ${type.name}`);
  return build.constant(conversion('f64', heldAs(type))(given), type, spanOf(node), true);
}

export function checkVariable(node: VarElem | GlobalVarElem, scope: Scope): Variable {
  const name = nameOf(node);
  const span = spanOf(node.name.decl);
  const [spaceName, accessName] = node.template ?? [];
  const space = spaceName ? checkAddressSpace(spaceName) : node.kind === 'var' ? 'function' : 'handle';
  const access = accessName ? checkAccess(accessName) : defaultAccess(space);
  const initializer = node.init ? checkInitializer(node, scope) : null;
  if (initializer && node.kind === 'gvar') expectConstant(initializer);

  const type = initializer?.type ?? checkType(node.name.typeRef, scope, span);
  const isHandle = type.kind === 'texture' || type.kind === 'sampler';
  const isMisplaced = (space === 'function') !== (node.kind === 'var');
  if (isMisplaced || (space === 'handle' ? !isHandle : !isStored(type) && type.kind !== 'buffer')) {
    fail(span, `'${name}' cannot be ${type.name} in the ${space} address space`);
  }

  const slotNumber = (attribute: string): number =>
    integerAttribute(node, attribute, scope, 0) ?? fail(span, `'${name}' has no @${attribute}`);
  const isBound = space === 'uniform' || space === 'storage' || space === 'handle';
  const slot = isBound ? { group: slotNumber('group'), binding: slotNumber('binding') } : null;
  return { id: scope.nextId(), name, type, space, access, slot, initializer, span };
}

export function checkAssertion(node: ConstAssertElem, scope: Scope): void {
  const { value } = expectConstant(build.coerce(checkConstant(node.expression, scope), BOOL));
  if (!value) fail(node, 'const_assert failed');
}
