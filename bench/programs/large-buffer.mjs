// node large-buffer.mjs MIB one|all
// Launch 0 makes every chunk of the buffer distinct. Launch 1 changes its last value, or all of them.
import { compute, device, kernel, buffer } from '../../resources/examples/gpu.mjs';

const [mib, changed] = [Number(process.argv[2]), process.argv[3]];
const THREADS = 256 * 64;
const data = buffer('data', mib * 2 ** 20);
const forEach = (statement) => `
@group(0) @binding(0) var<storage, read_write> low: array<u32>;
@group(0) @binding(1) var<storage, read_write> high: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  let half = arrayLength(&low);
  for (var i = id.x; i < half; i += ${THREADS}u) { ${statement} }
}`;
// Bound in halves, since a binding may hold only 128 MiB by default.
const halves = [0, data.size / 2].map((offset) => ({ buffer: data, offset, size: data.size / 2 }));
const change = changed === 'all' ? 'low[i] += 1u; high[i] += 1u;' : 'if (i == half - 1u) { high[i] += 1u; }';

const start = performance.now();
for (const statement of ['low[i] = i / 64u; high[i] = (half + i) / 64u;', change]) {
  compute((pass) => kernel('main', forEach(statement))(pass, ...halves).dispatchWorkgroups(THREADS / 64));
  await device.queue.onSubmittedWorkDone();
}
console.log(JSON.stringify({ phaseMs: performance.now() - start }));
