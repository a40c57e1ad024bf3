/** The screen beside NVIDIA's compute-sanitizer. */
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { packageRoot } from '../../main/host/paths.ts';
import type { CheckReport } from '../../shared/findings.ts';
import { judged, kernelscope, ms, report, runRecorded, scratch, SHRINK, shrunk, type Program } from '../harness.ts';

/** Racecheck watches workgroup memory only, and would take 20 minutes on the full matmul. */
const COMPARED = [
  { name: 'reduction', size: 65_520, sharesMemory: true },
  { name: 'matmul', size: 512, sharesMemory: true },
  { name: 'nbody', size: 65_536, sharesMemory: false },
  { name: 'radix', size: 16_384, sharesMemory: true },
  { name: 'stencil', size: 4096, sharesMemory: true },
  { name: 'convolution', size: 512, sharesMemory: false },
];
const FAULTS = [
  { name: 'reduction', size: 65_520, kind: 'workgroup-race' },
  { name: 'matmul', size: 4096, kind: 'out-of-bounds' },
  { name: 'nbody', size: 65_536, kind: 'storage-race' },
];
const MOST_SECONDS = { launch: 5, workload: 30 };

function check(program: Program, ...flags: string[]): CheckReport & { seconds: number; gpuMs: number } {
  const { trace } = runRecorded(program);
  const { kernels } = kernelscope<{ kernels: readonly { totalNs: number | null }[] }>('info', trace);
  const gpuMs = kernels.reduce((sum, { totalNs }) => sum + (totalNs ?? NaN) / 1e6, 0);
  const start = performance.now();
  const checked = kernelscope<CheckReport>('check', trace, '--allow-unchecked', ...flags);
  return { ...checked, seconds: (performance.now() - start) / 1000, gpuMs };
}

/** Null without the CUDA toolkit and a GPU for it. */
function sanitizer(): ((tool: string | null, name: string, size: number) => number) | null {
  const built = join(scratch, 'kernels');
  const source = join(packageRoot, 'bench/screen/kernels.cu');
  if (spawnSync('nvcc', ['-O3', '-arch=native', '-o', built, source], { stdio: 'inherit' }).status !== 0) return null;
  return (tool, name, size) => {
    const [command = '', ...args] = [...(tool ? ['compute-sanitizer', '--tool', tool] : []), built, name, String(size)];
    return Number(/([\d.]+) ms/.exec(spawnSync(command, args, { encoding: 'utf8' }).stdout ?? '')?.[1]);
  };
}

function compareKernelTimes(): void {
  const time = sanitizer() ?? ((): number => NaN);
  const against = (peerMs: number, ownMs: number, atLeast: number): string[] =>
    Number.isNaN(peerMs) ? ['not run', '', ''] : [ms(peerMs), ...judged(peerMs / ownMs, { atLeast })];
  const rows = COMPARED.map(({ name, sharesMemory, size: full }) => {
    const size = shrunk(full);
    const { passed, checked, screen } = check(['screened-kernels.mjs', name, size], '--screen', 'always');
    if (!passed || checked.some(({ simulated }) => simulated > 0)) throw new Error(`The screen did not clear ${name}.`);
    const ownMs = (screen?.gpuNs ?? NaN) / 1e6;
    return [
      `${name}, ${size}`,
      ...[time(null, name, size), ownMs].map((each) => (Number.isNaN(each) ? 'not run' : `${each.toFixed(2)} ms`)),
      ...against(sharesMemory ? time('racecheck', name, size) : NaN, ownMs, 1000),
      ...against(time('memcheck', name, size), ownMs, 3),
    ];
  });
  report(
    'Kernel time',
    ['Kernel', 'CUDA', 'Screen', 'racecheck', 'Ratio', 'Target', 'memcheck', 'Ratio', 'Target'],
    rows,
  );
}

/** `kind` is what it has to find. */
function timeCommand(title: string, program: Program, kind: string | null, most: number): string[] {
  const { findings, unchecked, checked, launches, seconds, gpuMs } = check(program, '--screen', 'auto');
  const alarms = findings.flatMap((finding) => (finding.severity === 'note' ? [] : finding.kind)).join();
  const isMet = alarms === (kind ?? '') && unchecked.length === 0 && seconds <= most;
  if (!isMet) process.exitCode = 1;
  const screened = checked.flatMap((each) => (each.where === 'gpu' ? each.launches : [])).length;
  const left = unchecked.reduce((sum, { count }) => sum + count, 0);
  const counts = [launches, screened, left].map(String);
  return [title, alarms, ...counts, ms(gpuMs), `${seconds.toFixed(1)} s`, `<= ${most} s ${isMet ? 'met' : 'MISSED'}`];
}

const COLUMNS = ['Program', 'Found', 'Launches', 'Screened', 'Unchecked', 'GPU time', 'Check', 'Target'];

export function screening(): void {
  compareKernelTimes();
  const rows = FAULTS.flatMap(({ name, size, kind }) => {
    const program = ['screened-kernels.mjs', name, shrunk(size)] as const;
    return [
      timeCommand(`${name}, ${shrunk(size)}`, program, null, MOST_SECONDS.launch),
      timeCommand('with a fault', [...program, 'faulty'], kind, MOST_SECONDS.launch),
    ];
  });
  report('The whole of `check`, on one launch', COLUMNS, rows, 2);
}

export function screeningLibrary(): void {
  const row = timeCommand('TensorFlow.js', ['tfjs-network.mjs', SHRINK], null, MOST_SECONDS.workload);
  report('The whole of `check`, on a network', COLUMNS, [row], 2);
}
