// Builds the mock CUPTI and the program that plays CUDA's driver.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { recorderProblem } from '../../main/drivers/cuda/capture/installed.ts';

export const CAN_RECORD = Boolean(process.env.CI) || recorderProblem() === undefined;

const cc = (source, output, ...flags) =>
  CAN_RECORD && execFileSync('cc', [join(import.meta.dirname, source), '-o', output, ...flags]);

/** Gives the new folder that has the library at `place`. */
export function buildCupti(scratch, place = 'extras/CUPTI/lib64', ...defines) {
  const home = mkdtempSync(join(scratch, 'cuda [1] '));
  mkdirSync(join(home, place), { recursive: true });
  // One that refuses stays loaded, and the program must not take it for the one in use.
  const soname = defines.join().includes('STATUS') ? 'refusing' : 'libcupti.so.13';
  cc('cupti.c', join(home, place, 'libcupti.so.13'), '-shared', '-fPIC', `-Wl,-soname,${soname}`, ...defines);
  return home;
}

export function buildOldDriver(scratch) {
  const driver = join(scratch, 'libcuda.so.1');
  const input = 'int cuDriverGetVersion(int *version) { return *version = 12040, 0; }';
  execFileSync('cc', ['-xc', '-', '-shared', '-Wl,-soname,libcuda.so.1', '-o', driver], { input });
  return driver;
}

export function buildProgram(scratch) {
  const program = join(scratch, 'cuda-program');
  cc('program.c', program, '-ldl');
  return program;
}
