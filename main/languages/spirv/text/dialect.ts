/** How the language that users read spells types and barriers. A listing is in the manner of GLSL. */
import type { Scalar } from '../../../../shared/data-type.ts';
import type { SharedSpace } from '../../../ir/ir.ts';
import type { AnyScalar } from '../../../ir/scalars.ts';

export interface Dialect {
  vector(scalar: AnyScalar, count: number): string;
  matrix(scalar: AnyScalar, columns: number, rows: number): string;
  readonly barrierFor: Readonly<Record<SharedSpace, string>>;
  /** What makes a buffer's writes reach other workgroups. */
  readonly coherent: string;
}

const PLAIN: Readonly<Partial<Record<AnyScalar, string>>> = {
  bool: 'bool',
  i32: 'int',
  u32: 'uint',
  f32: 'float',
  f64: 'double',
};
const PREFIXES: Readonly<Partial<Record<AnyScalar, string>>> = { bool: 'b', i32: 'i', u32: 'u', f32: '', f64: 'd' };

export function scalarName(scalar: AnyScalar): string {
  const kind = { u: 'uint', i: 'int', f: 'float' }[scalar.charAt(0)];
  return PLAIN[scalar] ?? `${kind}${(scalar as Scalar).slice(1)}_t`;
}

const GLSL: Dialect = {
  vector: (scalar, count) => `${PREFIXES[scalar] ?? scalar}vec${count}`,
  matrix: (scalar, columns, rows) => `${PREFIXES[scalar] ?? scalar}mat${columns}${columns === rows ? '' : `x${rows}`}`,
  barrierFor: {
    workgroup: 'barrier',
    storage: 'memoryBarrierBuffer(); barrier',
    texture: 'memoryBarrierImage(); barrier',
  },
  coherent: 'coherent',
};

const HLSL: Dialect = {
  vector: (scalar, count) => `${scalarName(scalar)}${count}`,
  // Its rows are SPIR-V's columns.
  matrix: (scalar, columns, rows) => `${scalarName(scalar)}${columns}x${rows}`,
  barrierFor: {
    workgroup: 'GroupMemoryBarrierWithGroupSync',
    storage: 'DeviceMemoryBarrierWithGroupSync',
    texture: 'DeviceMemoryBarrierWithGroupSync',
  },
  coherent: 'globallycoherent',
};

const WGSL: Dialect = {
  ...GLSL,
  vector: (scalar, count) => `vec${count}<${scalar}>`,
  matrix: (scalar, columns, rows) => `mat${columns}x${rows}<${scalar}>`,
  barrierFor: { workgroup: 'workgroupBarrier', storage: 'storageBarrier', texture: 'textureBarrier' },
};

export function dialectOf(language: string | null): Dialect {
  return language === 'HLSL' || language === 'Slang' ? HLSL : language === 'WGSL' ? WGSL : GLSL;
}
