const adapter = await navigator.gpu.requestAdapter();
export const device = await adapter.requestDevice();

export function buffer(label, data, extraUsage = 0) {
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST | extraUsage;
  const created = device.createBuffer({ label, size: data.byteLength, usage });
  device.queue.writeBuffer(created, 0, data);
  return created;
}

/** Returns a function that readies a pass for a launch of this kernel on these buffers. */
export function kernel(label, code, buffers, constants) {
  const module = device.createShaderModule({ label, code });
  const pipeline = device.createComputePipeline({ label, layout: 'auto', compute: { module, constants } });
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  return (pass) => {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    return pass;
  };
}

export function encode(launches) {
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  launches(pass);
  pass.end();
  return encoder.finish();
}

export async function run(launches) {
  device.queue.submit([encode(launches)]);
  await device.queue.onSubmittedWorkDone();
}

export const INCREMENT = `
@group(0) @binding(0) var<storage, read_write> counter: u32;
@compute @workgroup_size(1)
fn increment() { counter++; }`;
