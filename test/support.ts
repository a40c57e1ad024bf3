// Runs the built command on small real programs.
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import Database from 'better-sqlite3';
import { afterAll, expect, vi } from 'vitest';
import { createEngine } from '../main/engine/engine.ts';
import { builtScript, examplesFolder, packageRoot } from '../main/host/paths.ts';
import { warmCommands } from './warm-commands.ts';

export const CLI = builtScript('cli');
export const scratch = mkdtempSync(join(tmpdir(), 'kernelscope-test-'));
symlinkSync(join(packageRoot, 'node_modules'), join(scratch, 'node_modules'), 'junction');

export const events = [];
export const engine = createEngine((event) => events.push(event));
const commands = warmCommands(CLI, scratch);
afterAll(async () => {
  commands.close();
  await engine.close();
  rmSync(scratch, { recursive: true, force: true });
});

/** Gives the result of one of the engine's jobs. */
export async function job(method, request) {
  const { job } = await engine.call(method, request);
  const isEnd = (event) => event.job === job && (event.type === 'done' || event.type === 'failed');
  const end = await vi.waitUntil(() => events.find(isEnd), { timeout: 60_000 });
  if (end.type === 'failed') throw new Error(end.message);
  return end.result;
}

let files = 0;
export const scratchFile = (extension) => join(scratch, `file-${files++}${extension}`);

export function start(file, args, options = {}) {
  const child = spawn(file, args.map(String), { cwd: scratch, ...options, env: { ...process.env, ...options.env } });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'])
    child[stream].setEncoding('utf8').on('data', (text) => (output[stream] += text));
  const ended = new Promise((resolve) => child.on('close', (status) => resolve({ status, ...output })));
  return { child, output, ended };
}

/** With `options`, even `{}`, the command gets a new process. */
export const kernelscope = (args, options?) =>
  options ? start(process.execPath, [CLI, ...args], options).ended : commands.run(args);

export async function json(...args) {
  const { status, stdout, stderr } = await kernelscope([...args, '--json']);
  expect([0, 1, 3], stderr).toContain(status);
  return JSON.parse(stdout);
}

const HELPERS = pathToFileURL(join(examplesFolder, 'gpu.mjs')).href;

/** Kernels that many tests need. */
export const ADD_ONE = `@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(4) fn add_one(@builtin(global_invocation_id) id: vec3u) { data[id.x] += 1u; }`;

/** The source starts on line 2, after the examples' helpers, the usage flags and `ADD_ONE`. */
export function program(source) {
  const header = [
    `import { adapter, buffer, compute, device, kernel, read, submit } from '${HELPERS}';`,
    'const { STORAGE, UNIFORM, INDIRECT, COPY_SRC, COPY_DST, MAP_READ, MAP_WRITE, QUERY_RESOLVE } = GPUBufferUsage;',
    `const ADD_ONE = ${JSON.stringify(ADD_ONE)};`,
    'const show = async (source, Type = Uint32Array) => console.log([...(await read(source, Type))].join());',
  ];
  return write('.mjs', `${header.join(' ')}\n${source.replace(/^\n/, '')}`);
}

export function write(extension, contents) {
  const file = scratchFile(extension);
  writeFileSync(file, contents);
  return file;
}

export function unrecorded(file, args = []) {
  return start(process.execPath, ['--import', pathToFileURL(join(packageRoot, 'test/with-dawn.mjs')), file, ...args])
    .ended;
}

export function query(trace, sql, ...parameters) {
  const db = new Database(trace, { readonly: true });
  try {
    return db.prepare(sql).all(...parameters);
  } finally {
    db.close();
  }
}

export function inspect(trace) {
  return {
    trace,
    run: async (id = 1) => (await engine.call('openTrace', { path: trace })).runs.find((run) => run.id === id),
    launches: (run = 1) => engine.call('listLaunches', { trace, run, start: 0, count: 2000 }),
    launch: (launch, run = 1) => engine.call('getLaunch', { trace, run, launch }),
    errors: (run = 1) => engine.call('listErrors', { trace, run, start: 0, count: 100 }),
    values: async (buffer, ...flags) => (await json('dump', trace, '--buffer', buffer, ...flags)).values,
    query: (sql, ...parameters) => query(trace, sql, ...parameters),
  };
}

export async function recordCommand(command, flags = [], options?) {
  const trace = scratchFile('.ktrace');
  return { ...(await kernelscope(['record', '-o', trace, ...flags, '--', ...command], options)), ...inspect(trace) };
}

export async function record(file, flags = [], args = []) {
  const recorded = await recordCommand([process.execPath, file, ...args], flags);
  expect(recorded.status, recorded.stderr).toBe(0);
  return recorded;
}

export const example = (name) => join(examplesFolder, `${name}.mjs`);

/** Records a program, having checked that it prints the same unrecorded, recorded and lightly recorded. */
export async function recordFaithfully(source) {
  const file = program(source);
  const [plain, recorded, light] = await Promise.all([unrecorded(file), record(file), record(file, ['--light'])]);
  expect(plain.status, plain.stderr).toBe(0);
  expect(recorded.stdout).toBe(plain.stdout);
  expect(light.stdout).toBe(plain.stdout);
  return { ...recorded, file, light };
}
