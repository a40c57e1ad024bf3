/** Times the built-in kernels through Dawn. */
import { UserError } from '../../../../shared/errors.ts';
import { isSameGpuName } from '../../../../shared/format.ts';
import { GAUGE_BYTES } from '../../../analysis/profile/roof-kernels.ts';
import type { Gauge } from '../../../analysis/profile/roofs.ts';
import { BUFFER_USAGE } from '../flags.ts';
import { ReplayDevice } from './device.ts';

const { STORAGE, COPY_SRC, COPY_DST, MAP_READ, QUERY_RESOLVE } = BUFFER_USAGE;
const [COMPUTE_STAGE, READ_MODE, TIMES_BYTES] = [4, 1, 16];

/** WebGPU chooses between two adapters by their power alone. */
async function openNamed(name: string): Promise<ReplayDevice> {
  const fast = await ReplayDevice.open([], 'high-performance');
  return isSameGpuName(fast.info.adapter.device, name) ? fast : ReplayDevice.open([], 'low-power');
}

export async function openGauge(name: string): Promise<Gauge> {
  const device = await openNamed(name);
  const { real } = device;
  const guarded = <T>(work: () => T): T => {
    let result: T | undefined;
    const error = device.attempt(() => (result = work()));
    if (error !== undefined) throw new UserError(error.split('\n')[0]);
    return result as T;
  };
  const buffer = (size: number, usage: number): GPUBuffer => guarded(() => real.createBuffer({ size, usage }));
  const querySet = guarded(() => real.createQuerySet({ type: 'timestamp', count: 2 }));
  const [resolved, times] = [buffer(TIMES_BYTES, QUERY_RESOLVE | COPY_SRC), buffer(TIMES_BYTES, MAP_READ | COPY_DST)];
  const types = ['read-only-storage', 'storage'] as const;
  const layout = real.createBindGroupLayout({
    entries: types.map((type, binding) => ({ binding, visibility: COMPUTE_STAGE, buffer: { type } })),
  });
  const entries = types.map((_, binding) => ({ binding, resource: { buffer: buffer(GAUGE_BYTES, STORAGE) } }));
  const group = guarded(() => real.createBindGroup({ layout, entries }));

  const compile: Gauge['compile'] = (code) => {
    const pipeline = guarded(() =>
      real.createComputePipeline({
        layout: real.createPipelineLayout({ bindGroupLayouts: [layout] }),
        compute: { module: real.createShaderModule({ code }) },
      }),
    );
    return async (grid) => {
      guarded(() => {
        const encoder = real.createCommandEncoder();
        const timestampWrites = { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 };
        const pass = encoder.beginComputePass({ timestampWrites });
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group);
        pass.dispatchWorkgroups(...grid);
        pass.end();
        encoder.resolveQuerySet(querySet, 0, 2, resolved, 0);
        encoder.copyBufferToBuffer(resolved, 0, times, 0, TIMES_BYTES);
        real.queue.submit([encoder.finish()]);
      });
      await times.mapAsync(READ_MODE).catch(() => device.waitForQueue());
      const [start = 0n, end = 0n] = new BigUint64Array(times.getMappedRange().slice(0));
      times.unmap();
      return Number(end - start);
    };
  };
  return { adapter: device.info.adapter, compile };
}
