// Every operation on integers and bools. All of their results are defined, and exact.
import { call, operation, type, WIDTHS } from './types.mjs';

const ARITHMETIC = ['+', '-', '*', '/', '%'];
const COUNTS = ['countLeadingZeros', 'countOneBits', 'countTrailingZeros', 'firstLeadingBit', 'firstTrailingBit'];
const [BOOL, I32, U32] = ['bool', 'i32', 'u32'].map((scalar) => type(scalar));

function ofIntegers(scalar, width) {
  const [T, S, B, U] = [type(scalar, width), type(scalar), type('bool', width), type('u32', width)];
  const other = type(scalar === 'i32' ? 'u32' : 'i32', width);
  return [
    ...[...ARITHMETIC, '&', '|', '^'].map((operator) => operation(`a ${operator} b`, [T, T], T)),
    ...['<<', '>>'].map((operator) => operation(`a ${operator} b`, [T, U], T)),
    ...['==', '!=', '<', '<=', '>', '>='].map((operator) => operation(`(a ${operator} b)`, [T, T], B)),
    ...['~a', ...(scalar === 'i32' ? ['-a', 'sign(a)'] : [])].map((code) => operation(code, [T], T)),
    ...[...COUNTS, 'reverseBits', 'abs'].map((name) => operation(call(name, 1), [T], T)),
    ...['min', 'max'].map((name) => operation(call(name, 2), [T, T], T)),
    operation('clamp(a, b, c)', [T, T, T], T),
    operation('select(a, b, c)', [T, T, B], T),
    operation('extractBits(c, a, b)', [U32, U32, T], T),
    operation('insertBits(c, d, a, b)', [U32, U32, T, T], T),
    ...[T, other, B].map((to) => operation(`${to.name}(a)`, [T], to)),
    ...[T, other].map((to) => operation(`bitcast<${to.name}>(a)`, [T], to)),
    operation(`${T.name}(a)`, [B], T),
    ...(width === 1 ? [] : [operation('dot(a, b)', [T, T], S), operation('select(a, b, c)', [T, T, BOOL], T)]),
    ...(width === 3 ? ARITHMETIC : []).flatMap((operator) => [
      operation(`a ${operator} b`, [T, S], T),
      operation(`a ${operator} b`, [S, T], T),
    ]),
  ];
}

function ofBools(width) {
  const B = type('bool', width);
  const operators = ['&', '|', '==', '!=', ...(width === 1 ? ['&&', '||'] : [])];
  return [
    ...operators.map((operator) => operation(`a ${operator} b`, [B, B], B)),
    operation('!a', [B], B),
    operation('select(a, b, c)', [B, B, B], B),
    ...['all', 'any'].map((name) => operation(call(name, 1), [B], BOOL)),
  ];
}

export function integerOperations() {
  const [I4, U4] = [type('i32', 4), type('u32', 4)];
  return [
    ...WIDTHS.flatMap((width) => [...ofIntegers('i32', width), ...ofIntegers('u32', width), ...ofBools(width)]),
    operation('dot4I8Packed(a, b)', [U32, U32], I32),
    operation('dot4U8Packed(a, b)', [U32, U32], U32),
    ...['pack4xI8', 'pack4xI8Clamp'].map((name) => operation(call(name, 1), [I4], U32)),
    ...['pack4xU8', 'pack4xU8Clamp'].map((name) => operation(call(name, 1), [U4], U32)),
    operation('unpack4xI8(a)', [U32], I4),
    operation('unpack4xU8(a)', [U32], U4),
  ];
}
