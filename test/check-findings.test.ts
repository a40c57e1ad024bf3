import { beforeAll, describe, expect, test } from 'vitest';
import { example, json, kernelscope, program, record, recordCommand } from './support.ts';

const QUIET = 'device.onuncapturederror = (event) => event.preventDefault();';

/** Line 1 declares `input`, line 2 `out`, and the body is on line 4. */
const HELPERS = `${QUIET}
const reader = (name, type, body, space = 'uniform') => kernel(name, \`@group(0) @binding(0) var<\${space}> input: \${type};
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
\${body} }
struct Args { a: u32, b: f32 }\`);
const out = buffer('out', new Uint32Array(16));
const upload = (to, data, offset = 0) => device.queue.writeBuffer(to, offset, data);`;

async function check(source, flags = []) {
  const { trace } = await record(program(`${HELPERS}${source}\nawait read(out, Uint32Array);`), flags);
  return { trace, ...(await json('check', trace)) };
}

const lines = ({ locations }) => locations.map(({ line }) => line);
const sites = (finding) => finding.sites.map(({ role, site }) => `${role} ${site.frame.line}`);

describe('overwritten-upload', () => {
  const SOURCE = `
const twice = (name, type, body, values, space) => { const [run, args] = [reader(name, type, body, space), buffer(name, 16)];
  compute((pass) => { for (const value of values) {
    upload(args, value);
    run(pass, args, out).dispatchWorkgroups(1); } }); };
const args = (a, b) => { const words = Uint32Array.of(a, 0); new Float32Array(words.buffer)[1] = b; return words; };
twice('shared', 'Args', 'out[0] = input.a;\\nout[1] = u32(input.b);', [args(1, 0.5), args(1, 1.5), args(1, 2.5)]);
twice('same', 'Args', 'out[0] = input.a;', [args(1, 1), args(1, 1)]);
twice('unread', 'Args', 'out[0] = input.a;', [args(1, 1), args(1, 2)]);
twice('pointer', 'Args', 'let p = &input; let q = &(*p).a; out[0] = *q;', [args(1, 1), args(2, 1)], 'storage');

const [late, lateArgs] = [reader('late', 'u32', 'out[0] = input;'), buffer('late', Uint32Array.of(7))];
for (const frame of [8, 9]) compute((pass) => { late(pass, lateArgs, out).dispatchWorkgroups(1); upload(lateArgs, Uint32Array.of(frame)); });

const [ring, entries] = [reader('ring', 'array<u32>', 'out[0] = input[id.x];', 'storage'), buffer('ring', new Uint32Array(4))];
compute((pass) => { for (const i of [0, 1, 2]) { upload(entries, Uint32Array.of(5), 4 * i); ring(pass, entries, out).dispatchWorkgroups(i + 1); } });

const [grid, fixed] = [buffer('grid', 12), buffer('fixed', 4)];
const indirect = reader('indirect', 'u32', 'out[0] = input;');
compute((pass) => { for (const x of [2, 3]) { upload(grid, Uint32Array.of(x, 1, 1)); indirect(pass, fixed, out).dispatchWorkgroupsIndirect(grid, 0); } });

const staging = buffer('staging', 4);
submit((encoder) => { for (const i of [0, 1]) { upload(staging, Float32Array.of(i + 0.5)); encoder.copyBufferToBuffer(staging, 0, out, 4 * i, 4); } });`;
  let report;
  const on = (buffer) => report.findings.find((finding) => finding.buffer === buffer);
  beforeAll(async () => (report = await check(SOURCE)));

  test('only uploads whose loss can matter are reported', () => {
    const uploads = report.findings.filter(({ kind }) => kind === 'overwritten-upload');
    expect(uploads.map(({ buffer, severity }) => `${buffer} ${severity}`)).toEqual([
      'staging error',
      'shared error',
      'pointer error',
      'grid error',
      'late warning',
      'ring note',
    ]);
  });

  test('the example has the values by type, the line that reads them and the call sites', () => {
    expect(on('shared')).toMatchObject({ kind: 'overwritten-upload', launch: 0, variable: 'input', count: 2 });
    expect(on('shared').message).toContain('input.b = 0.5, but ran with 2.5');
    expect(on('shared').element).toMatchObject({ offset: 4, size: 4, slot: { group: 0, binding: 0 } });
    expect(on('shared').locations).toMatchObject([
      { line: 1 },
      { line: 5, column: 14, text: 'out[1] = u32(input.b); }' },
    ]);
    expect(sites(on('shared'))).toEqual(['uploaded at 9', 'encoded at 13', 'overwritten at 9']);
    expect(on('grid').message).toContain('workgroup count[0] = 2, but ran with 3');
    expect(on('staging').message).toContain('staging[0] = 0.5, but ran with 1.5');
  });

  test('a light recording gives the same findings', async () => {
    const light = await check(SOURCE, ['--light']);
    expect(light.findings.map(({ message }) => message)).toEqual(report.findings.map(({ message }) => message));
  });
});

describe('aliased-binding', () => {
  let findings;
  const of = (kernel) => findings.filter((finding) => finding.kernel === kernel);
  beforeAll(async () => {
    ({ findings } = await check(`
const pair = (name, access) => kernel(name, \`@group(0) @binding(0) var<storage, read_write> a: array<i32>;
@group(0) @binding(1) var<storage, \${access}> b: array<u32>;
@compute @workgroup_size(1) fn main() { a[0] = i32(b[0]); }\`);
const heap = buffer('heap', 1024);
const part = (offset, size) => ({ buffer: heap, offset, size });
const overlap = pair('overlap', 'read_write');
for (const i of [0, 1, 2]) compute((pass) => overlap(pass, part(0, 512), part(256, 512)).dispatchWorkgroups(1));
compute((pass) => pair('halves', 'read_write')(pass, part(0, 256), part(256, 256)).dispatchWorkgroups(1));
compute((pass) => pair('in_place', 'read')(pass, heap, heap).dispatchWorkgroups(1));
compute((pass) => pair('apart', 'read')(pass, part(0, 256), part(256, 256)).dispatchWorkgroups(1));
const image = device.createTexture({ label: 'image', size: [4, 4], mipLevelCount: 2, format: 'r32uint', usage: 0xc });
for (const [name, level] of [['blur', 0], ['mips', 1]]) {
  const module = device.createShaderModule({ code: \`@group(0) @binding(0) var source: texture_2d<u32>;
@group(0) @binding(1) var sink: texture_storage_2d<r32uint, write>;
@compute @workgroup_size(1) fn \${name}() { textureStore(sink, vec2u(), textureLoad(source, vec2u(), 0)); }\` });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const entries = [0, level].map((baseMipLevel, binding) => ({ binding, resource: image.createView({ baseMipLevel, mipLevelCount: 1 }) }));
  compute((pass) => { pass.setPipeline(pipeline); pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries })); pass.dispatchWorkgroups(1); });
}`));
  });

  test('overlapping slots are one finding, which explains the refusal', () => {
    expect(findings.map(({ kernel, kind }) => `${kernel} ${kind}`)).toEqual([
      'overlap aliased-binding',
      'in_place aliased-binding',
      'apart validation-error',
      'blur aliased-binding',
    ]);
    const [finding] = of('overlap');
    expect(finding).toMatchObject({ severity: 'error', buffer: 'heap', count: 3, element: { offset: 256, size: 256 } });
    expect(finding.message).toContain(
      'bytes 256 to 511 of heap as both a (@group(0) @binding(0), writable) and b (@group(0) @binding(1), writable)',
    );
    expect(lines(finding)).toEqual([1, 2]);
  });

  test('ranges that are apart but differ in access get the rule explained', () => {
    expect(of('apart')[0].message).toContain('WebGPU tracks a buffer as a whole');
    expect(lines(of('apart')[0])).toEqual([1, 2]);
  });
});

describe('validation-error', () => {
  test('each cascade is reported once, by its root', async () => {
    const { findings, unchecked } = await check(`
const broken = reader('broken', 'u32', 'out[0] = nowhere;');
for (const i of [0, 1]) compute((pass) => broken(pass, buffer('input', 4), out).dispatchWorkgroups(1));
const small = buffer('small', 4);
compute((pass) => reader('wide', 'vec4u', 'out[0] = input.x;')(pass, small, out).dispatchWorkgroups(1));
for (const size of [16, 32]) submit((encoder) => encoder.copyBufferToBuffer(out, 0, small, 0, size));
upload(device.createBuffer({ label: 'bad', size: 4, usage: MAP_READ | STORAGE }), Uint32Array.of(1));
device.createShaderModule({ label: 'unused', code: '\\nfn (' });
try { device.pushErrorScope('nonsense'); } catch {}`);
    expect(unchecked).toMatchObject([
      { kernel: 'broken', count: 2, reason: 'WebGPU did not run it.' },
      { kernel: 'wide', count: 1 },
    ]);
    expect(findings.map((f) => [f.severity, f.kernel, f.buffer, f.launch, f.count, lines(f)])).toEqual([
      ['error', null, 'small', null, 2, []],
      ['error', null, 'bad', null, 1, []],
      ['error', 'unused', null, null, 1, [2]],
      ['error', 'broken', null, 0, 2, [4]],
      ['error', 'wide', 'small', 2, 1, [1]],
      ['warning', null, null, null, 1, []],
    ]);
    expect(findings[3].message).toContain("The shader does not compile: unresolved value 'nowhere' (line 4).");
    expect(findings[4].message).toContain('Binding size (4) of [Buffer "small"] is smaller than the minimum');
  });

  test('a probe in an error scope is a note, and a refused launch in one is not', async () => {
    const { findings } = await check(`
device.pushErrorScope('validation');
device.createShaderModule({ label: 'probe', code: 'enable nothing;' });
compute((pass) => kernel('huge', ADD_ONE)(pass, out).dispatchWorkgroups(70000));
await device.popErrorScope();
compute((pass) => kernel('add_one', ADD_ONE)(pass, out).dispatchWorkgroups(1));`);
    expect(findings.map(({ kernel, severity }) => `${kernel} ${severity}`)).toEqual(['huge error', 'probe note']);
  });
});

describe('the command', () => {
  test('correct programs pass, and are told which kinds were only sampled', async () => {
    for (const name of ['particles', 'prefix-sum']) {
      const { trace } = await record(example(name));
      expect(await kernelscope(['check', trace])).toMatchObject({
        status: 0,
        stdout:
          "Sought only in a sample of each kernel's workgroups and launches: precision-loss, integer-overflow, driver-mismatch, portability, stale-input.\n\nNo findings.\n",
      });
    }
  });

  test('a shader that cannot be read is unchecked, and a recording that was cut short says so', async () => {
    const { trace, findings, unchecked } = await check(`
const module = device.createShaderModule({ code: \`@group(0) @binding(0) var<storage, read_write> out: u32;
@group(0) @binding(1) var video: texture_external;
@compute @workgroup_size(1) fn sample() { out = textureDimensions(video).x; }\` });
const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
const view = device.createTexture({ size: [1, 1], format: 'rgba8unorm', usage: 4 }).createView();
const entries = [{ binding: 0, resource: { buffer: out } }, { binding: 1, resource: view }];
compute((pass) => { pass.setPipeline(pipeline); pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries })); pass.dispatchWorkgroups(1); });`);
    expect(findings).toEqual([]);
    expect(unchecked).toMatchObject([
      { launch: 0, count: 1, kernel: 'sample', reason: expect.stringMatching(/texture_external/) },
    ]);
    expect((await kernelscope(['check', trace])).stdout).toContain(
      'No findings in what was checked; 1 launch unchecked.',
    );

    const killed = await recordCommand([
      process.execPath,
      program("await show(buffer('a', 4)); process.kill(process.pid, 'SIGKILL');"),
    ]);
    expect(JSON.parse((await kernelscope(['check', killed.trace, '--json'])).stdout)).toMatchObject({
      complete: false,
      remarks: [expect.stringMatching(/incomplete/), expect.stringMatching(/no launch/)],
    });
  });

  test('a label cannot drive the terminal, and a missing trace is status 2', async () => {
    const { trace } = await check(`upload(buffer('\\x1b[2J', 4), new Uint32Array(2));`);
    const { status, stdout } = await kernelscope(['check', trace]);
    expect(status).toBe(1);
    expect(stdout).toContain('error: validation-error (buffer \\x1b[2J)');
    expect(stdout).not.toContain('\x1b');
    expect(await kernelscope(['check', 'absent.ktrace'])).toMatchObject({ status: 2, stdout: '' });
  });
});
