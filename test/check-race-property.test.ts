// The screen and the detector against a comparison of every access with every other, on seeded random kernels.
import { expect, test } from 'vitest';
import { racesIn } from '../main/analysis/execution/race-detector.ts';
import { Trial } from '../main/analysis/execution/trial.ts';
import { contested, footprintOf } from '../main/analysis/findings/crew/footprint.ts';
import { compileKernel } from '../main/languages/wgsl/compile.ts';
import { lowerKernel } from '../main/ir/lowered/lower.ts';
import { allPairs, randomKernel } from './random-races.ts';

const KERNELS = 400;

function summary(races) {
  const distinct = (items) => [...new Set(items)].sort();
  const local = races.filter(({ crossesWorkgroups }) => !crossesWorkgroups);
  return {
    pairs: distinct(races.map(({ ids, crossesWorkgroups }) => `${ids} ${crossesWorkgroups}`)),
    harmed: distinct(races.filter(({ isSameValue }) => !isSameValue).map(({ memory }) => memory.variable.name)),
    spreadBits: 32 - Math.clz32(Math.max(0, ...local.map(({ spread }) => spread))),
  };
}

/** With `plainLoads`, atomic variables are read as SPIR-V may read them. */
function trialOf(code, plainLoads) {
  const program = lowerKernel(compileKernel(code));
  for (const site of plainLoads ? program.sites : []) if (site.kind === 'load') site.isAtomic = false;
  const storage = program.memories.filter(({ space }) => space === 'storage');
  const bound = new Map(storage.map(({ id, type }) => [id, new Uint8Array(type.size)]));
  const limits = { subgroupSize: 4, workLimit: 1e6, budget: Infinity, tick() {} };
  return new Trial({ program, grid: [3, 1, 1], bound }, limits);
}

test.each([false, true])(
  'workgroups that run apart are found to meet wherever they race; plain loads: %s',
  (plainLoads) => {
    let met = 0;
    for (let kernel = 1; kernel <= KERNELS; kernel++) {
      const trial = trialOf(randomKernel(kernel), plainLoads);
      if (!allPairs(trial).some(({ crossesWorkgroups }) => crossesWorkgroups)) continue;
      const runs = [0, 1, 2].map((index) => trial.aside({ chosen: [index] }).run({ flavour: { screens: true } }));
      expect(contested(runs.map(footprintOf)), randomKernel(kernel)).toContain(true);
      met++;
    }
    expect(met).toBeGreaterThan(KERNELS / 10);
  },
);

test.each([false, true])(
  'the same pairs of lines race as by brute force, in any order; plain loads: %s',
  (plainLoads) => {
    const tally = { clean: 0, sameValue: 0, harmed: 0 };
    for (let kernel = 1; kernel <= KERNELS; kernel++) {
      const code = randomKernel(kernel);
      const trial = trialOf(code, plainLoads);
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
  },
);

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
