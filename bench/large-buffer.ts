import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { createEngine } from '../main/engine/engine.ts';
import type { Diff } from '../shared/api.ts';
import type { LaunchDetails } from '../shared/model.ts';
import { judged, median, ms, report, runRecorded } from './harness.ts';

interface Timing {
  readonly takenMs: number;
  /** The longest that the engine could answer nothing else. */
  readonly blockedMs: number;
}

type Timings = Record<'page' | 'next' | 'summary' | 'plot', Timing>;

async function timed(repeats: number, work: () => Promise<unknown>): Promise<Timing> {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  const samples: number[] = [];
  delays.enable();
  while (samples.length < repeats) {
    await sleep(2);
    const start = performance.now();
    await work();
    samples.push(performance.now() - start);
  }
  // The monitor sees a block only once it is over.
  await sleep(2);
  delays.disable();
  return { takenMs: median(samples), blockedMs: delays.max / 1e6 };
}

async function measure(mib: number, changed: 'one' | 'all'): Promise<Timings> {
  const { trace } = runRecorded(['large-buffer.mjs', mib, changed]);
  const engine = createEngine(() => undefined);
  const { bindings } = (await engine.call('getLaunch', { trace, run: 1, launch: 1 })) as LaunchDetails;
  const diff: Diff = {
    trace,
    buffer: bindings[0]?.resource.id ?? 0,
    offset: 0,
    size: mib * 2 ** 20,
    left: { run: 1, at: 'before', launch: 1 },
    right: { run: 1, at: 'after', launch: 1 },
    view: { as: 'scalar', scalar: 'u32' },
  };
  const findNext = (): Promise<unknown> => engine.call('findChange', { ...diff, row: -1, direction: 'next' });
  if ((await findNext()) !== (changed === 'all' ? 0 : diff.size / 4 - 1)) throw new Error('The change was not found.');
  const line = { ...diff, series: ['right'], channel: 'value', start: 0, count: diff.size / 4, columns: 1000 };
  const timings = {
    page: await timed(51, () => engine.call('getDiffPage', { ...diff, start: 0, count: 256 })),
    next: await timed(5, findNext),
    summary: await timed(1, () => engine.call('getDiffSummary', { ...diff, bins: 256 })),
    plot: await timed(1, () => engine.call('getLinePlots', line)),
  };
  await engine.close();
  return timings;
}

export async function largeBuffer(): Promise<void> {
  const [small, one, all] = [await measure(1, 'all'), await measure(256, 'one'), await measure(256, 'all')];
  const cases = Object.entries({ 'last value changed': one, 'all changed': all });
  report(
    'The first page of a 256 MiB diff, medians',
    ['Buffer', 'First page', 'Of 1 MiB', 'Ratio', 'Target'],
    cases.map(([name, { page }]) => [
      name,
      ms(page.takenMs),
      ms(small.page.takenMs),
      ...judged(page.takenMs / small.page.takenMs, { atMost: 2 }),
    ]),
  );
  report(
    'Scans of a 256 MiB diff',
    ['Buffer', 'Next change', 'Summary', 'Line plot', 'Longest block'],
    cases.map(([name, { next, summary, plot }]) => [
      name,
      ...[next, summary, plot].map(({ takenMs }) => ms(takenMs)),
      ms(Math.max(next.blockedMs, summary.blockedMs, plot.blockedMs)),
    ]),
  );
}
