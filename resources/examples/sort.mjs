// Batcher's odd-even merge sort, with every stage in one command buffer. The stages share one argument buffer, so all
// of them get the last stage's arguments. `--fixed` gives each stage its own; `--submit-each` submits after each.
import { buffer, device, kernel, read } from './gpu.mjs';

const [isFixed, submitsEach] = ['--fixed', '--submit-each'].map((flag) => process.argv.includes(flag));
const n = Number(process.env.KEYS ?? 100_001);

let seed = 1;
const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
const keys = buffer(
  'keys',
  Int32Array.from({ length: n }, () => random() * n),
);
const sharedArgs = buffer('args', 16);

const stage = kernel(
  'sort_stage',
  `struct Args { n: u32, p: u32, k: u32, pairs: u32 }
@group(0) @binding(0) var<uniform> args: Args;
@group(0) @binding(1) var<storage, read_write> keys: array<i32>;

@compute @workgroup_size(128)
fn sort_stage(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= args.pairs) { return; }
  let a = args.k % args.p + (id.x / args.k) * 2u * args.k + id.x % args.k;
  let b = a + args.k;
  if (b >= args.n || a / (2u * args.p) != b / (2u * args.p)) { return; }
  let low = keys[a];
  let high = keys[b];
  if (low > high) {
    keys[a] = high;
    keys[b] = low;
  }
}`,
);

let encoder = device.createCommandEncoder();
function flush() {
  device.queue.submit([encoder.finish()]);
  encoder = device.createCommandEncoder();
}

for (let p = 1; p < n; p *= 2) {
  for (let k = p; k >= 1; k >>= 1) {
    const pairs = Math.ceil(n / (2 * k)) * k;
    const args = isFixed ? buffer(`args p=${p} k=${k}`, 16) : sharedArgs;
    device.queue.writeBuffer(args, 0, Uint32Array.of(n, p, k, pairs));
    const pass = encoder.beginComputePass();
    stage(pass, args, keys).dispatchWorkgroups(Math.ceil(pairs / 128));
    pass.end();
    if (submitsEach) flush();
  }
}
flush();

const sorted = await read(keys, Int32Array);
const descents = sorted.filter((key, i) => key < sorted[i - 1]).length;
console.log(descents === 0 ? `All ${n} keys are in order.` : `${descents} of ${n} keys are out of order.`);
