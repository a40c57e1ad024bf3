import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../shared/errors.ts';
import type { Example } from '../../shared/model.ts';
import { setLayouts } from '../trace/layouts.ts';
import { parseLayouts } from './check/layouts.ts';
import { withTrace } from './open-traces.ts';
import { examplesFolder, recordingsFolder } from '../host/paths.ts';
import { claimUnused } from '../recording/output-file.ts';
import { readText } from '../host/text-file.ts';

interface BundledExample extends Example {
  /** A trace, for what this machine may lack the hardware or the libraries to record. Otherwise `ID.mjs` is recorded. */
  readonly isRecorded?: true;
  readonly layout?: string;
}

/** The first is the one that `npm start` opens. */
export const EXAMPLES: readonly [BundledExample, ...BundledExample[]] = [
  {
    id: 'sort',
    title: 'A sort that needs a sync',
    description: '153 launches share one argument buffer. The keys come out sorted only with a sync after each launch.',
    report: 'Taichi 3791',
    explainedIn: 'compare',
  },
  {
    id: 'taichi-fields',
    title: 'A Taichi field that changes by itself',
    description: 'Report 8133 in Python, as recorded on Taichi 1.7.4 and Vulkan. It opens without Python or a GPU.',
    report: null,
    explainedIn: 'findings',
    isRecorded: true,
  },
  {
    id: 'aliased',
    title: 'One buffer in two slots',
    description: 'Vulkan allows it, Direct3D 11 nulls one slot, and WebGPU drops the command buffer.',
    report: 'Taichi PR 5151',
    explainedIn: 'findings',
  },
  {
    id: 'packed-fields',
    title: 'Two fields in one word',
    description:
      'An i16 at byte 0 and an i32 at byte 2 are both addressed as word 0, so storing one changes the other.',
    report: 'Taichi 8133',
    explainedIn: 'findings',
    layout: 'packed-fields.layout.json',
  },
  {
    id: 'sph-h200',
    title: 'Slow on Vulkan, fast on CUDA',
    description: 'A fluid that sums in storage, as recorded and profiled on an NVIDIA H200. It opens without a GPU.',
    report: 'Taichi SPH gap',
    explainedIn: 'profile',
    isRecorded: true,
  },
  {
    id: 'taichi-cuda',
    title: 'A Taichi fluid on CUDA',
    description: "Taichi's own CUDA kernels, as timed on an NVIDIA H200, beside its Vulkan. It opens without a GPU.",
    report: null,
    explainedIn: 'profile',
    beside: 'taichi-vulkan',
    isRecorded: true,
  },
  {
    id: 'taichi-vulkan',
    title: 'The same fluid on Vulkan',
    description: 'Its sums go to memory on every iteration. Recorded on that H200, it opens without a GPU.',
    report: null,
    explainedIn: 'findings',
    isRecorded: true,
  },
  {
    id: 'barrier-test',
    title: 'A barrier test that cannot fail',
    description: 'It passes with a barrier missing, because its four threads share a subgroup.',
    report: 'LLVM offload-test-suite PR 442',
    explainedIn: 'findings',
  },
  {
    id: 'prefix-sum',
    title: 'Prefix sum',
    description: 'Ten launches that pass 1,024 numbers back and forth between two buffers.',
    report: null,
    explainedIn: 'timeline',
  },
  {
    id: 'particles',
    title: 'Particles',
    description: 'An array of structs with padding, a counter, and an indirect launch sized on the GPU.',
    report: null,
    explainedIn: 'timeline',
  },
];

/** Makes a trace of an example in the data folder. `record` records a command there, and gives the trace. */
export async function traceExample(id: string, record: (command: string[]) => Promise<string>): Promise<string> {
  const example = EXAMPLES.find((candidate) => candidate.id === id);
  if (!example)
    throw new UserError(`There is no example "${id}". There are ${EXAMPLES.map((each) => each.id).join(', ')}.`);
  if (example.isRecorded) {
    const copy = claimUnused(recordingsFolder(), id);
    writeFileSync(copy, readFileSync(join(examplesFolder, `${id}.ktrace`)));
    return copy;
  }
  const path = await record([process.execPath, join(examplesFolder, `${id}.mjs`)]);
  const { layout } = example;
  if (layout)
    await withTrace(path, ({ trace }) =>
      setLayouts(trace, parseLayouts(readText(join(examplesFolder, layout)), layout)),
    );
  return path;
}
