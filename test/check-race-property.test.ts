// The screen and the detector against a comparison of every access with every other, on seeded random kernels.
import { expect, test } from 'vitest';
import { racesIn } from '../main/analysis/execution/race-detector.ts';
import { Trial } from '../main/analysis/execution/trial.ts';
import { compileKernel } from '../main/languages/wgsl/compile.ts';
import { lowerKernel } from '../main/ir/lowered/lower.ts';

const KERNELS = 400;

function randomKernel(seed) {
  let state = seed * 7919;
  const below = (n) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * n);
  const pick = (...choices) => choices[below(choices.length)];
  const index = (own) =>
    `(${pick(own, own, own, own, `${own} ^ 1u`, `${own} + k`, `${own} / 2u`, `${own} + 8u`, '3u')}) % 24u`;
  const value = () => pick('1u', '1u', 'g', 'k', 'w');
  const access = () => {
    const [plain, vector, atomic, own] = pick(['s', 'sv', 'sa', 'g'], ['t', 'tv', 'ta', 'i']);
    const at = `[${index(own)}]`;
    return pick(
      `${plain}${at} = ${value()};`,
      `${plain}${at} = ${value()};`,
      `x += ${plain}${at};`,
      `x += ${plain}${at};`,
      `${vector}${at}[${pick('0', 'i % 2u')}] = ${value()};`,
      `x += ${vector}${at}.y;`,
      `atomicAdd(&${atomic}${at}, 1u);`,
      `atomicStore(&${atomic}${at}, ${value()});`,
      `x += atomicLoad(&${atomic}${at});`,
    );
  };
  const guarded = () =>
    `if (${pick('true', 'true', 'i == 0u', 'i < 4u', 'g == 9u', 'w == 1u', 'k == 1u')}) { ${access()} }`;
  const statements = () =>
    Array.from({ length: 1 + below(5) }, () =>
      below(4) ? guarded() : pick('workgroupBarrier();', 'storageBarrier();'),
    ).join('\n');
  return `@group(0) @binding(0) var<storage, read_write> s: array<u32, 24>; var<workgroup> t: array<u32, 24>;
@group(0) @binding(1) var<storage, read_write> sv: array<vec2u, 24>; var<workgroup> tv: array<vec2u, 24>;
@group(0) @binding(2) var<storage, read_write> sa: array<atomic<u32>, 24>; var<workgroup> ta: array<atomic<u32>, 24>;
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) id: vec3u) {
let w = id.x; let g = 8u * w + i; var x = 0u; var k = 0u;
${statements()}
for (; k < 2u; k++) { ${statements()} }
}`;
}

function allPairs(trial) {
  const { sites, memories } = trial.program;
  const accesses = [];
  let [group, phases] = [null, null];
  const observer = {
    enter: (entered) => ([group, phases] = [entered, { storage: 0, workgroup: 0 }]),
    barrier: ({ orders }) => orders.forEach((space) => phases[space]++),
    access(id, thread, cell, offset) {
      const { memory, kind } = sites[id];
      const stored = `${offset} ${group.views[memory.id].int[offset / 4]}`;
      accesses.push({ id, memory, kind, thread, cell, stored, group: group.index, phase: phases[memory.space] });
    },
  };
  trial.run({ observer, flavour: { observed: memories.map(({ id }) => id) } });
  return accesses.flatMap((a, i) =>
    accesses.slice(0, i).flatMap((b) => {
      if (a.memory !== b.memory || a.cell !== b.cell || (a.kind === b.kind && a.kind !== 'store')) return [];
      const crossesWorkgroups = a.group !== b.group;
      const isUnordered = crossesWorkgroups
        ? a.memory.space === 'storage'
        : a.phase === b.phase && a.thread !== b.thread;
      const isSameValue = a.kind === 'store' && b.kind === 'store' && a.stored === b.stored;
      const spread = a.thread ^ b.thread;
      return isUnordered
        ? [{ memory: a.memory, ids: [a.id, b.id].sort((x, y) => x - y), crossesWorkgroups, isSameValue, spread }]
        : [];
    }),
  );
}

function summary(races) {
  const distinct = (items) => [...new Set(items)].sort();
  const local = races.filter(({ crossesWorkgroups }) => !crossesWorkgroups);
  return {
    pairs: distinct(races.map(({ ids, crossesWorkgroups }) => `${ids} ${crossesWorkgroups}`)),
    harmed: distinct(races.filter(({ isSameValue }) => !isSameValue).map(({ memory }) => memory.variable.name)),
    spreadBits: 32 - Math.clz32(Math.max(0, ...local.map(({ spread }) => spread))),
  };
}

test('the same pairs of lines race as by brute force, in any order of threads', () => {
  const tally = { clean: 0, sameValue: 0, harmed: 0 };
  for (let kernel = 1; kernel <= KERNELS; kernel++) {
    const code = randomKernel(kernel);
    const program = lowerKernel(compileKernel(code));
    const storage = program.memories.filter(({ space }) => space === 'storage');
    const bound = new Map(storage.map(({ id, type }) => [id, new Uint8Array(type.size)]));
    const limits = { subgroupSize: 4, workLimit: 1e6, budget: Infinity, tick() {} };
    const trial = new Trial({ program, grid: [3, 1, 1], bound }, limits);
    const expected = summary(allPairs(trial));
    for (const seed of [1, 2, 2 + kernel]) {
      const found = racesIn(trial, { seed }).map((race) => ({
        ...race,
        memory: race.accesses[0].memory,
        ids: race.accesses.map(({ site }) => site.id),
      }));
      expect(summary(found), `seed ${seed} of\n${code}`).toEqual(expected);
    }
    tally[expected.harmed.length > 0 ? 'harmed' : expected.pairs.length > 0 ? 'sameValue' : 'clean']++;
  }
  for (const count of Object.values(tally)) expect(count).toBeGreaterThan(KERNELS / 40);
});

test('a trial runs just the chosen workgroups, in their order', () => {
  const program = lowerKernel(
    compileKernel(`@group(0) @binding(0) var<storage, read_write> log: array<u32, 5>;
@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) { log[0]++; log[log[0]] = 10u * id.y + id.x; }`),
  );
  const logOf = (chosen, options = {}) => {
    const inputs = { program, grid: [4, 3, 1], bound: new Map([[0, new Uint8Array(20)]]), chosen };
    const run = new Trial(inputs, { subgroupSize: 4, workLimit: 1e6, budget: Infinity, tick() {} }).run(options);
    return [run.isDone, ...run.views[0].int];
  };
  expect(logOf([11, 1, 6])).toEqual([true, 3, 23, 1, 12, 0]);
  expect(logOf([11, 1, 6], { seed: 2 })).toEqual([true, 3, 12, 1, 23, 0]);
  expect(logOf([])).toEqual([true, 0, 0, 0, 0, 0]);
});
