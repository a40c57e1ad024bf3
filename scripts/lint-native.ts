/** Lints and type checks the project's Python and C, or with `--fix` formats them. */
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { layerSources, withGeneratedCode } from '../main/drivers/vulkan/build/build-layer.ts';
import { ensureToolchain } from '../main/drivers/vulkan/build/toolchain.ts';
import { packageRoot } from '../main/host/paths.ts';
import { ensureTestPython, linter } from './test-tools.ts';

const WARNINGS = ['-Wall', '-Wextra', '-Werror'];

function check(program: string, ...args: string[]): void {
  if (spawnSync(program, args, { cwd: packageRoot, stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}

const programs = ['main/drivers/cuda/capture', 'test/cuda', 'test/vulkan', 'bench/vulkan'].flatMap((folder) =>
  readdirSync(join(packageRoot, folder)).flatMap((file) => (/\.[ch]$/.test(file) ? join(folder, file) : [])),
);

ensureTestPython();
if (process.argv.includes('--fix')) {
  check(linter('ruff'), 'format', '--quiet');
  check(linter('clang-format'), '-i', ...layerSources(), ...programs);
} else {
  check(linter('ruff'), 'check', '--quiet');
  check(linter('ruff'), 'format', '--check', '--quiet');
  check(linter('mypy'), '--no-error-summary');
  check(linter('clang-format'), '--dry-run', '--Werror', ...layerSources(), ...programs);
  const toolchain = ensureToolchain();
  // clang-tidy comes without a compiler's own headers.
  const builtIn = execFileSync(toolchain.compiler, ['-print-file-name=include'], { encoding: 'utf8' }).trim();
  await withGeneratedCode(toolchain, (flags) => {
    const sources = [...layerSources(/\.c$/), ...programs.filter((file) => file.endsWith('.c'))];
    const all = [...flags, '-I', 'test/vulkan', '-idirafter', builtIn, ...WARNINGS];
    check(linter('clang-tidy'), '--quiet', ...sources, '--', ...all);
  });
}
