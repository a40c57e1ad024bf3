/** The types of the IR: those of data-type.ts, which can be stored, and the ones that cannot. */
import {
  strideOf,
  type ArrayType,
  type DataType,
  type MatrixType,
  type ScalarType,
  type StructMember,
  type VectorType,
} from '../../shared/data-type.ts';
import { isWhole, kindOf, type AnyScalar } from './scalars.ts';

export type AddressSpace = 'function' | 'private' | 'workgroup' | 'uniform' | 'storage' | 'immediate' | 'handle';
export type Access = 'read' | 'write' | 'read-write';

export interface Member extends StructMember {
  readonly index: number;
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

/** A `buffer` is untyped memory, which is used through views. */
export interface OpaqueType {
  readonly kind: 'sampler' | 'buffer' | 'void';
  readonly name: string;
  /** Of a buffer whose size is fixed. */
  readonly bytes?: number;
}

export type Type = DataType | PointerType | TextureType | OpaqueType;

export const VOID: OpaqueType = { kind: 'void', name: 'void' };

export function isStored(type: Type): type is DataType {
  return 'size' in type;
}

export function isIndexable(type: Type): type is VectorType | ArrayType {
  return type.kind === 'vector' || type.kind === 'array';
}

export function isMatrix(type: Type): type is MatrixType {
  return type.kind === 'array' && type.isMatrix === true;
}

/** What a register that holds it has. */
export function heldAs({ scalar, isBool }: ScalarType): AnyScalar {
  return isBool ? 'bool' : scalar;
}

export function isInteger(type: Type): boolean {
  return type.kind === 'scalar' && isWhole(heldAs(type));
}

export function isFloat(type: Type): boolean {
  return type.kind === 'scalar' && kindOf(type.scalar) === 'float';
}

/** The type of a composite's element or member. */
export function partType(type: Type, index: number): DataType {
  const part = type.kind === 'struct' ? type.members[index]?.type : isIndexable(type) && type.element;
  if (!part) throw new Error(`${type.name} has no part ${index}`);
  return part;
}

export function partOffset(type: Type, index: number): number {
  return isIndexable(type) ? index * strideOf(type) : type.kind === 'struct' ? (type.members[index]?.offset ?? 0) : 0;
}

/** The scalar of a scalar, a vector, a matrix or an array of those. */
export function scalarOf(type: Type): ScalarType | null {
  return type.kind === 'scalar' ? type : isIndexable(type) ? scalarOf(type.element) : null;
}

/** A type's size in whole words. */
export function paddedSize(type: Type): number {
  return 4 * Math.ceil((isStored(type) ? type.size : 0) / 4);
}

/** Where a type's runtime-sized array starts, and its stride. */
export function runtimeArrayOf(type: Type): { readonly offset: number; readonly stride: number } | null {
  const last = type.kind === 'struct' ? type.members.at(-1) : { type, offset: 0 };
  return last?.type.kind === 'array' && last.type.count === null
    ? { offset: last.offset, stride: last.type.stride }
    : null;
}

/** The elements that its runtime-sized array has in a binding of this many bytes. */
export function runtimeLength(type: Type, bytes: number): number {
  const array = runtimeArrayOf(type);
  return array ? Math.floor(Math.max(0, bytes - array.offset) / array.stride) : 0;
}
