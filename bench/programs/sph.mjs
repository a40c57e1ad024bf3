// node sph.mjs SIDE: five substeps of an SPH fluid of SIDE³ particles.
import { device, read } from '../../resources/examples/gpu.mjs';
import { createFluid } from '../../resources/examples/sph-fluid.mjs';

const { step, den, acc } = createFluid(Number(process.argv[2]), false);
// Drivers compile a kernel at its first launch.
step(1, 1);
await device.queue.onSubmittedWorkDone();

const start = performance.now();
step(5);
await read(den, Float32Array);
await read(acc, Float32Array);
console.log(JSON.stringify({ phaseMs: performance.now() - start }));
