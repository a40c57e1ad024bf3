// Compiles C programs that use helper.h, and their kernels, into one folder, which is where they must run.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, parse } from 'node:path';
import { testProgram, testToolsFolder } from '../../scripts/test-tools.ts';

export const libraries = join(testToolsFolder, 'lib');
export const INCLUDES = ['-I', import.meta.dirname, '-isystem', join(testToolsFolder, 'include')];
const WITH_LOADER = ['-pthread', `-L${libraries}`, `-Wl,-rpath,${libraries}`, '-lvulkan'];

export function compileC(source: string, folder: string, ...flags: string[]): string {
  const output = join(folder, parse(source).name);
  if (!existsSync(output)) execFileSync('cc', ['-g', ...INCLUDES, source, '-o', output, ...WITH_LOADER, ...flags]);
  return output;
}

export function compileKernel(source: string, folder: string): void {
  const output = join(folder, `${parse(source).name}.spv`);
  if (!existsSync(output)) execFileSync(testProgram('glslc'), ['-g', '--target-env=vulkan1.2', source, '-o', output]);
}
