/** How bytes in a buffer are laid out: from a kernel's WGSL types, a declared layout, or a chosen scalar. */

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

export type Scalar = keyof typeof SCALAR_SIZES;

interface Laid {
  /** As WGSL spells it, such as `array<vec3<f32>>`, `atomic<u32>` or `Particle`. */
  readonly name: string;
  /** In bytes, counting a runtime-sized array as empty. */
  readonly size: number;
  readonly align: number;
}

export interface ScalarType extends Laid {
  readonly kind: 'scalar';
  readonly scalar: Scalar;
}

export interface VectorType extends Laid {
  readonly kind: 'vector';
  readonly element: ScalarType;
  readonly count: number;
}

/** Also a matrix, as an array of its columns. */
export interface ArrayType extends Laid {
  readonly kind: 'array';
  readonly element: DataType;
  /** Null when the binding's size decides. */
  readonly count: number | null;
  readonly stride: number;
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
