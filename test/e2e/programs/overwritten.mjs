// Launches 1 and 2 both see the last upload to `steps`, so they add 20 instead of 11.
import { buffer, device, encode, kernel } from './gpu.mjs';

const code = `struct Step { unused: u32, amount: u32 }
@group(0) @binding(0) var<storage, read_write> total: u32;
@group(0) @binding(1) var<storage, read> step: Step;
@compute @workgroup_size(1)
fn add() { total += step.amount; }`;
const steps = buffer('steps', Uint32Array.of(0, 0));
const add = kernel('add', code, [buffer('total', Uint32Array.of(0)), steps]);

device.queue.submit([encode((pass) => add(pass).dispatchWorkgroups(1))]);
const batch = encode((pass) => {
  for (const amount of [1, 10]) {
    device.queue.writeBuffer(steps, 4, Uint32Array.of(amount));
    add(pass).dispatchWorkgroups(1);
  }
});
device.queue.submit([batch]);
await device.queue.onSubmittedWorkDone();
