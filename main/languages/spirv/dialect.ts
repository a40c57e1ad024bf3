/** How the language that users read spells types and barriers. A listing is in the manner of GLSL. */
import type { Scalar } from '../../../shared/data-type.ts';
import type { AnyScalar } from '../../ir/scalars.ts';
import { GLSL_TERMS, HLSL_TERMS, WGSL_TERMS, type Terms } from '../../ir/terms.ts';

export interface Dialect {
  vector(scalar: AnyScalar, count: number): string;
  matrix(scalar: AnyScalar, columns: number, rows: number): string;
  readonly terms: Terms;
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
  terms: GLSL_TERMS,
};

const HLSL: Dialect = {
  vector: (scalar, count) => `${scalarName(scalar)}${count}`,
  // Its rows are SPIR-V's columns.
  matrix: (scalar, columns, rows) => `${scalarName(scalar)}${columns}x${rows}`,
  terms: HLSL_TERMS,
};

const WGSL: Dialect = {
  vector: (scalar, count) => `vec${count}<${scalar}>`,
  matrix: (scalar, columns, rows) => `mat${columns}x${rows}<${scalar}>`,
  terms: WGSL_TERMS,
};

export function dialectOf(language: string | null): Dialect {
  return language === 'HLSL' || language === 'Slang' ? HLSL : language === 'WGSL' ? WGSL : GLSL;
}
