import { describe, expect, test } from 'vitest';
import { compileKernel } from './compile.ts';
import { f16FromBits, f16ToBits } from '../../ir/float-functions.ts';
import type { Value } from '../../ir/values.ts';

function fold(expression: string): [string, Value] {
  const code = `enable f16; const a = 3; const b = 5; override shift = 31u;
    struct Pair { first: u32, second: vec2f }
    @compute @workgroup_size(1) fn main() { let result = ${expression}; }`;
  const [statement] = compileKernel(code, undefined, {}).entryPoint.body;
  if (statement.kind !== 'let' || statement.initializer.kind !== 'constant') throw new Error('Not folded');
  return [statement.initializer.type.name, statement.initializer.value];
}

function folds(title: string, cases: [expression: string, type: string, value: Value][]): void {
  describe(title, () => {
    test.each(cases)('%s', (expression, type, value) => expect(fold(expression)).toEqual([type, value]));
  });
}

folds('literals', [
  ['0x1f', 'i32', 31],
  ['0xFFFFFFFFu', 'u32', 4294967295],
  ['-2147483648', 'i32', -2147483648],
  ['1e2', 'f32', 100],
  ['2f', 'f32', 2],
  ['.1h', 'f16', 0.0999755859375],
  ['0x1.f', 'f32', 1.9375],
  ['0X.8P+2f', 'f32', 2],
  ['0x1p-24h', 'f16', 2 ** -24],
  ['0x1p-149', 'f32', 2 ** -149],
]);

folds('syntax that wesl misreads', [
  ['1 < a * b + 1', 'bool', true],
  ['false || a + 1 < b', 'bool', true],
  ['true && 16 == a * b + 1 && a - 1 - 1 == 1', 'bool', true],
  ['u32(a < b) >> 0', 'u32', 1],
  ['select(0, 9, a < b) > a', 'bool', true],
  ['array(7, 8)[i32(a<b)]>7', 'bool', true],
  ['array<i32, select(1, 2, a < b)>()', 'array<i32, 2>', [0, 0]],
  ['a--b', 'i32', 8],
  ['--a - ~b', 'i32', 9],
  ['a*/* x /* nested */ // */b', 'i32', 15],
  ['a*// /* not a block\nb', 'i32', 15],
]);

folds('abstract numbers', [
  ['(1 << 40) >> 38', 'i32', 4],
  ['9007199254740993 - 9007199254740992', 'i32', 1],
  ['16777217.0 - 16777216.0', 'f32', 1],
  ['16777217f - 16777216.0', 'f32', 0],
  ['7 / 2 + 0.5', 'f32', 3.5],
  ['vec3(1, 2u, 3)', 'vec3<u32>', [1, 2, 3]],
  ['vec2()', 'vec2<i32>', [0, 0]],
  ['array(1, 2.5)', 'array<f32, 2>', [1, 2.5]],
  ['sqrt(16)', 'f32', 4],
  ['ldexp(1, 4i)', 'f32', 16],
  ['frexp(48.0).exp + 1u', 'u32', 7],
  [
    'modf(vec2(-1.5, 2.25))',
    '__modf_result_vec2_f32',
    [
      [-0.5, 0.25],
      [-1, 2],
    ],
  ],
  // An override makes the other operand concrete, so this wraps in i32.
  ['(-1 << shift) / 2', 'i32', -1073741824],
  ['false && u32(-1) > 0', 'bool', false],
]);

folds('operators and conversions', [
  ['2147483647i + 1', 'i32', -2147483648],
  ['0xffffffffu * 0xffffffffu', 'u32', 1],
  ['-7i % 2', 'i32', -1],
  ['-7.5 % 2', 'f32', -1.5],
  ['-8i >> 1', 'i32', -4],
  ['10 - vec2u(1, 2)', 'vec2<u32>', [9, 8]],
  ['vec2(1, 3) < vec2(2.0)', 'vec2<bool>', [true, false]],
  ['2048h + 1h', 'f16', 2048],
  ['u32(-1i)', 'u32', 4294967295],
  ['vec2i(vec2f(-1.9, 3e9))', 'vec2<i32>', [-1, 2147483520]],
  ['u32(-2f)', 'u32', 0],
  ['bitcast<u32>(1f)', 'u32', 0x3f800000],
  ['bitcast<u32>(0xffffffff)', 'u32', 0xffffffff],
  ['bitcast<u32>(-1)', 'u32', 0xffffffff],
  ['bitcast<vec2h>(0xc0003c00u)', 'vec2<f16>', [1, -2]],
  ['vec4(vec2(1, 2), 3, 4).abg.yx', 'vec2<i32>', [3, 4]],
  ['Pair(1, vec2(2)).second.y', 'f32', 2],
  ['Pair()', 'Pair', [0, [0, 0]]],
]);

folds('matrices', [
  ['mat2x3(1, 2, 3, 4, 5, 6) * vec2(1, 10)', 'vec3<f32>', [41, 52, 63]],
  ['vec3(1, 10, 100) * mat2x3(1, 2, 3, 4, 5, 6)', 'vec2<f32>', [321, 654]],
  [
    'mat2x2(1, 2, 3, 4) * mat3x2(1, 0, 0, 1, 1, 1)',
    'mat3x2<f32>',
    [
      [1, 2],
      [3, 4],
      [4, 6],
    ],
  ],
  [
    '2h * mat2x2(1, 2, 3, 4)',
    'mat2x2<f16>',
    [
      [2, 4],
      [6, 8],
    ],
  ],
  ['transpose(mat2x3(1, 2, 3, 4, 5, 6))[2]', 'vec2<f32>', [3, 6]],
  ['determinant(mat3x3(2, 0, 1, 1, 3, 2, 1, 1, 4))', 'f32', 18],
]);

folds('builtins', [
  ['round(vec4(0.5, 1.5, 2.5, -1.5))', 'vec4<f32>', [0, 2, 2, -2]],
  ['mix(vec2(0, 4), vec2(4, 8), 0.25)', 'vec2<f32>', [1, 5]],
  ['smoothstep(0, 4, 1)', 'f32', 0.15625],
  ['select(vec2(1, 2), vec2(3, 4), vec2(true, false))', 'vec2<i32>', [3, 2]],
  ['clamp(9, -1, 4) + abs(-2) * sign(-7)', 'i32', 2],
  ['cross(vec3(1, 2, 3), vec3(4, 5, 6))', 'vec3<f32>', [-3, 6, -3]],
  ['distance(vec2(1, 1), vec2(4, 5))', 'f32', 5],
  ['reflect(vec2(1, -1), vec2(0, 1))', 'vec2<f32>', [1, 1]],
  ['dot(vec2(0x10000u, 3), vec2(0x10000u, 2))', 'u32', 6],
  ['quantizeToF16(2049)', 'f32', 2048],
  ['countOneBits(vec2(-1, 0x70))', 'vec2<i32>', [32, 3]],
  ['firstLeadingBit(vec3(-1, -5, 8))', 'vec3<i32>', [-1, 2, 3]],
  ['firstTrailingBit(vec2u(0, 12))', 'vec2<u32>', [0xffffffff, 2]],
  ['reverseBits(3u)', 'u32', 0xc0000000],
  ['extractBits(vec2(0xf0, 0x70), 4, 4)', 'vec2<i32>', [-1, 7]],
  ['insertBits(0xffu, 0x12345678u, 0, 32)', 'u32', 0x12345678],
  ['pack4x8unorm(vec4(0, 0.5, 1, 2))', 'u32', 0xffff8000],
  ['pack4xI8Clamp(vec4(-200, -1, 1, 200))', 'u32', 0x7f01ff80],
  ['pack2x16float(vec2(1, -2))', 'u32', 0xc0003c00],
  ['unpack2x16snorm(0x80007fff)', 'vec2<f32>', [1, -1]],
  ['unpack4xI8(0x7f01ff80)', 'vec4<i32>', [-128, -1, 1, 127]],
  ['dot4I8Packed(0x02ff, 0x0304)', 'i32', 2],
]);

test('every f16 other than NaN survives a round trip through a number', () => {
  const patterns = Array.from({ length: 0x10000 }, (_, bits) => bits).filter((bits) => (bits & 0x7fff) <= 0x7c00);
  expect(patterns.filter((bits) => f16ToBits(f16FromBits(bits)) !== bits)).toEqual([]);
});
