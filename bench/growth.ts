import { statSync } from 'node:fs';
import { join } from 'node:path';
import { judged, kernelscope, ms, report, runRecorded, scratch } from './harness.ts';

const SHAPES = ['many-uploads', 'copy-chain', 'side-chain', 'scattered-structs', 'slots', 'ring'];
const [SMALL, LARGE] = [2000, 20_000];
/** Ten times the work, and a margin for noise. Quadratic growth would give 100. */
const TARGET = { atMost: 12 };

function timed(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

function measure(shape: string, size: number): Record<string, number> {
  const start = performance.now();
  const { trace, run } = runRecorded(['growth.mjs', shape, size]);
  const record = performance.now() - start;
  const exported = (...flags: string[]): number =>
    timed(() => kernelscope('export', trace, '--force', '-o', join(scratch, 'exported'), '--format', ...flags));
  return {
    'Implied barriers': run.barriers,
    'Trace KiB': statSync(trace).size / 1024,
    record,
    check: timed(() => kernelscope('check', trace, '--full')),
    barriers: timed(() => kernelscope('barriers', trace, '--full')),
    'export perfetto': exported('perfetto'),
    'export npy': exported('npy', '--buffer', 'items'),
  };
}

export function growth(): void {
  for (const shape of SHAPES) {
    const [small, large] = [measure(shape, SMALL), measure(shape, LARGE)];
    const rows = Object.entries(small).map(([name, before], i) => {
      const after = large[name] ?? NaN;
      const shown = [before, after].map((value) => (i < 2 ? value.toFixed(0) : ms(value)));
      return [name, ...shown, ...judged(after / before, TARGET)];
    });
    report(`Growth of ${shape}, whole commands`, ['Of', String(SMALL), String(LARGE), 'Ratio', 'Target'], rows);
  }
}
