// The changes to binary modules, as several compilers' settings lay them out.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { diffArrays } from 'diff';
import { describe, expect, test } from 'vitest';
import { proposeFix } from '../main/analysis/fixes/propose.ts';
import { languageOf } from '../main/languages/languages.ts';
import { findingsOf, folder, glsl, HAS_COMPILER, JOB, run, tool, traceOf, words } from './spirv-support.ts';

const HEAD = `layout(local_size_x = 16) in;
layout(binding = 0) buffer A { uint a[]; };
layout(binding = 1) buffer B { uint b[]; };
shared uint t[16];`;

const main = (body) => `void main() {\n  uint i = gl_LocalInvocationIndex;\n  ${body}\n}`;

/** Each has what it must leave in `b`, and the lines that its source must gain. */
const RACES = {
  'a reduction in a helper': [
    `uint total(uint value) {
  uint i = gl_LocalInvocationIndex;
  t[i] = value;
  for (uint s = 8; s > 0; s /= 2) {
    if (i < s) {
      t[i] += t[i + s];
    }
  }
  return t[0];
}
void main() {
  b[gl_LocalInvocationIndex] = total(a[gl_LocalInvocationIndex]);
}`,
    words(16, () => 120),
    ['barrier();', 'barrier();'],
  ],
  'a product in tiles': [
    `void main() {
  uint i = gl_LocalInvocationIndex;
  uint sum = 0;
  uint n = 0;
  while (n < a[3]) {
    t[i] = a[i] * n;
    sum += t[15 - i];
    n++;
  }
  b[i] = sum;
}`,
    words(16, (i) => 3 * (15 - i)),
    ['barrier();', 'barrier();'],
  ],
  'a histogram': [
    `void main() {
  uint i = gl_LocalInvocationIndex;
  b[a[i] % 2] += i;
}`,
    words(16, (i) => [56, 64][i] ?? 0),
    ['atomicAdd(b[a[i] % 2], i);'],
  ],
  'a scan in place': [
    main(`t[i] = a[i];
  for (uint s = 1; s < 16; s *= 2) {
    if (i >= s) {
      uint from = i - s;
      t[i] += t[from]; // t[from] is another's
    }
  }
  b[i] = t[i];`),
    words(16, (i) => (i * (i + 1)) / 2),
    [
      'uint t_before;',
      'barrier();',
      'if (i >= s) { uint from = i - s; t_before = t[from]; }',
      'barrier();',
      "t[i] += t_before; // t[from] is another's",
    ],
  ],
  'a stencil in place': [
    main(`t[i] = a[i];
  barrier();
  t[i] = t[(i + 1) % 16] + 100 * t[(i + 15) % 16];
  b[i] = t[i];`),
    words(16, (i) => ((i + 1) % 16) + 100 * ((i + 15) % 16)),
    [
      'uint t_before = t[(i + 15) % 16];',
      'uint t_before_2 = t[(i + 1) % 16];',
      'barrier();',
      't[i] = t_before_2 + 100 * t_before;',
    ],
  ],
  'a reduction without braces': [
    main(`t[i] = a[i];
  for (uint s = 8; s > 0; s /= 2)
    if (i < s)
      t[i] += t[i + s];
  if (i == 0) b[0] = t[0];`),
    words(16, (i) => (i === 0 ? 120 : 0)),
    ['for (uint s = 8; s > 0; s /= 2) {', 'barrier();', '}'],
  ],
  'statements of several lines': [
    main(`t[i] = a[i];
  uint v =
    t[15 - i];
  t[i] = v * t[(i + 1) % 16]
    + t[(i + 15) % 16];
  b[i] = t[i];`),
    words(16, (i) => (15 - i) * ((i + 1) % 16) + ((i + 15) % 16)),
    [
      'barrier();',
      'uint t_before = t[(i + 15) % 16];',
      'uint t_before_2 = t[(i + 1) % 16];',
      'barrier();',
      't[i] = v * t_before_2',
      '+ t_before;',
    ],
  ],
  'a read that a condition chooses': [
    main(`t[i] = a[i];
  barrier();
  t[i] += i == 0 ? 0 : t[i - 1];
  b[i] = t[i];`),
    words(16, (i) => Math.max(0, 2 * i - 1)),
    ['uint t_before;', 'if (!(i == 0)) { t_before = t[i - 1]; }', 'barrier();', 't[i] += i == 0 ? 0 : t_before;'],
  ],
  'updates as people write them': [
    main(`b[0] = b[0] + a[i];
  b[1] = max(a[i], b[1]);
  if (i < 4) b[2]++; else ++b[3];
  b[4] = (1u << i) | b[4];
  b[5] -= i -
    20;
  b[6] = max(b[6], i + 1);`),
    words(16, (i) => [120, 15, 4, 12, 65535, 200, 16][i] ?? 0),
    [
      'atomicAdd(b[0], a[i]);',
      'atomicMax(b[1], a[i]);',
      'if (i < 4) atomicAdd(b[2], 1); else atomicAdd(b[3], 1);',
      'atomicOr(b[4], (1u << i));',
      'atomicAdd(b[5], -(i -',
      '20));',
      'atomicMax(b[6], i + 1);',
    ],
  ],
  'a sum in workgroup memory, which is then read': [
    main(`if (i == 0) t[0] = 0;
  barrier();
  t[0] += a[i];
  if (i == 0) b[0] = t[0];`),
    words(16, (i) => (i === 0 ? 120 : 0)),
    ['atomicAdd(t[0], a[i]);', 'barrier();'],
  ],
  'an append': [
    main('if (i < 5) { uint slot = b[0]++; b[1 + slot] = 7; }'),
    words(16, (i) => (i === 0 ? 5 : i < 6 ? 7 : 0)),
    ['if (i < 5) { uint slot = atomicAdd(b[0], 1); b[1 + slot] = 7; }'],
  ],
  'an append within the index, in a named block': [
    `layout(binding = 1) buffer List { uint count; uint ids[]; } list;\n${main('if (i < 5) list.ids[list.count++] = 7;')}`,
    words(16, (i) => (i === 0 ? 5 : i < 6 ? 7 : 0)),
    ['if (i < 5) list.ids[atomicAdd(list.count, 1)] = 7;'],
  ],
  'a shift on the other side of a branch': [
    main(`t[i] = a[i];
  barrier();
  if (i == 15) a[i] = 7;
  else t[i] = t[i + 1];
  b[i] = t[i];`),
    words(16, (i) => Math.min(15, i + 1)),
    ['uint t_before;', 'if (!(i == 15)) { t_before = t[i + 1]; }', 'barrier();', 'else t[i] = t_before;'],
  ],
};

/** For buffers of 12 elements. */
const TAILS = {
  'a map': [main('b[i] = 2 * a[i];'), words(12, (i) => 2 * i), ['if (i >= b.length()) return;']],
  'a sum through workgroup memory': [
    main(`t[i] = a[i];
  barrier();
  if (i > 0) b[int(i)] += t[15 - i] + 1;`),
    words(12, (i) => (i === 0 ? 0 : i < 4 ? 1 : 16 - i)),
    [
      't[i] = (i < a.length() ? a[i] : uint(0));',
      'if (i > 0) { if (uint(int(i)) < b.length()) { b[int(i)] += t[15 - i] + 1; } }',
    ],
  ],
  'a minimum through workgroup memory': [
    main(`t[i] = a[i];
  barrier();
  if (i == 0) b[0] = min(t[11], t[15]);`),
    words(12, (i) => (i === 0 ? 11 : 0)),
    ['t[i] = a[min(i, a.length() - 1)];'],
  ],
  'bins before a barrier': [
    main(`atomicAdd(b[a[i] % 2], 1);
  barrier();`),
    words(12, (i) => (i < 2 ? 6 : 0)),
    ['if (i < a.length()) { atomicAdd(b[a[i] % 2], 1); }'],
  ],
  'atomics in a loop': [
    main(`for (uint k = 0; k < a[3]; k++) {
    atomicAdd(b[i], k + 1);
  }`),
    words(12, () => 6),
    ['if (i < b.length()) { atomicAdd(b[i], k + 1); }'],
  ],
};

const LOOPS = {
  'a sum in the output': [
    main(`for (uint k = 0; k < a[15]; k++) {
    if (k != i) b[i] += a[i] * a[k];
  }`),
    words(16, (i) => i * (105 - (i < 15 ? i : 0))),
    [
      'uint a_local = a[15];',
      'uint b_local = b[i];',
      'uint a_local_2 = a[i];',
      'for (uint k = 0; k < a_local; k++) {',
      'if (k != i) b_local += a_local_2 * a[k];',
      'b[i] = b_local;',
    ],
  ],
  'a loop under a branch without braces': [
    main(`if (i > 0)
    for (uint k = 0; k < 1000; k++)
      b[i] += k % i;`),
    words(16, (i) => (i === 0 ? 0 : Array.from({ length: 1000 }, (_, k) => k % i).reduce((x, y) => x + y))),
    ['if (i > 0) {', 'uint b_local = b[i];', 'b_local += k % i;', 'b[i] = b_local;', '}'],
  ],
  'a place that moves with the outer loop, which is left early': [
    main(`for (uint n = 0; n < 2; n++) {
    if (i >= 8) return;
    uint k = 0;
    while (true) {
      b[2 * i + n] += a[k];
      if (++k == 10 + n) break;
    }
  }`),
    words(16, (i) => 45 + 10 * (i % 2)),
    ['uint b_local = b[2 * i + n];', 'b_local += a[k];', 'b[2 * i + n] = b_local;'],
  ],
};

const FAMILIES = { race: /race$/, bounds: /^out-of-bounds$/, speed: /^redundant-access$/ };
const buffersOf = (count) => ({ a: words(count, (i) => i), b: words(count) });
const linesOf = (code) => languageOf(code).sourceOf(code).code.split('\n');

async function proposalFor(code, family, count, recompile?) {
  const findings = (await findingsOf(code, buffersOf(count))).filter(({ kind }) => FAMILIES[family].test(kind));
  expect(findings).not.toEqual([]);
  return proposeFix(traceOf(code, buffersOf(count)), { run: 1, family, findings }, JOB, recompile);
}

async function expectMended(code, family, expected) {
  tool('spirv-val', ['--target-env', 'vulkan1.3', '-'], code);
  const findings = await findingsOf(code, buffersOf(expected.length));
  expect(findings.filter(({ severity, kind }) => severity !== 'note' || FAMILIES[family].test(kind))).toEqual([]);
  expect(run(code, buffersOf(expected.length)).b).toEqual([...expected]);
}

const CASES = Object.entries({ race: RACES, bounds: TAILS, speed: LOOPS }).flatMap(([family, kernels]) =>
  Object.entries(kernels).map(([name, kernel]) => [name, family, ...kernel]),
);
const COMPILERS = {
  ...Object.fromEntries(
    ['-g', '-O0', '-O', '-O -g', '-g --target-env=vulkan1.0'].map((flags) => [
      flags,
      (text) => glsl(text, ...flags.split(' ')),
    ]),
  ),
  '-gVS': (text) => {
    const [source, binary] = ['k.comp', 'k.spv'].map((name) => join(folder, name));
    writeFileSync(source, `#version 450\n${text}`);
    tool('glslang', ['-V', '-gVS', source, '-o', binary]);
    return new Uint8Array(readFileSync(binary));
  },
};

describe.runIf(HAS_COMPILER).each(Object.entries(COMPILERS))('%s', (flags, compile) => {
  const isUsual = ['-g', '-O'].includes(flags);
  test.each(CASES.filter(([name]) => isUsual || /scan|through|sum in the/.test(name)))(
    '%s',
    async (_, family, body, expected, gained) => {
      const code = compile(`${HEAD}\n${body}`);
      const proposal = await proposalFor(code, family, expected.length);
      expect(proposal).not.toHaveProperty('obstacle');
      await expectMended(proposal.shader, family, expected);
      if (!flags.includes('-g')) return;
      const lines = linesOf(proposal.shader);
      const added = diffArrays(linesOf(code), lines).flatMap((part) => (part.added ? part.value : []));
      if (flags !== '-O -g') expect(added.map((line) => line.trim())).toEqual(gained);
      // What is shown is as right as what was changed.
      if (flags.endsWith('-g')) await expectMended(glsl(lines.slice(1).join('\n')), family, expected);
    },
  );
});

describe.runIf(HAS_COMPILER).each(['-g', '-O -g'])('with %s, it leaves', (flags) => {
  test.each([
    ['a sum that another index may reach', 'speed', 'for (uint k = 0; k < 16; k++) {\n b[0] += b[k % (i + 1)];\n}'],
    [
      'a sum whose loop may return',
      'speed',
      'for (uint k = 0; k < 16; k++) {\n b[i] += k;\n if (a[k] > 99) return;\n}',
    ],
    [
      'a load that follows a store in its branch',
      'race',
      'if (i < 8) {\n t[i] = i;\n b[i] = t[7 - i];\n}',
      /cannot be parted/,
    ],
    [
      'an access that a macro hides',
      'speed',
      '\n#define AT b[i]\n#define OUT AT\nfor (uint k = 0; k < 999; k++) {\n b[i] += k; if (OUT > 99) OUT = 0;\n}',
      /the macro OUT/,
    ],
    ['an update of two operations', 'race', 'b[0] = b[0] + a[i] + 1;', /just one operation/],
    [
      'a condition that an #if chooses',
      'race',
      't[i] = i;\nbarrier();\n#if 1\nif (i >= 1)\n#else\nif (i > 1)\n#endif\nt[i] += t[i - 1];\nb[i] = t[i];',
      /cannot be|no place|#if/,
    ],
    [
      'a loop on one line',
      'race',
      't[i] = i; barrier();\nfor (uint s = a[8]; s > 0; s /= 2) { if (i < s) t[i] += t[i + s]; }\nif (i == 0) b[0] = t[0];',
      /give each its own/,
    ],
  ])('%s', async (_, family, body, why = /be reached there in another way/) => {
    const proposal = await proposalFor(glsl(`${HEAD}\n${main(body)}`, ...flags.split(' ')), family, 16);
    expect(proposal.obstacle).toMatch(why);
  });
});

describe.runIf(HAS_COMPILER).each(Object.entries(COMPILERS))('with %s, a row gets its guard', (flags, compile) => {
  const head = `layout(local_size_x = 4, local_size_y = 4, local_size_z = 2) in;
layout(binding = 0) buffer B { uint b[]; };
layout(binding = 1) buffer P { uint w; int h; } p;
layout(constant_id = 0) const uint W = 3;`;
  const isAny = 'if (gl_GlobalInvocationID.z > 0) return;';
  test.each([
    [`${isAny}\nuvec2 at = gl_GlobalInvocationID.xy;\nuint i = at.y * p.w + at.x;\nb[i] += 1;`, 12, ['x >= p.w']],
    [
      `${isAny}\nivec2 at = ivec2(gl_GlobalInvocationID.xy), size = ivec2(p.w, p.h + 1);\nif (at.y < size.y) {\nb[at.x + size.x * at.y] += 1;\n}`,
      12,
      ['x >= size.x'],
    ],
    [
      `${isAny}\nuint x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y;\nfor (uint c = 0; c < 2; c++) {\nb[(y * W + x) * 2 + c] += 1;\n}`,
      24,
      ['x >= W'],
    ],
    ['uvec3 at = gl_GlobalInvocationID;\nb[(at.z * p.h + at.y) * 3 + at.x] += 1;', 18, ['x >= 3', 'y >= p.h']],
  ])('%j', async (body, count, tests) => {
    const buffers = () => ({ b: words(count), p: words(2, () => 3) });
    const races = async (code) => (await findingsOf(code, buffers())).filter(({ kind }) => kind === 'storage-race');
    const code = compile(`${head}\nvoid main() {\n${body}\n}`);
    const findings = await races(code);
    expect(findings[0].message).toMatch(/threads whose global x is 3 or more run into the next row/);
    const proposal = await proposeFix(traceOf(code, buffers()), { run: 1, family: 'race', findings }, JOB);
    expect(proposal).not.toHaveProperty('obstacle');
    tool('spirv-val', ['--target-env', 'vulkan1.3', '-'], proposal.shader);
    const lines = linesOf(proposal.shader);
    const shown = flags.endsWith('-g') ? [glsl(lines.slice(1).join('\n'))] : [];
    for (const each of [proposal.shader, ...shown]) expect(run(each, buffers()).b).toEqual(Array(count).fill(1));
    if (flags === '-g') expect(lines.flatMap((line) => /ID\.(. >= .*)\) return/.exec(line)?.[1] ?? [])).toEqual(tests);
  });
});

test.runIf(HAS_COMPILER).each([
  ['least', undefined],
  ['min', expect.stringContaining('it would not compile to the same')],
])('with a local called %s, the changed source is held to the binary', async (name, obstacle) => {
  const body = `uint ${name} = 3;\nt[i] = a[i];\nbarrier();\nif (i == 0) b[0] = ${name} + (t[11] < t[15] ? t[11] : t[15]);`;
  const recompile = (text) => {
    try {
      return glsl(text.replace(/.*\n/, ''));
    } catch {
      return null;
    }
  };
  const code = glsl(`${HEAD}\n${main(body)}`, '-g');
  expect((await proposalFor(code, 'bounds', 12, recompile)).obstacle).toEqual(obstacle);
});

test.runIf(HAS_COMPILER)('a type that is only for storage gets no local, which the device might not have', async () => {
  const head = `#extension GL_EXT_shader_16bit_storage : require\n${HEAD.replace('uint a[]', 'float16_t a[]')}`;
  expect(
    (await proposalFor(glsl(`${head}\n${main('t[i] = uint(float(a[2 * i])); barrier();')}`), 'bounds', 12)).obstacle,
  ).toMatch(/a short type/);
});
