import { buffer, compute, kernel } from './gpu.mjs';
import { density, force } from './sph-kernels.mjs';

/** A cube of `side`^3 particles. With `local`, the kernels sum in a local variable instead of in storage. */
export function createFluid(side, local) {
  const count = side ** 3;
  const grid = new Float32Array(4 * count);
  for (let i = 0; i < count; i++) {
    const cells = [i % side, Math.floor(i / side) % side, Math.floor(i / side ** 2)];
    grid.set(
      cells.map((cell) => 0.3 + 0.02 * cell),
      4 * i,
    );
  }
  const [pos, vel] = [buffer('pos', grid), buffer('vel', new Float32Array(4 * count))];
  const [den, pre, acc] = [buffer('den', 4 * count), buffer('pre', 4 * count), buffer('acc', 16 * count)];
  const [updateDensity, updateForce] = [kernel('update_density', density(local)), kernel('update_force', force(local))];

  const step = (substeps, workgroups = Math.ceil(count / 128)) =>
    compute((pass) => {
      for (let i = 0; i < substeps; i++) {
        updateDensity(pass, pos, den, pre).dispatchWorkgroups(workgroups);
        updateForce(pass, pos, vel, den, pre, acc).dispatchWorkgroups(workgroups);
      }
    });
  return { step, den, acc };
}
