// Negates a vector in a buffer without a label. The kernel never calls `unused`.
import { buffer, kernel, run } from './gpu.mjs';

const code = `@group(0) @binding(0) var<storage, read_write> points: array<vec2f>;
fn unused() -> f32 {
  return 1;
}
@compute @workgroup_size(2)
fn negate(@builtin(local_invocation_index) i: u32) {
  let own = points[i];
  // Flips it.
  points[i] = -own;
}`;
const negate = kernel('negate', code, [buffer('', Float32Array.of(1, -2, 3, 4))]);
await run((pass) => negate(pass).dispatchWorkgroups(1));
