// A bare timestamp loop over the SPH kernels at 9,261 particles. Prints each kernel's median in milliseconds.
import { create, globals } from 'webgpu';
import { density, force } from '../../resources/examples/sph-kernels.mjs';

const [SIDE, LAUNCHES] = [21, 30];
const count = SIDE ** 3;
const { STORAGE, COPY_SRC, COPY_DST, MAP_READ, QUERY_RESOLVE } = globals.GPUBufferUsage;
const gpu = create(['disable-dawn-features=timestamp_quantization']);
const device = await (await gpu.requestAdapter()).requestDevice({ requiredFeatures: ['timestamp-query'] });

const [pos, vel, acc, den, pre] = [16, 16, 16, 4, 4].map((bytes) =>
  device.createBuffer({ size: bytes * count, usage: STORAGE | COPY_DST }),
);
const cell = (i) => Math.floor((i >> 2) / SIDE ** (i % 4)) % SIDE;
device.queue.writeBuffer(
  pos,
  0,
  Float32Array.from({ length: 4 * count }, (_, i) => (i % 4 < 3 ? 0.3 + 0.02 * cell(i) : 0)),
);
const kernels = [
  [density(false), [pos, den, pre]],
  [force(false), [pos, vel, den, pre, acc]],
].map(([code, buffers]) => {
  const pipeline = device.createComputePipeline({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code }) },
  });
  const entries = buffers.map((resource, binding) => ({ binding, resource }));
  return { pipeline, group: device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }) };
});

const querySet = device.createQuerySet({ type: 'timestamp', count: 4 * LAUNCHES });
const [resolved, staging] = [QUERY_RESOLVE | COPY_SRC, MAP_READ | COPY_DST].map((usage) =>
  device.createBuffer({ size: 8 * querySet.count, usage }),
);
const encoder = device.createCommandEncoder();
for (let i = 0; i < 2 * LAUNCHES; i++) {
  const pass = encoder.beginComputePass({
    timestampWrites: { querySet, beginningOfPassWriteIndex: 2 * i, endOfPassWriteIndex: 2 * i + 1 },
  });
  pass.setPipeline(kernels[i % 2].pipeline);
  pass.setBindGroup(0, kernels[i % 2].group);
  pass.dispatchWorkgroups(Math.ceil(count / 128));
  pass.end();
}
encoder.resolveQuerySet(querySet, 0, querySet.count, resolved, 0);
encoder.copyBufferToBuffer(resolved, 0, staging, 0, staging.size);
device.queue.submit([encoder.finish()]);
await staging.mapAsync(globals.GPUMapMode.READ);

const stamps = new BigUint64Array(staging.getMappedRange());
const medianOf = (kernel) =>
  Array.from(
    { length: LAUNCHES },
    (_, i) => Number(stamps[4 * i + 2 * kernel + 1] - stamps[4 * i + 2 * kernel]) / 1e6,
  ).sort((a, b) => a - b)[LAUNCHES / 2];
console.log(JSON.stringify({ update_density: medianOf(0), update_force: medianOf(1) }));
process.exit(0);
