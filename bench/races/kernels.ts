/** Three kernels without races, each in WGSL and in OpenCL C. The work of one workgroup does not depend on their number. */

export interface RaceKernel {
  readonly name: string;
  readonly wgsl: string;
  readonly opencl: string;
  readonly threads: number;
  /** Loads and stores of shared memory by one workgroup, a vector counting as one. */
  readonly accesses: number;
  /** The workgroups that make about four million accesses. */
  readonly workgroups: number;
  /** The lengths in floats of the input and the output. */
  floats(workgroups: number): [input: number, output: number];
}

const bindings = (type: string): string => `@group(0) @binding(0) var<storage, read> source: array<${type}>;
@group(0) @binding(1) var<storage, read_write> sink: array<${type}>;`;

export const RACE_KERNELS: readonly RaceKernel[] = [
  {
    name: 'Reduction',
    threads: 256,
    accesses: 2 * 256 + 3 * 255 + 2,
    workgroups: 3200,
    floats: (workgroups) => [256 * workgroups, workgroups],
    wgsl: `${bindings('f32')}
var<workgroup> sums: array<f32, 256>;
@compute @workgroup_size(256, 1, 1)
fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
  sums[t] = source[group.x * 256u + t];
  workgroupBarrier();
  for (var stride = 128u; stride > 0u; stride = stride >> 1u) {
    if (t < stride) { sums[t] = sums[t] + sums[t + stride]; }
    workgroupBarrier();
  }
  if (t == 0u) { sink[group.x] = sums[0]; }
}`,
    opencl: `kernel void entry(global const float *source, global float *sink) {
  local float sums[256];
  uint t = get_local_id(0), group = get_group_id(0);
  sums[t] = source[group * 256 + t];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint stride = 128; stride > 0; stride >>= 1) {
    if (t < stride) sums[t] = sums[t] + sums[t + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) sink[group] = sums[0];
}`,
  },
  {
    // Each workgroup multiplies 16 rows of its own, 64 wide, by one 64 × 16 matrix at the start of the input.
    name: 'Tiled matmul',
    threads: 256,
    accesses: 256 * (4 * (4 + 32) + 1),
    workgroups: 112,
    floats: (workgroups) => [1024 * (workgroups + 1), 256 * workgroups],
    wgsl: `${bindings('f32')}
var<workgroup> left: array<f32, 256>;
var<workgroup> right: array<f32, 256>;
@compute @workgroup_size(256, 1, 1)
fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
  let row = t / 16u;
  let column = t % 16u;
  var sum = 0.0;
  for (var tile = 0u; tile < 4u; tile = tile + 1u) {
    left[t] = source[1024u * (group.x + 1u) + row * 64u + tile * 16u + column];
    right[t] = source[tile * 256u + t];
    workgroupBarrier();
    for (var k = 0u; k < 16u; k = k + 1u) { sum = sum + left[row * 16u + k] * right[k * 16u + column]; }
    workgroupBarrier();
  }
  sink[group.x * 256u + t] = sum;
}`,
    opencl: `kernel void entry(global const float *source, global float *sink) {
  local float left[256], right[256];
  uint t = get_local_id(0), group = get_group_id(0), row = t / 16, column = t % 16;
  float sum = 0;
  for (uint tile = 0; tile < 4; tile++) {
    left[t] = source[1024 * (group + 1) + row * 64 + tile * 16 + column];
    right[t] = source[tile * 256 + t];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < 16; k++) sum = sum + left[row * 16 + k] * right[k * 16 + column];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  sink[group * 256 + t] = sum;
}`,
  },
  {
    // Each body is pulled by the first 256.
    name: 'N-body',
    threads: 64,
    accesses: 64 * (256 + 2),
    workgroups: 240,
    floats: (workgroups) => [4 * Math.max(256, 64 * workgroups), 4 * 64 * workgroups],
    wgsl: `${bindings('vec4f')}
@compute @workgroup_size(64, 1, 1)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let here = source[id.x].xyz;
  var pull = vec3f(0.0, 0.0, 0.0);
  for (var j = 0u; j < 256u; j = j + 1u) {
    let other = source[j];
    let r = other.xyz - here;
    let inverse = inverseSqrt(dot(r, r) + 0.01);
    pull = pull + r * (other.w * inverse * inverse * inverse);
  }
  sink[id.x] = vec4f(pull, 0.0);
}`,
    opencl: `kernel void entry(global const float4 *source, global float4 *sink) {
  float3 here = source[get_global_id(0)].xyz, pull = 0;
  for (uint j = 0; j < 256; j++) {
    float4 other = source[j];
    float3 r = other.xyz - here;
    float inverse = rsqrt(dot(r, r) + 0.01f);
    pull = pull + r * (other.w * inverse * inverse * inverse);
  }
  sink[get_global_id(0)] = (float4)(pull, 0);
}`,
  },
];
