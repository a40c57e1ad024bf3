// node seven-kernels.mjs SIDE: launches each of the timed kernels once, into a new buffer.
import { buffer, compute, device, kernel } from '../../resources/examples/gpu.mjs';
import { inputOf, timedKernels } from './timed-kernels.mjs';

const side = Number(process.argv[2]);
const input = buffer('input', inputOf(side));
const start = performance.now();
for (const [name, { code, grid, outputBytes }] of Object.entries(timedKernels(side))) {
  compute((pass) => kernel(name, code)(pass, input, buffer(name, outputBytes)).dispatchWorkgroups(...grid));
  await device.queue.onSubmittedWorkDone();
}
console.log(JSON.stringify({ phaseMs: performance.now() - start }));
