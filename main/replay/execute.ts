/**
 * Runs a plan a window at a time. The run's clock stops between windows, while the GPU is idle, so that reading and
 * writing the trace are in none of its times.
 */
import { totalSize } from '../../shared/ranges.ts';
import type { Catalog } from '../trace/catalog.ts';
import { extentOf, isImageCopy, LARGEST_TEXEL_BYTES, type StoredExtent } from '../trace/textures.ts';
import { texelOutputs } from '../trace/texel-outputs.ts';
import { writtenBuffers } from '../trace/uses.ts';
import { readStored } from '../trace/contents.ts';
import type { Command } from '../trace/operations.ts';
import { RECORDING } from '../trace/runs.ts';
import type { Backend, Work } from './backend.ts';
import type { Step } from './steps.ts';
import { needsDrawing, resourcesOf, type Survey } from './survey.ts';

const WINDOW_BYTES = 128 * 1024 * 1024;
/** A backend can have about twice this many timestamps in flight. */
const WINDOW_TIMED = 16_384;
const WINDOW_COMMANDS = 65_536;
/** After this long, the next wait hands over what is done: a driver that crashes then costs only the rest. */
const HAND_OVER_MS = 2000;
const KEPT_UPLOADS = { bytes: 256, count: 65_536 };

export interface Instruments {
  readonly timestamps: boolean;
  /** One of many passes, whose times are to be without what a program pays once for each new buffer. */
  readonly isSteady?: boolean;
  /** Whether to keep what a command writes. Readbacks are always kept. */
  keeps(command: Command): boolean;
}

export interface Issued {
  readonly kind: Step['kind'];
  readonly works: readonly Work[];
  readonly continues: boolean;
  /** The resources that no later step needs. */
  readonly releases: readonly number[];
  startNs: number;
  /** How long the host's call took. */
  durationNs: number;
}

export function dataOf({ trace }: Catalog, { operation, position, patches = [] }: Command): Uint8Array | null {
  if (operation.kind === 'upload' || operation.kind === 'resolve') {
    const { bytes } = readStored(trace, RECORDING, position, operation.buffer, operation);
    const data = patches.length > 0 ? Uint8Array.from(bytes) : bytes;
    // A typed array drops what falls outside it.
    for (const patch of patches) patch.bytes.forEach((byte, i) => (data[patch.offset - operation.offset + i] = byte));
    return data;
  }
  if (operation.kind !== 'texture' || operation.bytes === undefined) return null;
  const texture = operation.uses[0]?.resource ?? 0;
  return readStored(trace, RECORDING, position, texture, { offset: 0, size: operation.bytes }).bytes;
}

const smallUploads = new WeakMap<Catalog, Map<string, Uint8Array | null>>();

/** Where each launch uploads its arguments, reading those again for every pass would take longer than the pass. */
function keptDataOf(catalog: Catalog, command: Command): Uint8Array | null {
  const { operation, position, patches } = command;
  if (operation.kind !== 'upload' || operation.size > KEPT_UPLOADS.bytes || patches) return dataOf(catalog, command);
  const kept = smallUploads.get(catalog) ?? new Map<string, Uint8Array | null>();
  smallUploads.set(catalog, kept);
  const key = `${position} ${operation.buffer} ${operation.offset} ${operation.size}`;
  const data = kept.get(key) ?? dataOf(catalog, command);
  if (kept.size < KEPT_UPLOADS.count) kept.set(key, data);
  return data;
}

function workFor(catalog: Catalog, command: Command, instruments: Instruments, draws: boolean): Work {
  const { timestamps, keeps, isSteady } = instruments;
  const { operation } = command;
  const runs = command.status === 'ran' && !isImageCopy(operation) && (draws || operation.kind !== 'render');
  const isComputed = operation.kind === 'launch' || operation.kind === 'render' || operation.kind === 'texture';
  const isKept = runs && isComputed && keeps(command);
  const computed = isKept ? writtenBuffers(catalog.uses(operation)) : [];
  return {
    command,
    runs,
    data: runs ? (isSteady ? keptDataOf : dataOf)(catalog, command) : null,
    written: runs && operation.kind === 'readback' ? [operation] : computed,
    texels: isKept ? texelOutputs(catalog, operation) : [],
    isTimed: runs && timestamps && operation.kind === 'launch',
    startNs: 0,
    outputs: [],
    time: null,
    refusal: null,
  };
}

/** For a texture, a bound. */
function sizeOf(catalog: Catalog, resource: number): number {
  const { size = 0 } = catalog.object<{ size?: number | StoredExtent }>(resource)?.descriptor ?? {};
  return typeof size === 'object'
    ? extentOf(size).reduce((bytes, length) => bytes * length, LARGEST_TEXEL_BYTES)
    : size;
}

function* windows(
  catalog: Catalog,
  plan: Iterable<Step>,
  survey: Survey,
  instruments: Instruments,
): Generator<Issued[]> {
  const releases = new Map<number, number[]>();
  for (const [resource, step] of survey.lastUse) {
    if (!releases.get(step)?.push(resource)) releases.set(step, [resource]);
  }
  const created = new Set<number>();
  const draws = needsDrawing(survey);
  let window: Issued[] = [];
  let [index, bytes, timed, commands] = [0, 0, 0, 0];

  for (const step of plan) {
    let works: Work[] = [];
    let continues = step.kind === 'submit' && step.continues;
    const close = (released: readonly number[]): void => {
      window.push({ kind: step.kind, works, continues, releases: released, startNs: 0, durationNs: 0 });
      [works, continues] = [[], true];
    };
    for (const command of step.commands) {
      if (bytes >= WINDOW_BYTES || timed >= WINDOW_TIMED || commands >= WINDOW_COMMANDS) {
        if (works.length > 0) close([]);
        yield window;
        [window, bytes, timed, commands] = [[], 0, 0, 0];
      }
      const work = workFor(catalog, command, instruments, draws);
      works.push(work);
      commands++;
      if (work.isTimed) timed++;
      bytes += totalSize(work.written) + totalSize(work.texels) + (work.data?.length ?? 0);
      for (const resource of work.runs ? resourcesOf(catalog, command.operation) : []) {
        if (!created.has(resource)) bytes += sizeOf(catalog, resource);
        created.add(resource);
      }
    }
    close(releases.get(index++) ?? []);
  }
  yield window;
}

export class Execution {
  /** The run's clock as of its last stop. */
  elapsedNs = 0;
  /** The steps that are issued and not yet handed over. */
  issued: Issued[] = [];
  /** Of those, how many are known to have finished. */
  private finished = 0;
  /** Grows whenever something is known to have moved on. */
  ticks = 0;
  private startedMs = 0;
  private stepsIssued = 0;

  constructor(
    private readonly catalog: Catalog,
    private readonly backend: Backend,
    private readonly survey: Survey,
  ) {}

  get fraction(): number {
    return Math.min(1, this.stepsIssued / Math.max(1, this.survey.steps));
  }

  /** The launches that are on the GPU now. */
  get inFlight(): Command[] {
    return this.issued
      .slice(this.finished)
      .flatMap(({ works }) => works.map(({ command }) => command))
      .filter(({ launch, status }) => launch !== null && status === 'ran');
  }

  /** Hands over finished steps, in order and with their results. */
  async run(plan: Iterable<Step>, instruments: Instruments, take: (steps: readonly Issued[]) => void): Promise<void> {
    const handOver = async (): Promise<void> => {
      await this.backend.drain();
      this.elapsedNs = this.nowNs();
      take(this.issued.splice(0));
      this.finished = 0;
      this.ticks++;
    };
    this.backend.beginPass?.();
    for (const window of windows(this.catalog, plan, this.survey, instruments)) {
      const running = window.flatMap(({ works }) => works).filter(({ runs }) => runs);
      this.backend.prepare(running);
      const hasLaunches = running.some(({ command }) => command.launch !== null);
      if (instruments.isSteady) await this.backend.zeroNewBuffers?.();
      const startClock = async (): Promise<void> => {
        if (hasLaunches && (instruments.timestamps || instruments.isSteady)) await this.backend.raiseClocks?.();
        this.startedMs = performance.now();
      };
      await startClock();
      for (const step of window) {
        const waiting = this.issue(step, instruments);
        if (!waiting) continue;
        await waiting;
        step.durationNs = this.nowNs() - step.startNs;
        this.finished = this.issued.length;
        this.ticks++;
        if (performance.now() - this.startedMs <= HAND_OVER_MS) continue;
        await handOver();
        await startClock();
      }
      await handOver();
    }
  }

  private nowNs(): number {
    return this.elapsedNs + Math.round((performance.now() - this.startedMs) * 1e6);
  }

  /** Only a wait gives a promise: awaiting every step would cost as much as a small launch. */
  private issue(step: Issued, { isSteady }: Instruments): Promise<void> | undefined {
    const { backend } = this;
    this.issued.push(step);
    this.stepsIssued++;
    step.startNs = this.nowNs();
    for (const work of step.works) work.startNs = step.startNs;
    const running = step.works.filter(({ runs }) => runs);
    const [first] = running;
    if (first?.command.operation.kind === 'wait') return backend.wait(first.command.device, first.command.operation);
    if (first && step.kind === 'submit') backend.submit(running);
    else if (first?.command.operation.kind === 'readback') backend.readBack(first);
    else if (first) backend.upload(first);
    step.durationNs = this.nowNs() - step.startNs;
    for (const resource of step.releases) backend.release(resource, isSteady);
    return undefined;
  }
}
