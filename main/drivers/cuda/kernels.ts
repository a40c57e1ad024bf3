/** The CUDA for each kernel of a plan. Making it needs no GPU. */
import type { Catalog } from '../../trace/catalog.ts';
import type { Launch } from '../../trace/operations.ts';
import type { Program } from '../../ir/lowered/program.ts';
import { generateCuda } from './generate.ts';
import { signatureOf, type Signature } from './signature.ts';

export interface CudaKernel {
  readonly program: Program;
  readonly signature: Signature;
  readonly source: string;
}

/** `launches` has every way in which the plan binds any kernel. */
export function cudaKernel(catalog: Catalog, program: Program, launches: readonly Launch[]): CudaKernel {
  const own = launches.filter(({ kernel }) => catalog.typedKernel(kernel) === program.kernel);
  const signature = signatureOf(catalog, program, own);
  return { program, signature, source: generateCuda(program, signature) };
}
