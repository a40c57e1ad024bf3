import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  ADD_ONE,
  CLI,
  engine,
  events,
  example,
  inspect,
  json,
  kernelscope,
  program,
  query,
  record,
  recordCommand,
  scratch,
  scratchFile,
  start,
  write,
} from './support.ts';

/** One launch and a wait, for a program that has `gpu` and no helpers. The launch is on the tenth line. */
const BODY = `const device = await (await gpu.requestAdapter()).requestDevice();
const data = device.createBuffer({ label: 'data', size: 16, usage: GPUBufferUsage.STORAGE });
const module = device.createShaderModule({ code: ${JSON.stringify(ADD_ONE)} });
const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
const entries = [{ binding: 0, resource: { buffer: data } }];
const encoder = device.createCommandEncoder();
const pass = encoder.beginComputePass();
pass.setPipeline(pipeline);
pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
pass.dispatchWorkgroups(1);
pass.end();
device.queue.submit([encoder.finish()]);
await device.queue.onSubmittedWorkDone();`;

const OWN_DAWN = 'Object.assign(globalThis, globals); const gpu = create([]); globalThis.keep = gpu;';
const LAUNCH_THEN_WAIT = `const data = buffer('data', 16); const addOne = kernel('add_one', ADD_ONE);
compute((pass) => addOne(pass, data).dispatchWorkgroups(1)); await device.queue.onSubmittedWorkDone();`;

describe('records a program that', () => {
  const node = (file) => [process.execPath, file];
  test.each([
    ['is ESM and imports webgpu', '.mjs', `import { create, globals } from 'webgpu'; ${OWN_DAWN}\n${BODY}`, node],
    [
      'is CommonJS and requires webgpu',
      '.cjs',
      `const { create, globals } = require('webgpu'); ${OWN_DAWN} (async () => {\n${BODY}})();`,
      node,
    ],
    ['is CommonJS and expects navigator.gpu', '.cjs', `const { gpu } = navigator; (async () => {\n${BODY}})();`, node],
    [
      'sets navigator.gpu itself',
      '.mjs',
      `import { create } from 'webgpu'; (globalThis.navigator ??= {}).gpu = create([]); const { gpu } = navigator;\n${BODY}`,
      node,
    ],
    [
      'is TypeScript under tsx',
      '.mts',
      `const gpu: GPU = navigator.gpu;\n${BODY}`,
      (file) => ['npx', '--no', 'tsx', file],
    ],
    [
      'runs behind an npm script that sets NODE_OPTIONS',
      '.mjs',
      `const { gpu } = navigator;\n${BODY}`,
      (file) => {
        writeFileSync(
          join(scratch, 'package.json'),
          JSON.stringify({ scripts: { go: `NODE_OPTIONS=--max-old-space-size=1024 node ${basename(file)}` } }),
        );
        return ['npm', 'run', 'go'];
      },
    ],
    [
      'works in a worker thread',
      '.mjs',
      `const { gpu } = navigator;\n${BODY}`,
      (file) => node(write('.cjs', `new (require('node:worker_threads').Worker)(${JSON.stringify(file)});`)),
    ],
  ])('%s', async (_, extension, source, command) => {
    const file = write(extension, source);
    const recorded = await recordCommand(command(file));
    expect(recorded.status, recorded.stderr).toBe(0);
    expect(await recorded.run()).toMatchObject({ launches: 1, complete: true, withoutTime: 0 });
    expect(await recorded.values('data')).toEqual([1, 1, 1, 1]);
    expect((await recorded.launch(0)).site.frame).toMatchObject({ file, line: 11 });
  });

  test('starts two GPU processes', async () => {
    const child = (first) =>
      JSON.stringify(program(`${LAUNCH_THEN_WAIT.replace("'data', 16", `'data', Uint32Array.of(${first}, 0, 0, 0)`)}`));
    const recorded = await record(
      write(
        '.cjs',
        `for (const file of [${child(10)}, ${child(20)}]) require('node:child_process').execFileSync(process.execPath, [file]);`,
      ),
    );
    const { buffers, runs } = await json('info', recorded.trace);
    expect(runs[0]).toMatchObject({ launches: 2, complete: true });
    expect(
      (await Promise.all(buffers.map(({ id }) => recorded.values(`#${id}`)))).map(([first]) => first).sort(),
    ).toEqual([11, 21]);
  });

  test('takes turns with a worker thread', async () => {
    const recorded = await record(
      program(`
import { once } from 'node:events';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';
const port = isMainThread ? new Worker(new URL(import.meta.url)) : parentPort;
const [data, addOne] = [buffer('data', 16), kernel(isMainThread ? 'main thread' : 'worker', ADD_ONE)];
for (let turn = 0; turn < 3; turn++) {
  if (!isMainThread) await once(port, 'message');
  compute((pass) => addOne(pass, data).dispatchWorkgroups(1));
  await device.queue.onSubmittedWorkDone();
  port.postMessage('yours');
  if (isMainThread) await once(port, 'message');
}`),
    );
    expect((await recorded.launches()).map(({ kernel }) => kernel[0]).join('')).toBe('mwmwmw');
  });

  test('never uses WebGPU, and says so', async () => {
    const recorded = await record(write('.mjs', 'console.log(process.argv.slice(2))'), [], ['--light', 'a b']);
    expect(recorded.stdout).toBe("[ '--light', 'a b' ]\n");
    expect(recorded.stderr).toMatch(/saw no CUDA, Vulkan or WebGPU device/);
  });
});

describe('the trace holds everything up to the last wait when the program', () => {
  test.each([
    ['exits at once', 'process.exit(7);', 7, true],
    ['throws', "throw new Error('oops');", 1, false],
    ['aborts', 'process.abort();', 134, false],
    ['is killed', "process.kill(process.pid, 'SIGKILL');", 137, false],
  ])('%s', async (_, ending, status, complete) => {
    const recorded = await recordCommand([process.execPath, program(`${LAUNCH_THEN_WAIT} ${ending}`)]);
    expect(recorded.status).toBe(status);
    expect(await recorded.run()).toMatchObject({ launches: 1, waits: 1, withoutTime: 0, complete });
    expect(await recorded.values('data')).toEqual([1, 1, 1, 1]);
  });

  test('is killed behind a shell that exits normally', async () => {
    const file = program(`${LAUNCH_THEN_WAIT} process.kill(process.pid, 'SIGKILL');`);
    const recorded = await recordCommand(['sh', '-c', `node ${basename(file)}; true`]);
    expect(await recorded.run()).toMatchObject({ launches: 1, complete: false });
  });

  test.each(['SIGTERM', 'SIGKILL'])('is waiting and record gets %s', async (signal) => {
    const trace = scratchFile('.ktrace');
    const file = program(`${LAUNCH_THEN_WAIT} console.log('ready'); process.stdin.resume();`);
    const { child, output, ended } = start(process.execPath, [
      CLI,
      'record',
      '-o',
      trace,
      '--',
      process.execPath,
      file,
    ]);
    await expect.poll(() => output.stdout, { timeout: 60_000 }).toBe('ready\n');
    child.kill(signal);
    child.on('exit', () => child.stdin.destroy());
    await ended;
    expect(await inspect(trace).run()).toMatchObject({ launches: 1, complete: false });
    expect(await inspect(trace).values('data')).toEqual([1, 1, 1, 1]);
  });
});

describe('the output file', () => {
  test('is never replaced without --force, nor for a command that cannot start', async () => {
    const trace = write('.ktrace', 'precious');
    const command = [process.execPath, example('prefix-sum')];
    expect(await kernelscope(['record', '-o', trace, '--', ...command])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/already exists/),
    });
    expect(await kernelscope(['record', '--force', '-o', trace, '--', 'no-such-program'])).toMatchObject({
      status: 2,
      stderr: 'Cannot run no-such-program: no such program.\n',
    });
    expect(readFileSync(trace, 'utf8')).toBe('precious');
    expect((await kernelscope(['record', '--force', '-o', trace, '--', ...command])).status).toBe(0);
    expect((await inspect(trace).run()).launches).toBe(10);
  });

  test('gets an unused name by default, and nothing else is left behind', async () => {
    const [cwd, temporary] = [scratchFile(' folder'), scratchFile(' tmp')];
    for (const folder of [cwd, temporary]) mkdirSync(folder);
    const options = { cwd, env: { TMPDIR: temporary } };
    for (let i = 0; i < 2; i++) await kernelscope(['record', '--', process.execPath, example('prefix-sum')], options);
    await kernelscope(['record', '--', 'no-such-program'], options);
    expect([readdirSync(cwd).sort(), readdirSync(temporary)]).toEqual([
      ['prefix-sum-2.ktrace', 'prefix-sum.ktrace'],
      [],
    ]);
  });

  test('holds the command line and never the environment', async () => {
    const recorded = await recordCommand([process.execPath, example('prefix-sum'), '--flag'], ['--json'], {
      env: { API_TOKEN: 'swordfish-42' },
    });
    expect(JSON.parse(recorded.stdout).runs[0].command.at(-1)).toBe('--flag');
    expect(recorded.stderr).toContain('prefix sums is 1024');
    expect(readFileSync(recorded.trace).includes('swordfish-42')).toBe(false);
  });

  // A limit on file size fails writes as a full disk does, and needs no privileges.
  test.skipIf(process.platform === 'win32').each([
    ['trace', 36, /ktrace could not be .*disk is full.* keeps what was written/],
    ['temporary folder', 8, /recorder could not write .*disk is full.* keeps what was written/],
  ])('keeps what was written when the disk of the %s fills', async (_, mebibytes, message) => {
    const trace = scratchFile('.ktrace');
    const file = program(`${LAUNCH_THEN_WAIT}
const noise = buffer('noise', 1 << 20);
for (let i = 0; i < 64; i++) device.queue.writeBuffer(noise, 0, (await import('node:crypto')).randomBytes(1 << 20));
await show(data);`);
    const script = `ulimit -f ${mebibytes * 1024}; exec "$@"`;
    const { status, stdout, stderr } = await start('bash', [
      '-c',
      script,
      'bash',
      process.execPath,
      CLI,
      'record',
      '-o',
      trace,
      '--',
      process.execPath,
      file,
    ]).ended;
    expect({ status, stdout, stderr }).toMatchObject({
      status: 2,
      stdout: '1,1,1,1\n',
      stderr: expect.stringMatching(message),
    });
    expect(await inspect(trace).run()).toMatchObject({ launches: 1, complete: false });
    expect(await inspect(trace).values('data')).toEqual([1, 1, 1, 1]);
    expect(query(trace, 'PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
    expect(existsSync(`${trace}-journal`)).toBe(false);
  });
});

test("the engine's record job streams output and can be stopped", async () => {
  // Drivers complain on standard error too, as Mesa's do without XDG_RUNTIME_DIR.
  const file = program(
    `console.error('complaint'); ${LAUNCH_THEN_WAIT} console.log('ready'); setInterval(() => {}, 1000);`,
  );
  const { job } = await engine.call('record', { command: `node ${basename(file)}`, folder: scratch, light: false });
  const find = (type) => events.find((event) => event.job === job && event.type === type);
  const printed = (stream) =>
    events.flatMap((event) => (event.job === job && event.stream === stream ? event.text : [])).join('');
  await expect.poll(() => printed('stdout'), { timeout: 60_000 }).toBe('ready\n');
  expect(printed('stderr')).toContain('complaint\n');
  await engine.call('cancelJob', { job });
  await expect.poll(() => find('done'), { timeout: 60_000 }).toBeDefined();
  expect(await inspect(find('done').result).run()).toMatchObject({ launches: 1, complete: false });
});

test('a trace never replaces the script that it records', async () => {
  const script = program('');
  const before = readFileSync(script, 'utf8');
  const { status, stderr } = await kernelscope(['record', '--force', '-o', script, '--', process.execPath, script]);
  expect([status, stderr, readFileSync(script, 'utf8')]).toEqual([
    2,
    expect.stringContaining('cannot replace'),
    before,
  ]);
});

test('a script without `node`, and a misspelt command, get a hint', async () => {
  expect((await kernelscope(['record', 'app.mjs'])).stderr).toContain('record -- node app.mjs');
  expect((await kernelscope(['chek', 'app.ktrace'])).stderr).toContain('no command "chek"');
});
