import { beforeAll, expect, test } from 'vitest';
import { json, kernelscope, program, record } from './support.ts';

/** Each case is a kernel and a buffer of one name. The variable is declared on line 1, and the body is on line 5. */
const HELPERS = `
const F = (...values) => Float32Array.of(...values);
const ramp = (length, value = (i) => i + 2) => Float32Array.from({ length }, (_, i) => value(i));
const withInts = (floats, ints) => { for (const [i, n] of Object.entries(ints)) new Uint32Array(floats.buffer)[i] = n; return floats; };
function mapped(label, size, data, usage = STORAGE) {
  const made = device.createBuffer({ label, size, usage, mappedAtCreation: true });
  new data.constructor(made.getMappedRange()).set(data);
  made.unmap();
  return made;
}
function padTo(label, size, data) { const made = buffer(label, size); device.queue.writeBuffer(made, 0, data); return made; }
function run(name, { type, body, data, types = '', threads = 1, groups = 1, n = 0, outs = 256, access = 'read' }) {
  const code = \`@group(0) @binding(0) var<storage, \${access}> v: \${type};
@group(0) @binding(1) var<storage, read_write> out: array<f32>; @group(0) @binding(2) var<uniform> n: u32;
\${types}
@compute @workgroup_size(\${threads}) fn main(@builtin(global_invocation_id) id: vec3u) { let i = id.x; _ = n; _ = &out;
\${body} }\`;
  const bound = data.mapState || data.offset ? data : buffer(name, data);
  const [out, count] = [buffer('out', 4 * outs), buffer('n', Uint32Array.of(n))];
  compute((pass) => kernel(name, code)(pass, bound, out, count).dispatchWorkgroups(groups));
  return bound;
}
const VEC3 = { type: 'array<vec3f>', body: 'out[i] = v[i].x;' };
const GUARDED = { ...VEC3, body: 'if (i >= n) { return; } out[i] = v[i].x;', threads: 64 };
const BY_LENGTH = { ...VEC3, body: 'if (i < arrayLength(&v)) { out[i] = v[i].x; }', threads: 64 };
const PAIR = { types: 'struct P { a: vec3f, b: vec3f }', type: 'P', body: 'out[0] = v.a.x + v.b.x;' };
const GAP = { types: 'struct P { dt: f32, g: vec3f }', type: 'P', body: 'out[0] = v.dt * v.g.y;' };
const COUNT = { types: 'struct P { step: f32, count: u32 }', type: 'P', body: 'out[0] = v.step * f32(v.count);' };
const FOUR = { types: 'struct S { a: f32, b: f32, c: f32, d: f32 }', type: 'array<S>', body: 'out[i] = v[i].a;' };
const THREE = { ...FOUR, types: 'struct S { a: f32, b: f32, c: f32 }' };
const mass = (i) => (i % 4 === 3 ? 0.5 + i : i);
`;

const FAULTY = {
  packed_vec3: [`{ ...VEC3, data: ramp(60), threads: 20 }`, '20 elements of 12 bytes (240 in all)'],
  guarded_by_argument: [`{ ...GUARDED, data: ramp(300), groups: 2, n: 100 }`, '100 elements of 12 bytes'],
  guarded_by_length: [`{ ...BY_LENGTH, data: ramp(30) }`, '10 elements of 12 bytes'],
  length_and_grid: [`{ ...BY_LENGTH, data: ramp(3000), groups: 16 }`, '1,000 elements of 12 bytes'],
  length_and_output: [`{ ...BY_LENGTH, data: ramp(36), outs: 12 }`, '12 elements of 12 bytes'],
  loop: [`{ ...VEC3, data: ramp(24), body: 'for (var j = 0; j < 8; j++) { out[0] += v[j].y; }' }`, '8 elements of 12'],
  output: [`{ ...VEC3, data: 240, threads: 20, access: 'read_write', body: 'v[i] = vec3f(1);' }`, '20 elements of 12'],
  roomy: [`{ ...VEC3, data: padTo('roomy', 320, ramp(60)), threads: 20 }`, '20 elements of 12 bytes'],
  roomy_mapped: [`{ ...VEC3, data: mapped('roomy_mapped', 320, ramp(60)), threads: 20 }`, '20 elements of 12 bytes'],
  narrow: [
    `{ types: 'struct C { b: u32, i: i32 }', type: 'array<C>', body: 'out[i] = f32(v[i].i);', data: new Uint8Array(60), threads: 10 }`,
    'takes v[1] from byte 8, where the host has it at 6',
  ],
  through_pointer: [
    `{ ...PAIR, types: PAIR.types + ' fn pick(p: ptr<storage, array<P>>, k: u32) -> f32 { return (*p)[k].b.x; }', type: 'array<P>', body: 'out[i] = pick(&v, i);', data: ramp(48), threads: 8 }`,
    '8 elements of 24 bytes',
  ],
  host_pads: [`{ ...THREE, data: ramp(48, (i) => (i % 4 === 3 ? 0 : i)), threads: 12 }`, '12 elements of 16 bytes'],
  gap: [`{ ...GAP, data: F(0.1, 0, -9.8, 0, 0, 0, 0, 0) }`, 'put -9.8 in bytes 4 to 15 of v'],
  pair: [`{ ...PAIR, data: F(1, 2, 3, 4, 5, 6, 0, 0) }`, 'reads v.b.x from byte 16'],
  pairs: [
    `{ ...PAIR, type: 'array<P>', body: 'out[i] = v[i].b.x;', data: ramp(32, (i) => (i % 8 < 6 ? i : 0)), threads: 4 }`,
    'put 3 in bytes 12 to 15',
  ],
  matrix: [
    `{ type: 'mat3x3f', body: 'out[0] = determinant(v);', data: padTo('matrix', 48, ramp(9)) }`,
    'reads v[1].x from byte 16',
  ],
  identity: [
    `{ type: 'mat3x3f', body: 'out[0] = determinant(v);', data: padTo('identity', 48, F(1, 0, 0, 0, 1, 0, 0, 0, 1)) }`,
    'The host wrote 36 bytes to v',
  ],
  few_pairs: [
    `{ ...PAIR, type: 'array<P>', body: 'if (i < arrayLength(&v)) { out[i] = v[i].b.x; }', data: ramp(240), threads: 64 }`,
    'may hold 40 elements of 24 bytes',
  ],
  header: [
    `{ types: 'struct L { count: u32, items: array<vec4f> }', type: 'L', body: 'out[0] = v.items[0].x;', data: withInts(ramp(12), { 0: 2 }) }`,
    'reads v.items[0].x from byte 16',
  ],
  count: [
    `{ ...COUNT, data: F(0.5, 3) }`,
    'float 3 from a Float32Array to v.count, which the kernel uses as the u32 1077936128',
  ],
  whole_struct: [
    `{ ...COUNT, types: COUNT.types + ' fn last(p: P) -> u32 { return p.count - 1; }', body: 'var p = v; out[last(p) % 2] = 1;', data: F(0.5, 1000) }`,
    'float 1000',
  ],
  component: [
    `{ type: 'vec4i', body: 'let d = v.zw; if (i32(i) < v.y) { out[0] = 1; }', data: F(0, -640, 0, 0) }`,
    'to v.y',
  ],
  indices: [
    `{ type: 'array<u32>', body: 'out[i] = f32(v[i]);', data: ramp(64, Math.sqrt), threads: 64 }`,
    'float 1 from a Float32Array to v[1]',
  ],
  staged: [
    `{ ...COUNT, data: (() => { const [from, to] = [buffer('from', F(9, 9, 0.5, 7)), buffer('staged', 512)]; submit((e) => e.copyBufferToBuffer(from, 8, to, 256, 8)); return { buffer: to, offset: 256, size: 8 }; })() }`,
    'float 7 from',
  ],
  mapped_count: [`{ ...COUNT, data: mapped('mapped_count', 8, F(0.5, 12)) }`, 'float 12 to v.count'],
};

const CORRECT = {
  zero_padded: `{ ...VEC3, data: ramp(80, (i) => (i % 4 === 3 ? 0 : i)), threads: 20 }`,
  w_one: `{ ...BY_LENGTH, data: ramp(192, (i) => (i % 4 === 3 ? 1 : i)) }`,
  w_mass: `{ ...BY_LENGTH, data: ramp(192, mass) }`,
  w_mass_guarded: `{ ...GUARDED, data: ramp(192, mass), n: 48 }`,
  w_mass_prefix: `{ ...GUARDED, data: ramp(192, mass), n: 36 }`,
  selected: `{ ...FOUR, body: 'out[i] = select(0, v[i].a, i < n);', data: ramp(192), threads: 64, n: 48, outs: 64 }`,
  odd_guard: `{ ...FOUR, body: 'if (i % 4 != 3 && i < 48) { out[i] = v[i].a; }', data: ramp(192), threads: 64 }`,
  sentinel: `{ ...FOUR, body: 'for (var j = 0; j < 64; j++) { out[0] += v[j].a; if (v[j].b > 9) { break; } }', data: ramp(192) }`,
  prefix: `{ ...THREE, data: ramp(48), threads: 12 }`,
  pooled: `{ ...THREE, data: padTo('pooled', 1024, ramp(192)), threads: 64 }`,
  positions: `{ ...PAIR, data: F(1, 2, 3, 1, 4, 5, 0, 0) }`,
  colours: `{ ...PAIR, data: F(1, 2, 3, 0.5, 4, 5, 6, 0.25) }`,
  first_fields: `{ ...GAP, data: padTo('first_fields', 32, F(0.1, 0, 0, 0)) }`,
  laid_out: `{ ...GAP, data: F(0.1, 0, 0, 0, 0, -9.8, 0, 0) }`,
  filled: `{ ...GAP, data: new Float32Array(8).fill(2) }`,
  only_stored: `{ ...GAP, access: 'read_write', body: 'v.g = vec3f(1);', data: ramp(8) }`,
  two_views: `{ type: 'array<f32>', body: 'out[0] = v[1];', data: run('first_view', { ...GAP, data: ramp(8) }) }`,
  int_view: `{ ...COUNT, data: withInts(F(0.5, 0), { 1: 3 }) }`,
  seed: `{ ...COUNT, data: withInts(F(0.5, 0), { 1: 0x3e3779b9 }) }`,
  negative: `{ ...COUNT, data: withInts(F(0.5, 0), { 1: -5 }) }`,
  zero: `{ ...COUNT, data: F(0.5, 0) }`,
  cast: `{ ...COUNT, body: 'let p = v; out[0] = bitcast<f32>(p.count & 0x7fffffff);', data: F(0.5, 3) }`,
  unpacked: `{ ...COUNT, body: 'out[0] = unpack2x16float(v.count).y;', data: F(0.5, 3) }`,
  unloaded: `{ ...COUNT, body: 'let p = v; out[0] = p.step;', data: F(0.5, 3) }`,
  flag: `{ ...COUNT, body: 'if (v.count != 0) { out[0] = 1; }', data: F(0.5, 1) }`,
  copied: `{ type: 'array<u32>', access: 'read_write', body: 'let word = v[i]; v[i + 32] = word;', data: ramp(64), threads: 32 }`,
  radix: `{ type: 'array<u32>', body: 'out[(v[i] >> 24) & 0xff] = 1;', data: ramp(64), threads: 64 }`,
  float_max: `{ type: 'atomic<u32>', access: 'read_write', body: 'atomicMax(&v, bitcast<u32>(out[i]));', data: F(1) }`,
  hashes: `{ type: 'array<u32>', body: 'out[i] = f32(v[i] % 7);', data: new Float32Array(Uint32Array.from({ length: 64 }, (_, i) => Math.imul(i + 1, 2654435761)).buffer), threads: 64 }`,
};

const runAll = (cases) =>
  record(
    program(
      `${HELPERS}${cases.map(([name, options]) => `run('${name}', ${options});`).join('\n')}\nawait device.queue.onSubmittedWorkDone();`,
    ),
  );

let trace, findings;
const of = (name) => findings.find(({ kernel, kind }) => kernel === name && kind === 'layout-mismatch');
beforeAll(async () => {
  ({ trace } = await runAll(Object.entries(FAULTY).map(([name, [options]]) => [name, options])));
  ({ findings } = await json('check', trace));
});

test.each(Object.entries(FAULTY))('%s is a mismatch', (name, [, text]) => {
  expect(findings.filter(({ kernel, kind }) => kernel === name && kind === 'layout-mismatch')).toEqual([
    expect.objectContaining({
      kind: 'layout-mismatch',
      severity: expect.stringMatching(text.startsWith('may') ? /note/ : /error|warning/),
      buffer: name,
      variable: 'v',
      message: expect.stringContaining(text),
    }),
  ]);
});

test('correct look-alikes get no mismatch', async () => {
  const correct = await runAll(Object.entries(CORRECT));
  expect((await correct.run()).launches).toBe(Object.keys(CORRECT).length + 1);
  const report = await json('check', correct.trace);
  expect(report.findings.map(({ kernel, kind, severity }) => `${kernel} ${kind} ${severity}`)).toEqual([
    'selected out-of-bounds note',
    'radix storage-race note',
  ]);
  expect(report.unchecked).toEqual([]);
});

test('the element and the picture count from the start of the buffer', () => {
  const { element, picture, locations } = of('staged');
  expect(locations.map(({ line }) => line)).toEqual([1, 5]);
  expect(element).toMatchObject({ offset: 260, size: 4, slot: { group: 0, binding: 0 } });
  expect(picture).toEqual({
    range: { offset: 256, size: 8 },
    bytes: [0, 0, 0, 0x3f, 0, 0, 0xe0, 0x40],
    host: {
      title: 'Host: Float32Array',
      fields: [
        { offset: 256, size: 4, name: '[2]', scalar: 'f32', faulty: false },
        { offset: 260, size: 4, name: '[3]', scalar: 'f32', faulty: true },
      ],
    },
    kernel: {
      title: 'Kernel: P',
      fields: [
        { offset: 256, size: 4, name: 'step', scalar: 'f32', faulty: false },
        { offset: 260, size: 4, name: 'count', scalar: 'u32', faulty: true },
      ],
    },
  });
});

test('the terminal draws both layouts under the bytes', async () => {
  const { status, stdout } = await kernelscope(['check', trace]);
  expect(status).toBe(1);
  expect(stdout).toContain(`
  Bytes 0 to 7        00  00  00  3f  00  00  40  40
  Host: Float32Array |[0]: f32       |[1]: f32!!!!!!!
  Kernel: P          |step: f32      |count: u32!!!!!
`);
});
