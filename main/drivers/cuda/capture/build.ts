/** Builds the recorder into out/cuda. That takes a C compiler and nothing of NVIDIA's. */
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../../../../shared/errors.ts';
import { packageRoot } from '../../../host/paths.ts';
import { C_COMPILER, hasCompiler, INJECTED_LIBRARY } from '../../../host/setup/compiler.ts';
import { run } from '../../../host/setup/run.ts';
import { injectionLibrary, IS_SUPPORTED } from './installed.ts';

export const injectionSource = join(packageRoot, 'main', 'drivers', 'cuda', 'capture', 'injection.c');

/** Without a compiler there is no recorder, and not an old one. */
export function buildInjection(): void {
  const folder = dirname(injectionLibrary);
  if (!IS_SUPPORTED || !hasCompiler()) return rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  try {
    // Renamed into place, since a running program may have the old one mapped.
    const draft = `${injectionLibrary}.new`;
    run(C_COMPILER, ['-std=gnu11', '-D_GNU_SOURCE', injectionSource, ...INJECTED_LIBRARY, '-o', draft]);
    renameSync(draft, injectionLibrary);
  } catch (error) {
    if (!(error instanceof UserError) || process.env.CI) throw error;
    rmSync(folder, { recursive: true, force: true });
    console.error(`CUDA programs will not be recorded: ${error.message}`);
  }
}
