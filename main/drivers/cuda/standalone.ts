/** CUDA for a kernel that is in no trace. */
import { UserError } from '../../../shared/errors.ts';
import { lowerKernel } from '../../ir/lowered/lower.ts';
import type { Memory } from '../../ir/lowered/program.ts';
import { runtimeArrayOf, runtimeLength } from '../../ir/types.ts';
import { languageOf } from '../../languages/languages.ts';
import type { TimedLaunch } from '../../analysis/profile/roofs.ts';
import { generateCuda } from './generate.ts';
import { Arguments, type Gpu } from './gpu.ts';

export interface Allocation {
  readonly address: bigint;
  readonly bytes: number;
}

/** `bound` is by binding, and its buffers do not overlap. */
export function compileStandalone(gpu: Gpu, code: string, bound: readonly Allocation[]): TimedLaunch {
  const program = lowerKernel(languageOf(code).compile(code, { entryPoint: null, overrides: {} }));
  const buffers = program.memories.filter(({ space }) => space === 'storage');
  const arrays = buffers.filter(({ type }) => runtimeArrayOf(type));
  const lengths = arrays.map((memory) => [memory] as const);
  const kernel = gpu.compile(
    generateCuda(program, { buffers, lengths, restricted: new Set(buffers), starts: new Map() }),
  );
  if (typeof kernel === 'string') throw new UserError(kernel);
  const allocationOf = ({ variable }: Memory): Allocation => bound[Number(variable?.slot?.binding)] as Allocation;
  const parameters = new Arguments([
    ...buffers.map((memory) => allocationOf(memory).address),
    ...arrays.map((memory) => runtimeLength(memory.type, allocationOf(memory).bytes)),
  ]);
  return (grid) => gpu.time(kernel, grid, program.kernel.workgroupSize, parameters);
}
