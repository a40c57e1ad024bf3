/** A run's timeline as trace-event JSON, which Perfetto and chrome://tracing open. */
import type { Finding } from '../../shared/findings.ts';
import { describeAdapter, formatFrame, nameOf } from '../../shared/format.ts';
import { describeDependency, describeStages } from '../../shared/synchronization.ts';
import { dropUrlSecrets } from '../../shared/url-secrets.ts';
import type { Catalog } from '../trace/catalog.ts';
import { describeCommand, kernelName } from '../trace/describe.ts';
import { barriersBefore, commandsOf } from '../trace/commands.ts';
import { callsOf, findSubmit, severalQueues } from '../trace/host-calls.ts';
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

function* eventsOf(catalog: Catalog, run: number, findings: readonly Finding[]): Generator<object> {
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
  const queues = severalQueues(trace, run);
  for (const command of commandsOf(trace, run)) {
    const { operation, launch, status, startNs, durationNs, site, position, submit } = command;
    const queueId = queues.length > 0 && findSubmit(trace, run, submit)?.queue;
    const queue = queues.find(({ id }) => id === queueId);
    const on = queue ? ` on queue ${queue.label ? `${queue.label} ` : ''}#${queue.id}` : '';
    if (operation.kind === 'barrier') {
      const args = { dependencies: operation.dependencies.map(describeDependency), site: at(site) };
      const name = describeStages(operation.dependencies);
      yield* tracks.place(GPU, `Barriers${on}`, startNs, null, { name, cat: 'barrier', args });
    }
    if ((operation.kind === 'signal' || operation.kind === 'await') && submit !== null) {
      const args = { value: operation.value, stages: operation.stages, site: at(site) };
      const name = describeCommand(catalog, command);
      yield* tracks.place(GPU, `Signals${on}`, startNs, null, { name, cat: operation.kind, args });
    }
    if (operation.kind === 'render')
      yield* tracks.place(GPU, `Launches${on}`, startNs, null, { name: 'render pass', cat: 'render' });
    if (operation.kind === 'transfer') {
      const event = { name: operation.label, cat: 'transfer', args: { bytes: operation.size } };
      yield* tracks.place(GPU, `Launches${on}`, startNs, durationNs, event);
    }
    if (operation.kind !== 'launch') continue;
    const grid = operation.grid?.join(' × ') ?? 'indirect';
    const args = { launch, status, grid, ...operation.footprint, site: at(site) };
    yield* tracks.place(GPU, `Launches${on}`, startNs, durationNs, {
      name: kernelName(catalog, operation.kernel),
      cat: 'launch',
      args,
    });
    for (const { hazard, resource } of api.impliesBarriers ? barriersBefore(trace, run, position) : []) {
      const details = { launch, resource: nameOf(objectRef(trace, resource)) };
      yield* tracks.place(GPU, 'Implied barriers', startNs, null, { name: hazard, cat: 'barrier', args: details });
    }
  }
  for (const { kind, buffer, unordered } of findings) {
    for (const { hazard, earlier, later, add } of unordered) {
      const args = {
        hazard,
        buffer,
        earlier: earlier.description,
        later: later.description,
        add: add && describeDependency(add),
      };
      yield* tracks.place(GPU, 'Hazards', later.startNs, null, { name: kind, cat: 'hazard', args });
    }
  }
}

/** Of the findings, it shows the commands that lack a barrier or a wait. */
export function* perfettoText(catalog: Catalog, run: number, findings: readonly Finding[]): Generator<string> {
  let lead = '{"displayTimeUnit":"ns","traceEvents":[\n';
  for (const event of eventsOf(catalog, run, findings)) {
    yield lead + JSON.stringify(event, dropUrlSecrets);
    lead = ',\n';
  }
  yield '\n]}\n';
}
