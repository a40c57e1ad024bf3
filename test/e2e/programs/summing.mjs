// `total` lacks two barriers: one after line 5, and one in the loop.
import { buffer, kernel, run } from './gpu.mjs';

const TOTAL = `@group(0) @binding(0) var<storage, read_write> values: array<u32>;
var<workgroup> sums: array<u32, 8>;
@compute @workgroup_size(8)
fn total(@builtin(local_invocation_index) i: u32) {
  sums[i] = values[i];
  for (var stride = 4u; stride > 0u; stride /= 2u) {
    if (i < stride) { sums[i] += sums[i + stride]; }
  }
  values[i] = sums[0];
}`;

const total = kernel('total', TOTAL, [buffer('values', Uint32Array.of(1, 2, 3, 4, 5, 6, 7, 8))]);
await run((pass) => total(pass).dispatchWorkgroups(1));
