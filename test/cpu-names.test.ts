// A trace is data: no name or label in it becomes code.
import { expect, test } from 'vitest';
import { compileForCpu } from '../main/simulator/codegen/compile.ts';
import { compileKernel } from '../main/languages/wgsl/compile.ts';
import { lowerKernel } from '../main/ir/lowered/lower.ts';
import { json, program, record } from './support.ts';

const PLAIN = Array.from({ length: 10 }, (_, i) => `name${i}`);
/** WGSL forbids a name that starts with two underscores, so `__proto__` is among the labels. */
const HOSTILE = [
  'constructor toString valueOf hasOwnProperty prototype eval process globalThis arguments undefined',
  'i1 t pc f2 b3 at int0 lib0 saved thread',
  'views facts host Math environment library order next spent block0',
  'Δ 名前 é e\u0301 𝒳 ǅ ℘ x·y Infinity NaN',
].map((names) => names.split(' '));
const LABELS = [
  '__proto__',
  'constructor',
  '*/ process.exit(9) /*',
  '"\'`${process.exit(9)}\\',
  'a\nb\u2028c',
  '\u202e名',
];

function shader([out, Type, member, scale, table, common, own, helper, parameter, main], comment = '') {
  return `// ${JSON.stringify(comment).replace('\u2028', '')}
struct ${Type} { ${member}: vec2f, ${scale}: atomic<u32> }
@group(0) @binding(0) var<storage, read_write> ${out}: array<${Type}>;
override ${scale} = 1u;
const ${table} = array(1u, 2, 3, 4);
var<workgroup> ${common}: array<u32, 4>;
var<private> ${own}: vec4u;
fn ${helper}(${parameter}: u32) -> u32 { ${own}[${parameter}] = ${table}[${parameter}] * ${scale}; return ${own}[${parameter}]; }
@compute @workgroup_size(4) fn ${main}(@builtin(local_invocation_index) ${parameter}: u32) {
  ${common}[${parameter}] = ${helper}(${parameter});
  workgroupBarrier();
  for (var ${member} = 0; ${member} < 2; ${member}++) { atomicAdd(&${out}[${parameter}].${scale}, ${common}[3 - ${parameter}]); }
  ${out}[${parameter}].${member}.x = sqrt(${out}[${parameter}].${member}.y);
}`;
}

/** Each name takes each role in turn. */
const rotations = (names) => names.map((_, by) => names.map((_, i) => names[(i + by) % names.length]));

test.for([{}, { screens: true, observed: [0, 1], observesLoops: true, observesSteps: true, tagsNans: true }])(
  'the generated code is the same whatever the names, with %j',
  (flavour) => {
    const sourceFor = (names, comment) =>
      compileForCpu(lowerKernel(compileKernel(shader(names, comment), names[9], { [names[3]]: 10 })), flavour).source;
    const plain = sourceFor(PLAIN);
    expect(plain).not.toMatch(/name\d/);
    for (const [i, names] of HOSTILE.flatMap(rotations).entries())
      expect(sourceFor(names, LABELS[i % LABELS.length]), names.join(' ')).toBe(plain);
  },
);

test('an override keeps its default when every object has a property of its name', () => {
  const sourceFor = (names) => compileForCpu(lowerKernel(compileKernel(shader(names), names[9], {})), {}).source;
  for (const names of rotations(HOSTILE[0])) expect(sourceFor(names), names[3]).toBe(sourceFor(PLAIN));
});

test('hostile names and labels replay and check like any others', async () => {
  const lists = [...HOSTILE, rotations(HOSTILE[0])[7], rotations(HOSTILE[3])[1]];
  const launches = lists.map((names, i) => [LABELS[i], shader(names, LABELS[i]), { [names[3]]: 10 }]);
  const recording = await record(
    program(`
for (const [label, code, constants] of ${JSON.stringify(launches)}) {
  const out = buffer(label, 64);
  compute((pass) => kernel(label, code, constants)(pass, out).dispatchWorkgroups(1));
  await read(out, Uint32Array);
}`),
  );
  const { run, matchesRecording } = await json('replay', recording.trace, '--backend', 'cpu');
  expect(matchesRecording).toBe(true);
  for (const label of LABELS)
    expect((await recording.values(label, '--run', run, '--as', 'u32')).filter(Boolean)).toEqual([80, 60, 40, 20]);
  const { findings, unchecked } = await json('check', recording.trace);
  expect([...findings.filter(({ severity }) => severity !== 'note'), ...unchecked]).toEqual([]);
});
