// Records pages served on loopback, in the installed Chromium.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { afterAll, expect, test } from 'vitest';
import { browserFlags } from '../main/drivers/webgpu/browser/browser.ts';
import { examplesFolder, packageRoot } from '../main/host/paths.ts';
import { CLI, inspect, json, kernelscope, scratchFile, start } from './support.ts';

const tfjs = (path) => readFileSync(join(packageRoot, 'node_modules/@tensorflow', path));
const files = new Map([
  ['/gpu.mjs', readFileSync(join(examplesFolder, 'gpu.mjs'))],
  ['/tf-core.js', tfjs('tfjs-core/dist/tf-core.min.js')],
  ['/tf-webgpu.js', tfjs('tfjs-backend-webgpu/dist/tf-backend-webgpu.min.js')],
]);
const server = createServer(({ url }, response) => {
  const [path] = url.split('?');
  response.setHeader('Content-Type', path.endsWith('js') ? 'text/javascript' : 'text/html');
  // The recorder must need nothing that a strict page forbids.
  response.setHeader(
    'Content-Security-Policy',
    "default-src 'self' 'unsafe-inline' http://localhost:*; connect-src 'none'",
  );
  response.end(files.get(path) ?? '');
}).listen(0, '127.0.0.1');
await once(server, 'listening');
afterAll(() => server.close());
const { port } = server.address();

function serve(extension, contents) {
  const path = `/${files.size}${extension}`;
  files.set(path, contents);
  return path;
}
const script = (source) =>
  serve('.mjs', `import { buffer, compute, device, kernel, read, submit } from '/gpu.mjs';\n${source.trim()}`);
const page = (source) =>
  serve('.html', `<canvas width="64" height="64"></canvas><script type="module" src="${script(source)}"></script>`);

/** Stops as a user would, once the page has printed "done". */
async function recordUntilDone(path, ...flags) {
  const trace = scratchFile('.ktrace');
  const { child, output, ended } = start(process.execPath, [
    CLI,
    'record',
    '-o',
    trace,
    '--headless',
    '--url',
    path.startsWith('/') ? `http://127.0.0.1:${port}${path}` : path,
    ...flags,
  ]);
  await expect
    .poll(() => output.stdout + output.stderr, { timeout: 90_000 })
    .toMatch(/done/)
    .finally(() => child.kill('SIGINT'));
  const { status, stdout, stderr } = await ended;
  expect(status, stderr).toBe(0);
  return { ...inspect(trace), stdout };
}

const RACE = `
const out = buffer('out', 16);
const mirror = kernel('mirror', \`@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<workgroup> slots: array<u32, 4>;
@compute @workgroup_size(4) fn mirror(@builtin(local_invocation_index) i: u32) {
  slots[i] = i + 1u;
  out[i] = slots[3u - i];
}\`);
compute((pass) => mirror(pass, out).dispatchWorkgroups(1));
console.log('done', (await read(out, Uint32Array)).join());`;

test.each([
  ['the main thread', () => page(RACE)],
  ['a worker', () => serve('.html', `<script>new Worker('${script(RACE)}', { type: 'module' })</script>`)],
  [
    'a classic worker',
    () => serve('.html', `<script>new Worker('${serve('.js', `import('${script(RACE)}')`)}')</script>`),
  ],
  [
    'an iframe from another site',
    () => serve('.html', `<iframe src="http://localhost:${port}${page(RACE)}"></iframe>`),
  ],
])('a race in %s is recorded, found and replayed under Node', async (_, path) => {
  const { trace, stdout, run, launch, values } = await recordUntilDone(path());
  expect(stdout).toBe('done 4,3,2,1\n');
  expect(await run()).toMatchObject({
    launches: 1,
    complete: true,
    withoutContents: 0,
    withoutTime: 0,
    errors: 0,
    frames: 0,
  });
  expect((await launch(0)).site.frame).toMatchObject({ file: expect.stringMatching(/^http:.*\.mjs$/), line: 9 });
  expect(await values('out', '--after', 0)).toEqual([4, 3, 2, 1]);
  expect((await json('check', trace)).findings).toMatchObject([
    { kind: 'workgroup-race', locations: [{ line: 4 }, { line: 5 }] },
  ]);
  expect(await json('replay', trace)).toMatchObject({ matchesRecording: true });
});

test('a TensorFlow.js page raises no false alarm, and replays', async () => {
  const { trace, stdout, run } = await recordUntilDone(
    serve(
      '.html',
      `<script src="/tf-core.js"></script><script src="/tf-webgpu.js"></script><script type="module">
tf.env().set('WEBGPU_CPU_FORWARD', false);
await tf.setBackend('webgpu');
const a = tf.reshape(tf.range(0, 1024), [32, 32]);
const total = tf.sum(tf.softmax(tf.matMul(a, tf.div(a, 1e6))));
console.log('done', (await total.data())[0].toFixed(2));</script>`,
    ),
  );
  expect(stdout).toBe('done 32.00\n');
  expect((await run()).launches).toBeGreaterThanOrEqual(4);
  const { findings, unchecked } = await json('check', trace);
  expect([findings.filter(({ severity }) => severity !== 'note'), unchecked]).toEqual([[], []]);
  expect(await json('replay', trace)).toMatchObject({ matchesRecording: true });
});

const SIMULATION = `
const steps = buffer('steps', 16);
const advance = kernel('advance', '@group(0) @binding(0) var<storage, read_write> steps: u32; @compute @workgroup_size(1) fn main() { steps++; }');
const context = document.querySelector('canvas').getContext('webgpu');
context.configure({ device, format: 'rgba8unorm' });
const module = device.createShaderModule({ code: \`@group(0) @binding(0) var<storage> steps: u32;
@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return vec4f(f32(i & 1u) * 4 - 1, f32(i >> 1u) * 4 - 1, 0, 1); }
@fragment fn paint() -> @location(0) vec4f { return vec4f(f32(steps) / 255, 0, 0, 1); }\` });
const pipeline = device.createRenderPipeline({ layout: 'auto', vertex: { module }, fragment: { module, targets: [{ format: 'rgba8unorm' }] } });
const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: { buffer: steps } }] });
requestAnimationFrame(function frame() {
  compute((pass) => [1, 2].forEach(() => advance(pass, steps).dispatchWorkgroups(1)));
  submit((encoder) => {
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view: context.getCurrentTexture().createView(), loadOp: 'clear', storeOp: 'store' }] });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.draw(3);
    pass.end();
  });
  requestAnimationFrame(frame);
});`;

test.each([
  ['--launches', 20, /after 20 launches/],
  ['--duration', 5, /after 5 s/],
])('a simulation that never waits is stopped by %s, with its frames marked', async (flag, limit, ending) => {
  const trace = scratchFile('.ktrace');
  const { runs } = await json(
    'record',
    '-o',
    trace,
    '--headless',
    '--url',
    `127.0.0.1:${port}${page(SIMULATION)}`,
    flag,
    limit,
  );
  const [{ launches, frames }] = runs;
  expect(runs).toMatchObject([
    { complete: true, ending: expect.stringMatching(ending), errors: 0, withoutContents: 0, launches: 2 * frames },
  ]);
  expect(launches).toBeGreaterThanOrEqual(flag === '--launches' ? limit : 2);
  expect(await json('compare', trace, '--sync', 'recorded')).toMatchObject({
    equal: true,
    launches: { paired: launches, uncompared: 0 },
  });
  expect((await inspect(trace).values('steps', '--run', 2))[0]).toBe(launches);
});

test('errors reach the page as they would have, and the launch at fault is named', async () => {
  const { stdout, launches, trace } = await recordUntilDone(
    page(`
const data = buffer('data', 16);
const twice = kernel('twice', '@group(0) @binding(0) var<storage, read_write> a: u32; @group(0) @binding(1) var<storage, read_write> b: u32; @compute @workgroup_size(1) fn main() { a = b; }');
const uncaptured = new Promise((resolve) => (device.onuncapturederror = resolve));
device.pushErrorScope('validation');
device.pushErrorScope('out-of-memory');
device.createBuffer({ size: 4, usage: 0 });
const scoped = await Promise.all([device.popErrorScope(), device.popErrorScope()]);
compute((pass) => [buffer('other', 16), data].forEach((second) => twice(pass, data, second).dispatchWorkgroups(1)));
const { error } = await uncaptured;
const hidden = [device.features.has('timestamp-query'), Object.keys(globalThis).some((name) => /^k[\\da-f]{24}$/.test(name))];
console.log('done', String(scoped[0]), /usage/i.test(scoped[1].message), /alias/i.test(error.message), hidden.join());`),
  );
  expect(stdout).toBe('done null true true false,false\n');
  expect((await launches()).map(({ status }) => status)).toEqual(['dropped', 'refused']);
  expect((await json('check', trace)).findings.map(({ kind }) => kind)).toContain('aliased-binding');
});

test('a second document adds to the recording, and a password stays out of it', async () => {
  const last = page(RACE);
  const first = page(`${RACE}\nlocation.replace('${last}');`);
  const opener = serve('.html', `<script>location.replace('${first}')</script>`);
  const { runs } = await json(
    'record',
    '-o',
    scratchFile('.ktrace'),
    '--headless',
    '--url',
    `http://user:secret@127.0.0.1:${port}${opener}`,
    '--launches',
    2,
  );
  expect(runs).toMatchObject([{ launches: 2, complete: true, command: [`http://127.0.0.1:${port}${opener}`] }]);
});

test('a page that does not load leaves no trace, and the sandbox is off only for root', async () => {
  const closed = createServer().listen(0, '127.0.0.1');
  await once(closed, 'listening');
  const url = `http://127.0.0.1:${closed.address().port}/`;
  await once(closed.close(), 'close');
  const trace = scratchFile('.ktrace');
  const refused = await kernelscope(['record', '-o', trace, '--headless', '--url', url]);
  expect([refused.status, refused.stderr, existsSync(trace)]).toEqual([
    2,
    expect.stringMatching(/did not load: .*REFUSED/),
    false,
  ]);
  expect((await kernelscope(['record', '--headless', '--url', 'javascript:1'])).stderr).toMatch(
    /not an http, https or file URL/,
  );
  expect([false, true].map((asRoot) => browserFlags('profile', true, asRoot).includes('--no-sandbox'))).toEqual([
    false,
    true,
  ]);
});

/** A classic script, which any kind of worker can load. */
const COUNTER = `
async function counter(descriptor = () => ({}), label = 'count') {
  const adapter = await navigator.gpu.requestAdapter();
  const device = await adapter.requestDevice(descriptor(adapter));
  const code = '@group(0) @binding(0) var<storage, read_write> count: u32; @compute @workgroup_size(1) fn main() { count++; }';
  const pipeline = device.createComputePipeline({ label, layout: 'auto', compute: { module: device.createShaderModule({ code }) } });
  const entries = [{ binding: 0, resource: device.createBuffer({ label, size: 4, usage: GPUBufferUsage.STORAGE }) }];
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  return (workgroups = 1) => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(workgroups);
    pass.end();
    device.queue.submit([encoder.finish()]);
    return device.queue.onSubmittedWorkDone();
  };
}`;
const COUNT_ONCE = `${COUNTER} counter().then((count) => count()).then(() => console.log('done'));`;
const inline = (source) => serve('.html', `<script type="module">${source}</script>`);

test.each([
  ['a service worker', () => inline(`navigator.serviceWorker.register('${serve('.js', COUNT_ONCE)}')`)],
  ['a shared worker', () => inline(`new SharedWorker('${serve('.js', COUNT_ONCE)}')`)],
  ['a page with dialogs', () => inline(`alert('a'); if (!confirm('b') && prompt('c') === null) { ${COUNT_ONCE} }`)],
  [
    'an iframe with a dialog',
    () => serve('.html', `<iframe src="http://localhost:${port}${inline(`alert('a'); ${COUNT_ONCE}`)}"></iframe>`),
  ],
  ...['adapter.features', 'new Set()', '[].values()'].map((features) => [
    `a device that requires ${features}`,
    () => inline(COUNT_ONCE.replace('counter()', `counter((adapter) => ({ requiredFeatures: ${features} }))`)),
  ]),
])('the launch of %s is recorded once, with its time', async (_, path) => {
  const { stdout, run, trace } = await recordUntilDone(path());
  expect(stdout).toBe('done\n');
  expect(await run()).toMatchObject({ launches: 1, complete: true, withoutTime: 0, withoutContents: 0 });
  expect(await json('compare', trace, '--sync', 'recorded')).toMatchObject({ equal: true, launches: { paired: 1 } });
});

test('a page that is left and gone back to replays', async () => {
  const away = inline('setTimeout(() => history.back(), 200)');
  const { trace, run } = await recordUntilDone(
    serve(
      '.html',
      `<script>${COUNTER} let count;
addEventListener('pageshow', async () => {
  await (count ??= await counter())();
  if (sessionStorage.hasLeft) return console.log('done');
  sessionStorage.hasLeft = true;
  setTimeout(() => (location = '${away}'), 200);
});</script>`,
    ),
  );
  expect(await run()).toMatchObject({ launches: 2, complete: true, withoutContents: 0 });
  expect(await json('compare', trace, '--sync', 'recorded')).toMatchObject({ equal: true, launches: { paired: 2 } });
});

test('an iterator is recorded as the array would be, wherever a sequence goes', async () => {
  const source = (list) => `const list = ${list};
const texture = (usage) => device.createTexture({ size: list(2, 2), format: 'rgba8unorm', viewFormats: list('rgba8unorm-srgb'), usage });
const [first, second, out] = [texture(3), texture(19), buffer('out', 1024)];
device.queue.writeTexture({ texture: first, origin: list(1, 1) }, Uint8Array.of(1, 2, 3, 4), {}, list(1, 1));
const module = device.createShaderModule({ code: \`@group(0) @binding(0) var<storage, read_write> out: u32;
@compute @workgroup_size(1) fn main() { out = 7; }
@vertex fn corner(@location(0) at: vec4f) -> @builtin(position) vec4f { return at; }
@fragment fn paint() -> @location(0) vec4f { return vec4f(1); }\` });
const layout = device.createBindGroupLayout({ entries: list({ binding: 0, visibility: 4, buffer: { type: 'storage', hasDynamicOffset: true } }) });
const pipeline = device.createComputePipeline({ layout: device.createPipelineLayout({ bindGroupLayouts: list(layout) }), compute: { module } });
const group = device.createBindGroup({ layout, entries: list({ binding: 0, resource: { buffer: out, size: 4 } }) });
for (const create of ['createRenderPipeline', 'createRenderPipelineAsync'])
  await device[create]({ layout: 'auto', fragment: { module, targets: list({ format: 'rgba8unorm' }) },
    vertex: { module, buffers: list({ arrayStride: 16, attributes: list({ shaderLocation: 0, offset: 0, format: 'float32x4' }) }) } });
const encoder = device.createCommandEncoder();
const drawing = encoder.beginRenderPass({ colorAttachments: list({ view: second.createView(), clearValue: list(1, 0, 0, 1), loadOp: 'clear', storeOp: 'store' }) });
drawing.setBlendConstant(list(0, 1, 0, 1));
drawing.executeBundles(list(device.createRenderBundleEncoder({ colorFormats: list('rgba8unorm') }).finish()));
drawing.end();
encoder.copyTextureToTexture({ texture: first, origin: list(1, 1) }, { texture: second, origin: list(1, 0) }, list(1, 1));
encoder.copyTextureToBuffer({ texture: second, origin: list(0, 0) }, { buffer: out }, list(2, 1));
encoder.copyBufferToTexture({ buffer: out }, { texture: first, origin: list(0, 1) }, list(2, 1));
const pass = encoder.beginComputePass();
pass.setPipeline(pipeline);
pass.setBindGroup(0, group, list(256));
pass.dispatchWorkgroups(1);
pass.end();
device.queue.submit(list(encoder.finish()));
const words = await read(out, Uint32Array);
console.log('done', words[0].toString(16), words[1].toString(16), words[64]);`;
  const recorded = async (list) => {
    const { stdout, query, trace } = await recordUntilDone(page(source(list)));
    expect(stdout).toBe('done ff0000ff 4030201 7\n');
    expect(await json('replay', trace)).toMatchObject({ matchesRecording: true });
    return ['args AS json FROM calls', 'descriptor AS json FROM objects', 'operation AS json FROM commands'].map(
      (column) => query(`SELECT ${column}`).map((row) => JSON.parse(row.json)),
    );
  };
  const expected = await recorded('(...items) => items');
  expect(await recorded('(...items) => items.values()')).toEqual(expected);
  expect(await recorded('(...items) => ({ *[Symbol.iterator]() { yield* items.splice(0); } })')).toEqual(expected);
});

test("a URL's secrets are in no trace, nor in what is made from an older trace that has them", async () => {
  const path = inline(`${COUNTER} const count = await counter(undefined, document.URL);
await count(); await count(1e6); console.log('done');`);
  const bare = `http://127.0.0.1:${port}${path}`;
  const whole = `${bare.replace('//', '//swordfish:swordfish@')}?key=swordfish#swordfish`;
  const { trace, launch, errors } = await recordUntilDone(whole);
  expect(await launch(0)).toMatchObject({ kernel: bare, site: { frame: { file: bare } } });
  expect(await errors()).not.toEqual([]);
  expect(readFileSync(trace).includes('swordfish')).toBe(false);

  const db = new Database(trace);
  for (const place of [
    'runs.command',
    'sites.stack',
    'objects.label',
    'objects.descriptor',
    'kernels.name',
    'errors.message',
    'commands.reason',
  ]) {
    const [table, column] = place.split('.');
    db.prepare(`UPDATE ${table} SET ${column} = replace(${column}, ?, ?)`).run(bare, whole);
  }
  db.exec('DELETE FROM seals').close();
  for (const args of [
    ['reduce', trace, '--launch', 0],
    ['reduce', trace, '--launch', 1],
    ['export', trace, '--format', 'perfetto'],
    ['export', trace, '--format', 'sarif'],
  ]) {
    const output = scratchFile('.out');
    const { stderr } = await kernelscope([...args, '-o', output]);
    expect(
      [bare, 'swordfish'].map((text) => readFileSync(output).includes(text)),
      stderr,
    ).toEqual([true, false]);
  }
});

const inWorker = (source, onMessage = '') =>
  inline(`const worker = new Worker('${serve('.js', source)}');
worker.onmessage = () => { ${onMessage}; setTimeout(() => console.log('done'), 500); };`);
const afterOne = (source) => `${COUNTER} counter().then(async (count) => { await count(); ${source} });`;
const done = () => inline("setTimeout(() => console.log('done'), 500)");

test.each([
  ['a worker that closes itself', () => inWorker(afterOne("count(); postMessage(''); close();"))],
  [
    'a worker that closes itself without a wait',
    () => inWorker(afterOne("GPUQueue.prototype.onSubmittedWorkDone = () => {}; count(); postMessage(''); close();")),
  ],
  ['a worker that is terminated', () => inWorker(afterOne("count(); postMessage('');"), 'worker.terminate()')],
  [
    'a page as it is left',
    () => inline(afterOne(`addEventListener('pagehide', () => count()); location = '${done()}';`)),
  ],
])('the last launch of %s is kept', async (_, path) => {
  const { run } = await recordUntilDone(path());
  expect(await run()).toMatchObject({ launches: 2, complete: true });
});

test("a page's console prints without styles, and with what its objects hold", async () => {
  const { stdout } = await recordUntilDone(
    inline(`console.log('%cGPU%c %s took %d ms, 100%%', 'color: red', '', 'sort', 3.7, { a: 1, b: 'x', c: [1] });
console.log([1, null, 'a'], Float32Array.of(0.5, 2), new Map([['k', 1]]), new (class Point { x = 1 })(), null, -0, 2n);
console.log('50%d'); console.log('%o done', {});`),
  );
  expect(stdout.split('\n')).toEqual([
    'GPU sort took 3 ms, 100% {a: 1, b: "x", c: Array(1)}',
    '[1, null, "a"] Float32Array(2) [0.5, 2] Map(1) {"k" => 1} Point {x: 1} null -0 2n',
    '50%d',
    '{} done',
    '',
  ]);
});
