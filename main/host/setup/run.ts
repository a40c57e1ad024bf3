import { spawnSync, type SpawnSyncReturns } from 'node:child_process';
import { UserError } from '../../../shared/errors.ts';
import { packageRoot } from '../paths.ts';

const OPTIONS = { cwd: packageRoot, encoding: 'utf8', maxBuffer: 1 << 28 } as const;

/** Returns the program's output, which the user sees only if it fails. */
export function run(program: string, args: readonly string[], variables: NodeJS.ProcessEnv = {}): string {
  return outputOf(program, spawnSync(program, args, { ...OPTIONS, env: { ...process.env, ...variables } }));
}

/** On Windows, npm can be started only through a shell. */
export function runInShell(command: string, variables: NodeJS.ProcessEnv = {}, cwd = packageRoot): string {
  return outputOf(command, spawnSync(command, { ...OPTIONS, cwd, shell: true, env: { ...process.env, ...variables } }));
}

function outputOf(name: string, { status, signal, error, stdout, stderr }: SpawnSyncReturns<string>): string {
  if (status === 0) return stdout;
  if (signal && !error) throw new UserError(`\`${name}\` was stopped by ${signal}.`);
  const reason = error?.message ?? (stderr.trim() || stdout.trim()).split('\n').slice(-30).join('\n');
  throw new UserError(`\`${name}\` failed:\n${reason}`);
}
