import { existsSync } from 'node:fs';
import { installation, setupCommand } from '../../host/paths.ts';
import { layerLibrary } from './tables.ts';

export const IS_SUPPORTED = process.platform === 'linux' && ['x64', 'arm64'].includes(process.arch);

export function recorderProblem(): { readonly message: string; readonly fix: string | null } | undefined {
  if (!IS_SUPPORTED) return { message: 'Its layer runs only on 64-bit Linux.', fix: null };
  if (existsSync(layerLibrary)) return undefined;
  const fix =
    installation === 'checkout' ? setupCommand : 'install a Kernelscope that was packed on a machine like this';
  return { message: 'Its layer is not built, which takes a C compiler and the Vulkan 1.4 headers.', fix };
}
