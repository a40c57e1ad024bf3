// node bare-loop.mjs SIDE: launches each of the timed kernels again and again on the same buffers, between timestamps.
// Prints each one's median in nanoseconds, over the later half of its launches, when the GPU's clocks are up.
import { inputOf, timedKernels } from './timed-kernels.mjs';

const LOOP_MS = 800;
const side = Number(process.argv[2]);
const { STORAGE, COPY_SRC, COPY_DST, MAP_READ, QUERY_RESOLVE } = GPUBufferUsage;
const device = await (await navigator.gpu.requestAdapter()).requestDevice({ requiredFeatures: ['timestamp-query'] });
const input = device.createBuffer({ size: 4 * side * side, usage: STORAGE | COPY_DST });
device.queue.writeBuffer(input, 0, inputOf(side));
const timestampWrites = {
  querySet: device.createQuerySet({ type: 'timestamp', count: 2 }),
  beginningOfPassWriteIndex: 0,
  endOfPassWriteIndex: 1,
};
const stamps = device.createBuffer({ size: 16, usage: QUERY_RESOLVE | COPY_SRC });
const staging = device.createBuffer({ size: 16, usage: MAP_READ | COPY_DST });

async function timeOnce(pipeline, group, grid) {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass({ timestampWrites });
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group);
  pass.dispatchWorkgroups(...grid);
  pass.end();
  encoder.resolveQuerySet(timestampWrites.querySet, 0, 2, stamps, 0);
  encoder.copyBufferToBuffer(stamps, staging);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const [before, after] = new BigUint64Array(staging.getMappedRange());
  staging.unmap();
  return Number(after - before);
}

const medians = {};
for (const [name, { code, grid, outputBytes }] of Object.entries(timedKernels(side))) {
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const output = device.createBuffer({ size: outputBytes, usage: STORAGE });
  const entries = [input, output].map((resource, binding) => ({ binding, resource }));
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const times = [];
  for (const end = performance.now() + LOOP_MS; times.length < 10 || performance.now() < end;)
    times.push(await timeOnce(pipeline, group, grid));
  const later = times.slice(times.length >> 1).sort((a, b) => a - b);
  medians[name] = later[later.length >> 1];
}
console.log(JSON.stringify(medians));
process.exit(0);
