// Kernels that bench/cuda/twins.cu has too, by their names there.
import { boundKernels } from './bound-kernels.mjs';
import { timedKernels } from './timed-kernels.mjs';

export function twinKernels(side) {
  const [timed, bound] = [timedKernels(side), boundKernels(side)];
  return {
    reduction: timed.reduction,
    tiled_matmul: timed['tiled matmul'],
    n_body: timed['n-body'],
    naive_matmul: bound['naive matmul'],
    transpose: timed['bank conflicts'],
  };
}
