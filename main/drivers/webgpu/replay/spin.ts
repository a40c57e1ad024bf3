import { BUFFER_USAGE } from '../flags.ts';
import { SPIN_STEPS } from '../../../replay/clocks.ts';
import type { ReplayDevice } from './device.ts';

const CODE = `@group(0) @binding(0) var<storage, read_write> state: u32;
@compute @workgroup_size(1) fn spin() {
  var x = state;
  for (var i = 0u; i < ${SPIN_STEPS}u; i++) { x = (x ^ (x >> 7u)) * 1664525u + i; }
  state = x;
}`;

/** The arithmetic that `Clocks` repeats. */
export function spinOn(device: ReplayDevice): () => Promise<void> {
  const { real } = device;
  const module = real.createShaderModule({ code: CODE });
  const pipeline = real.createComputePipeline({ layout: 'auto', compute: { module } });
  const buffer = real.createBuffer({ size: 4, usage: BUFFER_USAGE.STORAGE });
  const entries = [{ binding: 0, resource: { buffer } }];
  const group = real.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  return () => {
    const encoder = real.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(1);
    pass.end();
    real.queue.submit([encoder.finish()]);
    return device.waitForQueue();
  };
}
