/** A run's timeline as trace-event JSON, which Perfetto and chrome://tracing open. */
import { describeAdapter, formatFrame, nameOf } from '../../shared/format.ts';
import { dropUrlSecrets } from '../../shared/url-secrets.ts';
import type { Catalog } from '../trace/catalog.ts';
import { kernelName } from '../trace/describe.ts';
import { barriersBefore, commandsOf } from '../trace/commands.ts';
import { callsOf } from '../trace/host-calls.ts';
import { findSite, objectRef } from '../trace/objects.ts';
import { getRun } from '../trace/runs.ts';

const [HOST, GPU] = [1, 2];
const FIRST_ROWS = [0, 1, 2, 3, 4, 5, 6, 7];

/** Slices on one track must nest, so those that overlap go on further tracks. */
class Tracks {
  private readonly ends = new Map<string, number[]>();
  /** The rows past the first few, the least recently used first. */
  private readonly deep = new Map<string, Set<number>>();
  private readonly ids = new Map<string, number>();

  *place(pid: number, name: string, startNs: number, durationNs: number | null, event: object): Generator<object> {
    const ends = this.ends.get(name) ?? [];
    const deep = this.deep.get(name) ?? new Set();
    // A program may have thousands of waits open, which end in turn.
    const [oldest = 0] = deep;
    const free = [...FIRST_ROWS, oldest].find((row) => (ends[row] ?? Infinity) <= startNs);
    const row = free ?? (durationNs === null ? 0 : ends.length);
    if (durationNs !== null) {
      ends[row] = startNs + durationNs;
      deep.delete(row);
      if (row >= FIRST_ROWS.length) this.deep.set(name, deep.add(row));
    }
    this.ends.set(name, ends);
    const title = row === 0 ? name : `${name} ${row + 1}`;
    if (!this.ids.has(title)) {
      this.ids.set(title, this.ids.size + 10);
      yield { ph: 'M', name: 'thread_name', pid, tid: this.ids.get(title), args: { name: title } };
    }
    const shape = durationNs === null ? { ph: 'i', s: 't' } : { ph: 'X', dur: durationNs / 1000 };
    yield { ...shape, ts: startNs / 1000, pid, tid: this.ids.get(title), ...event };
  }
}

function* eventsOf(catalog: Catalog, run: number): Generator<object> {
  const { trace, api } = catalog;
  const { backend, devices } = getRun(trace, run);
  const tracks = new Tracks();
  const at = (site: number | null): string | undefined => {
    const frame = findSite(trace, site)?.frame;
    return frame && formatFrame(frame);
  };
  const adapters = new Set(devices.map(({ adapter }) => describeAdapter(adapter)));
  yield { ph: 'M', name: 'process_name', pid: HOST, args: { name: 'Host' } };
  yield { ph: 'M', name: 'process_name', pid: GPU, args: { name: `${backend} on ${[...adapters].join('; ')}` } };

  for (const { name, timeNs, durationNs, site } of callsOf(trace, run)) {
    const track =
      name === 'frame'
        ? 'Frames'
        : api.calls.submit.includes(name)
          ? 'Submits'
          : api.calls.wait.includes(name)
            ? 'Waits'
            : 'Calls';
    yield* tracks.place(HOST, track, timeNs, durationNs, { name, cat: 'host', args: { site: at(site) } });
  }
  for (const { operation, launch, status, startNs, durationNs, site, position } of commandsOf(trace, run)) {
    if (operation.kind === 'render')
      yield* tracks.place(GPU, 'Launches', startNs, null, { name: 'render pass', cat: 'render' });
    if (operation.kind !== 'launch') continue;
    const args = { launch, status, grid: operation.grid?.join(' × ') ?? 'indirect', site: at(site) };
    yield* tracks.place(GPU, 'Launches', startNs, durationNs, {
      name: kernelName(catalog, operation.kernel),
      cat: 'launch',
      args,
    });
    for (const { hazard, resource } of barriersBefore(trace, run, position)) {
      const details = { launch, resource: nameOf(objectRef(trace, resource)) };
      yield* tracks.place(GPU, 'Implied barriers', startNs, null, { name: hazard, cat: 'barrier', args: details });
    }
  }
}

export function* perfettoText(catalog: Catalog, run: number): Generator<string> {
  let lead = '{"displayTimeUnit":"ns","traceEvents":[\n';
  for (const event of eventsOf(catalog, run)) {
    yield lead + JSON.stringify(event, dropUrlSecrets);
    lead = ',\n';
  }
  yield '\n]}\n';
}
