import { describe, expect, test } from 'vitest';
import { hasTestTools, isCi, LAVAPIPE } from '../scripts/test-tools.ts';
import { json, recordCommand, write } from './support.ts';

const program = (scalar, factor) => `
const adapter = await navigator.gpu.requestAdapter();
const device = await adapter.requestDevice({ requiredFeatures: ['shader-f16'] });
const buffer = device.createBuffer({ label: 'out', size: 4, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST });
device.queue.writeBuffer(buffer, 0, Float32Array.of(1));
const encoder = device.createCommandEncoder();
for (const value of ['f32(${scalar}(out) * ${factor})', 'out * 2']) {
  const code = \`enable f16; @group(0) @binding(0) var<storage, read_write> out: f32;
@compute @workgroup_size(1) fn main() { out = \${value}; }\`;
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module: device.createShaderModule({ code }) } });
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: { buffer } }] }));
  pass.dispatchWorkgroups(1);
  pass.end();
}
device.queue.submit([encoder.finish()]);
await device.queue.onSubmittedWorkDone();`;

describe.skipIf(!isCi && !hasTestTools())('an f32', () => {
  test.for([
    ['f16', 1.004, true],
    ['f16', 1.04, false],
    ['f32', 1.004, false],
  ])('that was computed in %s agrees with %f times itself: %s', async ([scalar, factor, equal]) => {
    const record = (each) =>
      recordCommand([process.execPath, write('.mjs', program(scalar, each))], [], { env: LAVAPIPE });
    const [left, right] = await Promise.all([record(1), record(factor)]);
    // Only across backends is there a tolerance.
    const { run } = await json('replay', right.trace, '--backend', 'cpu');
    const comparison = await json('compare', left.trace, 1, right.trace, run);
    expect(comparison).toMatchObject({ equal, hasHalves: scalar === 'f16' });
    if (equal) expect(comparison.summary).toContain('0.01 for what went through f16');
  });
});
