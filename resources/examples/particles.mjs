// Particles fall. Those that reach the floor are listed, and a launch sized on the GPU bounces them.
import { buffer, compute, device, kernel, read } from './gpu.mjs';

const count = 4096;
const FLOATS_EACH = 8;
const start = new Float32Array(count * FLOATS_EACH);
for (let i = 0; i < count; i++) start.set([i % 64, 0.25 + (i % 7) / 4, Math.floor(i / 64)], i * FLOATS_EACH);

const particles = buffer('particles', start);
const landed = buffer('landed', 4 + 4 * count);
const grid = buffer('grid', 12);

const particleType = `struct Particle {
  position: vec3f,
  bounces: u32,
  velocity: vec3f,
}
@group(0) @binding(0) var<storage, read_write> particles: array<Particle>;`;

const fall = kernel(
  'fall',
  `${particleType}
struct Landed { count: atomic<u32>, ids: array<u32> }
@group(0) @binding(1) var<storage, read_write> landed: Landed;
override dt: f32;

@compute @workgroup_size(64)
fn fall(@builtin(global_invocation_id) id: vec3u) {
  var p = particles[id.x];
  p.velocity.y -= 8.0 * dt;
  p.position += p.velocity * dt;
  if (p.position.y < 0.0) { landed.ids[atomicAdd(&landed.count, 1u)] = id.x; }
  particles[id.x] = p;
}`,
  { dt: 0.125 },
);

const landedList = 'struct Landed { count: u32, ids: array<u32> }';
const sizeGrid = kernel(
  'size_grid',
  `${landedList}
@group(0) @binding(0) var<storage, read> landed: Landed;
@group(0) @binding(1) var<storage, read_write> grid: vec3u;

@compute @workgroup_size(1)
fn size_grid() { grid = vec3u((landed.count + 63u) / 64u, 1u, 1u); }`,
);

const bounce = kernel(
  'bounce',
  `${particleType}
${landedList}
@group(0) @binding(1) var<storage, read> landed: Landed;

@compute @workgroup_size(64)
fn bounce(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= landed.count) { return; }
  let p = &particles[landed.ids[id.x]];
  p.position.y = 0.0;
  p.velocity.y *= -0.5;
  p.bounces++;
}`,
);

for (let step = 0; step < 8; step++) {
  device.queue.writeBuffer(landed, 0, Uint32Array.of(0));
  compute((pass) => {
    pass.pushDebugGroup(`step ${step}`);
    fall(pass, particles, landed).dispatchWorkgroups(count / 64);
    sizeGrid(pass, landed, grid).dispatchWorkgroups(1);
    bounce(pass, particles, landed).dispatchWorkgroupsIndirect(grid, 0);
    pass.popDebugGroup();
  });
}

const words = await read(particles, Uint32Array);
const bounces = words.reduce((sum, word, i) => (i % FLOATS_EACH === 3 ? sum + word : sum), 0);
console.log(`${count} particles bounced ${bounces} times.`);
