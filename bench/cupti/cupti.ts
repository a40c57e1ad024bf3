/** Real CUDA programs under `record`. It needs an NVIDIA GPU, and a `python3` with PyTorch and Taichi. */
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { shortName } from '../../main/drivers/cuda/import/names.ts';
import { builtScript, examplesFolder, packageRoot } from '../../main/host/paths.ts';
import { Trace } from '../../main/trace/trace.ts';
import type { CheckReport } from '../../shared/findings.ts';
import { formatDuration } from '../../shared/format.ts';
import { describeRecordings, TIMES_HEAD, timesRow, type RecordedTimes } from '../../shared/recorded-times.ts';
import { judged, kernelscope, median, ms, report, scratch } from '../harness.ts';

const TORCH_PROGRAM = ['python3', join(packageRoot, 'bench/cupti/launches.py')];
/** Taichi 1.7 would keep a simple sum in a local by itself. */
const SUMS_IN_MEMORY = { TI_CACHE_LOOP_INVARIANT_GLOBAL_VARS: '0' };
const NAME_WIDTH = 60;

interface Printed {
  readonly phaseMs: number;
  readonly kernels: Readonly<Record<string, number[]>>;
}

function run([file = '', ...args]: readonly string[], env: NodeJS.ProcessEnv = {}): string {
  const { status, stdout, stderr } = spawnSync(file, args, { encoding: 'utf8', env: { ...process.env, ...env } });
  if (status !== 0) throw new Error(`${file} ${args.join(' ')} ended with ${status}:\n${stderr}`);
  return stdout;
}

function recording(trace: string): string[] {
  return [process.execPath, builtScript('cli'), 'record', '--force', '-o', trace, '--'];
}

function canUse(module: string): boolean {
  const search = `import importlib.util; assert importlib.util.find_spec('${module}')`;
  const can = existsSync('/dev/nvidiactl') && spawnSync('python3', ['-c', search]).status === 0;
  if (!can) console.log(`\nSkipped: this needs an NVIDIA GPU, and a python3 that has ${module}.`);
  return can;
}

function launchTimes(path: string): Map<string, number[]> {
  const trace = Trace.open(path);
  const rows = trace
    .sql<{ kernel: string; times: string }>(
      'SELECT kernel, json_group_array(duration_ns) AS times FROM launches GROUP BY 1',
    )
    .all();
  trace.close();
  return new Map(rows.map(({ kernel, times }) => [kernel, JSON.parse(times) as number[]]));
}

export function pytorchRecording(): void {
  if (!canUse('torch')) return;
  const trace = join(scratch, 'torch.ktrace');
  const print = (before: string[], ...args: string[]): Printed =>
    JSON.parse(run([...before, ...TORCH_PROGRAM, ...args])) as Printed;
  const plain = print([], 'profile');
  const recorded = print(recording(trace), 'profile');
  const times = launchTimes(trace);
  if (![...times.values()].some(({ length }) => length === 100_000)) throw new Error('Launches are missing.');
  report(
    'PyTorch: 20,000 tiny launches, the median of five rounds',
    ['Unrecorded', 'Recorded', 'Ratio', 'Target'],
    [[ms(plain.phaseMs), ms(recorded.phaseMs), ...judged(recorded.phaseMs / plain.phaseMs, { atMost: 1.5 })]],
    0,
  );
  report(
    "PyTorch: a kernel's median time, by its own profiler in an unrecorded run and by record",
    ['Kernel', 'Its profiler', 'Recorded', 'Apart by', 'Target', 'Launches that its profiler saw: alone, under record'],
    Object.entries(plain.kernels).map(([declaration, own]) => {
      const name = shortName(declaration);
      const [theirs, ours] = [median(own), median(times.get(name) ?? [NaN])];
      const seen = recorded.kernels[declaration]?.length ?? 0;
      if (seen !== own.length) process.exitCode = 1;
      const apart = judged(Math.max(ours / theirs, theirs / ours), { atMost: 1.05 });
      return [name.slice(0, NAME_WIDTH), ...[theirs, ours].map(formatDuration), ...apart, `${own.length}, ${seen}`];
    }),
  );
}

/** KERNELSCOPE_FLUID names another program, which may read ARCH and COUNT. */
export function taichiOnBoth(): void {
  if (!canUse('taichi')) return;
  const program = process.env.KERNELSCOPE_FLUID ?? join(examplesFolder, 'taichi-fluid.py');
  const [cuda = '', vulkan = ''] = ['cuda', 'vulkan'].map((api) => {
    const trace = join(scratch, `${api}.ktrace`);
    run([...recording(trace), 'python3', program], { ...SUMS_IN_MEMORY, TI_ARCH: api, ARCH: api, COUNT: '9261' });
    return trace;
  });
  const times = kernelscope<RecordedTimes>('profile', cuda, vulkan, '--allow-unchecked');
  report(`Taichi's fluid\n${describeRecordings(times).join('\n')}`, TIMES_HEAD, times.ratios.map(timesRow));
  const { findings } = kernelscope<CheckReport>('check', vulkan, '--allow-unchecked');
  const sums = findings.filter(({ kind, message }) => kind === 'redundant-access' && message.includes('stores'));
  console.log(sums.map(({ kernel, message }) => `${kernel}: ${message}`).join('\n') || 'No sum that goes to memory.');
  if (sums.length === 0 || times.ratios.every(({ ratio }) => ratio === null)) process.exitCode = 1;
}
