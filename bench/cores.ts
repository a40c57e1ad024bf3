/** `check` without a GPU, on one core and on two. It needs util-linux's `taskset`. */
import { spawnSync } from 'node:child_process';
import { builtScript } from '../main/host/paths.ts';
import type { CheckReport } from '../shared/findings.ts';
import { judged, report, runRecorded, type Program } from './harness.ts';

const PROGRAMS: readonly (readonly [title: string, program: Program, fault?: string])[] = [
  ['Reduction, 16.8 M', ['screened-kernels.mjs', 'reduction', 65_520, 'faulty'], 'workgroup-race'],
  ['Matmul, 1024', ['screened-kernels.mjs', 'matmul', 1024, 'faulty'], 'out-of-bounds'],
  ['N-body, 16,384', ['screened-kernels.mjs', 'nbody', 16_384, 'faulty'], 'storage-race'],
  ['Radix sort pass', ['screened-kernels.mjs', 'radix', 16_384]],
  ['Convolution', ['screened-kernels.mjs', 'convolution', 512]],
  ['TensorFlow.js network', ['tfjs-network.mjs', 8]],
];

function check(cores: string, trace: string, fault = '', ...flags: string[]): number {
  const command = [process.execPath, builtScript('cli'), 'check', trace, '--json', '--screen', 'never', ...flags];
  const start = performance.now();
  const { stdout } = spawnSync('taskset', ['--cpu-list', cores, ...command], { encoding: 'utf8', maxBuffer: 2 ** 28 });
  const { findings, unchecked } = JSON.parse(stdout) as CheckReport;
  const found = findings.flatMap(({ kind, severity }) => (severity === 'note' ? [] : kind)).join();
  if (found !== fault || unchecked.length > 0) throw new Error(`It found "${found}", and left ${unchecked.length}.`);
  return (performance.now() - start) / 1000;
}

export function checkOnCores(): void {
  const rows = PROGRAMS.map(([title, program, fault]) => {
    const { trace } = runRecorded(program);
    const [one, two] = [check('0', trace, fault, '--full'), check('0,1', trace, fault)];
    return [title, `${one.toFixed(1)} s`, `${two.toFixed(1)} s`, ...judged(one / two, { atLeast: 1.7 })];
  });
  report('The whole of `check`', ['Program', 'One core, --full', 'Two cores', 'Ratio', 'Target'], rows);
}
