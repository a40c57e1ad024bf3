/** Turns barriers, signals and waits into one kind of thing: a link from earlier work on a queue to later work. */
import type { Catalog } from '../../trace/catalog.ts';
import { findSubmit } from '../../trace/host-calls.ts';
import type { Command, RecordedBarrier, Signal, Wait } from '../../trace/operations.ts';
import { MEMORY_ACCESSES, STAGES } from '../../trace/synchronization.ts';
import type { Dependency, MemoryAccess, Stage, SyncPoint, SyncScope } from '../../trace/synchronization.ts';
import { firstIndex } from '../../../shared/sorted.ts';

/** The host counts as a queue. Whatever it has waited for comes before all that it does or submits later. */
export const HOST = -1;

export const stageBit = (stage: Stage): number => 1 << STAGES.indexOf(stage);
export const accessBit = (access: MemoryAccess): number => 1 << MEMORY_ACCESSES.indexOf(access);
const stageBits = (stages: readonly Stage[]): number => stages.reduce((bits, stage) => bits | stageBit(stage), 0);

/** Two stages that no work runs in: the end of the pipeline, and a queue's signals, which keep their order. */
const [END, SIGNALS] = [1 << STAGES.length, 2 << STAGES.length];
const INDIRECT = stageBit('indirect');
const AFTER_INDIRECT = stageBits(['compute', 'graphics']);
const WHOLE_QUEUE = stageBits(['indirect', 'compute', 'copy', 'clear']);

/** Waiting for a stage waits for the stages before it, and holding one back holds those after it. */
function waitedFor(stages: readonly Stage[]): number {
  const bits = stageBits(stages) | (stageBits(stages) & AFTER_INDIRECT ? INDIRECT : 0);
  return bits | ((bits & WHOLE_QUEUE) === WHOLE_QUEUE ? END : 0);
}

function heldBack(stages: readonly Stage[]): number {
  const bits = stageBits(stages);
  return bits | END | (bits & INDIRECT ? AFTER_INDIRECT : 0);
}

export type ScopeBits = readonly [stages: number, accesses: number];

export const NO_MEMORY: ScopeBits = [0, 0];

function scopeBits({ stages, accesses }: SyncScope): ScopeBits {
  return [stageBits(stages), accesses.reduce((bits, access) => bits | accessBit(access), 0)];
}

export interface Link {
  /** It orders the work on queue `from` before position `since`, and that on `to` after `position`. */
  readonly from: number;
  readonly since: number;
  readonly to: number;
  readonly position: number;
  /** Stages, as bits. */
  readonly waitsFor: number;
  readonly holdsBack: number;
  /** The writes that it makes available, and the reads to which it makes available writes visible. */
  readonly flushes: ScopeBits;
  readonly shows: ScopeBits;
  readonly limit?: Dependency['limit'];
  /** It does both for all memory, as a semaphore or a wait does. */
  readonly isFull: boolean;
  /** The call that encoded it, if it is a barrier's. */
  readonly barrier: number | null;
}

export function dependencyLink(queue: number, position: number, { source, destination, limit }: Dependency): Link {
  return {
    from: queue,
    since: position,
    to: queue,
    position,
    waitsFor: waitedFor(source.stages),
    holdsBack: heldBack(destination.stages),
    flushes: scopeBits(source),
    shows: scopeBits(destination),
    limit,
    isFull: false,
    barrier: null,
  };
}

/** From everything on one queue to everything on another, or to the host. */
export function fullLink(from: number, to: number, position: number): Link {
  const stages = { waitsFor: waitedFor(STAGES) | SIGNALS, holdsBack: heldBack(STAGES) };
  const memory = { flushes: NO_MEMORY, shows: NO_MEMORY, isFull: true };
  return { from, since: position, to, position, ...stages, ...memory, barrier: null };
}

/** What it takes to link to a signal. */
type Signalled = Pick<Link, 'from' | 'since' | 'waitsFor'> & { readonly value: number };

/** Takes a run's commands in order. */
export class Links {
  private readonly signals = new Map<number, Signalled[]>();
  /** Each queue's device. */
  private readonly devices = new Map<number, number>();
  private last = { submit: -1, queue: HOST };

  constructor(
    private readonly catalog: Catalog,
    private readonly run: number,
  ) {}

  /** A device with one queue stands for it. */
  queueOf({ submit, device }: Command): number {
    if (submit === null) return HOST;
    if (submit !== this.last.submit) {
      this.last = { submit, queue: findSubmit(this.catalog.trace, this.run, submit)?.queue ?? device };
      this.devices.set(this.last.queue, device);
    }
    return this.last.queue;
  }

  of(command: Command): Link[] {
    const { operation, position } = command;
    const queue = this.queueOf(command);
    if (operation.kind === 'barrier') return this.ofBarrier(command, operation, queue);
    if (operation.kind === 'signal') return this.ofSignal(position, operation, queue);
    if (operation.kind === 'wait') return this.ofWait(command, operation);
    if (operation.kind !== 'await') return [];
    const holdsBack = heldBack(operation.stages);
    return this.found([operation]).map((signal) => ({
      ...fullLink(signal.from, queue, position),
      ...signal,
      holdsBack,
    }));
  }

  private ofBarrier({ position, call }: Command, { dependencies, since }: RecordedBarrier, queue: number): Link[] {
    const links = dependencies.map((dependency) => ({ ...dependencyLink(queue, position, dependency), barrier: call }));
    if (!since) return links;
    return this.found(since).flatMap((event) =>
      links.map((link) => ({
        ...link,
        from: event.from,
        since: event.since,
        waitsFor: link.waitsFor & event.waitsFor,
      })),
    );
  }

  private ofSignal(position: number, { object, value, stages }: Signal, queue: number): Link[] {
    const isEvent = this.catalog.object(object)?.kind === 'event';
    const waitsFor = waitedFor(stages);
    const signals = this.signals.get(object) ?? [];
    this.signals.set(object, signals);
    const signal = isEvent ? { since: position, waitsFor } : { since: position + 0.5, waitsFor: SIGNALS };
    signals.splice(
      firstIndex(signals, (other) => other.value > value),
      0,
      { ...signal, from: queue, value },
    );
    if (isEvent || queue === HOST) return [];
    return [{ ...fullLink(queue, queue, position), waitsFor: waitsFor | SIGNALS, holdsBack: SIGNALS, isFull: false }];
  }

  private ofWait({ position, device }: Command, { signals, queue }: Wait): Link[] {
    if (signals) return this.found(signals).map((signal) => ({ ...fullLink(signal.from, HOST, position), ...signal }));
    const queues =
      queue === undefined ? [...this.devices.keys()].filter((id) => this.devices.get(id) === device) : [queue];
    return queues.map((from) => fullLink(from, HOST, position));
  }

  /** The first signal to reach each value. One from the host, or from outside the program, follows no work of a queue. */
  private found(points: readonly SyncPoint[]): Signalled[] {
    return points.flatMap(({ object, value }) => {
      const signals = this.signals.get(object) ?? [];
      const signal = signals[firstIndex(signals, (other) => other.value >= value)];
      return signal && signal.from !== HOST ? [signal] : [];
    });
  }
}
