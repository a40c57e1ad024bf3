/**
 * How values are laid out in memory: a kernel's types, a declared layout, or a chosen scalar. Every offset, stride and
 * size is given by whoever makes the type, since each language lays them out its own way.
 */

export const SCALAR_SIZES = {
  u8: 1,
  i8: 1,
  u16: 2,
  i16: 2,
  f16: 2,
  u32: 4,
  i32: 4,
  f32: 4,
  u64: 8,
  i64: 8,
  f64: 8,
} as const;

/** A kind (unsigned, signed or float) and a width in bits. */
export type Scalar = keyof typeof SCALAR_SIZES;

interface Laid {
  /** As its language spells it, such as `array<vec3<f32>>`, `atomic<u32>` or `Particle`. */
  readonly name: string;
  /** In bytes, counting a runtime-sized array as empty. */
  readonly size: number;
  readonly align: number;
}

export interface ScalarType extends Laid {
  readonly kind: 'scalar';
  readonly scalar: Scalar;
  /** A bool is stored as a `u32`. */
  readonly isBool?: true;
}

/** Its components have no gaps between them. */
export interface VectorType extends Laid {
  readonly kind: 'vector';
  readonly element: ScalarType;
  readonly count: number;
}

export interface ArrayType extends Laid {
  readonly kind: 'array';
  readonly element: DataType;
  /** Null when the binding's size decides. */
  readonly count: number | null;
  readonly stride: number;
  readonly isMatrix?: true;
}

/** An array of its columns. */
export interface MatrixType extends ArrayType {
  readonly element: VectorType;
  readonly count: number;
  readonly isMatrix: true;
}

export interface StructMember {
  readonly name: string;
  readonly offset: number;
  readonly type: DataType;
}

export interface StructType extends Laid {
  readonly kind: 'struct';
  readonly members: readonly StructMember[];
}

export type DataType = ScalarType | VectorType | ArrayType | StructType;

export function scalarType(scalar: Scalar): ScalarType {
  const size = SCALAR_SIZES[scalar];
  return { kind: 'scalar', name: scalar, scalar, size, align: size };
}

export function runtimeArray(element: DataType, stride: number = element.size): ArrayType {
  return { kind: 'array', name: `array<${element.name}>`, element, count: null, stride, size: 0, align: element.align };
}

export function strideOf(type: VectorType | ArrayType): number {
  return type.kind === 'vector' ? type.element.size : type.stride;
}

/** Without padding. A runtime-sized array counts as empty. */
export function packedSize(type: DataType): number {
  if (type.kind === 'struct') return type.members.reduce((sum, member) => sum + packedSize(member.type), 0);
  return type.kind === 'array' ? (type.count ?? 0) * packedSize(type.element) : type.size;
}

export function scalarsIn(type: DataType): Scalar[] {
  if (type.kind === 'struct') return type.members.flatMap((member) => scalarsIn(member.type));
  return type.kind === 'scalar' ? [type.scalar] : scalarsIn(type.element);
}
