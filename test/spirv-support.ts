// Compiles a test's GLSL or assembly to SPIR-V.
import { execFileSync } from 'node:child_process';
import { hasTestTools, isCi, testProgram } from '../scripts/test-tools.ts';

export const HAS_COMPILER = hasTestTools() || isCi;
export const ONLY_ENTRY = { entryPoint: null, overrides: {} };

const tool = (name, args, input) => new Uint8Array(execFileSync(testProgram(name), args, { input, stdio: 'pipe' }));

/** `#version` goes on a line of its own, so the first line of `code` is line 2. */
export function glsl(code, ...flags) {
  const target = flags.some((flag) => flag.startsWith('--target-env')) ? [] : ['--target-env=vulkan1.3'];
  const header = flags.includes('hlsl') ? '' : '#version 450';
  return tool('glslc', ['-fshader-stage=comp', ...target, ...flags, '-o', '-', '-'], `${header}\n${code}`);
}

export function assemble(text) {
  const code = tool('spirv-as', ['--target-env', 'vulkan1.3', '-o', '-', '-'], text);
  tool('spirv-val', ['--target-env', 'vulkan1.3', '-'], code);
  return code;
}

export const extensions = (...names) => names.map((name) => `#extension GL_${name} : require`).join('\n');
