// `fill` gives the same output with no WASTE.
import { buffer, kernel, run } from './gpu.mjs';

const FILL = `override WASTE = 400000u;
@group(0) @binding(0) var<uniform> count: u32;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(4)
fn fill(@builtin(local_invocation_index) i: u32) {
  var hash = i;
  for (var k = 0u; k < WASTE; k++) { hash = hash * 1664525u + (hash >> 7u) + k; }
  if (i < count && hash != 0x12345678u) { out[i] = i + 1; }
}`;

const fill = kernel('fill', FILL, [
  buffer('count', Uint32Array.of(4), GPUBufferUsage.UNIFORM),
  buffer('out', new Uint32Array(4)),
]);
await run((pass) => fill(pass).dispatchWorkgroups(1));
