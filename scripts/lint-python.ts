/** Lints and type checks the project's Python, or with `--fix` formats it. */
import { spawnSync } from 'node:child_process';
import { packageRoot } from '../main/host/paths.ts';
import { ensureTestPython, testPython } from './test-tools.ts';

const CHECKS = ['ruff check --quiet', 'ruff format --check --quiet', 'mypy --no-error-summary'];

ensureTestPython();
for (const command of process.argv.includes('--fix') ? ['ruff format --quiet'] : CHECKS) {
  const { status } = spawnSync(testPython, ['-m', ...command.split(' ')], { cwd: packageRoot, stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}
