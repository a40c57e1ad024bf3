// Builds the mock CUPTI and the program that plays CUDA's driver.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { recordCommand, scratch } from '../support.ts';

const cc = (source, output, ...flags) =>
  execFileSync('cc', [join(import.meta.dirname, source), '-o', output, ...flags]);

/** Gives the new folder that has the library at `place`. */
export function installCupti(place = 'extras/CUPTI/lib64', ...defines) {
  const home = mkdtempSync(join(scratch, 'cuda [1] '));
  mkdirSync(join(home, place), { recursive: true });
  // One that refuses stays loaded, and the program must not take it for the one in use.
  const soname = defines.join().includes('STATUS') ? 'refusing' : 'libcupti.so.13';
  cc('cupti.c', join(home, place, 'libcupti.so.13'), '-shared', '-fPIC', `-Wl,-soname,${soname}`, ...defines);
  return home;
}

export function oldDriver() {
  const driver = join(scratch, 'libcuda.so.1');
  const input = 'int cuDriverGetVersion(int *version) { return *version = 12040, 0; }';
  execFileSync('cc', ['-xc', '-', '-shared', '-Wl,-soname,libcuda.so.1', '-o', driver], { input });
  return driver;
}

export const toolkit = installCupti();
export const program = join(scratch, 'cuda-program');
cc('program.c', program, '-ldl');

export const withToolkit = (CUDA_HOME = toolkit, more = {}) => ({ env: { ...process.env, CUDA_HOME, ...more } });

export const recordSteps = (steps, flags = [], options = withToolkit()) =>
  recordCommand([program, ...steps.split(' ')], flags, options);
