// Takes barriers out of correct kernels, and has `fix` put them back.
import { expect, test } from 'vitest';
import { seeded } from '../main/simulator/random.ts';
import { recordKernels, wgsl } from './kernel-cases.ts';
import { job, json } from './support.ts';

const SEEDS = (process.env.FIX_SEEDS ?? '1').split(',').map(Number);
const declare = 'var<workgroup> t: array<u32, 128>; var<workgroup> u: array<u32, 64>;';
const kernel = (body, options = {}) => ({
  body,
  options: { groups: [2], ...options, declare: `${declare} ${options.declare ?? ''}` },
});

/** `WAIT` and `FENCE` are barriers that the kernel needs. */
const CORRECT = {
  'tree reduction': kernel(`
t[i] = a[g];
WAIT
for (var s = 32u; s > 0u; s >>= 1u) {
  if (i < s) { t[i] += t[i + s]; }
  WAIT
}
b[g] = t[0];`),
  'unrolled reduction': kernel(`
t[i] = a[g]; WAIT
if (i < 16u) { t[i] += t[i + 16u] + t[i + 32u] + t[i + 48u]; } WAIT
if (i < 4u) { t[i] += t[i + 4u] + t[i + 8u] + t[i + 12u]; } WAIT
if (i == 0u) { t[0] += t[1] + t[2] + t[3]; } WAIT
b[g] = t[0];`),
  'softmax with a helper': kernel(
    `
let most = total(i, a[g]);
b[g] = total(i, most - a[g]);`,
    {
      declare: `fn total(i: u32, value: u32) -> u32 {
  t[i] = value;
  WAIT
  var s = 32u;
  while (s > 0u) {
    if (i < s) { t[i] += t[i + s]; }
    s /= 2u;
    WAIT
  }
  let sum = t[0];
  WAIT
  return sum;
}`,
    },
  ),
  'Hillis-Steele scan': kernel(`
t[i] = a[g];
for (var d = 1u; d < 64u; d *= 2u) {
  WAIT
  var before = 0u;
  if (i >= d) { before = t[i - d]; }
  WAIT
  t[i] += before;
}
b[g] = t[i];`),
  'Blelloch scan': kernel(`
t[i] = a[g];
for (var d = 1u; d < 64u; d *= 2u) {
  WAIT
  let k = (i + 1u) * 2u * d - 1u;
  if (k < 64u) { t[k] += t[k - d]; }
}
if (i == 0u) { t[63] = 0u; }
for (var d = 32u; d > 0u; d /= 2u) {
  WAIT
  let k = (i + 1u) * 2u * d - 1u;
  if (k < 64u) { let x = t[k - d]; t[k - d] = t[k]; t[k] += x; }
}
WAIT
b[g] = t[i];`),
  'scan in storage': kernel(`
b[g] = a[g];
var d = 1u;
loop {
  FENCE
  let before = select(0u, b[g - min(i, d)], i >= d);
  FENCE
  b[g] += before;
  continuing {
    d *= 2u;
    break if d == 64u;
  }
}`),
  'tiled product': kernel(
    `
var sum = 0u;
for (var n = 0u; n < 16u; n += 8u) {
  t[i] = a[id.y * 16u + n + l.x];
  u[i] = a[(n + l.y) * 16u + id.x];
  WAIT
  for (var k = 0u; k < 8u; k++) { sum += t[l.y * 8u + k] * u[k * 8u + l.x]; }
  WAIT
}
b[id.y * 16u + id.x] = sum;`,
    { threads: '8, 8', groups: [2, 2] },
  ),
  'double-buffered product': kernel(
    `
var sum = 0u;
t[i] = a[id.y * 16u + l.x];
WAIT
for (var n = 0u; n < 4u; n++) {
  t[(n + 1u) % 2u * 64u + i] = a[(id.y * 16u + n * 4u + l.x) % 256u];
  for (var k = 0u; k < 8u; k++) { sum += t[n % 2u * 64u + l.y * 8u + k] * a[k * 16u + id.x]; }
  WAIT
}
b[id.y * 16u + id.x] = sum;`,
    { threads: '8, 8', groups: [2, 2] },
  ),
  'bitonic sort': kernel(`
t[i] = a[g] * 37u % 64u;
for (var k = 2u; k <= 64u; k *= 2u) {
  for (var j = k / 2u; j > 0u; j /= 2u) {
    WAIT
    if ((i ^ j) > i) { let x = t[i]; let y = t[i ^ j]; if ((x > y) == ((i & k) == 0u)) { t[i] = y; t[i ^ j] = x; } }
  }
}
WAIT
b[g] = t[i];`),
  'counting sort': kernel(
    `
let key = a[g] * 37u % 16u;
if (i < 16u) { atomicStore(&counts[i], 0u); }
WAIT
atomicAdd(&counts[key], 1u);
u[i] = key;
WAIT
var rank = 0u;
for (var k = 0u; k < key; k++) { rank += atomicLoad(&counts[k]); }
for (var k = 0u; k < i; k++) { rank += u32(u[k] == key); }
t[rank] = key;
WAIT
b[g] = t[i];`,
    { declare: 'var<workgroup> counts: array<atomic<u32>, 16>;' },
  ),
};

const MARK = /WAIT|FENCE/g;
const barriersIn = (code) => code.match(/Barrier\(/g)?.length ?? 0;

function without(choose) {
  return Object.fromEntries(
    Object.entries(CORRECT).map(([name, { body, options }]) => {
      const made = wgsl(body, options);
      const removed = choose(made.code.match(MARK).length);
      let at = 0;
      const code = made.code.replace(MARK, (mark) =>
        removed.includes(at++) ? '' : mark === 'WAIT' ? 'workgroupBarrier();' : 'storageBarrier();',
      );
      return [name, { ...made, code }];
    }),
  );
}

test.each(SEEDS)(
  'seed %i: each kernel is mended with no more barriers than it had',
  { timeout: 240_000 },
  async (seed) => {
    const random = seeded(seed);
    const whole = without(() => []);
    const broken = without((count) => Array.from({ length: 1 + random(3) }, () => random(count)));
    const [correct, { trace }] = [await recordKernels(whole), await recordKernels(broken)];
    expect((await json('check', correct.trace)).passed).toBe(true);

    const { fixes, mended } = await json('fix', trace);
    const races = fixes.filter(({ kind }) => kind.endsWith('race'));
    expect(races.filter(({ proven }) => !proven)).toEqual([]);
    expect(races.map(({ kernel }) => kernel).sort()).toEqual(Object.keys(CORRECT).sort());
    expect(mended).toBe(true);
    for (const { kernel, code } of races) {
      expect(barriersIn(code), code).toBeLessThanOrEqual(barriersIn(whole[kernel].code));
      const bare = (text) => text.replace(/\w+Barrier\(\);|\s/g, '');
      expect(bare(code)).toBe(bare(broken[kernel].code));
    }
    const sides = { left: { trace: correct.trace, run: 1 }, right: { trace, run: races.at(-1).run } };
    expect(await job('compare', sides)).toMatchObject({ equal: true, launches: { paired: 10 } });
  },
);
