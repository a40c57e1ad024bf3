/** Every command and every view, once each, on a small trace and on three large ones. */
import { spawnSync } from 'node:child_process';
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { withTrace } from '../../main/engine/open-traces.ts';
import { launchDetails } from '../../main/engine/queries/launches.ts';
import { gpuEnvironment } from '../../main/host/adapters.ts';
import { builtScript, examplesFolder, packageRoot } from '../../main/host/paths.ts';
import { debugThread } from '../../main/analysis/debugger/debugger.ts';
import { getRun, RECORDING } from '../../main/trace/runs.ts';
import { ensureTestPython, ensureTestTools, LAVAPIPE, TAICHI_SETTINGS, testPython } from '../../scripts/test-tools.ts';
import { debugRequest } from '../../shared/debugger.ts';
import { formatBytes, formatCount } from '../../shared/format.ts';
import { report, scratch } from '../harness.ts';
import { timeInWindow } from './window.ts';

/** Past this a command or a view is stopped, which bounds the section's own time. */
const MOST_SECONDS = Number(process.env.KERNELSCOPE_MOST_SECONDS ?? 120);
/** A shell command, for a column of its own. */
const OWN_COMMAND = process.env.KERNELSCOPE_COMMAND;

interface Subject {
  readonly command: readonly string[];
  readonly variables?: Readonly<Record<string, string>>;
}

/** A launch from the middle that writes a buffer, and a line that its first thread runs. */
interface Sample {
  readonly launches: number;
  readonly launch: string;
  readonly buffer: string;
  readonly line: string;
  readonly expression: string;
}

const program = (file: string): string => join(packageRoot, 'bench/programs', file);

const SUBJECTS: Readonly<Record<string, Subject>> = {
  Small: { command: [process.execPath, join(examplesFolder, 'prefix-sum.mjs')] },
  Model: { command: [process.execPath, program('tfjs-network.mjs'), '20', '30'] },
  Simulation: { command: [process.execPath, program('long-simulation.mjs'), '5000'] },
  Taichi: {
    command: [testPython, program('taichi-cloth.py'), '1500'],
    variables: { ...LAVAPIPE, ...TAICHI_SETTINGS, XDG_CACHE_HOME: scratch },
  },
  ...(OWN_COMMAND && { Own: { command: ['sh', '-c', OWN_COMMAND] } }),
};

function sampleOf(path: string): Promise<Sample> {
  return withTrace(path, async (catalog) => {
    const { launches } = getRun(catalog.trace, RECORDING);
    const { launch, bindings } = launchDetails(catalog, RECORDING, launches >> 1);
    const written = bindings.find(({ access }) => access !== 'read');
    const request = debugRequest.parse({ launch, thread: { workgroup: [0, 0, 0], local: [0, 0, 0] } });
    const quietly = { signal: new AbortController().signal, progress: (): void => {} };
    const { path: steps, window } = await debugThread(catalog, request, quietly);
    const step = window.steps.findIndex(({ locals }) => locals.length > 0);
    const local = window.locals[window.steps[step]?.locals[0] ?? -1];
    const line = steps?.statements[steps.steps[window.from + step] ?? -1]?.line;
    if (!written || !local || !line) throw new Error(`Launch ${launch} of ${path} has nothing to watch.`);
    const buffer = `#${written.resource.id}`;
    return { launches, launch: String(launch), buffer, line: String(line), expression: local.name };
  });
}

/** In an order in which each finds what it needs: `replay` adds run 2, and `export` the reference. */
function commandsOn(trace: string, { launch, buffer, line, expression }: Sample): Record<string, readonly string[]> {
  const exported = (format: string): string[] => [
    'export',
    trace,
    '--force',
    '-o',
    `${trace}.${format}`,
    '--format',
    format,
  ];
  return {
    info: ['info', trace],
    dump: ['dump', trace, '--buffer', buffer, '--after', launch],
    check: ['check', trace],
    fix: ['fix', trace],
    barriers: ['barriers', trace],
    watch: ['watch', trace, '--launch', launch, '--line', line, expression],
    replay: ['replay', trace],
    'compare 1 2': ['compare', trace, '1', '2'],
    'compare --sync': ['compare', trace, '--sync'],
    profile: ['profile', trace],
    cuda: ['cuda', trace, '--launch', launch],
    reduce: ['reduce', trace, '--launch', launch, '--force', '-o', `${trace}.reduced`],
    'export perfetto': exported('perfetto'),
    'export npy': [...exported('npy'), '--buffer', buffer, '--as', 'u32'],
    'compare --reference': ['compare', trace, '--buffer', buffer, '--reference', `${trace}.npy`, '--as', 'u32'],
  };
}

function cell(milliseconds: number | null): string {
  return milliseconds === null ? `> ${MOST_SECONDS} s` : `${(milliseconds / 1000).toFixed(2)} s`;
}

async function measure(name: string, { command, variables }: Subject): Promise<Record<string, string>> {
  const env = { ...process.env, ...(await gpuEnvironment()), ...variables };
  const time = (args: readonly string[], seconds = MOST_SECONDS): string => {
    const start = performance.now();
    const limit = { timeout: 1000 * seconds, killSignal: 'SIGINT' } as const;
    const { status, stderr } = spawnSync(process.execPath, [builtScript('cli'), ...args], {
      ...limit,
      env,
      cwd: scratch,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    const milliseconds = performance.now() - start;
    if (milliseconds >= limit.timeout) return cell(null);
    // 1 and 3 are verdicts.
    if (status === 0 || status === 1 || status === 3) return cell(milliseconds);
    console.error(`${args.join(' ')}: ${String(stderr)}`);
    process.exitCode = 1;
    return 'FAILED';
  };

  const trace = join(scratch, `${name}.ktrace`);
  const record = time(['record', '-o', trace, '--', ...command], 20 * MOST_SECONDS);
  const sample = await sampleOf(trace);
  const cells: Record<string, string> = {
    Launches: formatCount(sample.launches),
    'Recorded size': formatBytes(statSync(trace).size),
    'record, with the program': record,
  };
  for (const [title, args] of Object.entries(commandsOn(trace, sample))) cells[title] = time(args);
  const views = timeInWindow<Record<string, number | null>>(
    'time-views.ts',
    [trace, sample.launch, String(MOST_SECONDS)],
    env,
  );
  for (const [title, milliseconds] of Object.entries(views)) cells[`Window: ${title}`] = cell(milliseconds);
  cells.delete = time(['delete', trace, '2']);
  rmSync(trace);
  return cells;
}

/** `KERNELSCOPE_TRACES=Small,Taichi` takes only those. */
export async function everyCommandAndView(): Promise<void> {
  ensureTestTools();
  ensureTestPython();
  const chosen = Object.entries(SUBJECTS).filter(([name]) => process.env.KERNELSCOPE_TRACES?.includes(name) ?? true);
  const columns: Record<string, string>[] = [];
  for (const [name, subject] of chosen) columns.push(await measure(name, subject));
  const rows = Object.keys(columns[0] ?? {}).map((title) => [title, ...columns.map((cells) => cells[title] ?? '')]);
  report('Every command and view, one run each', ['', ...chosen.map(([name]) => name)], rows);
}
