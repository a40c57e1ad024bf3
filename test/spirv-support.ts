// Compiles a test's GLSL or assembly to SPIR-V, and runs or checks it in this process.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished } from 'vitest';
import { gatherFindings } from '../main/analysis/findings/gather.ts';
import { RunBuilder } from '../main/recording/run-builder.ts';
import { loweredProgram } from '../main/replay/lowered-programs.ts';
import { LaunchRun } from '../main/simulator/launch-run.ts';
import { Resources } from '../main/simulator/resources.ts';
import { Catalog } from '../main/trace/catalog.ts';
import { getLaunch } from '../main/trace/commands.ts';
import { addBindingSet, addModule, addObject, putKernel } from '../main/trace/objects.ts';
import { addDevice, addRun, endRun, RECORDING } from '../main/trace/runs.ts';
import { Trace } from '../main/trace/trace.ts';
import { hasTestTools, isCi, testProgram } from '../scripts/test-tools.ts';

export const HAS_COMPILER = hasTestTools() || isCi;
export const ONLY_ENTRY = { entryPoint: null, overrides: {} };

export const tool = (name, args, input) =>
  new Uint8Array(execFileSync(testProgram(name), args, { input, stdio: 'pipe' }));

/** `#version` goes on a line of its own, so the first line of `code` is line 2. */
export function glsl(code, ...flags) {
  const target = flags.some((flag) => flag.startsWith('--target-env')) ? [] : ['--target-env=vulkan1.3'];
  const header = flags.includes('hlsl') ? '' : '#version 450';
  return tool('glslc', ['-fshader-stage=comp', ...target, ...flags, '-o', '-', '-'], `${header}\n${code}`);
}

export function assemble(text, isValid = true) {
  const code = tool('spirv-as', ['--target-env', 'vulkan1.3', '-o', '-', '-'], text);
  if (isValid) tool('spirv-val', ['--target-env', 'vulkan1.3', '-'], code);
  return code;
}

export const extensions = (...names) => names.map((name) => `#extension GL_${name} : require`).join('\n');

export const folder = mkdtempSync(join(tmpdir(), 'kernelscope-test-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

export const bytesOf = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
export const words = (count, value: (i) => number = () => 0) => Uint32Array.from({ length: count }, (_, i) => value(i));
/** Buffers have their addresses this far apart, in the order in which they are given. */
export const addressOf = (index) => 0x7f00_0000_0000n + 0x1000n * BigInt(index);

/**
 * A trace of one launch.
 *
 * @param buffers By label. They fill the bindings of set 0 in order, unless `slots` has a label, or a list of them, for each.
 */
export function traceOf(
  code,
  buffers,
  { slots = Object.keys(buffers), grid = [1, 1, 1], push, overrides = {}, subgroupSize = 8 } = {},
) {
  const trace = Trace.create(join(mkdtempSync(join(folder, 'run-')), 'run.ktrace'));
  onTestFinished(() => trace.close());
  const catalog = new Catalog(trace, []);
  trace.write(() => {
    const instrumentation = { timestamps: false, contents: false };
    addRun(trace, { kind: 'recording', api: 'toy', backend: 'toy', command: [], startedAt: '', instrumentation });
    const adapter = { vendor: '', architecture: '', device: '', description: '', software: true };
    addDevice(trace, RECORDING, {
      id: 1,
      adapter: { ...adapter, subgroupSizes: [subgroupSize, subgroupSize] },
      features: [],
      limits: {},
    });
    let id = 0;
    const add = (kind, label, descriptor) => {
      addObject(trace, { id: ++id, kind, parent: 1, device: 1, label, descriptor, site: null, error: null });
      return id;
    };
    add('device', '', {});
    const module = add('shader', '', {});
    addModule(trace, module, code);
    const kernel = add('compute-pipeline', 'kernel', {});
    putKernel(trace, { id: kernel, name: 'kernel', module, entryPoint: 'main', overrides });

    const builder = new RunBuilder(catalog, RECORDING);
    const common = { device: 1, site: null, startNs: 0, status: 'ran', reason: null };
    const bound = Object.fromEntries(
      Object.entries(buffers).map(([label, data], call) => {
        const range = { offset: 0, size: data.byteLength };
        const resource = add('buffer', label, { size: range.size, usage: 0, address: String(addressOf(call)) });
        const operation = { kind: 'upload', buffer: resource, ...range, arrayType: null };
        builder.addContents(
          builder.addCommand({ ...common, operation, submit: null, call }),
          resource,
          0,
          bytesOf(data),
        );
        return [label, { resource, range, textureView: null, kind: 'storage', access: 'read-write' }];
      }),
    );
    const { resources, usesAddresses } = catalog.kernel(kernel).reflection;
    const bindings = slots.flatMap((labels, binding) => {
      const { name = null, access: kernelAccess = null } = resources.find((each) => each.binding === binding) ?? {};
      return [labels]
        .flat()
        .flatMap((label, element) =>
          label ? { ...bound[label], group: 0, binding, element, name, kernelAccess } : [],
        );
    });
    for (const [binding, each] of usesAddresses ? Object.values(bound).entries() : [])
      bindings.push({ ...each, group: -1, binding, element: 0, name: null, kernelAccess: 'read-write' });
    const immediates = push && [[0, [...bytesOf(push)]]];
    const operation = {
      kind: 'launch',
      kernel,
      bindingSet: addBindingSet(trace, bindings),
      pass: 0,
      groups: [],
      grid,
      immediates,
    };
    const submit = builder.addSubmit({ device: 1, call: 100, timeNs: 0, durationNs: 0, site: null }, true);
    builder.addCommand({ ...common, operation, submit, call: 100 });
    builder.save();
    endRun(trace, RECORDING, true, 'it ended');
  });
  return catalog;
}

/** Runs the launch on the simulator, which changes `buffers` in place. Gives each as a list. */
export function run(code, buffers, options = {}) {
  const catalog = traceOf(code, buffers, options);
  const { operation } = getLaunch(catalog.trace, RECORDING, 0);
  const program = loweredProgram(catalog, operation.kernel);
  if (program instanceof Error) throw program;
  const bytes = (id, { offset, size }) => bytesOf(buffers[catalog.object(id).label]).subarray(offset, offset + size);
  const setup = new Resources(catalog).setUp(program, operation, bytes);
  const { host } = new LaunchRun(setup, {
    subgroupSize: options.subgroupSize ?? 8,
    seed: options.seed,
    workLimit: 1e8,
  }).run();
  expect([...host.strays.values()].map(({ site }) => site.name)).toEqual([]);
  return Object.fromEntries(Object.entries(buffers).map(([label, data]) => [label, [...data]]));
}

export const JOB = { signal: new AbortController().signal, progress() {} };

export async function findingsOf(code, buffers, options?) {
  const settings = { run: RECORDING, full: true, workLimit: 1e8, layouts: {}, suppressions: [] };
  const { findings, unchecked } = await gatherFindings(traceOf(code, buffers, options), { sources: [] }, settings, JOB);
  expect(unchecked).toEqual([]);
  return findings;
}
