// `node run.mjs NAME` is a plain WebGPU program. It leaves its cases' outputs end to end in the buffer "results".
import { LACKS_FEATURE, programNamed } from './index.mjs';

const { features, cases } = programNamed(process.argv[2]);
const adapter = await navigator.gpu.requestAdapter();
if (!features.every((feature) => adapter.features.has(feature))) process.exit(LACKS_FEATURE);
const device = await adapter.requestDevice({ requiredFeatures: features });
const { STORAGE, UNIFORM, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;

function buffer(label, size, data) {
  const created = device.createBuffer({ label, size, usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST });
  if (data) device.queue.writeBuffer(created, 0, data);
  return created;
}

const all = cases();
const results = buffer('results', 4 * all.reduce((sum, { words }) => sum + words, 0));
const uploaded = new Map();
let offset = 0;

for (const { label, code, words, inputs = [], grid = [1], constants, prepare } of all) {
  device.pushErrorScope('validation');
  const encoder = device.createCommandEncoder();
  const output = buffer(label, 4 * words);
  for (const data of inputs) if (!uploaded.has(data)) uploaded.set(data, buffer('input', data.byteLength, data));
  const { resources = [], after } = prepare?.(device, encoder, output) ?? {};
  const module = device.createShaderModule({ label, code });
  const pipeline = device.createComputePipeline({ label, layout: 'auto', compute: { module, constants } });
  const buffers = [output, ...inputs.map((data) => uploaded.get(data))].map((bound) => ({ buffer: bound }));
  const entries = [...buffers, ...resources].map((resource, binding) => ({ binding, resource }));
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(...grid);
  pass.end();
  after?.();
  encoder.copyBufferToBuffer(output, 0, results, offset, output.size);
  device.queue.submit([encoder.finish()]);
  offset += output.size;
  const error = await device.popErrorScope();
  if (error) throw new Error(`${label}: ${error.message}`);
}

const staging = device.createBuffer({ label: 'readback', size: results.size, usage: MAP_READ | COPY_DST });
const encoder = device.createCommandEncoder();
encoder.copyBufferToBuffer(results, 0, staging, 0, results.size);
device.queue.submit([encoder.finish()]);
await staging.mapAsync(GPUMapMode.READ);
console.log(`${all.length} launches gave ${staging.getMappedRange().byteLength / 4} words.`);
