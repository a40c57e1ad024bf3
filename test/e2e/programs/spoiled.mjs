// Launch 0 raises a 32 by 32 grid of points into waves, but leaves NaN in point 100 and infinity in point 700.
// Launches 1 to 3 each double the heights.
import { buffer, kernel, run } from './gpu.mjs';

const grid = new Float32Array(1024 * 4);
for (let i = 0; i < 1024; i++) grid.set([i % 32, 1, Math.floor(i / 32), 0], i * 4);
const points = buffer('<b>points</b>', grid);
const odd = buffer('odd', Float32Array.of(NaN, Infinity));

const raise = kernel(
  'raise',
  `@group(0) @binding(0) var<storage, read_write> points: array<vec3f>;
@group(0) @binding(1) var<storage, read> odd: vec2f;
@compute @workgroup_size(64)
fn raise(@builtin(global_invocation_id) id: vec3u) {
  let p = points[id.x];
  points[id.x].y = select(select(4 * sin(p.x / 4) * cos(p.z / 6), odd.x, id.x == 100), odd.y, id.x == 700);
}`,
  [points, odd],
);
const double = kernel(
  'double',
  `@group(0) @binding(0) var<storage, read_write> points: array<vec3f>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) { points[id.x].y *= 2; }`,
  [points],
);

await run((pass) => {
  for (const ready of [raise, double, double, double]) ready(pass).dispatchWorkgroups(16);
});
