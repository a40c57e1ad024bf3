// node long-simulation.mjs STEPS: waves on a 64 × 64 pond. Each step uploads where a drop falls, and every 100th reads back.
import { buffer, compute, device, kernel, read } from '../../resources/examples/gpu.mjs';

const SIDE = 64;
const [heights, speeds, drop] = [buffer('heights', 4 * SIDE ** 2), buffer('speeds', 4 * SIDE ** 2), buffer('drop', 8)];
const accelerate = kernel(
  'accelerate',
  `struct Drop { cell: u32, weight: f32 }
@group(0) @binding(0) var<storage, read_write> speeds: array<f32>;
@group(0) @binding(1) var<storage> heights: array<f32>;
@group(0) @binding(2) var<storage> drop: Drop;
fn height(at: vec2u) -> f32 { return heights[at.y % ${SIDE} * ${SIDE} + at.x % ${SIDE}]; }
@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
  let cell = id.y * ${SIDE} + id.x;
  let across = height(id.xy + vec2(1, 0)) + height(id.xy + vec2(${SIDE - 1}, 0));
  let along = height(id.xy + vec2(0, 1)) + height(id.xy + vec2(0, ${SIDE - 1}));
  let push = select(0, drop.weight, cell == drop.cell);
  speeds[cell] = 0.99 * speeds[cell] + 0.2 * (across + along - 4 * heights[cell]) + push;
}`,
);
const advance = kernel(
  'advance',
  `@group(0) @binding(0) var<storage, read_write> heights: array<f32>;
@group(0) @binding(1) var<storage> speeds: array<f32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  heights[id.x] += speeds[id.x];
}`,
);

for (let step = 0; step < Number(process.argv[2]); step++) {
  const fields = Uint32Array.of((step * 7919) % SIDE ** 2, 0);
  new Float32Array(fields.buffer)[1] = Math.sin(step);
  device.queue.writeBuffer(drop, 0, fields);
  compute((pass) => {
    accelerate(pass, speeds, heights, drop).dispatchWorkgroups(SIDE / 8, SIDE / 8);
    advance(pass, heights, speeds).dispatchWorkgroups(SIDE ** 2 / 64);
  });
  if (step % 100 === 99) await read(heights, Float32Array);
}
