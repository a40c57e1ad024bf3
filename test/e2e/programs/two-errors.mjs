import { buffer, device, INCREMENT, kernel, run } from './gpu.mjs';

device.onuncapturederror = (event) => event.preventDefault();
const counter = buffer('counter', new Uint32Array(1));
await run((pass) => kernel('increment', INCREMENT, [counter])(pass).dispatchWorkgroups(1));
device.createBuffer({ size: 16, usage: 0 });
device.queue.writeBuffer(counter, 1024, new Uint32Array(4));
await device.queue.onSubmittedWorkDone();
