import { UserError } from '../../../shared/errors.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { kernelName } from '../../trace/describe.ts';
import { cudaProblem } from './generate.ts';
import { cudaKernel } from './kernels.ts';
import { loweredProgram } from '../../replay/lowered-programs.ts';
import { distinctLaunches, getLaunch } from '../../trace/commands.ts';
import { ShaderError } from '../../ir/error.ts';

/** What the cuda backend compiles for this launch's kernel. */
export function cudaSourceOf(catalog: Catalog, run: number, launch: number): string {
  const { operation } = getLaunch(catalog.trace, run, launch);
  const program = loweredProgram(catalog, operation.kernel);
  const problem = program instanceof ShaderError ? program.message : cudaProblem(program);
  if (program instanceof ShaderError || problem)
    throw new UserError(`${kernelName(catalog, operation.kernel)} has no CUDA: ${problem}.`);
  const ran = distinctLaunches(catalog.trace, run).map((command) => command.operation);
  return cudaKernel(catalog, program, [operation, ...ran]).source;
}
