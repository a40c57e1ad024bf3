import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { table } from '../main/cli/output.ts';
import { gpuEnvironment } from '../main/host/adapters.ts';
import { builtScript, packageRoot } from '../main/host/paths.ts';
import type { RunSummary } from '../shared/model.ts';

export { median } from '../main/analysis/statistics.ts';

export const scratch = mkdtempSync(join(tmpdir(), 'kernelscope-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

/** Divides the sizes that are meant for a GPU, to try them on a software driver. */
export const SHRINK = Number(process.env.KERNELSCOPE_SHRINK ?? 1);
export const shrunk = (size: number): number => (SHRINK > 1 ? 64 * Math.ceil(size / SHRINK / 64) : size);

const exitsFile = join(scratch, 'exits.jsonl');
const environment = {
  ...(await gpuEnvironment()),
  BENCH_EXITS: exitsFile,
  NODE_OPTIONS: `--import ${pathToFileURL(join(packageRoot, 'bench/report-exit.mjs')).href}`,
};

interface Exit {
  readonly script: string;
  readonly peakMiB: number;
  readonly exitMs: number;
}

export interface Measured {
  /** As the program itself timed it. */
  readonly phaseMs: number;
  readonly peakMiB: number;
}

export interface MeasuredRecording extends Measured {
  readonly trace: string;
  readonly run: RunSummary;
  /** From the program's exit until the trace is closed. */
  readonly finishMs: number;
  readonly writerPeakMiB: number;
}

/** A file of bench/programs, and its arguments. */
export type Program = readonly [file: string, ...args: (string | number)[]];

export function node(args: readonly (string | number)[]): {
  stdout: string;
  stderr: string;
  /** In the order in which the processes ended. */
  exits: Exit[];
  exitOf(script: string): Exit;
} {
  writeFileSync(exitsFile, '');
  const { status, stdout, stderr } = spawnSync(process.execPath, args.map(String), {
    env: { ...process.env, ...environment },
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  if (status !== 0 && status !== 1) throw new Error(`node ${args.join(' ')} ended with ${status}:\n${stderr}`);
  const exits = readFileSync(exitsFile, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Exit);
  const exitOf = (script: string): Exit => {
    const exit = exits.find((candidate) => candidate.script === basename(script));
    if (!exit) throw new Error(`${script} did not exit normally:\n${stderr}`);
    return exit;
  };
  return { stdout, stderr, exits, exitOf };
}

function commandOf([file, ...args]: Program): (string | number)[] {
  return [join(packageRoot, 'bench/programs', file), ...args];
}

export function importProgram<Exports>(file: string): Promise<Exports> {
  return import(pathToFileURL(join(packageRoot, 'bench/programs', file)).href) as Promise<Exports>;
}

interface SetKernel {
  readonly code: string;
  readonly grid: readonly number[];
  readonly outputBytes: number;
}

/** Those of `bench/programs/SET-kernels.mjs`, by name. */
export async function kernelSet<More>(set: string, side: number): Promise<Record<string, SetKernel & More>> {
  const exports = await importProgram<Record<string, (side: number) => Record<string, SetKernel & More>>>(
    `${set}-kernels.mjs`,
  );
  return exports[`${set}Kernels`]?.(side) ?? {};
}

function phaseIn(output: string): number {
  const found = /"phaseMs":([\d.]+)/.exec(output);
  if (!found) throw new Error(`The program did not finish:\n${output}`);
  return Number(found[1]);
}

export function kernelscope<T>(...args: (string | number)[]): T {
  const [command = '', ...rest] = args;
  return JSON.parse(node([builtScript('cli'), command, '--json', ...rest]).stdout) as T;
}

export function runUnrecorded(program: Program): ReturnType<typeof node> {
  return node(['--import', pathToFileURL(join(packageRoot, 'test/with-dawn.mjs')).href, ...commandOf(program)]);
}

export function runPlain(program: Program): Measured {
  const { stdout, stderr, exitOf } = runUnrecorded(program);
  return { phaseMs: phaseIn(stdout + stderr), peakMiB: exitOf(program[0]).peakMiB };
}

export function runRecorded(program: Program, flags: readonly string[] = []): MeasuredRecording {
  const trace = join(scratch, 'bench.ktrace');
  const record = [builtScript('cli'), 'record', '--json', '--force', '-o', trace, ...flags];
  const { stdout, stderr, exitOf } = node([...record, '--', process.execPath, ...commandOf(program)]);
  const [run] = (JSON.parse(stdout) as { runs: [RunSummary] }).runs;
  const [own, writer] = [exitOf(program[0]), exitOf(builtScript('trace-writer.worker'))];
  return {
    trace,
    run,
    phaseMs: phaseIn(stderr),
    peakMiB: own.peakMiB,
    finishMs: writer.exitMs - own.exitMs,
    writerPeakMiB: writer.peakMiB,
  };
}

export function rounds<T>(count: number, measure: () => T): T[] {
  return Array.from({ length: count }, measure);
}

export function ms(value: number): string {
  return `${value.toFixed(value < 10 ? 1 : 0)} ms`;
}

/** The ratio, and whether it meets its target. A missed target makes the benchmark exit with 1. */
export function judged(ratio: number, target: { atMost: number } | { atLeast: number }): [string, string] {
  const isMet = 'atMost' in target ? ratio <= target.atMost : ratio >= target.atLeast;
  if (!isMet) process.exitCode = 1;
  const bound = 'atMost' in target ? `<= ${target.atMost}x` : `>= ${target.atLeast}x`;
  return [`${ratio.toFixed(ratio < 20 ? 2 : 0)}x`, `${bound} ${isMet ? 'met' : 'MISSED'}`];
}

/** All columns but the first `textColumns` are aligned as numbers. */
export function report(
  title: string,
  head: readonly string[],
  rows: readonly (readonly string[])[],
  textColumns = 1,
): void {
  console.log(`\n${title}\n\n${table(head, rows, head.slice(textColumns))}`);
}
