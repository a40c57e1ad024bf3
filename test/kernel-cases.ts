// Records many small kernels as one program.
import Database from 'better-sqlite3';
import { expect } from 'vitest';
import { json, program, record } from './support.ts';

// The software adapter has no f16, so a kernel is recorded with `half` as f32 and then changed in the trace.
const [AS_RECORDED, AS_CHECKED] = ['alias half = f32;', 'enable f16; alias half = f16;'];
/** False while it is recorded, for a wait that would hang a driver with few threads. */
export const WHEN_CHECKED = '(1 == 0 /* checked */)';

const RUNNER = `
const own = await (await navigator.gpu.requestAdapter()).requestDevice({ requiredFeatures: ['subgroups'] });
for (const [name, { code, groups, bytes, input, readsBack, launches }] of Object.entries(CASES)) {
  const pipeline = own.createComputePipeline({ label: name, layout: 'auto', compute: { module: own.createShaderModule({ code }) } });
  const [a, b] = ['a', 'b'].map((label, i) => own.createBuffer({ label, size: bytes[i], usage: STORAGE | COPY_SRC | COPY_DST }));
  own.queue.writeBuffer(a, 0, eval(input));
  const entries = [a, b].map((buffer, binding) => ({ binding, resource: { buffer } }));
  if (code.includes('var image')) entries.push({ binding: 2, resource: own.createTexture({ size: [8, 8], format: 'r32uint', usage: 8 }).createView() });
  const encoder = own.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, own.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  for (let i = 0; i < launches; i++) pass.dispatchWorkgroups(...groups);
  pass.end();
  const staging = own.createBuffer({ size: b.size, usage: MAP_READ | COPY_DST });
  if (readsBack) encoder.copyBufferToBuffer(b, 0, staging, 0, b.size);
  own.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  staging.getMappedRange();
}`;

/**
 * A kernel over the buffers `a`, which counts from 1 in its type unless `input` is given, and `b`, which is not uploaded.
 * `i` is the thread's index in its workgroup, `g` in the grid, and `w` the workgroup's. Line 1 is the body's first.
 */
export function wgsl(body, options = {}) {
  const {
    a = 'array<u32>',
    b = 'array<u32>',
    declare = '',
    threads = 64,
    groups = [1],
    bytes = [1024, 1024],
  } = options;
  const Type = /f32|\df/.test(a) ? 'Float32Array' : 'Uint32Array';
  const {
    input = `${Type}.from({ length: ${bytes[0] / 4} }, (_, i) => i + 1)`,
    readsBack = false,
    launches = 1,
  } = options;
  const head = `enable subgroups; diagnostic(off, subgroup_uniformity); ${/half/.test(body) ? AS_RECORDED : ''}
@group(0) @binding(0) var<storage, read_write> a: ${a}; @group(0) @binding(1) var<storage, read_write> b: ${b};
@compute @workgroup_size(${threads}) fn main(@builtin(local_invocation_index) i: u32, @builtin(local_invocation_id) l: vec3u,
@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u ${options.inputs ?? ''}) { let g = id.x; let w = group.x; _ = &a; _ = &b;`;
  const code = `${head.replaceAll('\n', ' ')} ${body.replace(/^\n/, '')} }\n${declare}`;
  return { code, groups, bytes, input, readsBack, launches };
}

export async function recordKernels(cases, flags = []) {
  const { trace } = await record(program(`const CASES = ${JSON.stringify(cases)};${RUNNER}`), flags);
  const db = new Database(trace);
  const replace = db.prepare('UPDATE objects SET descriptor = replace(descriptor, ?, ?)');
  replace.run(AS_RECORDED, AS_CHECKED);
  replace.run(WHEN_CHECKED, 'true');
  db.exec('DELETE FROM seals').close();
  return { trace };
}

/** `simulated` is the trace's report without the screen. */
export async function expectSameThroughScreen(trace, simulated) {
  const { findings, unchecked, checked } = await json('check', trace, '--screen', 'always');
  expect({ findings, unchecked }).toEqual({ findings: simulated.findings, unchecked: simulated.unchecked });
  const left = checked.filter(({ where }) => where === 'cpu');
  expect(left.filter(({ reason }) => !/texture|subgroups|wait for another|through atomics/.test(reason))).toEqual([]);
  expect(left.length).toBeLessThan(checked.length / 2);
}

/** Such as `error workgroup-race t 1,3`. */
export const brief = ({ severity, kind, variable, locations }) =>
  `${severity} ${kind} ${variable} ${locations.map(({ line }) => line)}`;
