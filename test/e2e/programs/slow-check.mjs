// A race, and then a launch that takes a check far longer than a driver to run.
import { buffer, kernel, run } from './gpu.mjs';

const code = (body) => `@group(0) @binding(0) var<storage, read_write> hashes: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { ${body} }`;
const hashes = buffer('hashes', new Uint32Array(64 * 2000));
const collide = kernel('collide', code('hashes[0] = id.x;'), [hashes]);
const churn = kernel(
  'churn',
  code('for (var i = 0u; i < 3000; i++) { hashes[id.x] += u32(tan(f32(i)) + pow(f32(id.x), 0.3 + f32(i % 2))); }'),
  [hashes],
);
await run((pass) => {
  collide(pass).dispatchWorkgroups(1);
  churn(pass).dispatchWorkgroups(2000);
});
