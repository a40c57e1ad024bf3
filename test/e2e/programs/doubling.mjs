// Three launches add twice `input` to `sums`. Like generated code, the kernel declares its input writable.
import { buffer, device, kernel, run } from './gpu.mjs';

const code = `@group(0) @binding(0) var<storage, read_write> input: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
@compute @workgroup_size(4)
fn double(@builtin(local_invocation_index) i: u32) {
  sums[i] += 2 * input[i];
}`;
const sums = buffer('sums', Uint32Array.of(100, 100, 100, 100), GPUBufferUsage.COPY_SRC);
const double = kernel('double', code, [buffer('input', Uint32Array.of(0, 1, 2, Number(process.argv[2] ?? 3))), sums]);
for (let i = 0; i < 3; i++) await run((pass) => double(pass).dispatchWorkgroups(1));

const staging = device.createBuffer({ size: 16, usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ });
const encoder = device.createCommandEncoder();
encoder.copyBufferToBuffer(sums, 0, staging, 0, 16);
device.queue.submit([encoder.finish()]);
await staging.mapAsync(GPUMapMode.READ);
console.log(new Uint32Array(staging.getMappedRange()).join(' '));
