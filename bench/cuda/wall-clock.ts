/** Times the SPH kernels in CUDA by the host's clock, which owes nothing to the events that `profile` uses. */
import { Arguments, Gpu } from '../../main/drivers/cuda/gpu.ts';
import { kernelscope, median, rounds } from '../harness.ts';

const LAUNCHES = 20;

/** Gives milliseconds a launch. Both sources take the kernel's buffers in order, and then the number of particles. */
export function sphTimer(trace: string): (source: string, entryPoint: string, buffers: readonly string[]) => number {
  const gpu = new Gpu('fast', '');
  const addresses = new Map<string, bigint>();
  let count = 0;
  for (const name of ['vel', 'den', 'pre', 'acc', 'pos']) {
    const words = Uint32Array.from(
      kernelscope<{ values: number[] }>('dump', trace, '--buffer', name, '--as', 'u32').values,
    );
    addresses.set(name, gpu.allocate(words.byteLength));
    gpu.cu.cuMemcpyHtoDAsync_v2(addresses.get(name), new Uint8Array(words.buffer), words.byteLength, gpu.stream());
    count = words.length / 4;
  }
  return (source, entryPoint, buffers) => {
    const kernel = gpu.compile(source, entryPoint);
    if (typeof kernel === 'string') throw new Error(kernel);
    const parameters = new Arguments([...buffers.map((name) => addresses.get(name) ?? 0), count]);
    const times = rounds(7, () => {
      const start = performance.now();
      for (let i = 0; i < LAUNCHES; i++)
        gpu.launch(kernel, [Math.ceil(count / 128), 1, 1], [128, 1, 1], parameters, gpu.stream());
      gpu.cu.cuStreamSynchronize(gpu.stream());
      return (performance.now() - start) / LAUNCHES;
    });
    return median(times.slice(2));
  };
}
