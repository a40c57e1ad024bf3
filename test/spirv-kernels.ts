// Kernels with their inputs and the exact values that they must leave. Each GLSL one is run as written and optimized.
import { f16ToBits } from '../main/ir/float-functions.ts';
import { addressOf, extensions, words } from './spirv-support.ts';

const range = (count, value) => Array.from({ length: count }, (_, i) => value(i));
const sum = (values) => values.reduce((all, value) => all + value, 0);
const out = (type = 'uint', binding = 0) => `layout(binding = ${binding}) buffer Out { ${type} o[]; };`;
const given = (type = 'uint') => `layout(binding = 1) buffer In { ${type} x[]; };`;
/** Stores each expression in turn. */
const listing = (type, expressions) => expressions.map((each, i) => `o[${i}] = ${type}(${each});`).join('\n');
const table = (type, Type, input, rows, header = '') => ({
  glsl: `${header}\n${out(type)} ${given(input[0])}\nvoid main() {\n${listing(
    type,
    rows.map(([code]) => code),
  )}\n}`,
  buffers: () => ({ o: new Type(rows.length), x: input[1].slice() }),
  o: rows.map(([, value]) => value),
});
const SMALL_TYPES = extensions('EXT_shader_explicit_arithmetic_types');
const SUBGROUPS = extensions(
  ...['arithmetic', 'ballot', 'clustered', 'quad', 'shuffle', 'shuffle_relative', 'vote', 'rotate'].map(
    (name) => `KHR_shader_subgroup_${name}`,
  ),
);

/** Each thread gives a row of results. `active` are the lanes of its subgroup of 8 that take the branch. */
const LANE_ROWS = [
  ['subgroupAdd(t)', (_, active) => sum(active)],
  ['subgroupInclusiveMax(t % 5)', (t, active) => Math.max(...active.filter((u) => u <= t).map((u) => u % 5))],
  ['subgroupExclusiveMin(int(t) - 4)', (t, [first]) => (t === first ? 2 ** 31 - 1 : (first - 4) >>> 0)],
  ['subgroupExclusiveAnd(t | 8)', (t, active) => active.filter((u) => u < t).reduce((a, u) => a & (u | 8), -1) >>> 0],
  ['subgroupClusteredAdd(t, 4)', (t, active) => sum(active.filter((u) => u >> 2 === t >> 2))],
  ['subgroupXor(t > 2)', (_, active) => active.filter((u) => u > 2).length % 2],
  ['subgroupAdd(0.5 * t) * 2', (_, active) => sum(active)],
  ['subgroupAllEqual(t / 8)', () => 1],
  ['subgroupAllEqual(uvec2(0, t))', () => 0],
  ['subgroupElect()', (t, [first]) => Number(t === first)],
  ['subgroupBroadcastFirst(t)', (_, [first]) => first],
  ['subgroupBallot(true).x', (_, active) => sum(active.map((u) => 1 << (u % 8)))],
  ['subgroupBallotBitCount(uvec4(~0u))', () => 8],
  ['subgroupBallotExclusiveBitCount(subgroupBallot(true))', (t, active) => active.indexOf(t)],
  ['subgroupBallotFindLSB(subgroupBallot(true))', (_, [first]) => first % 8],
  ['subgroupBallotFindMSB(subgroupBallot(true))', (_, active) => active.at(-1) % 8],
  ['subgroupInverseBallot(uvec4(0x12, 0, 0, 0))', (t) => Number(t % 8 === 1 || t % 8 === 4)],
  ['gl_SubgroupGtMask.x | gl_SubgroupGeMask.y', (t) => (0xfe << (t % 8)) & 0xff],
  ['gl_SubgroupID * 100 + gl_NumSubgroups', (t) => 100 * (t >> 3) + 2],
];
const WHOLE_ROWS = [
  ['subgroupShuffleXor(t, 5)', (t) => t ^ 5],
  ['subgroupRotate(t, 3)', (t) => (t & 8) + ((t + 3) % 8)],
  ['subgroupClusteredRotate(t, 1, 4)', (t) => (t & 12) + ((t + 1) % 4)],
  ['subgroupQuadSwapVertical(t)', (t) => t ^ 2],
  ['subgroupQuadBroadcast(t, 1)', (t) => (t & 12) + 1],
];
const lanesKernel = (rows, takes) => ({
  glsl: `${SUBGROUPS}\nlayout(local_size_x = 16) in; ${out()}
void main() { uint t = gl_LocalInvocationIndex; if (${takes}) {
${rows.map(([code], i) => `o[t * ${rows.length} + ${i}] = uint(${code});`).join('\n')}
} }`,
  buffers: () => ({ o: words(16 * rows.length) }),
  o: range(16, (t) => {
    const active = range(8, (lane) => (t & 8) + lane).filter((u) => takes === 'true' || u % 3 !== 0);
    return rows.map(([, value]) => (active.includes(t) ? value(t, active) : 0));
  }).flat(),
});

function branching(t) {
  let [a, b, total] = [1, 2, 0];
  for (let i = 0; i < t; i++) {
    [a, b] = [b, a];
    if (i === 2) continue;
    if (i > 8) break;
    const step = i % 6;
    if (step === 0) total += 1;
    if (step <= 1) total += 10;
    if (step === 3 && t === 6) return 777;
    if (step === 4) continue;
    if (step > 1) total += 100 * a;
    total += 1000;
  }
  do total++;
  while (total % 4 !== 0 && t > 3);
  return total + 100_000 * b;
}

export const GLSL_KERNELS = {
  'loops, switches and early returns': {
    glsl: `layout(local_size_x = 12) in; ${out()}
uint walk(uint t) {
  uint a = 1, b = 2, total = 0;
  for (uint i = 0; i < t; i++) {
    uint kept = a; a = b; b = kept;
    if (i == 2) continue;
    if (i > 8) break;
    switch (i % 6) {
      case 0: total += 1;
      case 1: total += 10; break;
      case 4: continue;
      case 3: if (t == 6) return 777;
      default: total += 100 * a;
    }
    total += 1000;
  }
  do { total++; } while (total % 4 != 0 && t > 3);
  return total + 100000 * b;
}
void main() { o[gl_LocalInvocationIndex] = walk(gl_LocalInvocationIndex); }`,
    buffers: () => ({ o: words(12) }),
    o: range(12, branching),
  },

  'a variable that is first set in a loop with a barrier': {
    glsl: `layout(local_size_x = 4) in; ${out()} shared uint slots[4];
void main() {
  uint t = gl_LocalInvocationIndex, last, total = 0;
  for (uint i = 0; i < 3; i++) {
    slots[t] = 10 * t + i; barrier();
    if (i > 0) total += last;
    last = slots[3 - t]; barrier();
  }
  o[t] = total;
}`,
    buffers: () => ({ o: words(4) }),
    o: range(4, (t) => 20 * (3 - t) + 1),
  },

  'structs, arrays and pointers as parameters': {
    glsl: `${out()} ${given()}
struct Bag { uint items[3]; vec2 pair; };
const uint PRIMES[5] = {2, 3, 5, 7, 11};
uint calls = 0;
Bag filled(uint by) { Bag bag; for (int i = 0; i < 3; i++) bag.items[i] = PRIMES[i + by]; bag.pair = vec2(by, 9); calls++; return bag; }
void swap(inout uint a, inout uint b, out uint total) { total = a + b; uint kept = a; a = b; b = kept; calls++; }
void main() {
  Bag bag = x[0] > 0 ? filled(x[0]) : filled(0), copy = bag;
  swap(bag.items[0], bag.items[x[0]], o[0]);
  uvec4 v = uvec4(1, 2, 3, 4); v[x[0]] = 30; v.wx = v.xz;
  ${listing('uint', ['o[0]', 'bag.items[0]', 'copy.items[0]', 'bag.pair[x[0] - 1]', 'calls', 'v.x', 'v.w', 'x.length()'])}
}`,
    buffers: () => ({ o: words(8), x: Uint32Array.of(2, 0, 0) }),
    o: [16, 11, 5, 9, 2, 30, 1, 3],
  },

  'integer arithmetic': table(
    'int',
    Int32Array,
    ['int', Int32Array.of(-7, 3, 0x12345678, -1)],
    [
      ['x[0] / x[1]', -2],
      ['x[0] % x[1]', 2],
      ['x[1] % x[0]', -4],
      ['x[0] >> 1', -4],
      ['uint(x[0]) >> 28', 15],
      ['uint(x[0]) > uint(x[1])', 1],
      ['min(uint(x[0]), uint(x[1]))', 3],
      ['clamp(x[0], -2, 2) * sign(x[0]) + abs(x[0])', 9],
      ['bitfieldExtract(x[2], 3, 4)', -1],
      ['bitfieldExtract(uint(x[2]), 3, 4)', 15],
      ['bitfieldInsert(x[2], x[3], 8, 8)', 0x1234ff78],
      ['bitfieldReverse(x[1])', -(2 ** 30)],
      ['bitCount(x[2])', 13],
      ['findMSB(x[0]) + 100 * findMSB(uint(x[0])) + 10000 * findLSB(x[2])', 33102],
    ],
  ),

  'extended arithmetic': {
    glsl: `${out()} ${given()}
void main() {
  o[0] = uaddCarry(x[0], x[1], o[1]); o[2] = usubBorrow(x[1], x[0], o[3]);
  umulExtended(x[0], x[1], o[4], o[5]);
  ivec2 high, low; imulExtended(ivec2(x[0], x[0]), ivec2(x[1], 5), high, low);
  o[6] = high.x; o[7] = high.y; o[8] = low.y;
}`,
    buffers: () => ({ o: words(9), x: Uint32Array.of(0xfedcba98, 0x87654321) }),
    o: ((a, b, signed) =>
      [a + b, 1n, b - a, 1n, (a * b) >> 32n, a * b, (signed(a) * signed(b)) >> 32n, -1n, a * 5n].map((value) =>
        Number(BigInt.asUintN(32, value)),
      ))(0xfedcba98n, 0x87654321n, (value) => BigInt.asIntN(32, value)),
  },

  '8, 16 and 64 bits': table(
    'int64_t',
    BigInt64Array,
    ['uint8_t', Uint8Array.of(200, 100, 0x00, 0x3e)],
    [
      ['x[0] + x[1]', 44n],
      ['int8_t(x[0]) >> 2', -14n],
      ['int16_t(x[0]) * int16_t(x[0])', -25536n],
      ['uint64_t(x[0]) << 40', 200n << 40n],
      ['int64_t(int8_t(x[0])) / 5', -11n],
      ['uint16BitsToFloat16(pack16(u8vec2(x[2], x[3]))) * 4.0hf', 6n],
      ['float16_t(x[0]) * 11.0hf + 1.0hf', 2200n],
      ['double(x[0]) * 1e15lf + 32.0lf', 200_000_000_000_000_032n],
      ['packUint2x32(uvec2(x[1], 1))', (1n << 32n) + 100n],
      ['unpack8(uint(x[0]) * 65537u).z', 200n],
    ],
    SMALL_TYPES,
  ),

  'float functions': table(
    'float',
    Float32Array,
    ['float', Float32Array.of(-5.5, 2, NaN, Infinity, 3, 4)],
    [
      ['mod(x[0], x[1])', 0.5],
      ['fract(x[0]) + roundEven(x[0]) + trunc(x[0])', -10.5],
      ['float(isnan(x[2])) + 2 * float(isnan(x[3])) + 4 * float(isinf(-x[3]))', 5],
      ['float(x[2] != x[2]) + 2 * float(x[2] < x[1]) + 4 * float(!(x[2] >= x[1]))', 5],
      ['mix(x[1], x[5], 0.25) + step(x[1], x[4]) + smoothstep(x[1], x[5], x[4])', 4],
      ['fma(x[0], x[1], x[4]) + ldexp(x[4], 2) + pow(x[1], x[4]) + inversesqrt(x[5])', 12.5],
      ['length(vec2(x[4], x[5])) + distance(x[0], x[1]) + normalize(x[0])', 11.5],
      ['cross(vec3(x[1], 0, 0), vec3(0, x[4], 0)).z + reflect(vec2(x[1], x[4]), vec2(0, 1)).y', 3],
      ['unpackHalf2x16(packHalf2x16(vec2(x[0], x[1]))).x', -5.5],
      ['packUnorm4x8(vec4(x[1], 0, 0, 0))', 255],
      ['determinant(mat2(x[1], x[4], x[5], x[5]))', -4],
      ['inverse(mat3(x[1], 0, 0, 0, x[5], 0, x[4], 0, 1))[2][0]', -1.5],
      ['(outerProduct(vec2(x[1], x[4]), vec3(1, x[5], 0)) * vec3(1, 1, 1)).y', 15],
      ['(vec2(1, x[1]) * transpose(mat2(1, 2, x[4], x[5]) * mat2(x[1]))).x', 14],
    ],
  ),

  'modf and frexp': {
    glsl: `${out('float')} ${given('float')}
void main() { int e; float whole; o[0] = modf(x[0], whole); o[1] = whole; o[2] = frexp(x[0], e); o[3] = e; }`,
    buffers: () => ({ o: new Float32Array(4), x: Float32Array.of(-5.5) }),
    o: [-0.5, -5, -0.6875, 3],
  },

  'integer dot products': table(
    'int',
    Int32Array,
    ['uint', Uint32Array.of(0x01ff7f80, 0x02fe0380)],
    [
      ['dotPacked4x8EXT(int(x[0]), int(x[1]))', 16384 + 381 + 2 + 2],
      ['dotPacked4x8EXT(x[0], x[1])', 16384 + 381 + 255 * 254 + 2],
      ['dotPacked4x8EXT(int(x[0]), x[1])', -16384 + 381 - 254 + 2],
      ['dotPacked4x8AccSatEXT(int(x[0]), int(x[1]), 0x7ffffff0)', 2 ** 31 - 1],
      ['dotEXT(ivec3(int(x[0] >> 24), -3, 4), ivec3(5, 6, 7))', 15],
    ],
    extensions('EXT_integer_dot_product'),
  ),

  'row-major matrices and explicit strides': {
    glsl: `${extensions('EXT_scalar_block_layout')}
struct Held { float lead; mat2x3 m[2]; };
layout(binding = 0, scalar, row_major) buffer Out { mat2x3 whole; Held held; vec3 tight[2]; };
layout(binding = 1, std140) uniform In { float spaced[2]; layout(row_major) mat2x3 m; };
void main() {
  whole = m;
  Held own = held;
  own.m[1] = own.m[0] * 2; held = own;
  held.m[0][int(spaced[1])] = vec3(7, 8, 9);
  tight[0] = m[1]; tight[1].y = m[0][2];
}`,
    buffers: () => ({
      o: Float32Array.from(range(25, (i) => (i >= 7 && i < 13 ? i : 0))),
      x: Float32Array.of(0, 0, 0, 0, 1, 0, 0, 0, 1, 4, 0, 0, 2, 5, 0, 0, 3, 6),
    }),
    o: [1, 4, 2, 5, 3, 6, 0, 7, 7, 9, 8, 11, 9, 14, 16, 18, 20, 22, 24, 4, 5, 6, 0, 3, 0],
  },

  'specialization and push constants': {
    glsl: `${SMALL_TYPES}
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int BY = 1;
layout(constant_id = 2) const float SCALE = 1;
layout(constant_id = 3) const bool IS_ON = false;
layout(constant_id = 4) const uint64_t WIDE = 0;
layout(constant_id = 5) const uint KEPT = 5;
const uint COUNT = gl_WorkGroupSize.x * 2 + (IS_ON ? 1 : 0);
layout(push_constant) uniform P { layout(offset = 4) uint first; };
${out('int')} shared int slots[COUNT];
void main() {
  uint t = gl_LocalInvocationID.x;
  if (IS_ON) o[t] = int(t + first) * BY + int(SCALE * 4) + int(slots.length()) + int(WIDE >> 60) + int(KEPT);
}`,
    buffers: () => ({ o: new Int32Array(4) }),
    overrides: { 0: 3, 1: 2 ** 32 - 100, 2: 0x3fc00000, 3: 1, 4: String(2n ** 63n + 1n) },
    push: Uint32Array.of(0, 2),
    o: [-174, -274, -374, 0],
  },

  'variables that share a binding': {
    glsl: `${SMALL_TYPES}
layout(binding = 0) buffer W { uint whole[]; }; layout(binding = 0) buffer H { float16_t halves[]; };
layout(binding = 0) buffer B { uint8_t bytes[]; }; layout(binding = 0) buffer V { uvec4 wide[]; };
void main() { bytes[1] = uint8_t(7); halves[1] = 1.5hf; whole[1] = whole[0] + 1; whole[2] = wide.length(); }`,
    buffers: () => ({ o: words(3) }),
    o: [0, 1].map((more) => f16ToBits(1.5) * 65536 + 0x700 + more).concat(0),
  },

  'a binding that ends within its last element': {
    glsl: `${out('float')} layout(binding = 1) buffer In { vec3 x[]; };
void main() { o[0] = x[int(o[0])].z; o[1] = x.length(); }`,
    buffers: () => ({ o: Float32Array.of(1, 0), x: Float32Array.of(0, 0, 0, 0, 1, 2, 3) }),
    o: [3, 1],
  },

  atomics: {
    glsl: `${extensions('EXT_shader_atomic_float', 'EXT_shader_atomic_float2', 'EXT_shader_atomic_int64')}\n${SMALL_TYPES}
layout(local_size_x = 8) in;
layout(binding = 0) buffer Out { float total; float lowest; uint64_t wide; int least; uint swapped; uint count; };
shared uint counted;
void main() {
  int t = int(gl_LocalInvocationIndex);
  if (t == 0) counted = 0;
  barrier();
  atomicAdd(total, 0.5); atomicMin(lowest, -t); atomicAdd(wide, uint64_t(1) << 31); atomicMin(least, 3 - t);
  if (atomicCompSwap(swapped, 0, 9) == 0) atomicAdd(counted, 100);
  atomicAdd(counted, 1); barrier();
  if (t == 0) count = counted;
}`,
    buffers: () => ({ o: new Int32Array(7) }),
    o: [0x40800000, 0xc0e00000 | 0, 0, 4, -4, 9, 108],
  },

  'subgroup operations in a branch': lanesKernel(LANE_ROWS, 't % 3 != 0'),
  shuffles: lanesKernel(WHOLE_ROWS, 'true'),

  'arrays of descriptors': {
    glsl: `layout(local_size_x = 3) in; ${out()}
layout(binding = 1) buffer In { uint x[]; } each[3];
void main() { uint t = gl_LocalInvocationIndex; o[t] = each[t].x[0] + 10 * each[t].x.length() + each[2].x[2]; }`,
    buffers: () => ({ o: words(3), a: Uint32Array.of(1), b: Uint32Array.of(2, 0), c: Uint32Array.of(3, 0, 100) }),
    slots: ['o', ['a', 'b', 'c']],
    o: [111, 122, 133],
  },

  'an array of descriptors that is bound in part': {
    glsl: `${extensions('EXT_nonuniform_qualifier')}
layout(local_size_x = 2) in; layout(binding = 0) buffer All { uint at[]; } all[];
void main() { uint t = gl_LocalInvocationIndex; all[0].at[t] = all[nonuniformEXT(2 + 2 * t)].at[0]; }`,
    buffers: () => ({ o: words(2), a: Uint32Array.of(5), b: Uint32Array.of(6) }),
    slots: [['o', null, 'a', null, 'b']],
    o: [5, 6],
    notOnCuda: 'it has an array of descriptors whose length the launch decides',
  },

  'workgroup blocks that overlay each other': {
    glsl: `${extensions('EXT_shared_memory_block')}\n${SMALL_TYPES}
layout(local_size_x = 8) in; ${out()}
shared Bytes { uint8_t bytes[8]; }; shared Words { uint whole[2]; };
void main() { uint t = gl_LocalInvocationIndex; bytes[t] = uint8_t(t); barrier(); if (t < 2) o[t] = whole[t]; }`,
    buffers: () => ({ o: words(2) }),
    o: [0x03020100, 0x07060504],
  },

  'workgroup memory that is initialized': {
    glsl: `${extensions('EXT_null_initializer')}\n${out()} shared uint zeroed = {};
void main() { zeroed += 1; o[gl_WorkGroupID.x] = zeroed; }`,
    buffers: () => ({ o: words(3) }),
    grid: [3, 1, 1],
    o: [1, 1, 1],
  },

  'device addresses': {
    glsl: `${extensions('EXT_buffer_reference2')}\n${SMALL_TYPES}
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uvec2 pair; };
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
layout(push_constant) uniform P { Node first; Words result; };
void main() {
  uint count = 0;
  for (Node node = first; uint64_t(node) != 0; node = node.next) result.at[count++] = node.pair.x + node.pair.y;
  atomicAdd((Word(result) + 3).value, count);
  Words(uint64_t(result) + 20).at[-int(count) + 2] = 9;
}`,
    buffers: () => ({
      o: words(5),
      a: BigUint64Array.of(addressOf(2), 1n, 0n, (4n << 32n) + 3n),
      b: BigUint64Array.of(addressOf(1) + 16n, 2n),
    }),
    slots: [],
    push: BigUint64Array.of(addressOf(1), addressOf(0)),
    o: [1, 2, 7, 3, 9],
    notOnCuda: 'it uses device addresses',
  },
};

/** Around the declarations and the body of `main`, with `%o` as a buffer of words and `%c0` to `%c9` as constants. */
const module = (declarations, body, capabilities = '') => `OpCapability Shader ${capabilities}
OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main "main" %o OpExecutionMode %main LocalSize 1 1 1
OpDecorate %o DescriptorSet 0 OpDecorate %o Binding 0 OpDecorate %block Block OpMemberDecorate %block 0 Offset 0
OpDecorate %words ArrayStride 4 OpDecorate %word ArrayStride 4
%void = OpTypeVoid %bool = OpTypeBool %uint = OpTypeInt 32 0 %float = OpTypeFloat 32 %plain = OpTypeFunction %void
%words = OpTypeRuntimeArray %uint %block = OpTypeStruct %words
%whole = OpTypePointer StorageBuffer %block %word = OpTypePointer StorageBuffer %uint %o = OpVariable %whole StorageBuffer
${range(10, (i) => `%c${i} = OpConstant %uint ${i}`).join(' ')}
${declarations}
%main = OpFunction %void None %plain %start = OpLabel
${range(10, (i) => `%o${i} = OpAccessChain %word %o %c0 %c${i}`).join(' ')}
${body}
OpReturn OpFunctionEnd`;

const UNORDERED = ['Equal', 'NotEqual', 'LessThan', 'GreaterThanEqual'].flatMap((name) => [
  `FOrd${name}`,
  `FUnord${name}`,
]);

/** What other compilers than glslang write. */
export const ASSEMBLY_KERNELS = {
  'signed operations on unsigned types': {
    assembly: module(
      '',
      `%x = OpLoad %uint %o0
%a = OpSDiv %uint %x %c2 OpStore %o1 %a
%b = OpShiftRightArithmetic %uint %x %c1 OpStore %o2 %b
%c = OpSRem %uint %x %c4 OpStore %o3 %c
%d = OpAtomicSMin %uint %o4 %c1 %c0 %x
%f = OpConvertSToF %float %x %g = OpFNegate %float %f %h = OpConvertFToU %uint %g OpStore %o5 %h`,
    ),
    buffers: () => ({ o: Int32Array.of(-7, 0, 0, 0, 1, 0) }),
    o: [-7, -3, -4, -3, -7, 7],
  },

  "Taichi's bitwise operations on bools": {
    assembly: module(
      '',
      `%x = OpLoad %uint %o0 %yes = OpULessThan %bool %x %c5 %no = OpULessThan %bool %c5 %x
%both = OpBitwiseAnd %bool %yes %no %a = OpSelect %uint %both %c2 %c1 OpStore %o1 %a
%either = OpBitwiseOr %bool %yes %no %b = OpSelect %uint %either %c2 %c1 OpStore %o2 %b`,
    ),
    buffers: () => ({ o: words(3) }),
    o: [0, 1, 2],
    isValid: false,
  },

  'ordered and unordered comparisons': {
    assembly: module(
      '%one = OpConstant %float 1',
      `%bits = OpLoad %uint %o0 %nan = OpBitcast %float %bits
${UNORDERED.map((op, i) => `%t${i} = Op${op} %bool %nan %one %v${i} = OpSelect %uint %t${i} %c1 %c0 OpStore %o${i} %v${i}`).join('\n')}`,
    ),
    buffers: () => ({ o: words(8, () => 0x7fc00000) }),
    o: [0, 1, 0, 1, 0, 1, 0, 1],
  },

  'phis that swap, and one that is used after its loop': {
    assembly: module(
      '',
      `%n = OpLoad %uint %o0 OpBranch %loop
%loop = OpLabel
%a = OpPhi %uint %c1 %start %b %loop %b = OpPhi %uint %c2 %start %a %loop %i = OpPhi %uint %c0 %start %next %loop
%next = OpIAdd %uint %i %c1 %more = OpULessThan %bool %next %n
OpLoopMerge %end %loop None OpBranchConditional %more %loop %end
%end = OpLabel OpStore %o1 %a OpStore %o2 %b OpStore %o3 %i OpStore %o4 %next`,
    ),
    buffers: () => ({ o: Uint32Array.of(4, 0, 0, 0, 0) }),
    o: [4, 2, 1, 3, 4],
  },

  'a load that a store overtakes, and a branch out of an if': {
    assembly: module(
      '',
      `%old = OpLoad %uint %o0 OpStore %o0 %c9 OpStore %o1 %old
%small = OpULessThan %bool %old %c5 OpSelectionMerge %end None OpBranchConditional %small %first %end
%first = OpLabel OpStore %o2 %c1 %odd = OpIEqual %bool %old %c3 OpBranchConditional %odd %end %second
%second = OpLabel OpStore %o3 %c1 OpBranch %end
%end = OpLabel %way = OpPhi %uint %c6 %start %c7 %first %c8 %second OpStore %o4 %way`,
    ),
    buffers: () => ({ o: Uint32Array.of(3, 0, 0, 0, 0) }),
    o: [9, 3, 1, 0, 7],
  },

  'a switch on 64 bits, and arithmetic on a pointer': {
    assembly: module(
      '%long = OpTypeInt 64 0 %c32 = OpConstant %uint 32',
      `%x = OpLoad %uint %o0 %wide = OpUConvert %long %x %high = OpShiftLeftLogical %long %wide %c32
OpSelectionMerge %end None OpSwitch %high %end 2 %low 0x200000000 %found
%low = OpLabel OpStore %o1 %c1 OpBranch %end
%found = OpLabel %later = OpPtrAccessChain %word %o1 %x OpStore %later %c5 OpBranch %end
%end = OpLabel`,
      'OpCapability Int64 OpCapability VariablePointersStorageBuffer',
    ),
    buffers: () => ({ o: Uint32Array.of(2, 0, 0, 0) }),
    o: [2, 0, 0, 5],
  },
};
