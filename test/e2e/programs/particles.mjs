// Launch 0 moves particles 3 and 700 of 1,000. Launch 1 does so again, indirectly.
import { buffer, kernel, run } from './gpu.mjs';

const data = new Float32Array(1000 * 8);
for (let i = 0; i < 1000; i++) data.set([i, 0.5, -1, 0, 1, 0, 2, 10], i * 8);

const code = `struct Particle { position: vec3f, velocity: vec3f, mass: f32 }
override dt: f32;
@group(0) @binding(0) var<storage, read> chosen: array<u32>;
@group(0) @binding(1) var<storage, read_write> particles: array<Particle>;

@compute @workgroup_size(1)
fn advance(@builtin(global_invocation_id) id: vec3u) {
  let i = chosen[id.x];
  particles[i].position += particles[i].velocity * dt;
}`;
const advance = kernel('advance', code, [buffer('indices', Uint32Array.of(3, 700)), buffer('state', data)], {
  dt: 0.25,
});
const grid = buffer('grid', Uint32Array.of(2, 1, 1), GPUBufferUsage.INDIRECT);

await run(function step(pass) {
  advance(pass).dispatchWorkgroups(2);
  pass.pushDebugGroup('second half');
  pass.dispatchWorkgroupsIndirect(grid, 0);
  pass.popDebugGroup();
});
