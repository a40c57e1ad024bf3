// node screened-kernels.mjs KERNEL SIZE [faulty|unbarred]: one launch. bench/screen/kernels.cu has the same kernels without faults.
import { buffer, compute, kernel, read } from '../../resources/examples/gpu.mjs';

const [name, size, fault] = process.argv.slice(2);
const faulty = fault === 'faulty';
const n = Number(size);
const kernelOver = (type, threads, declarations, body) => `${declarations}
@group(0) @binding(0) var<storage, read> input: array<${type}>;
@group(0) @binding(1) var<storage, read_write> output: array<${type}>;
@compute @workgroup_size(${threads}) fn main(@builtin(local_invocation_index) t: u32, @builtin(local_invocation_id) l: vec3u,
  @builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {${body}
}`;

/** Each gives the words in and out, the grid and the code. A fault is met only in the last workgroup. */
const KERNELS = {
  reduction: () => [
    256 * n,
    n,
    [n],
    kernelOver(
      'f32',
      256,
      'var<workgroup> partial: array<f32, 256>;',
      `
  if (id.x + 3u < arrayLength(&input)) { partial[t] = input[id.x]; } else { partial[${faulty ? '1' : 't'}] = 0.0; }
  for (var half = 128u; half > 0u; half /= 2u) {
    workgroupBarrier();
    if (t < half) { partial[t] += partial[t + half]; }
  }
  if (t == 0u) { output[group.x] = partial[0]; }`,
    ),
  ],
  matmul: () => [
    n * n,
    n * n - (faulty ? 1 : 0),
    [n / 16, n / 16],
    kernelOver(
      'f32',
      '16, 16',
      'var<workgroup> rows: array<f32, 256>; var<workgroup> columns: array<f32, 256>;',
      `
  var total = 0.0;
  for (var start = 0u; start < ${n}u; start += 16u) {
    rows[t] = input[id.y * ${n}u + start + l.x];
    columns[t] = input[(start + l.y) * ${n}u + id.x];
    workgroupBarrier();
    for (var k = 0u; k < 16u; k++) { total += rows[l.y * 16u + k] * columns[k * 16u + l.x]; }
    workgroupBarrier();
  }
  output[id.y * ${n}u + id.x] = total;`,
    ),
  ],
  nbody: () => [
    4 * n,
    4 * n,
    [n / 64],
    kernelOver(
      'vec4f',
      64,
      '',
      `
  let own = input[id.x].xyz;
  var force = vec3f();
  for (var j = 0u; j < ${n}u; j++) {
    let apart = input[j].xyz - own;
    let near = inverseSqrt(dot(apart, apart) + 0.01);
    force += apart * (input[j].w * near * near * near);
  }
  output[min(id.x, ${faulty ? n - 2 : n}u)] = vec4f(force, 0.0);`,
    ),
  ],
  // One pass of a radix sort within each workgroup, on one bit: a scan, and a scatter.
  radix: () => [
    256 * n,
    256 * n,
    [n],
    kernelOver(
      'u32',
      256,
      'var<workgroup> ones: array<u32, 256>;',
      `
  let key = input[id.x];
  let bit = (key >> 18u) & 1u;
  ones[t] = bit;
  for (var back = 1u; back < 256u; back *= 2u) {
    workgroupBarrier();
    var earlier = 0u;
    if (t >= back) { earlier = ones[t - back]; }
    workgroupBarrier();
    ones[t] += earlier;
  }
  workgroupBarrier();
  output[group.x * 256u + select(t - ones[t], 255u - ones[255] + ones[t], bit == 1u)] = key;`,
    ),
  ],
  stencil: () => [
    n * n,
    n * n,
    [n / 16, n / 16],
    kernelOver(
      'f32',
      '16, 16',
      'var<workgroup> tile: array<f32, 324>;',
      `
  for (var i = t; i < 324u; i += 256u) {
    let at = clamp(group.xy * 16u + vec2u(i % 18u, i / 18u), vec2u(1u), vec2u(${n}u)) - 1u;
    tile[i] = input[at.y * ${n}u + at.x];
  }
  workgroupBarrier();
  let c = (l.y + 1u) * 18u + l.x + 1u;
  output[id.y * ${n}u + id.x] = tile[c] + 0.1 * (tile[c - 1u] + tile[c + 1u] + tile[c - 18u] + tile[c + 18u] - 4.0 * tile[c]);`,
    ),
  ],
  // 3 × 3, from 16 channels to 16, with a ReLU. The weights follow the image.
  convolution: () => [
    16 * n * n + 2304,
    16 * n * n,
    [n / 16, n],
    kernelOver(
      'f32',
      256,
      '',
      `
  var total = 0.0;
  for (var tap = 0u; tap < 9u; tap++) {
    let x = id.x / 16u + tap % 3u - 1u;
    let y = id.y + tap / 3u - 1u;
    if (x >= ${n}u || y >= ${n}u) { continue; }
    for (var c = 0u; c < 16u; c++) {
      total += input[(y * ${n}u + x) * 16u + c] * input[${16 * n * n}u + (tap * 16u + c) * 16u + id.x % 16u];
    }
  }
  output[id.y * ${16 * n}u + id.x] = max(total, 0.0);`,
    ),
  ],
};

const [inputs, outputs, grid, whole] = KERNELS[name]();
const code = fault === 'unbarred' ? whole.replaceAll('workgroupBarrier();', '') : whole;
const values = new Float32Array(inputs).map((_, i) => 1 + (Math.imul(i, 0x9e3779b1) >>> 8) / 2 ** 24);
const [input, output] = [buffer('input', values), buffer('output', 4 * outputs)];
const start = performance.now();
compute((pass) => kernel(name, code)(pass, input, output).dispatchWorkgroups(...grid));
await read(output, Float32Array);
console.log(JSON.stringify({ phaseMs: performance.now() - start }));
