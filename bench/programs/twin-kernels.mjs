// Kernels that bench/cuda/twins.cu has too, by their names there.
import { boundKernels } from './bound-kernels.mjs';
import { bindings, IDS, timedKernels } from './timed-kernels.mjs';

export function twinKernels(side) {
  const [timed, bound] = [timedKernels(side), boundKernels(side)];
  return {
    reduction: timed.reduction,
    tiled_matmul: timed['tiled matmul'],
    n_body: timed['n-body'],
    naive_matmul: bound['naive matmul'],
    transpose: timed['bank conflicts'],
    blur: {
      grid: [side / 16, side / 16],
      outputBytes: 4 * side * side,
      code: `${bindings('f32')}
var<workgroup> area: array<array<f32, 22>, 22>;
@compute @workgroup_size(16, 16) fn main(${IDS}) {
  for (var y = local.y; y < 22; y += 16) {
    for (var x = local.x; x < 22; x += 16) {
      let at = clamp(vec2i(16 * block.xy + vec2u(x, y)) - 3, vec2i(0), vec2i(${side - 1}));
      area[y][x] = input[at.y * ${side} + at.x];
    }
  }
  workgroupBarrier();
  var sum = 0f;
  for (var y = 0u; y < 7; y++) {
    for (var x = 0u; x < 7; x++) { sum += area[local.y + y][local.x + x] * f32((x + 1) * (7 - y)); }
  }
  output[id.y * ${side} + id.x] = sum;
}`,
    },
    bitonic_sort: {
      grid: [(side * side) / 512],
      outputBytes: 4 * side * side,
      code: `${bindings('f32')}
var<workgroup> keys: array<f32, 512>;
@compute @workgroup_size(256) fn main(${IDS}) {
  let first = 512 * block.x + local.x;
  keys[local.x] = input[first];
  keys[local.x + 256] = input[first + 256];
  for (var size = 2u; size <= 512; size *= 2) {
    for (var gap = size / 2; gap > 0; gap /= 2) {
      workgroupBarrier();
      let low = 2 * local.x - (local.x & (gap - 1));
      let a = keys[low];
      let b = keys[low + gap];
      if ((a > b) == ((low & size) == 0)) { keys[low] = b; keys[low + gap] = a; }
    }
  }
  workgroupBarrier();
  output[first] = keys[local.x];
  output[first + 256] = keys[local.x + 256];
}`,
    },
    softmax: {
      grid: [side],
      outputBytes: 4 * side * side,
      code: `${bindings('f32')}
var<workgroup> sums: array<f32, 128>;
@compute @workgroup_size(128) fn main(${IDS}) {
  let row = block.x * ${side};
  var sum = 0f;
  for (var i = local.x; i < ${side}; i += 128) { sum += exp(input[row + i]); }
  sums[local.x] = sum;
  for (var half = 64u; half > 0; half /= 2) {
    workgroupBarrier();
    if (local.x < half) { sums[local.x] += sums[local.x + half]; }
  }
  workgroupBarrier();
  for (var i = local.x; i < ${side}; i += 128) { output[row + i] = exp(input[row + i]) / sums[0]; }
}`,
    },
  };
}
