// Tiles that overhang their matrices, in kernels whose threads must all come to the barriers.
import { describe, expect, test } from 'vitest';
import { proposeFix } from '../main/analysis/fixes/propose.ts';
import { languageOf } from '../main/languages/languages.ts';
import { recordKernels, wgsl } from './kernel-cases.ts';
import { findingsOf, glsl, HAS_COMPILER, JOB, run, tool, traceOf, words } from './spirv-support.ts';
import { inspect, json, program, record } from './support.ts';

const count = (length, value) => Array.from({ length }, (_, i) => value(i));
const sum = (length, value) => count(length, value).reduce((x, y) => x + y, 0);

/** Of a matrix that counts from 1, times its transpose. */
const productOf = (rows, K, batches = 1) =>
  count(batches * rows * rows, (i) => {
    const [row, col] = [Math.floor(i / rows), Math.floor(i / rows / rows) * rows + (i % rows)];
    return sum(K, (k) => (row * K + k + 1) * (col * K + k + 1));
  });

function product({ N = 6, K = 7, batches = 1, step = 'sum += x * y', start = '0.0', store = '= sum', ...wrong }) {
  const { short = 0, stride = 'N', across = Math.ceil(N / 4), testsReads = false } = wrong;
  const read = (index, test) => (testsReads ? `select(0.0, a[min(${index}, N * K - 1u)], ${test})` : `a[${index}]`);
  const body = `let row = id.y; let col = id.x;
var sum = ${start};
for (var t = 0u; t < (K + 3u) / 4u; t++) {
  let down = t * 4u + l.y;
  left[l.y][l.x] = ${read('(id.z * N + row) * K + t * 4u + l.x', 'row < N && t * 4u + l.x < K')};
  right[l.y][l.x] = ${read('id.z * N * K + col * K + down', 'col < N && down < K')};
  workgroupBarrier();
  for (var k = 0u; k < 4u; k++) { let x = left[l.y][k]; let y = right[k][l.x]; ${step}; }
  workgroupBarrier();
}
b[(id.z * N + row) * ${stride} + col] ${store};`;
  const tile = 'array<array<f32, 4>, 4>';
  return wgsl(body, {
    a: 'array<f32>',
    b: 'array<f32>',
    declare: `const N = ${N}u; const K = ${K}u; var<workgroup> left: ${tile}; var<workgroup> right: ${tile};`,
    threads: '4, 4',
    groups: [across, Math.ceil(N / 4), batches],
    bytes: [4 * batches * N * K, 4 * N * (batches * N - short)],
  });
}

const REACHES = /reads past the edge reaches the output/;

async function fixed(kernel) {
  const { trace } = await recordKernels({ k: kernel });
  const { fixes, mended } = await json('fix', trace);
  const last = fixes.at(-1);
  return { ...last, mended, fixes, b: async () => (await inspect(trace).values('b', '--run', last.run)).flat() };
}

describe('in WGSL', () => {
  test.each([
    ['a product', {}, productOf(6, 7), 'down < K && '],
    ['a product that only its depth overhangs', { N: 8 }, productOf(8, 7), 't * 4u + l.x < K && '],
    ['a product that only its sides overhang', { K: 8 }, productOf(6, 8), 'if (col < N && '],
    ['batches', { batches: 3 }, productOf(6, 7, 3), 'if (col < N && row < N && '],
    [
      'the write of a product whose reads are tested, with a bias',
      { testsReads: true, store: '= sum + 3.0' },
      productOf(6, 7).map((value) => value + 3),
      'if (col < N && ',
    ],
    ['a product that is added to its output', { store: '+= sum' }, productOf(6, 7), 'if (col < N && '],
    [
      'a product with a bias and a floor',
      { store: '= max(sum, 500.0) + 3.0' },
      productOf(6, 7).map((value) => Math.max(value, 500) + 3),
      'if (col < N && ',
    ],
  ])('it mends %s', async (_, shape, expected, text) => {
    const { mended, proven, code, b } = await fixed(product(shape));
    expect({ mended, proven }).toEqual({ mended: true, proven: true });
    expect(code).toContain(text);
    expect(await b()).toEqual(expected);
  });

  test('it mends a transposition', async () => {
    const body = `tile[l.y][l.x] = a[id.y * 7u + id.x];
workgroupBarrier();
let to = group.yx * 4u + l.xy;
b[to.y * 5u + to.x] = tile[l.x][l.y];`;
    const declare = 'var<workgroup> tile: array<array<u32, 4>, 4>;';
    const { mended, b } = await fixed(wgsl(body, { declare, threads: '4, 4', groups: [2, 2], bytes: [140, 140] }));
    expect(mended).toBe(true);
    expect(await b()).toEqual(count(35, (i) => (i % 5) * 7 + Math.floor(i / 5) + 1));
  });

  test.each([
    ['shortest paths', { N: 8, start: '1e9', step: 'sum = min(sum, x + y)' }, REACHES],
    ['the least product', { N: 8, start: '1e9', step: 'sum = min(sum, x * y)' }, REACHES],
    ['the greatest of negative products', { N: 8, start: '-1e9', step: 'sum = max(sum, -x * y)' }, REACHES],
    ['terms that are not zero at zero', { N: 8, step: 'sum += cos(x * y)' }, REACHES],
    [
      'the least product with a bias',
      { N: 8, start: '1e9', step: 'sum = min(sum, x * y)', store: '= sum + 5.0' },
      REACHES,
    ],
    ['an output whose stride is too short', { stride: '5u', short: 1 }, /not known to be mere padding/],
    ['a grid that is too narrow', { across: 1, testsReads: true }, /does not come to the end of b/],
    ['a block of a wider matrix', { stride: '7u', short: -1, testsReads: true }, /last element of b gets only padding/],
    ['a count of matches', { N: 8, step: 'sum += f32(x == y)' }, REACHES],
    ['an output that is a row short', { short: 1 }, /not known to be mere padding: .* b too small/],
    ['the same with a bias', { short: 1, store: '= sum + 3.0' }, /not known to be mere padding/],
  ])('it proves nothing for %s', async (_, shape, why) => {
    const { mended, fixes } = await fixed(product(shape));
    const [{ proof }] = fixes;
    expect({ mended, isAnyProven: fixes.some(({ proven }) => proven) }).toEqual({ mended: false, isAnyProven: false });
    expect(new Set(fixes.map(({ patch }) => patch)).size).toBe(fixes.length);
    expect(proof).toMatch(why);
  });
});

describe('with several matrices in a buffer', () => {
  /** The sums of squares down the 4 columns of matrices of 3 rows. */
  async function fixedFor(first, launches) {
    const code = `@group(0) @binding(0) var<storage> a: array<f32>; @group(0) @binding(1) var<storage, read_write> b: array<f32>;
@group(0) @binding(2) var<uniform> base: u32; const K = 3u; var<workgroup> left: array<f32, 16>; var<workgroup> right: array<f32, 16>;
@compute @workgroup_size(4, 4) fn main(@builtin(local_invocation_id) l: vec3u, @builtin(workgroup_id) w: vec3u) {
  let matrix = base + w.z;
  var sum = 0.0;
  for (var t = 0u; t < K; t += 4u) {
    left[l.y * 4u + l.x] = a[(${first} + t + l.y) * 4u + l.x];
    right[l.y * 4u + l.x] = a[(${first} + t + l.y) * 4u + l.x];
    workgroupBarrier();
    for (var k = 0u; k < 4u; k++) { sum += left[k * 4u + l.x] * right[k * 4u + l.x]; }
    workgroupBarrier();
  }
  if (l.y == 0u) { b[matrix * 4u + l.x] = sum; }
}`;
    const { trace } = await record(
      program(`const k = kernel('k', ${JSON.stringify(code)});
for (const [matrices, parts] of ${JSON.stringify(launches)}) {
  const [a, b] = [buffer('a', new Float32Array(12 * matrices).fill(1)), buffer('b', new Float32Array(4 * matrices))];
  for (const [base, count] of parts) compute((pass) => k(pass, a, b, buffer('base', Uint32Array.of(base))).dispatchWorkgroups(1, 1, count));
}`),
    );
    return (await json('fix', trace)).fixes.at(-1);
  }

  test('a test that only a later launch needs is added', async () => {
    const launches = [
      [1, [[0, 1]]],
      [3, [[0, 3]]],
    ];
    expect(await fixedFor('matrix * K', launches)).toMatchObject({
      proven: true,
      code: expect.stringContaining('t + l.y < K && '),
    });
  });

  test.each([
    ['workgroups', [[0, 3]], /Only some of the output/],
    [
      'launches',
      [
        [0, 1],
        [1, 1],
      ],
      /See launch 0\. The launch does not come to the end of a/,
    ],
  ])(
    "no length is an edge for the earlier %s, where the index does not tell a matrix's size",
    async (_, parts, why) => {
      const matrices = sum(parts.length, (i) => parts[i][1]);
      const fix = await fixedFor('((matrix << 2u) - matrix)', [[matrices, parts]]);
      expect(fix).toMatchObject({ proven: false, proof: expect.stringMatching(why) });
    },
  );
});

describe.runIf(HAS_COMPILER).each(['-g', '-O0', '-O'])('in SPIR-V, with %s', (flags) => {
  test.each(['uint', 'int'])('it mends a product in %s whose loads are unrolled', async (type) => {
    const source = `layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 0) buffer A { uint a[]; };
layout(binding = 1) buffer B { uint b[]; };
layout(binding = 2) buffer P { ${type} N, K; } p;
shared uint left[2][4], right[4][4];
void main() {
  ${type} x = ${type}(gl_LocalInvocationID.x), y = ${type}(gl_LocalInvocationID.y);
  uint sum = 0;
  for (${type} from = 0; from < p.K; from += 4) {
    ${type} k = from + x;
    left[y][x] = a[y * p.K + k];
    right[y][x] = a[y * p.K + from + x];
    right[y + 2][x] = a[(y + 2) * p.K + k];
    barrier();
    for (int i = 0; i < 4; i++) sum += left[y][i] * right[x][i];
    barrier();
  }
  b[y * p.N + x] = sum < 9999 ? sum : sum / 2;
}`;
    const buffers = () => ({ a: words(10, (i) => i + 1), b: words(4), p: words(2, (i) => [2, 5][i]) });
    const faults = async (code) => (await findingsOf(code, buffers())).filter(({ kind }) => /race|bounds/.test(kind));
    let code = glsl(source, flags);
    for (const [family, kind] of Object.entries({ race: 'storage-race', bounds: 'out-of-bounds' })) {
      const findings = (await faults(code)).filter((finding) => finding.kind === kind);
      const proposal = await proposeFix(traceOf(code, buffers()), { run: 1, family, findings }, JOB);
      expect(proposal).toMatchObject({ doubts: [] });
      code = proposal.shader;
    }
    tool('spirv-val', ['--target-env', 'vulkan1.3', '-'], code);
    const shown = flags === '-g' ? [glsl(languageOf(code).sourceOf(code).code.replace(/.*\n/, ''))] : [];
    for (const each of [code, ...shown]) {
      expect(await faults(each)).toEqual([]);
      expect(run(each, buffers()).b).toEqual(productOf(2, 5));
    }
  });
});
