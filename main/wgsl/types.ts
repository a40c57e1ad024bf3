/** WGSL's types, with their memory layout, and the automatic conversions between them. */

export type Scalar = 'bool' | 'i32' | 'u32' | 'f32' | 'f16';
export type AddressSpace = 'function' | 'private' | 'workgroup' | 'uniform' | 'storage' | 'immediate' | 'handle';
export type Access = 'read' | 'write' | 'read-write';

interface Laid {
  /** As WGSL spells it, with aliases resolved. */
  readonly name: string;
  /** In bytes, counting a runtime-sized array as empty. */
  readonly size: number;
  readonly align: number;
}

/** There is one object for each, so `===` compares them. */
export interface ScalarType extends Laid {
  readonly kind: 'scalar';
  /** For an abstract number, what it becomes when nothing else decides. */
  readonly scalar: Scalar;
  /** Never true in a compiled kernel. */
  readonly abstract: boolean;
}

export interface VectorType extends Laid {
  readonly kind: 'vector';
  readonly element: ScalarType;
  readonly count: number;
  readonly stride: number;
}

/** `count` columns of type `element`. */
export interface MatrixType extends Laid {
  readonly kind: 'matrix';
  readonly element: VectorType;
  readonly count: number;
  readonly stride: number;
}

export interface ArrayType extends Laid {
  readonly kind: 'array';
  readonly element: StoredType;
  /** Null when the binding's size decides. */
  readonly count: number | null;
  readonly stride: number;
  readonly depth: number;
}

export interface AtomicType extends Laid {
  readonly kind: 'atomic';
  readonly element: ScalarType;
}

export interface Member {
  readonly name: string;
  readonly index: number;
  readonly offset: number;
  readonly type: StoredType;
  /** Its `@builtin`, in a struct of entry point inputs. */
  readonly builtin: string | null;
}

export interface StructType extends Laid {
  readonly kind: 'struct';
  readonly members: readonly Member[];
  readonly depth: number;
  /** The builtin that returns it, or null for a struct of the shader's own. */
  readonly resultOf: 'frexp' | 'modf' | 'atomicCompareExchangeWeak' | null;
}

export interface PointerType {
  readonly kind: 'pointer';
  readonly name: string;
  readonly space: AddressSpace;
  readonly access: Access;
  readonly target: Type;
}

export interface TextureType {
  readonly kind: 'texture';
  readonly name: string;
  readonly usage: 'sampled' | 'depth' | 'storage' | 'external';
  readonly dimension: '1d' | '2d' | '3d' | 'cube';
  readonly arrayed: boolean;
  readonly multisampled: boolean;
  /** The type of one channel, as the shader sees it. */
  readonly channel: ScalarType;
  /** Storage textures only. */
  readonly format: string | null;
  readonly access: Access;
}

/** `buffer` is the untyped memory of the buffer_view extension, which is reflected but not compiled. */
export interface OpaqueType {
  readonly kind: 'sampler' | 'buffer' | 'void';
  readonly name: string;
}

export type StoredType = ScalarType | VectorType | MatrixType | ArrayType | AtomicType | StructType;
export type Type = StoredType | PointerType | TextureType | OpaqueType;

function scalarType(scalar: Scalar, name: string = scalar): ScalarType {
  const size = scalar === 'f16' ? 2 : 4;
  return { kind: 'scalar', name, scalar, abstract: name !== scalar, size, align: size };
}

export const BOOL = scalarType('bool');
export const I32 = scalarType('i32');
export const U32 = scalarType('u32');
export const F32 = scalarType('f32');
export const F16 = scalarType('f16');
export const ABSTRACT_INT = scalarType('i32', 'AbstractInt');
export const ABSTRACT_FLOAT = scalarType('f32', 'AbstractFloat');
export const VOID: OpaqueType = { kind: 'void', name: 'void' };

function roundUp(multiple: number, value: number): number {
  return Math.ceil(value / multiple) * multiple;
}

export function vectorType(element: ScalarType, count: number): VectorType {
  const { name, size: stride } = element;
  const align = stride * (count === 2 ? 2 : 4);
  return { kind: 'vector', name: `vec${count}<${name}>`, element, count, stride, size: stride * count, align };
}

export function scalarOrVector(element: ScalarType, width: number): ScalarType | VectorType {
  return width === 1 ? element : vectorType(element, width);
}

export function matrixType(scalar: ScalarType, columns: number, rows: number): MatrixType {
  const element = vectorType(scalar, rows);
  const { align } = element;
  const name = `mat${columns}x${rows}<${scalar.name}>`;
  return { kind: 'matrix', name, element, count: columns, stride: align, size: align * columns, align };
}

export function arrayType(element: StoredType, count: number | null): ArrayType {
  const { align } = element;
  const stride = roundUp(align, element.size);
  const name = count === null ? `array<${element.name}>` : `array<${element.name}, ${count}>`;
  return {
    kind: 'array',
    name,
    element,
    count,
    stride,
    size: stride * (count ?? 0),
    align,
    depth: depthOf(element) + 1,
  };
}

export function atomicType(element: ScalarType): AtomicType {
  return { kind: 'atomic', name: `atomic<${element.name}>`, element, size: 4, align: 4 };
}

export function pointerType(space: AddressSpace, target: Type, access: Access): PointerType {
  const mode = space === 'storage' ? `, ${access.replace('-', '_')}` : '';
  return { kind: 'pointer', name: `ptr<${space}, ${target.name}${mode}>`, space, access, target };
}

export interface MemberDeclaration {
  readonly name: string;
  readonly type: StoredType;
  readonly align?: number;
  readonly size?: number;
  readonly builtin?: string | null;
}

export function structType(name: string, declarations: readonly MemberDeclaration[]): StructType {
  let end = 0;
  let align = 1;
  let depth = 1;
  const members = declarations.map((member, index): Member => {
    const memberAlign = member.align ?? member.type.align;
    const offset = roundUp(memberAlign, end);
    end = offset + (member.size ?? member.type.size);
    align = Math.max(align, memberAlign);
    depth = Math.max(depth, depthOf(member.type) + 1);
    return { name: member.name, index, offset, type: member.type, builtin: member.builtin ?? null };
  });
  return { kind: 'struct', name, members, size: roundUp(align, end), align, depth, resultOf: null };
}

const resultStructs = new Map<string, StructType>();

/** The struct that a builtin returns when its first member has the given type. */
export function resultStruct(builtin: NonNullable<StructType['resultOf']>, type: ScalarType | VectorType): StructType {
  const scalar = type.kind === 'vector' ? type.element : type;
  // Names that start with two underscores cannot be declared, so these collide with nothing.
  const name = `__${builtin}_result_${type.kind === 'vector' ? `vec${type.count}_` : ''}${scalar.name}`;
  const known = resultStructs.get(name);
  if (known) return known;
  const second = {
    frexp: { name: 'exp', type: withScalar(type, scalar.abstract ? ABSTRACT_INT : I32) },
    modf: { name: 'whole', type },
    atomicCompareExchangeWeak: { name: 'exchanged', type: BOOL },
  }[builtin];
  const first = { name: builtin === 'atomicCompareExchangeWeak' ? 'old_value' : 'fract', type };
  const struct = { ...structType(name, [first, second]), resultOf: builtin };
  resultStructs.set(name, struct);
  return struct;
}

/** How many arrays and structs nest in the type. */
export function depthOf(type: Type): number {
  return 'depth' in type ? type.depth : 0;
}

export function isStored(type: Type): type is StoredType {
  return 'size' in type;
}

export function isIndexable(type: Type): type is VectorType | MatrixType | ArrayType {
  return 'stride' in type;
}

export function isInteger(type: Type): boolean {
  return type === I32 || type === U32 || type === ABSTRACT_INT;
}

export function isFloat(type: Type): boolean {
  return type === F32 || type === F16 || type === ABSTRACT_FLOAT;
}

/** The type of a composite's element or member. */
export function partType(type: Type, index: number): StoredType {
  const part = type.kind === 'struct' ? type.members[index]?.type : isIndexable(type) && type.element;
  if (!part) throw new Error(`${type.name} has no part ${index}`);
  return part;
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
export function scalarOf(type: Type): ScalarType | null {
  if (type.kind === 'scalar') return type;
  return isIndexable(type) || (type.kind === 'struct' && type.resultOf) ? scalarOf(partType(type, 0)) : null;
}

/** The same shape, built from another scalar. */
export function withScalar(type: StoredType, scalar: ScalarType): StoredType {
  switch (type.kind) {
    case 'scalar':
      return scalar;
    case 'vector':
      return vectorType(scalar, type.count);
    case 'matrix':
      return matrixType(scalar, type.count, type.element.count);
    case 'array':
      return arrayType(withScalar(type.element, scalar), type.count);
    case 'atomic':
      return type;
    case 'struct': {
      const first = partType(type, 0);
      const width = first.kind === 'vector' ? first.count : 1;
      return type.resultOf ? resultStruct(type.resultOf, scalarOrVector(scalar, width)) : type;
    }
  }
}

export function isAbstract(type: Type): boolean {
  return scalarOf(type)?.abstract ?? false;
}

export function concreteType(type: Type): Type {
  if (!isStored(type) || !isAbstract(type)) return type;
  return withScalar(type, scalarOf(type) === ABSTRACT_INT ? I32 : F32);
}

export function convertsAutomatically(from: Type, to: Type): boolean {
  const source = scalarOf(from);
  const target = scalarOf(to);
  if (!source?.abstract || !target || !isStored(from)) return sameType(from, to);
  const allowed = source === ABSTRACT_INT ? target !== BOOL : isFloat(target);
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
