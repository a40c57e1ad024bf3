import { GAUGE_BYTES } from '../../analysis/profile/roof-kernels.ts';
import type { Gauge } from '../../analysis/profile/roofs.ts';
import { Gpu } from './gpu.ts';
import { compileStandalone } from './standalone.ts';

/** Times the built-in kernels as generated CUDA. */
export function openGauge(name: string): Gauge {
  const gpu = new Gpu('fast', name);
  const bound = [0, 1].map(() => ({ address: gpu.allocate(GAUGE_BYTES), bytes: GAUGE_BYTES }));
  return { adapter: gpu.adapter, compile: (code) => compileStandalone(gpu, code, bound) };
}
