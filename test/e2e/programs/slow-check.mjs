// A race, and then a launch that takes the CPU long.
import { buffer, kernel, run } from './gpu.mjs';

const code = (body) => `@group(0) @binding(0) var<storage, read_write> hashes: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { ${body} }`;
const hashes = buffer('hashes', new Uint32Array(64 * 2000));
const collide = kernel('collide', code('hashes[0] = id.x;'), [hashes]);
const churn = kernel(
  'churn',
  code('var hash = id.x; for (var i = 0u; i < 20000; i++) { hash = hash * 31 + i; } hashes[id.x] = hash;'),
  [hashes],
);
await run((pass) => {
  collide(pass).dispatchWorkgroups(1);
  churn(pass).dispatchWorkgroups(2000);
});
