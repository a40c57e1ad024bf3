import { run } from './run.ts';

export const CONDA_FORGE = ['--override-channels', '--channel', 'conda-forge'];

function micromamba(command: 'create' | 'install', folder: string, packages: readonly string[]): void {
  run('micromamba', [command, '--yes', '--quiet', ...CONDA_FORGE, '--prefix', folder, ...packages]);
}

export function createCondaEnvironment(folder: string, packages: readonly string[]): void {
  micromamba('create', folder, packages);
}

export function addCondaPackages(folder: string, packages: readonly string[]): void {
  micromamba('install', folder, packages);
}
