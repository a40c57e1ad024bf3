// `mirror` lacks the barrier between lines 7 and 8. `total` needs its first barrier and not its second.
import { buffer, kernel, run } from './gpu.mjs';

const MIRROR = `@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> slots: array<u32, 4>;
@compute @workgroup_size(4)
fn mirror(@builtin(local_invocation_index) i: u32) {
  let opposite = 3 - i;
  let mine = 10 * (i + 1);
  slots[i] = mine;
  let theirs = slots[opposite];
  out[i] = theirs;
}`;

const TOTAL = `@group(0) @binding(0) var<storage, read_write> sums: array<u32>;
var<workgroup> parts: array<u32, 4>;
fn square(x: u32) -> u32 {
  let product = x * x;
  return product;
}
@compute @workgroup_size(4)
fn total(@builtin(local_invocation_index) i: u32, @builtin(global_invocation_id) id: vec3u) {
  parts[i] = square(sums[id.x]);
  workgroupBarrier();
  var sum = 0u;
  for (var k = 0u; k < 4; k++) {
    sum += parts[k];
  }
  workgroupBarrier();
  sums[id.x] = sum + i;
  if (arrayLength(&sums) > 100) { storageBarrier(); }
}`;

const COUNT = `@group(0) @binding(0) var<storage, read_write> count: u32;
@compute @workgroup_size(1)
fn main() {
  var n = 0u;
  while (n < count) {
    n++;
  }
  count = n + 1;
}`;

const mirror = kernel('mirror', MIRROR, [buffer('out', new Uint32Array(4))]);
const total = kernel('total', TOTAL, [buffer('sums', Uint32Array.of(1, 2, 3, 4, 5, 6, 7, 8))]);
const count = kernel('count', COUNT, [buffer('count', Uint32Array.of(5000))]);
await run((pass) => {
  mirror(pass).dispatchWorkgroups(1);
  total(pass).dispatchWorkgroups(2);
  total(pass).dispatchWorkgroups(2);
  count(pass).dispatchWorkgroups(1);
});
