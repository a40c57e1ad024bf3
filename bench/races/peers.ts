import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { detectRaces } from 'wgsl_reflect/wgsl_reflect.module.js';
import { median, rounds, scratch } from '../harness.ts';
import type { RaceKernel } from './kernels.ts';

/** The whole command's time, with one thread. */
export function timeOclgrind(kernel: RaceKernel, workgroups: number): number {
  const [source, simulation] = [join(scratch, 'kernel.cl'), join(scratch, 'kernel.sim')];
  const buffers = kernel.floats(workgroups).map((floats) => `<size=${4 * floats} float fill=1>`);
  writeFileSync(source, kernel.opencl);
  writeFileSync(
    simulation,
    [source, 'entry', `${workgroups * kernel.threads} 1 1`, `${kernel.threads} 1 1`, ...buffers, ''].join('\n'),
  );
  const start = performance.now();
  const { error, status, stderr } = spawnSync('oclgrind-kernel', ['--data-races', '--num-threads', '1', simulation], {
    encoding: 'utf8',
  });
  if (error) throw new Error("This section needs Debian's oclgrind package.", { cause: error });
  if (status !== 0 || stderr) throw new Error(`Oclgrind complained of ${kernel.name}:\n${stderr}`);
  return performance.now() - start;
}

/** It checks one workgroup. The first call warms it up. */
export function timeDetectRaces(kernel: RaceKernel): number {
  const times = rounds(4, () => {
    const [source, sink] = kernel.floats(1).map((floats) => new Float32Array(floats).fill(1));
    const start = performance.now();
    const { races, errors } = detectRaces(kernel.wgsl, 'main', [1, 1, 1], { 0: { 0: source, 1: sink } });
    if (races.length + errors.length > 0)
      throw new Error(`detectRaces complained of ${kernel.name}: ${JSON.stringify([races, errors])}`);
    return performance.now() - start;
  });
  return median(times.slice(1));
}
