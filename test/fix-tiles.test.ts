// Tiles that overhang their matrices, in kernels whose threads must all come to the barriers.
import { describe, expect, test } from 'vitest';
import { proposeFix } from '../main/analysis/fixes/propose.ts';
import { languageOf } from '../main/languages/languages.ts';
import { recordKernels, wgsl } from './kernel-cases.ts';
import { findingsOf, glsl, HAS_COMPILER, JOB, run, tool, traceOf, words } from './spirv-support.ts';
import { inspect, json } from './support.ts';

const count = (length, value) => Array.from({ length }, (_, i) => value(i));
const sum = (length, value) => count(length, value).reduce((x, y) => x + y, 0);

/** Of a matrix that counts from 1, times its transpose. */
const productOf = (rows, K, batches = 1) =>
  count(batches * rows * rows, (i) => {
    const [row, col] = [Math.floor(i / rows), Math.floor(i / rows / rows) * rows + (i % rows)];
    return sum(K, (k) => (row * K + k + 1) * (col * K + k + 1));
  });

function product({ N = 6, K = 7, batches = 1, step = 'sum += x * y', start = '0.0', store = '= sum', short = 0 }) {
  const body = `let row = id.y; let col = id.x;
var sum = ${start};
for (var t = 0u; t < (K + 3u) / 4u; t++) {
  let down = t * 4u + l.y;
  left[l.y][l.x] = a[(id.z * N + row) * K + t * 4u + l.x];
  right[l.y][l.x] = a[id.z * N * K + col * K + down];
  workgroupBarrier();
  for (var k = 0u; k < 4u; k++) { let x = left[l.y][k]; let y = right[k][l.x]; ${step}; }
  workgroupBarrier();
}
b[(id.z * N + row) * N + col] ${store};`;
  const tile = 'array<array<f32, 4>, 4>';
  return wgsl(body, {
    a: 'array<f32>',
    b: 'array<f32>',
    declare: `const N = ${N}u; const K = ${K}u; var<workgroup> left: ${tile}; var<workgroup> right: ${tile};`,
    threads: '4, 4',
    groups: [Math.ceil(N / 4), Math.ceil(N / 4), batches],
    bytes: [4 * batches * N * K, 4 * N * (batches * N - short)],
  });
}

async function fixed(kernel) {
  const { trace } = await recordKernels({ k: kernel });
  const { fixes, mended } = await json('fix', trace);
  const last = fixes.at(-1);
  return { ...last, mended, b: async () => (await inspect(trace).values('b', '--run', last.run)).flat() };
}

describe('in WGSL', () => {
  test.each([
    ['a product', {}, productOf(6, 7), 'down < K && '],
    ['a product that only its depth overhangs', { N: 8 }, productOf(8, 7), 't * 4u + l.x < K && '],
    ['a product that only its sides overhang', { K: 8 }, productOf(6, 8), 'if (col < N && '],
    ['batches', { batches: 3 }, productOf(6, 7, 3), 'if (col < N && row < N && '],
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
    ['shortest paths', { N: 8, start: '1e9', step: 'sum = min(sum, x + y)' }, /not just in a sum of products/],
    ['the least product', { N: 8, start: '1e9', step: 'sum = min(sum, x * y)' }, /not just in a sum of products/],
    ['the greatest of negative products', { N: 8, start: '-1e9', step: 'sum = max(sum, -x * y)' }, /not just in a sum/],
    ['terms that are not zero at zero', { N: 8, step: 'sum += cos(x * y)' }, /not just in a sum of products/],
    ['a count of matches', { N: 8, step: 'sum += f32(x == y)' }, /not just in a sum of products/],
    ['an output that is a row short', { short: 1 }, /not known to be mere padding: .* b too small/],
    ['the same with a bias', { short: 1, store: '= sum + 3.0' }, /not known to be mere padding/],
  ])('it proves nothing for %s', async (_, shape, why) => {
    const { mended, proven, proof } = await fixed(product(shape));
    expect({ mended, proven }).toEqual({ mended: false, proven: false });
    expect(proof).toMatch(why);
  });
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
  b[y * p.N + x] = sum;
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
