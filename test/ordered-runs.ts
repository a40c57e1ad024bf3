// Writes runs of an API that implies no barrier from lists of steps, and analyses them in this process.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { judgeBarriers } from '../main/analysis/barriers/barriers.ts';
import { gatherFindings } from '../main/analysis/findings/gather.ts';
import { RunBuilder } from '../main/recording/run-builder.ts';
import { Catalog } from '../main/trace/catalog.ts';
import { addBindingSet, addObject, addSite, putKernel } from '../main/trace/objects.ts';
import { addDevice, addRun, endRun, RECORDING } from '../main/trace/runs.ts';
import { Trace } from '../main/trace/trace.ts';

const folder = mkdtempSync(join(tmpdir(), 'kernelscope-test-'));
let last;
afterAll(() => rmSync(folder, { recursive: true, force: true }));

export const [DEVICE, MAIN, SIDE, SEMAPHORE, EVENT, FENCE, X, Y] = [1, 2, 3, 4, 5, 6, 7, 8];
export const DEVICE_STAGES = ['indirect', 'compute', 'copy', 'clear', 'graphics'];

const OBJECTS = [
  ['device', ''],
  ['queue', 'main'],
  ['queue', 'side'],
  ['semaphore', 'done'],
  ['event', 'half'],
  ['fence', 'fence'],
  ['buffer', 'x'],
  ['buffer', 'y'],
];

/** Each thread has one word, from the first of `at` in steps of the second. */
const BODIES = {
  read: 'let seen = data[i];',
  write: 'data[i] = at.z;',
  bump: 'data[i] += 1u;',
  count: 'atomicAdd(&data[i], 1u);',
  spin: 'while (data[i] == 0u) {}',
};

const sourceOf = (
  name,
) => `@group(0) @binding(0) var<storage, ${name === 'read' ? 'read' : 'read_write'}> data: array<${name === 'count' ? 'atomic<u32>' : 'u32'}>;
var<immediate> at: vec3u;
@compute @workgroup_size(1) fn ${name}(@builtin(global_invocation_id) id: vec3u) {
  let i = at.x + at.y * id.x;
  ${BODIES[name]}
}`;

export const scope = (stages, accesses = '') => ({
  stages: stages.split(' ').filter(Boolean),
  accesses: accesses.split(' ').filter(Boolean),
});
export const dependency = (source, destination, limit?) => ({ source, destination, limit });
export const barrier = (...dependencies) => ({ kind: 'barrier', dependencies });
export const COMPUTE = barrier(
  dependency(scope('compute', 'storage-write'), scope('compute', 'storage-read storage-write')),
);
export const launch = (kernel, buffer, first = 0, count = 1, more = {}) => ({
  kind: 'launch',
  kernel,
  buffer,
  first,
  count,
  ...more,
});
export const hostWrite = (buffer, first, ...words) => ({
  kind: 'upload',
  buffer,
  offset: 4 * first,
  words,
  isHost: true,
});
export const update = (buffer, first, ...words) => ({ kind: 'upload', buffer, offset: 4 * first, words });
export const copy = (source, buffer, offset, size) => ({
  kind: 'copy',
  source,
  sourceOffset: offset,
  buffer,
  offset,
  size,
});
export const signal = (object, value, stages = DEVICE_STAGES) => ({ kind: 'signal', object, value, stages });
export const awaits = (object, value, stages = DEVICE_STAGES) => ({ kind: 'await', object, value, stages });
export const wait = (what = {}) => ({ kind: 'wait', isHost: true, ...what });
export const on = (queue, ...steps) => steps.map((step) => ({ ...step, queue }));

/** A step's place in the list is its position, and by default its call and the line of its site. It closes the run before. */
export function runOf(steps, { words = 64, isComplete = true } = {}) {
  last?.close();
  const trace = (last = Trace.create(join(mkdtempSync(join(folder, 'run-')), 'run.ktrace')));
  const catalog = new Catalog(trace, []);
  trace.write(() => {
    const instrumentation = { timestamps: false, contents: false };
    addRun(trace, { kind: 'recording', api: 'toy', backend: 'toy', command: [], startedAt: '', instrumentation });
    const adapter = {
      vendor: '',
      architecture: '',
      device: '',
      description: '',
      software: true,
      subgroupSizes: [4, 4],
    };
    addDevice(trace, RECORDING, { id: DEVICE, adapter, features: [], limits: {} });
    let ids = 0;
    const add = (kind, label, descriptor) => {
      addObject(trace, { id: ++ids, kind, parent: DEVICE, device: DEVICE, label, descriptor, site: null, error: null });
      return ids;
    };
    for (const [kind, label] of OBJECTS) add(kind, label, { size: 4 * words, usage: 0 });
    const made = new Map();
    const once = (key, make) => made.get(key) ?? made.set(key, make()).get(key);

    const launchOf = ({ kernel: name, buffer, first, count, stride = 1, value, indirect }, position) => {
      const kernel = once(name, () => {
        const module = add('shader', '', { code: sourceOf(name) });
        putKernel(trace, { id: add('compute-pipeline', name, {}), name, module, entryPoint: name, overrides: {} });
        return ids;
      });
      const access = name === 'read' ? 'read' : 'read-write';
      const slot = { group: 0, binding: 0, element: 0, name: 'data', kind: 'storage', access, kernelAccess: access };
      const bound = { ...slot, resource: buffer, textureView: null, range: { offset: 0, size: 4 * words } };
      const bindingSet = once(`${access} ${buffer}`, () => addBindingSet(trace, [bound]));
      const immediates = [
        [0, [...new Uint8Array(Uint32Array.of(first, stride, value ?? 0x01010101 * (1 + position)).buffer)]],
      ];
      return {
        kind: 'launch',
        kernel,
        bindingSet,
        pass: 0,
        groups: [],
        immediates,
        ...(indirect ? { indirect } : { grid: [count, 1, 1] }),
      };
    };

    const builder = new RunBuilder(catalog, RECORDING);
    let open;
    for (const [position, step] of steps.entries()) {
      const { isHost, queue = MAIN, call = position, line = position, words: written, ...rest } = step;
      const site = once(line, () => addSite(trace, [{ file: 'main.c', line, column: 1, function: '' }]));
      if (isHost) open = undefined;
      else if (open?.queue !== queue)
        open = {
          queue,
          submit: builder.addSubmit({ device: DEVICE, call, timeNs: position, durationNs: 0, site, queue }, true),
        };
      let operation = step.kind === 'wait' ? { ...rest, queue: step.queue } : rest;
      if (step.kind === 'launch') operation = launchOf(step, position);
      if (written) operation = { ...rest, size: 4 * written.length, arrayType: null };
      const command = { operation, device: DEVICE, submit: open?.submit ?? null, call, site, startNs: position };
      const placed = builder.addCommand({ ...command, status: 'ran', reason: null });
      if (written)
        builder.addContents(placed, step.buffer, step.offset, new Uint8Array(Uint32Array.from(written).buffer));
    }
    builder.save();
    endRun(trace, RECORDING, isComplete, 'it ended');
  });
  return catalog;
}

const JOB = { signal: new AbortController().signal, progress() {} };
const EFFORT = { run: RECORDING, full: true, workLimit: 1e5 };

export async function check(steps, options?, offer?) {
  const settings = { ...EFFORT, layouts: {}, suppressions: [] };
  const report = await gatherFindings(runOf(steps, options), { sources: [] }, settings, JOB, { offer });
  return { ...report, findings: report.findings.filter(({ kind }) => /^(missing|overwritten)-/.test(kind)) };
}

export const barriersOf = (steps, options?, offer?) =>
  judgeBarriers(runOf(steps, options), { ...EFFORT, subgroupSize: 4 }, JOB, offer);
