// node launch-each.mjs timed|bound|counted SIDE: launches each kernel of that set once, into a new buffer.
import { buffer, compute, device, kernel } from '../../resources/examples/gpu.mjs';
import { boundKernels } from './bound-kernels.mjs';
import { countedKernels } from './counted-kernels.mjs';
import { inputOf, timedKernels } from './timed-kernels.mjs';

const kernels = { timed: timedKernels, bound: boundKernels, counted: countedKernels }[process.argv[2]];
const side = Number(process.argv[3]);
const input = buffer('input', inputOf(side));
const start = performance.now();
for (const [name, { code, grid, outputBytes }] of Object.entries(kernels(side))) {
  compute((pass) => kernel(name, code)(pass, input, buffer(name, outputBytes)).dispatchWorkgroups(...grid));
  await device.queue.onSubmittedWorkDone();
}
console.log(JSON.stringify({ phaseMs: performance.now() - start }));
