/** The extended instructions of GLSL.std.450, but for the two that write through a pointer. */
import type { DataType } from '../../../../shared/data-type.ts';
import type { BuiltinName } from '../../../ir/builtins.ts';
import type { Expression } from '../../../ir/ir.ts';
import type { AnyScalar } from '../../../ir/scalars.ts';
import { isMatrix } from '../../../ir/types.ts';
import type { GlslOp } from '../binary/opcodes.ts';
import { heldIn, mismatch, widthOf, type Kind, type Nodes } from './nodes.ts';
import { bitcast, component, each, pairType, word, type Operation } from './operations.ts';

const float = (name: BuiltinName, count = 1): Operation => each(name, 'float', count);

/** A scalar is taken as a vector that lies along one axis. */
const onVectors =
  (name: BuiltinName, count: number): Operation =>
  (n, { values }) => {
    const vectors =
      values.length === count + Number(name === 'refract') ? n.alike(values.slice(0, count), 'float') : mismatch();
    const { type } = vectors[0] as Expression;
    const ratio = values
      .slice(count)
      .map((value) => n.as(n.convert(value, heldIn(type)), n.types.scalar(heldIn(type))));
    if (type.kind === 'vector') return n.builtin(name, type, ...vectors, ...ratio);
    const plane = n.types.vector(heldIn(type), 2);
    const widened = vectors.map((value) => n.construct(plane, [value, n.number(type, 0)]));
    return n.part(n.builtin(name, plane, ...widened, ...ratio), 0);
  };

const onSquare =
  (name: 'determinant' | 'inverse'): Operation =>
  (n, _, x) =>
    isMatrix(x.type) && x.type.count === x.type.element.count
      ? n.builtin(name, name === 'inverse' ? x.type : x.type.element.element, x)
      : mismatch();

const packing =
  (name: BuiltinName, count: number): Operation =>
  (n, _, x) =>
    n.builtin(name, n.types.scalar('u32'), n.as(x, n.types.vector('f32', count)));

const unpacking =
  (name: BuiltinName, count: number): Operation =>
  (n, _, x) =>
    n.builtin(name, n.types.vector('f32', count), n.as(x, n.types.scalar('u32')));

const findingBit =
  (name: BuiltinName, kind: Kind): Operation =>
  (n, _, x) => {
    const read = word(n, x, kind);
    return n.builtin(name, read.type, read);
  };

/** The fraction, and then the whole part or the exponent. */
export function split(n: Nodes, name: 'modf' | 'frexp', value: Expression): [Expression, Expression] {
  const x = n.read(value, 'float');
  const second: AnyScalar = name === 'frexp' ? 'i32' : heldIn(x.type);
  const both = n.shared(n.builtin(name, pairType(x.type as DataType, n.shaped(x.type, second)), x));
  return [n.part(both, 0), n.part(both, 1)];
}

export const GLSL_OPERATIONS: Readonly<Partial<Record<GlslOp, Operation>>> = {
  Round: float('round'),
  RoundEven: float('round'),
  Trunc: float('trunc'),
  FAbs: float('abs'),
  SAbs: each('abs', 'sint', 1),
  FSign: float('sign'),
  SSign: each('sign', 'sint', 1),
  Floor: float('floor'),
  Ceil: float('ceil'),
  Fract: float('fract'),
  Radians: float('radians'),
  Degrees: float('degrees'),
  Sin: float('sin'),
  Cos: float('cos'),
  Tan: float('tan'),
  Asin: float('asin'),
  Acos: float('acos'),
  Atan: float('atan'),
  Sinh: float('sinh'),
  Cosh: float('cosh'),
  Tanh: float('tanh'),
  Asinh: float('asinh'),
  Acosh: float('acosh'),
  Atanh: float('atanh'),
  Atan2: float('atan2', 2),
  Pow: float('pow', 2),
  Exp: float('exp'),
  Log: float('log'),
  Exp2: float('exp2'),
  Log2: float('log2'),
  Sqrt: float('sqrt'),
  InverseSqrt: float('inverseSqrt'),
  Determinant: onSquare('determinant'),
  MatrixInverse: onSquare('inverse'),
  ModfStruct: (n, { type }, x) => n.construct(type, split(n, 'modf', x)),
  FrexpStruct: (n, { type }, x) => n.construct(type, split(n, 'frexp', x)),
  FMin: float('min', 2),
  NMin: float('min', 2),
  UMin: each('min', 'uint', 2),
  SMin: each('min', 'sint', 2),
  FMax: float('max', 2),
  NMax: float('max', 2),
  UMax: each('max', 'uint', 2),
  SMax: each('max', 'sint', 2),
  FClamp: float('clamp', 3),
  NClamp: float('clamp', 3),
  UClamp: each('clamp', 'uint', 3),
  SClamp: each('clamp', 'sint', 3),
  FMix: float('mix', 3),
  Step: float('step', 2),
  SmoothStep: float('smoothstep', 3),
  Fma: float('fma', 3),
  Ldexp: (n, _, x, exponent) =>
    n.builtin(
      'ldexp',
      x.type,
      n.read(x, 'float'),
      n.as(n.convert(n.read(exponent, 'sint'), 'i32'), n.shaped(x.type, 'i32')),
    ),
  PackSnorm4x8: packing('pack4x8snorm', 4),
  PackUnorm4x8: packing('pack4x8unorm', 4),
  PackSnorm2x16: packing('pack2x16snorm', 2),
  PackUnorm2x16: packing('pack2x16unorm', 2),
  PackHalf2x16: packing('pack2x16float', 2),
  PackDouble2x32: bitcast,
  UnpackSnorm2x16: unpacking('unpack2x16snorm', 2),
  UnpackUnorm2x16: unpacking('unpack2x16unorm', 2),
  UnpackHalf2x16: unpacking('unpack2x16float', 2),
  UnpackSnorm4x8: unpacking('unpack4x8snorm', 4),
  UnpackUnorm4x8: unpacking('unpack4x8unorm', 4),
  UnpackDouble2x32: bitcast,
  Length: each('length', 'float', 1, component),
  Distance: each('distance', 'float', 2, component),
  Cross: (n, operands, x) => (widthOf(x.type) === 3 ? float('cross', 2)(n, operands) : mismatch()),
  Normalize: onVectors('normalize', 1),
  FaceForward: onVectors('faceForward', 3),
  Reflect: onVectors('reflect', 2),
  Refract: onVectors('refract', 2),
  FindILsb: findingBit('firstTrailingBit', 'int'),
  FindSMsb: findingBit('firstLeadingBit', 'sint'),
  FindUMsb: findingBit('firstLeadingBit', 'uint'),
};
