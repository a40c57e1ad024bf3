// Launch 0 divides a 4 by 6 grid by its last row's zeros.
import { buffer, kernel, run } from './gpu.mjs';

const code = `@group(0) @binding(0) var<storage, read> weights: array<f32>;
@group(0) @binding(1) var<storage, read_write> grid: array<f32>;
@compute @workgroup_size(24)
fn divide(@builtin(local_invocation_index) i: u32) {
  grid[i] = f32(i) / weights[i / 6];
}`;
const divide = kernel('divide', code, [
  buffer('weights', Float32Array.of(1, 1, 1, 0)),
  buffer('grid', new Float32Array(24)),
]);

await run((pass) => divide(pass).dispatchWorkgroups(1));
