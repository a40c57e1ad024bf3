// The programs that hold a backend to Dawn's results. `node run.mjs NAME` is one of them, and compare.mjs judges a replay.
//
// A case is one launch, described without a GPU:
//   label, code   the kernel, whose binding 0 is its output
//   words         the output's size
//   inputs        typed arrays for the bindings from 1 on
//   grid, constants
//   prepare       (device, encoder, output) => { resources, after }, for textures; their bindings follow the inputs
//   describe      (word) => text, for messages
//   allowed       (word, recorded) => [low, high] for a float, null where WGSL leaves it open, undefined for exact bits
import { join } from 'node:path';
import { controlCases } from './cases/control.mjs';
import { halfMemoryCases, memoryCases } from './cases/memory.mjs';
import { randomCases } from './cases/random.mjs';
import { subgroupCases } from './cases/subgroups.mjs';
import { synchronizationCases } from './cases/synchronization.mjs';
import { textureCases } from './cases/textures.mjs';
import { halfViewCases, viewCases } from './cases/views.mjs';
import { operationCases } from './operations/batch.mjs';
import { floatOperations, packingOperations } from './operations/floats.mjs';
import { integerOperations } from './operations/integers.mjs';

const program = (name, features, cases) => ({
  name,
  features,
  cases,
  command: [join(import.meta.dirname, 'run.mjs'), name],
});

/** `KERNELSCOPE_SEEDS=FIRST,COUNT` chooses other random programs. */
const [firstSeed, seeds] = (process.env.KERNELSCOPE_SEEDS ?? '1,100').split(',').map(Number);

export const CORPUS = [
  program('integers', [], () => operationCases(integerOperations())),
  program('f32', [], () => operationCases([...floatOperations('f32'), ...packingOperations()])),
  program('f16', ['shader-f16'], () => [
    ...operationCases(floatOperations('f16')),
    ...halfMemoryCases(),
    ...halfViewCases(),
  ]),
  program('language', [], () => [...memoryCases(), ...viewCases(), ...controlCases(), ...synchronizationCases()]),
  program('subgroups', ['subgroups'], () => subgroupCases(['u32', 'i32', 'f32'])),
  program('subgroups-f16', ['subgroups', 'shader-f16'], () => subgroupCases(['f16'])),
  program('textures', [], textureCases),
  program('random', [], () => randomCases(firstSeed, seeds)),
];

export function programNamed(name) {
  const found = CORPUS.find((candidate) => candidate.name === name);
  if (!found) throw new Error(`There is no program "${name}". There are ${CORPUS.map((p) => p.name).join(', ')}.`);
  return found;
}

/** The exit status of a program whose adapter lacks a feature. */
export const LACKS_FEATURE = 77;
