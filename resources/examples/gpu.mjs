// WebGPU boilerplate for the examples. It knows nothing of Kernelscope, which supplies `navigator.gpu`.

export const adapter = await navigator.gpu.requestAdapter();
if (!adapter) throw new Error('There is no WebGPU adapter.');
export const device = await adapter.requestDevice();

/** `init` is a size in bytes, or a typed array to upload. */
export function buffer(label, init) {
  const { STORAGE, UNIFORM, INDIRECT, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const size = init.byteLength ?? init;
  const created = device.createBuffer({ label, size, usage: STORAGE | UNIFORM | INDIRECT | COPY_SRC | COPY_DST });
  if (init.byteLength) device.queue.writeBuffer(created, 0, init);
  return created;
}

/** Returns a function that sets this kernel and its buffers on a pass. A binding is a buffer or a range of one. */
export function kernel(label, code, constants) {
  const module = device.createShaderModule({ label, code });
  const pipeline = device.createComputePipeline({ label, layout: 'auto', compute: { module, constants } });
  return (pass, ...bindings) => {
    const entries = bindings.map((bound, binding) => ({ binding, resource: bound.buffer ? bound : { buffer: bound } }));
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    return pass;
  };
}

export function submit(encode) {
  const encoder = device.createCommandEncoder();
  encode(encoder);
  device.queue.submit([encoder.finish()]);
}

/** Submits one compute pass. */
export function compute(encode) {
  submit((encoder) => {
    const pass = encoder.beginComputePass();
    encode(pass);
    pass.end();
  });
}

export async function read(source, Type) {
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const staging = device.createBuffer({ label: `${source.label} readback`, size: source.size, usage });
  submit((encoder) => encoder.copyBufferToBuffer(source, 0, staging, 0, source.size));
  await staging.mapAsync(GPUMapMode.READ);
  const values = new Type(staging.getMappedRange().slice(0));
  staging.destroy();
  return values;
}
