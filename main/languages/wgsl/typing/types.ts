/** How WGSL names and lays out its types, and the automatic conversions between them. */
import {
  scalarType,
  type ArrayType,
  type DataType,
  type MatrixType,
  type ScalarType,
  type StructMember,
  type StructType,
  type VectorType,
} from '../../../../shared/data-type.ts';
import { isFloat, isMatrix, isStored, partType, scalarOf } from '../../../ir/types.ts';
import type { Access, AddressSpace, PointerType, Type } from '../../../ir/types.ts';

// There is one object for each scalar type, so `===` compares them.
export const I32 = scalarType('i32');
export const U32 = scalarType('u32');
export const F32 = scalarType('f32');
export const F16 = scalarType('f16');
export const BOOL: ScalarType = { ...U32, name: 'bool', isBool: true };
/** A compiled kernel has neither. */
export const ABSTRACT_INT: ScalarType = { ...scalarType('i64'), name: 'AbstractInt' };
export const ABSTRACT_FLOAT: ScalarType = { ...scalarType('f64'), name: 'AbstractFloat' };
/** Only the name tells them from integers. In the IR it is the access that is atomic. */
const ATOMIC_I32: ScalarType = { ...I32, name: 'atomic<i32>' };
const ATOMIC_U32: ScalarType = { ...U32, name: 'atomic<u32>' };

export function atomicType(element: ScalarType): ScalarType {
  return element === I32 ? ATOMIC_I32 : ATOMIC_U32;
}

/** Null unless the type is an atomic. */
export function atomicElement(type: Type): ScalarType | null {
  return type === ATOMIC_I32 ? I32 : type === ATOMIC_U32 ? U32 : null;
}

function roundUp(multiple: number, value: number): number {
  return Math.ceil(value / multiple) * multiple;
}

export function vectorType(element: ScalarType, count: number): VectorType {
  const { name, size } = element;
  const align = size * (count === 2 ? 2 : 4);
  return { kind: 'vector', name: `vec${count}<${name}>`, element, count, size: size * count, align };
}

export function scalarOrVector(element: ScalarType, width: number): ScalarType | VectorType {
  return width === 1 ? element : vectorType(element, width);
}

export function matrixType(scalar: ScalarType, columns: number, rows: number): MatrixType {
  const element = vectorType(scalar, rows);
  const name = `mat${columns}x${rows}<${scalar.name}>`;
  return { ...arrayType(element, columns), name, element, count: columns, isMatrix: true };
}

export function arrayType(element: DataType, count: number | null): ArrayType {
  const { align } = element;
  const stride = roundUp(align, element.size);
  const name = count === null ? `array<${element.name}>` : `array<${element.name}, ${count}>`;
  return { kind: 'array', name, element, count, stride, size: stride * (count ?? 0), align };
}

export function pointerType(space: AddressSpace, target: Type, access: Access): PointerType {
  const mode = space === 'storage' ? `, ${access.replace('-', '_')}` : '';
  return { kind: 'pointer', name: `ptr<${space}, ${target.name}${mode}>`, space, access, target };
}

export interface MemberDeclaration {
  readonly name: string;
  readonly type: DataType;
  readonly align?: number;
  readonly size?: number;
  readonly builtin?: string | null;
}

const memberBuiltins = new WeakMap<StructMember, string>();

/** Its `@builtin`, in a struct of entry point inputs. */
export function builtinOf(member: StructMember): string | null {
  return memberBuiltins.get(member) ?? null;
}

export function structType(name: string, declarations: readonly MemberDeclaration[]): StructType {
  let end = 0;
  let align = 1;
  const members = declarations.map((declared): StructMember => {
    const memberAlign = declared.align ?? declared.type.align;
    const member = { name: declared.name, offset: roundUp(memberAlign, end), type: declared.type };
    end = member.offset + (declared.size ?? declared.type.size);
    align = Math.max(align, memberAlign);
    if (declared.builtin) memberBuiltins.set(member, declared.builtin);
    return member;
  });
  return { kind: 'struct', name, members, size: roundUp(align, end), align };
}

type StructBuiltin = 'frexp' | 'modf' | 'atomicCompareExchangeWeak';

const resultStructs = new Map<string, StructType>();
const returnedBy = new Map<Type, StructBuiltin>();

/** The struct that a builtin returns when its first member has the given type. */
export function resultStruct(builtin: StructBuiltin, type: ScalarType | VectorType): StructType {
  const scalar = type.kind === 'vector' ? type.element : type;
  // Names that start with two underscores cannot be declared, so these collide with nothing.
  const name = `__${builtin}_result_${type.kind === 'vector' ? `vec${type.count}_` : ''}${scalar.name}`;
  const known = resultStructs.get(name);
  if (known) return known;
  const second = {
    frexp: { name: 'exp', type: withScalar(type, isAbstract(scalar) ? ABSTRACT_INT : I32) },
    modf: { name: 'whole', type },
    atomicCompareExchangeWeak: { name: 'exchanged', type: BOOL },
  }[builtin];
  const first = { name: builtin === 'atomicCompareExchangeWeak' ? 'old_value' : 'fract', type };
  const struct = structType(name, [first, second]);
  resultStructs.set(name, struct);
  returnedBy.set(struct, builtin);
  return struct;
}

/** Structs can share members, and a walk over all of them could be exponentially long. */
const depths = new WeakMap<Type, number>();

/** How many arrays and structs nest in the type. */
export function depthOf(type: Type): number {
  const parts = type.kind === 'struct' ? type.members.map((member) => member.type) : [];
  if (type.kind === 'array' && !type.isMatrix) parts.push(type.element);
  const depth = depths.get(type) ?? parts.reduce((most, part) => Math.max(most, depthOf(part) + 1), 0);
  depths.set(type, depth);
  return depth;
}

export function sameType(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind || a.name !== b.name) return false;
  // Names are not quite enough, since a struct may be called `f32`.
  if (a.kind === 'array' && b.kind === 'array') return sameType(a.element, b.element);
  if (a.kind === 'pointer' && b.kind === 'pointer') return sameType(a.target, b.target);
  return true;
}

/** The scalar that a type is built from, where there is one that conversions can change. */
export function convertibleScalar(type: Type): ScalarType | null {
  if (returnedBy.has(type) || type.kind === 'array') return convertibleScalar(partType(type, 0));
  return atomicElement(type) ? null : scalarOf(type);
}

/** The same shape, built from another scalar. */
export function withScalar(type: DataType, scalar: ScalarType): DataType {
  if (isMatrix(type)) return matrixType(scalar, type.count, type.element.count);
  switch (type.kind) {
    case 'scalar':
      return scalar;
    case 'vector':
      return vectorType(scalar, type.count);
    case 'array':
      return arrayType(withScalar(type.element, scalar), type.count);
    case 'struct': {
      const [builtin, first] = [returnedBy.get(type), partType(type, 0)];
      return builtin ? resultStruct(builtin, scalarOrVector(scalar, first.kind === 'vector' ? first.count : 1)) : type;
    }
  }
}

export function isAbstract(type: Type): boolean {
  const scalar = convertibleScalar(type);
  return scalar === ABSTRACT_INT || scalar === ABSTRACT_FLOAT;
}

export function concreteType(type: Type): Type {
  if (!isStored(type) || !isAbstract(type)) return type;
  return withScalar(type, convertibleScalar(type) === ABSTRACT_INT ? I32 : F32);
}

export function convertsAutomatically(from: Type, to: Type): boolean {
  const target = convertibleScalar(to);
  if (!isAbstract(from) || !target || !isStored(from)) return sameType(from, to);
  const allowed = convertibleScalar(from) === ABSTRACT_INT ? target !== BOOL : isFloat(target);
  return allowed && sameType(withScalar(from, target), to);
}

/** The one among `types` that all the others convert to. */
export function commonType<T extends Type>(types: readonly T[]): T | undefined {
  let common = types[0];
  for (const type of types) {
    if (!common || convertsAutomatically(type, common)) continue;
    if (!convertsAutomatically(common, type)) return undefined;
    common = type;
  }
  return common;
}
