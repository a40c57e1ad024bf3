import { run } from './run.ts';

export const CONDA_FORGE = ['--override-channels', '--channel', 'conda-forge'];

export function createCondaEnvironment(folder: string, packages: readonly string[]): void {
  run('micromamba', ['create', '--yes', '--quiet', ...CONDA_FORGE, '--prefix', folder, ...packages]);
}
