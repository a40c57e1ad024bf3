// More work than a quick check takes on. Only one thread, in the middle, writes out of bounds.
import { buffer, kernel, run } from './gpu.mjs';

const WORKGROUPS = 800;
const code = `@group(0) @binding(0) var<storage, read_write> hashes: array<u32>;
@compute @workgroup_size(64)
fn churn(@builtin(global_invocation_id) id: vec3u) {
  var hash = id.x;
  for (var i = 0u; i < 6000; i++) { hash = hash * 31 + i; }
  hashes[select(id.x, 1u << 20, id.x == 20000)] = hash;
}`;
const churn = kernel('churn', code, [buffer('hashes', new Uint32Array(64 * WORKGROUPS))]);
await run((pass) => churn(pass).dispatchWorkgroups(WORKGROUPS));
