// An SPH fluid whose inner loops add to `den[i]` and `acc[i]` in storage on every iteration: right, but slow on Vulkan.
// `--fixed` sums in local variables. SIDE=21 gives 9,261 particles.
import { read } from './gpu.mjs';
import { createFluid } from './sph-fluid.mjs';

const { step, den, acc } = createFluid(Number(process.env.SIDE ?? 8), process.argv.includes('--fixed'));
step(5);
const [densities, accelerations] = [await read(den, Float32Array), await read(acc, Float32Array)];
const peak = densities.reduce((a, b) => Math.max(a, b));
console.log(
  `Peak density ${peak.toFixed(1)}; accelerations ${accelerations.every(Number.isFinite) ? 'finite' : 'NOT FINITE'}.`,
);
