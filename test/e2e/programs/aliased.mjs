// One buffer in two writable slots, which WebGPU refuses. Sharing its bytes gives 8; nulling the higher slot gives 1.
import { buffer, device, kernel, run } from './gpu.mjs';

device.onuncapturederror = (event) => event.preventDefault();
const code = `@group(0) @binding(0) var<storage, read_write> low: u32;
@group(0) @binding(1) var<storage, read_write> high: u32;
@compute @workgroup_size(1)
fn main() { low = high + 1; }`;
const shared = buffer('shared', Uint32Array.of(7));
const add = kernel('add', code, [shared, shared]);
await run((pass) => add(pass).dispatchWorkgroups(1));
