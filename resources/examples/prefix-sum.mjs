// A Hillis-Steele scan: step k adds the value 2^k places back.
import { buffer, compute, kernel, read } from './gpu.mjs';

const count = 1024;
let source = buffer('values', new Uint32Array(count).fill(1));
let sink = buffer('scratch', 4 * count);

const scanStep = kernel(
  'scan_step',
  `@group(0) @binding(0) var<uniform> distance: u32;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> sink: array<u32>;

@compute @workgroup_size(64)
fn scan_step(@builtin(global_invocation_id) id: vec3u) {
  let i = id.x;
  if (i >= arrayLength(&sink)) { return; }
  var sum = source[i];
  if (i >= distance) { sum += source[i - distance]; }
  sink[i] = sum;
}`,
);

compute((pass) => {
  for (let distance = 1; distance < count; distance *= 2) {
    scanStep(pass, buffer(`distance ${distance}`, Uint32Array.of(distance)), source, sink);
    pass.dispatchWorkgroups(count / 64);
    [source, sink] = [sink, source];
  }
});

const sums = await read(source, Uint32Array);
console.log(`The last of ${count} prefix sums is ${sums.at(-1)}.`);
