import { describe, expect, test } from 'vitest';
import { judgeBarriers } from '../main/analysis/barriers/barriers.ts';
import { debugThread } from '../main/analysis/debugger/debugger.ts';
import { findAccesses } from '../main/ir/static/accesses.ts';
import { highestValue } from '../main/ir/static/quantities.ts';
import { spirv } from '../main/languages/spirv/language.ts';
import { RECORDING } from '../main/trace/runs.ts';
import { GLSL_KERNELS } from './spirv-kernels.ts';
import {
  addressOf,
  extensions,
  findingsOf,
  glsl,
  HAS_COMPILER,
  JOB,
  ONLY_ENTRY,
  run,
  traceOf,
  words,
} from './spirv-support.ts';

const OUT = 'layout(binding = 0) buffer Out { uint o[]; };';
const faults = (findings) => findings.filter(({ severity }) => severity !== 'note');
const barriersOf = async (...launch) =>
  (await judgeBarriers(traceOf(...launch), { run: RECORDING, full: true, subgroupSize: 4 }, JOB)).barriers;

describe.runIf(HAS_COMPILER)('findings in SPIR-V', () => {
  test.for(Object.keys(GLSL_KERNELS))('there are none in %s but those that it is about', async (name) => {
    const kernel = GLSL_KERNELS[name];
    const kinds = faults(await findingsOf(glsl(kernel.glsl, '-O'), kernel.buffers(), kernel)).map(({ kind }) => kind);
    const meant = name === '8, 16 and 64 bits' ? ['integer-overflow', 'precision-loss'] : [];
    expect(kinds).toEqual(kernel.glsl.includes('subgroup') ? ['subgroup-size-dependence'] : meant);
  });

  test.for([
    ['atomicAdd(s, t); if (t == 0) o[gl_WorkGroupID.x] = s;', 'workgroup-race'],
    ['o[g] = s; atomicAdd(s, 1);', 'workgroup-race'],
    ['uint slot = o[0]; atomicAdd(o[0], 1); o[1 + g] = slot;', 'storage-race'],
    ['if (g == 0) { atomicAdd(o[0], 1); o[1] = o[0]; } else if (g == 31) o[2] = o[0];', 'storage-race'],
    [
      'if (g == 0) o[1] = o[0]; memoryBarrierBuffer(); barrier(); if (g == 1 || g == 31) atomicAdd(o[0], 1);',
      'storage-race',
    ],
    ['atomicAdd(s, t); barrier(); o[g] = s;', null],
    ['if (t == 0) { atomicAdd(s, 1); o[g] = s; }', null],
    ['if (g > o[0]) atomicMax(o[0], g);', null],
    [
      'uint old = o[0], guess; do { guess = old; old = atomicCompSwap(o[0], guess, guess + g); } while (old != guess);',
      null,
    ],
  ])('with plain loads beside atomics, `%s` has %s', async ([body, kind]) => {
    const start = 'uint t = gl_LocalInvocationID.x, g = gl_GlobalInvocationID.x; if (t == 0) s = 0; barrier();';
    const code = glsl(`layout(local_size_x = 16) in; ${OUT} shared uint s;\nvoid main() { ${start} ${body} }`, '-g');
    const found = faults(await findingsOf(code, { o: words(33) }, { grid: [2, 1, 1] }));
    expect(found.map((finding) => finding.kind)).toEqual(kind ? [kind] : []);
  });

  test.for([
    ['o[t] = floatBitsToUint(1.0 / float(t));', 'infinity-origin'],
    ['o[t] = uint(float(t + 100000001u));', 'precision-loss'],
    ['o[t] = (t - 1u) % 13u;', 'integer-overflow'],
    ['o[t] = t;', 'unused-grid-axis', [1, 2, 1]],
  ])('`%s` has %s', async ([body, kind, grid]) => {
    const code = glsl(
      `layout(local_size_x = 16) in; ${OUT}\nvoid main() { uint t = gl_GlobalInvocationID.x; ${body} }`,
      '-g',
    );
    expect(await findingsOf(code, { o: words(16) }, { grid })).toMatchObject([{ kind, severity: 'warning' }]);
  });

  const FLIP = (between) => `layout(local_size_x = 16) in; ${OUT}
shared uint slots[16];
void main() {
  uint t = gl_LocalInvocationIndex;
  slots[t] = t;
  ${between}
  o[t] = slots[15 - t];
}`;

  test("a race names the user's variable, element and lines", async () => {
    const [race, ...others] = await findingsOf(glsl(FLIP(''), '-g'), { o: words(16) });
    expect(others).toEqual([]);
    expect(race).toMatchObject({ kind: 'workgroup-race', variable: 'slots' });
    expect(race.message).toMatch(
      /writes slots\[\d+\] at line 6, and thread \d+ reads it at line 8.* Add barrier\(\) before line 8/,
    );
    expect(race.locations).toMatchObject([
      { line: 6, column: 3 },
      { line: 8, column: 10, text: '  o[t] = slots[15 - t];' },
    ]);
  });

  test('without a source, it points into the listing', async () => {
    const [{ locations, variable }] = await findingsOf(glsl(FLIP(''), '-O'), { o: words(16) });
    expect(locations.map(({ text }) => text.replace(/\d+/g, 'N'))).toEqual([
      '  sharedN[vN] = vN;',
      '  bindingN[vN] = sharedN[N - vN];',
    ]);
    expect(locations[0].text).toContain(variable);
  });

  test.for([
    ['barrier();', 'slots', []],
    ['memoryBarrierShared();', 'slots', ['workgroup-race']],
    ['barrier();', 'other', ['storage-race']],
    ['memoryBarrierBuffer(); barrier();', 'other', []],
    ['if (t < 16) memoryBarrierBuffer(); barrier();', 'other', []],
    ['if (t < 8) memoryBarrierBuffer(); barrier();', 'other', ['storage-race']],
    ['barrier(); memoryBarrierBuffer();', 'other', ['storage-race']],
  ])('%s between accesses to %s gives %j', async ([between, variable, kinds]) => {
    const source = `layout(binding = 1) buffer Other { uint other[]; };\n${FLIP(between).replaceAll(/slots\[(?!16)/g, `${variable}[`)}`;
    const findings = await findingsOf(glsl(source, '-g'), { o: words(16), other: words(16) });
    expect(findings.map(({ kind }) => kind)).toEqual(kinds);
  });

  test('two barriers on one line stay apart, even behind a macro', async () => {
    const judged = async (source) =>
      (await barriersOf(glsl(source, '-g'), { o: words(16) })).map(({ line, name, removable }) => [
        line,
        name,
        removable,
      ]);
    expect(await judged(FLIP('barrier(); barrier();'))).toEqual([
      [7, 'barrier', true],
      [7, 'barrier', false],
    ]);
    expect(await judged(`#define WAIT barrier(); barrier();\n${FLIP('WAIT')}`)).toHaveLength(2);
  });

  test('variables of two types on one buffer race, and components of one vector do not', async () => {
    const findingsWith = (body) =>
      findingsOf(
        glsl(
          `layout(local_size_x = 4) in; layout(binding = 0) buffer V { vec4 wide[]; }; ${OUT}
void main() { uint t = gl_LocalInvocationIndex; wide[0][t] = 1; ${body} }`,
          '-g',
        ),
        { root: words(8) },
      );
    expect(await findingsWith('o[4 + t] = o[t];')).toEqual([]);
    expect((await findingsWith('o[4 + t] = o[3 - t];'))[0].message).toMatch(
      /writes wide\[0\] at line 3, and thread \d reads it as o\[\d\]/,
    );
  });

  test.for([
    ['o[t] = o[t + 4] + o[t];', 'reads `o[t + 4]` at index 6, where there are 6 elements'],
    ['o[t] = far;', 'reads `far` at byte 8 of a binding of 8 bytes'],
    ['o[t] = each[t].x;', 'reads `each[t].x` at index 2, where there are 2 elements'],
  ])('%s is out of bounds', async ([statement, message]) => {
    const code = glsl(
      `layout(local_size_x = 3) in; ${OUT} layout(binding = 1) uniform U { uvec2 near; uint far; };
layout(binding = 2) buffer E { uint x; } each[2];
void main() {
  uint t = gl_LocalInvocationIndex;
  ${statement}
}`,
      '-g',
    );
    const findings = await findingsOf(code, { o: words(6), u: words(2) }, { slots: ['o', 'u', ['u', 'u']] });
    expect(findings).toMatchObject([
      { kind: 'out-of-bounds', severity: 'error', message: expect.stringContaining(message) },
    ]);
  });

  test('nothing is zeroed', async () => {
    const findings = await findingsOf(
      glsl(FLIP('barrier();').replace('slots[t] = t', 'if (t < 9) slots[t] = t'), '-g'),
      { o: words(16) },
    );
    expect(findings).toMatchObject([{ kind: 'uninitialized-read', variable: 'slots' }]);
  });

  describe('through a device address', () => {
    const findingsWith = (body, start = addressOf(1)) =>
      findingsOf(
        glsl(
          `${extensions('EXT_buffer_reference')}
layout(local_size_x = 4) in; ${OUT} layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(push_constant) uniform P { Words given; };
void main() {
  uint t = gl_LocalInvocationIndex;
  ${body}
}`,
          '-g',
        ),
        { other: words(8), values: words(8) },
        { slots: ['values'], push: BigUint64Array.of(start) },
      );

    test('a race has the real buffer and bytes, also against a binding', async () => {
      const [race] = await findingsWith('given.at[t] = t; if (t == 0) o[0] = o[6];', addressOf(1) + 16n);
      expect(race).toMatchObject({ kind: 'storage-race', buffer: 'values', element: { offset: 24, size: 4 } });
      expect(race.message).toContain('2 writes values[6] at line 7, and thread 0 reads it as o[6]');
      expect(await findingsWith('given.at[t] = o[t];', addressOf(1) + 16n)).toEqual([]);
      expect(await findingsWith('given.at[t] = o[3 - t];', addressOf(0))).toEqual([]);
    });

    test.for([
      [addressOf(1) + 20n, 'writes `given.at[t]` at byte 32 of values, which has 32 bytes'],
      [addressOf(1) + 2n, 'at byte 2 of values, which is not aligned to 4'],
      [0n, 'at address 0x0, which is in no buffer'],
    ])('%s is out of bounds', async ([start, message]) => {
      expect(await findingsWith('given.at[t] = t;', start)).toMatchObject([
        { kind: 'out-of-bounds', message: expect.stringContaining(message) },
      ]);
    });
  });

  test.for(['-g', '-O'])('the static pass follows indices and conditions (%s)', (flag) => {
    const code = glsl(
      `layout(local_size_x = 64) in; struct Cell { float heat; uint age; }; layout(binding = 0) buffer B { Cell cells[]; };
void main() { uint i = gl_GlobalInvocationID.x; if (i >= 100) return; cells[2 * i].age = 1; }`,
      flag,
    );
    const [store, ...others] = findAccesses(spirv.compile(code, ONLY_ENTRY)).accesses;
    expect(others).toEqual([]);
    expect(store).toMatchObject({ kind: 'store', offset: 4, path: flag === '-g' ? 'cells[].age' : 'binding0[].m1' });
    expect(highestValue(store.element, store.conditions, () => [0, 127])).toBe(198);
  });

  test("the debugger steps by the source's lines, and shows its names", async () => {
    const code = glsl(
      `${OUT}
uint twice(uint x) {
  return 2 * x;
}
void main() {
  uint total = o[0];
  for (int i = 0; i < 2; i++) total += twice(total);
  o[0] = total;
}`,
      '-g',
    );
    const request = {
      run: RECORDING,
      launch: 0,
      thread: { workgroup: [0, 0, 0], local: [0, 0, 0] },
      at: 0,
      withPath: true,
    };
    const { path, window } = await debugThread(traceOf(code, { o: Uint32Array.of(1) }), request, JOB);
    const shown = path.steps.map((index, step) => {
      const { line, function: name } = path.statements[index];
      const locals = window.steps[step].locals.map((at) => `${window.locals[at].name}=${window.locals[at].value}`);
      return [name, line, ...locals].join(' ');
    });
    expect(shown).toEqual([
      ...['main 7', 'main 8 total=1', 'main 8 total=1 i=0', 'twice 4 x=1', 'main 8 total=3 i=1', 'twice 4 x=3'],
      ...['main 8 total=9 i=2', 'main 9 total=9 i=2', 'main 10 total=9 i=2'],
    ]);
  });
});

describe.runIf(HAS_COMPILER)('releases and acquires', () => {
  const order = (semantics, scope = 'Device') =>
    `gl_Scope${scope}, gl_StorageSemanticsBuffer | gl_StorageSemanticsShared, gl_Semantics${semantics}`;
  const kernel = (body, { qualifier = 'coherent', header = '' } = {}) =>
    glsl(
      `${header}\n${extensions('KHR_memory_scope_semantics')}
layout(local_size_x = 4) in;
layout(binding = 0) ${qualifier} buffer Data { uint data[]; };
layout(binding = 1) buffer Flags { uint flag; uint result; };
shared uint own; shared bool isLast;
void main() {
  uint t = gl_LocalInvocationIndex, group = gl_WorkGroupID.x;
  ${body}
}`,
      '-g',
    );
  const launch = () => [{ data: words(16), flags: words(2) }, { grid: [3, 1, 1] }];
  const racesOf = async (...given) => faults(await findingsOf(kernel(...given), ...launch()));

  const locked = (take, give, after = '') =>
    `for (bool done = false; !done;) if (${take}) { data[0] += 1; ${give}; done = true; } ${after}`;
  const take = (scope?, semantics = 'Acquire') =>
    `atomicCompSwap(flag, 0u, 1u, ${order(semantics, scope)}, 0, gl_SemanticsRelaxed) == 0`;
  const give = (scope?) => `atomicStore(flag, 0u, ${order('Release', scope)})`;
  const [TAKE, GIVE, FENCE] = ['atomicCompSwap(flag, 0, 1) == 0', 'atomicExchange(flag, 0)', 'memoryBarrierBuffer();'];
  const fenced = (after, before) => locked(TAKE, `${before} ${GIVE}`).replace('{ data', `{ ${after} data`);
  const passed = (
    before,
    after,
    write = 'data[0] = 7;',
    late = '',
  ) => `if (group == 2 && t == 0) { ${write} ${before} atomicExchange(flag, 1); ${late} }
  if (group == 0 && t == 1) { while (atomicAdd(flag, 0) == 0) {} ${after} result = data[0]; }`;
  const lastGroup = (before, after) => `data[4 * group + t] = t + 1; ${before}
  if (t == 0) isLast = atomicAdd(flag, 1) == 2;
  barrier();
  if (isLast && t == 1) { ${after} for (int i = 0; i < 12; i++) result += data[i]; }`;
  const VULKAN_MODEL = { header: '#pragma use_vulkan_memory_model' };
  const available = (body) =>
    body
      .replace('SemanticsRelease', '$& | gl_SemanticsMakeAvailable')
      .replace('SemanticsAcquire', '$& | gl_SemanticsMakeVisible');

  test.for([
    ['a lock', locked(take(), give())],
    ['a lock of relaxed atomics and fences', fenced(FENCE, FENCE)],
    ['a flag between fences', passed(FENCE, FENCE)],
    ['the last workgroup, which sums up', lastGroup(`${FENCE} barrier();`, FENCE)],
    [
      'a lock in one workgroup, on memory that is not coherent',
      `if (group == 0) ${locked(take('Workgroup'), give('Workgroup'))}`,
      { qualifier: '' },
    ],
    ['a lock on shared memory', `if (t == 0) own = 0; barrier(); ${locked(take(), give()).replace('data[0]', 'own')}`],
    ["a lock under Vulkan's memory model", locked(take(), give()), VULKAN_MODEL],
    [
      'one that makes memory available',
      available(locked(take(), give())),
      { ...VULKAN_MODEL, qualifier: 'nonprivate' },
    ],
  ])('%s is no race', async ([, body, options]) => {
    expect(await racesOf(body, options)).toEqual([]);
  });

  test.for([
    ['a relaxed lock', locked(TAKE, GIVE), /only if it is set with a release and read with an acquire/],
    ['a lock without its acquire', locked(TAKE, give())],
    ['a lock without its release', locked(take(), GIVE)],
    ['a lock for a workgroup that several take', locked(take('Workgroup'), give('Workgroup'))],
    ['a fence for shared memory', fenced('memoryBarrierShared();', 'memoryBarrierShared();')],
    ['a read after the lock is given back', locked(take(), give(), 'data[4 + 4 * group + t] = data[0];')],
    ['a flag without the first fence', passed('', FENCE)],
    ['a flag without the second', passed(FENCE, '')],
    ['a write after the flag', passed(FENCE, FENCE, '', 'data[0] = 7;')],
    ['a count before the workgroup has met', lastGroup(FENCE, FENCE)],
    [
      'memory that is not coherent',
      locked(take(), give()),
      /see only memory that is coherent: declare it so/,
      { qualifier: '' },
    ],
    [
      'memory that is not made available',
      locked(take(), give()),
      /coherent/,
      { ...VULKAN_MODEL, qualifier: 'nonprivate' },
    ],
  ])('%s is one', async ([, body, message = /data\[\d+\]/, options]) => {
    expect(await racesOf(body, options)).toMatchObject([
      { kind: 'storage-race', variable: 'data', message: expect.stringMatching(message) },
    ]);
  });

  test('the lock counts every thread', () => {
    expect(run(kernel(locked(take(), give())), ...launch()).data[0]).toBe(12);
  });

  test('a barrier that gathers writes for a release is needed', async () => {
    const judged = await barriersOf(kernel(lastGroup(`${FENCE} barrier();`, FENCE)), ...launch());
    expect(judged.map(({ needed }) => needed)).toEqual([true, true]);
  });
});
