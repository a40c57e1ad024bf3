/** Compiles an edit in GLSL, with whichever compiler is installed. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UserError } from '../../../shared/errors.ts';
import type { CompileMessage } from '../../../shared/replay.ts';
import { hasProgram } from '../../host/system.ts';

export interface Compiled {
  /** Null if there were errors. */
  readonly code: Uint8Array | null;
  readonly messages: CompileMessage[];
}

/** Both embed the source, for findings and the debugger to point into. */
const COMPILERS: Readonly<Record<string, readonly string[]>> = {
  glslc: ['-g', '--target-env=vulkan1.2', '-fshader-stage=comp'],
  glslangValidator: ['-g', '--target-env', 'vulkan1.2', '-S', 'comp'],
};
const SOURCE = 'edit.comp';
const OUTPUT = 'edit.spv';
const TIMEOUT_MS = 60_000;

/** glslc writes `FILE:LINE: error: TEXT`, and glslangValidator `ERROR: FILE:LINE: TEXT`. */
export function parseMessages(output: string): CompileMessage[] {
  return output.split('\n').flatMap((text): CompileMessage[] => {
    const { severity, file, line, message } =
      (
        /^(?<severity>ERROR|WARNING): (?:(?<file>.*?):(?<line>\d+): )?(?<message>.*)/.exec(text) ??
        /^(?<file>.*?)(?::(?<line>\d+))?: (?<severity>error|warning): (?<message>.*)/.exec(text)
      )?.groups ?? {};
    if (!message || /compilation (terminated|errors)/.test(message)) return [];
    const isIncluded = line !== undefined && file !== SOURCE;
    return [
      {
        severity: severity?.toLowerCase() === 'error' ? 'error' : 'warning',
        message: `${isIncluded ? `${file}:${line}: ` : ''}${message.trim()}`,
        line: isIncluded ? 0 : Number(line ?? 0),
        column: 1,
        length: 0,
      },
    ];
  });
}

export function hasGlslCompiler(): boolean {
  return Object.keys(COMPILERS).some(hasProgram);
}

/** `includes` is the folder that `#include` looks in. */
export function compileGlsl(source: string, includes?: string): Compiled {
  const failed = (message: string): Compiled => ({
    code: null,
    messages: [{ severity: 'error', message, line: 0, column: 1, length: 0 }],
  });
  if (!/^\s*#\s*version\b/m.test(source))
    return failed(
      'A Vulkan shader can be replaced by SPIR-V or by GLSL, and this has no #version line. A listing is only for reading: put GLSL in its place.',
    );
  const [compiler, flags] = Object.entries(COMPILERS).find(([name]) => hasProgram(name)) ?? [];
  if (!compiler || !flags)
    throw new UserError('Compiling GLSL needs glslc or glslangValidator on the PATH. `--shader` also takes SPIR-V.');
  const cwd = mkdtempSync(join(tmpdir(), 'kernelscope-glsl-'));
  try {
    writeFileSync(join(cwd, SOURCE), source);
    const args = [...flags, ...(includes ? [`-I${includes}`] : []), SOURCE, '-o', OUTPUT];
    const { status, stdout, stderr, error } = spawnSync(compiler, args, { cwd, encoding: 'utf8', timeout: TIMEOUT_MS });
    const messages = parseMessages(stdout + stderr);
    if (status === 0) return { code: readFileSync(join(cwd, OUTPUT)), messages };
    return messages.length > 0 ? { code: null, messages } : failed(`${compiler} failed: ${error?.message ?? stderr}`);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
