/** For the recorders that are written in C. */
import { existsSync } from 'node:fs';
import { hasProgram } from '../system.ts';

export const C_COMPILER = process.env.CC || 'cc';

/** A driver may unload such a library, but its log outlives that. Old glibcs have three libraries. */
export const INJECTED_LIBRARY = [
  ...['-O2', '-fPIC', '-fvisibility=hidden', '-fasynchronous-unwind-tables'],
  ...['-shared', '-s', '-Wl,-z,nodelete,-z,defs,--no-as-needed', '-l:libdl.so.2', '-l:libpthread.so.0'],
];

export function hasCompiler(): boolean {
  return existsSync(C_COMPILER) || hasProgram(C_COMPILER);
}
