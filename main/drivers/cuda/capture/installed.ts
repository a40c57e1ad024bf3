import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { installation, packageRoot, setupCommand } from '../../../host/paths.ts';

export const IS_SUPPORTED = process.platform === 'linux' && ['x64', 'arm64'].includes(process.arch);
export const injectionLibrary = join(packageRoot, 'out', 'cuda', 'libkernelscope-cuda.so');

/** That CUPTI is missing shows only in the program's process, which may bring its own. */
export function recorderProblem(): { readonly message: string; readonly fix: string | null } | undefined {
  if (!IS_SUPPORTED) return { message: 'Its recorder runs only on 64-bit Linux.', fix: null };
  if (existsSync(injectionLibrary)) return undefined;
  const fix =
    installation === 'checkout' ? setupCommand : 'install a Kernelscope that was packed on a machine like this';
  return { message: 'Its recorder is not built, which takes a C compiler.', fix };
}
