/** Generated CUDA against the same kernels written by hand, on the same input. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Arguments, Gpu } from '../../main/drivers/cuda/gpu.ts';
import { compileStandalone } from '../../main/drivers/cuda/standalone.ts';
import { packageRoot } from '../../main/host/paths.ts';
import { languageOf } from '../../main/languages/languages.ts';
import { Clocks } from '../../main/replay/clocks.ts';
import { formatDuration } from '../../shared/format.ts';
import type { Grid } from '../../shared/model.ts';
import { importProgram, judged, kernelSet, median, report } from '../harness.ts';
import { hasCuda } from './has-cuda.ts';

const [SIDE, REPEATS, TOLERANCE] = [4096, 15, 1e-3];

function agree(ours: Uint8Array, theirs: Uint8Array): boolean {
  const [a, b] = [new Float32Array(ours.buffer), new Float32Array(theirs.buffer)];
  const scale = b.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return scale > 0 && a.every((value, i) => Math.abs(value - (b[i] as number)) <= TOLERANCE * scale);
}

export async function generatedAgainstHandWritten(): Promise<void> {
  if (!hasCuda('Generated CUDA')) return;
  const gpu = new Gpu('fast', '');
  const { inputOf } = await importProgram<{ inputOf(side: number): Float32Array }>('timed-kernels.mjs');
  const values = new Uint8Array(inputOf(SIDE).buffer);
  const input = { address: gpu.allocate(values.length), bytes: values.length };
  gpu.cu.cuMemcpyHtoDAsync_v2(input.address, values, values.length, gpu.stream());
  const source = readFileSync(join(packageRoot, 'bench/cuda/twins.cu'), 'utf8');

  const rows: string[][] = [];
  for (const [name, { code, grid: lengths, outputBytes: bytes }] of Object.entries(await kernelSet('twin', SIDE))) {
    const grid = [0, 1, 2].map((axis) => lengths[axis] ?? 1) as unknown as Grid;
    const [ourOutput, theirOutput] = [gpu.allocate(bytes), gpu.allocate(bytes)];
    const generated = compileStandalone(gpu, code, [input, { address: ourOutput, bytes }]);
    const twin = gpu.compile(source, name);
    if (typeof twin === 'string') throw new Error(twin);
    const { workgroupSize } = languageOf(code).compile(code, { entryPoint: null, overrides: {} });
    const byHand = (): Promise<number> =>
      gpu.time(twin, grid, workgroupSize, new Arguments([input.address, theirOutput, SIDE]));

    await new Clocks(async () => void (await byHand())).raise();
    const pairs: [number, number][] = [];
    while (pairs.length < REPEATS) pairs.push([await generated(grid), await byHand()]);
    const [ours, theirs] = [median(pairs.map(([ns]) => ns)), median(pairs.map(([, ns]) => ns))];
    const isRight = agree(gpu.read(ourOutput, bytes), gpu.read(theirOutput, bytes));
    if (!isRight) process.exitCode = 1;
    rows.push([
      name,
      isRight ? 'agree' : 'DIFFER',
      formatDuration(ours),
      formatDuration(theirs),
      ...judged(ours / theirs, { atMost: 1.1 }),
    ]);
  }
  report(
    `Generated CUDA against hand-written, at size ${SIDE}`,
    ['Kernel', 'Outputs', 'Generated', 'By hand', 'Ratio', 'Target'],
    rows,
    2,
  );
}
