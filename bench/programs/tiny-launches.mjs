// node tiny-launches.mjs COUNT STYLE WAIT_EVERY [by-hand]
// STYLE is one-pass, pass-each or submit-each. `by-hand` takes the timestamps and copies that a recording takes.
const [count, style, waitEvery] = [Number(process.argv[2]), process.argv[3], Number(process.argv[4])];
const byHand = process.argv[5] === 'by-hand';
const BYTES = 1024;
const PER_QUERY_SET = 2048;
const { STORAGE, COPY_SRC, COPY_DST, MAP_READ, QUERY_RESOLVE } = GPUBufferUsage;

const adapter = await navigator.gpu.requestAdapter();
const device = await adapter.requestDevice({ requiredFeatures: byHand ? ['timestamp-query'] : [] });
const data = device.createBuffer({ label: 'data', size: BYTES, usage: STORAGE | COPY_SRC });
const code = `@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(64) fn tiny(@builtin(local_invocation_index) i: u32) { data[i] += 1u; }`;
const pipeline = device.createComputePipeline({
  layout: 'auto',
  compute: { module: device.createShaderModule({ code }) },
});
const group = device.createBindGroup({
  layout: pipeline.getBindGroupLayout(0),
  entries: [{ binding: 0, resource: data }],
});

function beginPass(encoder, descriptor) {
  const pass = encoder.beginComputePass(descriptor);
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group);
  return pass;
}

function submit(encode) {
  const encoder = device.createCommandEncoder();
  encode(encoder);
  device.queue.submit([encoder.finish()]);
}

function instruments(launches) {
  const sets = Array.from({ length: Math.ceil(launches / PER_QUERY_SET) }, () =>
    device.createQuerySet({ type: 'timestamp', count: 2 * PER_QUERY_SET }),
  );
  const stampBytes = 16 * PER_QUERY_SET * sets.length;
  const resolved = device.createBuffer({ size: stampBytes, usage: QUERY_RESOLVE | COPY_SRC });
  const staging = device.createBuffer({ size: BYTES * launches + stampBytes, usage: MAP_READ | COPY_DST });
  return {
    launch(encoder, i) {
      const query = 2 * (i % PER_QUERY_SET);
      const querySet = sets[Math.floor(i / PER_QUERY_SET)];
      const pass = beginPass(encoder, {
        timestampWrites: { querySet, beginningOfPassWriteIndex: query, endOfPassWriteIndex: query + 1 },
      });
      pass.dispatchWorkgroups(1);
      pass.end();
      encoder.copyBufferToBuffer(data, 0, staging, BYTES * i, BYTES);
    },
    async read() {
      submit((encoder) => {
        sets.forEach((set, i) => encoder.resolveQuerySet(set, 0, set.count, resolved, 8 * set.count * i));
        encoder.copyBufferToBuffer(resolved, 0, staging, BYTES * launches, stampBytes);
      });
      await staging.mapAsync(GPUMapMode.READ);
      staging.getMappedRange().slice(0);
      staging.destroy();
    },
  };
}

function plainLaunch(encoder) {
  const pass = beginPass(encoder);
  pass.dispatchWorkgroups(1);
  pass.end();
}

async function batch(launches) {
  const taken = byHand ? instruments(launches) : null;
  const launch = taken?.launch ?? plainLaunch;
  if (style === 'submit-each') for (let i = 0; i < launches; i++) submit((encoder) => launch(encoder, i));
  else {
    submit((encoder) => {
      const pass = style === 'one-pass' && !byHand ? beginPass(encoder) : null;
      for (let i = 0; i < launches; i++) {
        if (pass) pass.dispatchWorkgroups(1);
        else launch(encoder, i);
      }
      pass?.end();
    });
  }
  await (taken?.read() ?? device.queue.onSubmittedWorkDone());
}

// Drivers compile a kernel at its first launch.
await batch(1);
const start = performance.now();
for (let done = 0; done < count; done += waitEvery) await batch(Math.min(waitEvery, count - done));
console.log(JSON.stringify({ phaseMs: performance.now() - start }));
