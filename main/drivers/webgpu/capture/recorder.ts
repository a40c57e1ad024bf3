import { messageOf } from '../../../../shared/errors.ts';
import type { ErrorRow } from '../../../../shared/model.ts';
import { CallSites, siteSampler, type Callers } from './call-sites.ts';
import type { Collector, CollectorHost, Snapshot, Ticket } from './collector.ts';
import type { FrameWriter, LoggedCall } from './words.ts';
import { RESOLVED, type CallDetails, type CaptureOptions, type Note } from './protocol.ts';
import { rereadable, SEQUENCES } from './sequences.ts';
import { track, trackedOf, type Owned, type Tracked, type WrittenLevel, type WrittenRange } from './tracked.ts';

/** One call of the program's, from its start until it is logged. */
export interface Call extends LoggedCall {
  /** The program's frames start above this function. */
  readonly wrapper: Native;
  /** Work that must follow this call in the log. */
  after: (() => void) | undefined;
}

export type Native = (this: unknown, ...args: unknown[]) => unknown;

/** Stands in for one WebGPU method, and must call `native`. */
export type Handler<Target extends Tracked = Owned, Args extends unknown[] = never[]> = (
  recorder: Recorder,
  call: Call,
  target: Target,
  self: unknown,
  args: Args,
  native: Native,
) => unknown;

export type Handlers = Readonly<Record<string, Handler<never, never>>>;

/** Makes and logs a call that can raise no error, with none of a handler's bookkeeping. For any other it gives `DECLINED`. */
export type Shortcut<Target = never> = (
  recorder: Recorder,
  target: Target,
  self: unknown,
  args: unknown[],
  native: Native,
) => unknown;

export const DECLINED = Symbol('declined');

export const passThrough: Handler<Tracked, unknown[]> = (_recorder, _call, _target, self, args, native) =>
  native.apply(self, args);

// Reading the global goes through a getter, and a program's fake timers may replace it.
const clock = performance;

export function nowUs(): number {
  return clock.now() * 1000;
}

export function detailsOf(call: Call): CallDetails {
  return (call.details ??= {});
}

/** What the wrappers of all methods share: the log, the ids and the budget. */
export class Recorder implements CollectorHost {
  /** While true, WebGPU calls are the recorder's own: they are not logged and their errors reach no one else. */
  private isQuiet = false;
  private hasReadSubgroupSizes = false;
  private quietError: string | undefined;
  private current: Call | undefined;
  private readonly sites: CallSites;
  private objects = 0;
  private calls = 0;
  private otherIds = 0;
  private budget: number;
  /** Waits end in the order in which the real ones did. */
  private lastWait: Promise<unknown> = Promise.resolve();
  /** Collectors with submitted work that no flush has asked for. */
  readonly unflushed = new Set<Collector>();
  /** Errors that are in the log already, on their way to the program. */
  readonly reported = new WeakSet<GPUError>();
  /** When all copies so far will have been paid for at the allowed rate. */
  private copiesPaidUs = 0;
  private collecting: Promise<unknown> = Promise.resolve();

  constructor(
    readonly log: FrameWriter<Note>,
    readonly options: CaptureOptions,
    callers: Callers,
  ) {
    this.budget = options.light ? 0 : options.budget;
    this.sites = new CallSites(callers, (id, stack, test) => log.add({ type: 'site', id, stack, test }));
  }

  get callCount(): number {
    return this.calls;
  }

  /** Sends the log on its way. */
  readonly flush = (): void => this.log.flush();

  wrap(name: string, native: Native, handler: Handler<never, never>, shortcut?: Shortcut): Native {
    const run = handler as Handler<Tracked, unknown[]>;
    const wantsSite = siteSampler(name, this.options.light);
    const shapes = SEQUENCES[name] ?? [];
    // eslint-disable-next-line @typescript-eslint/no-this-alias -- the wrapper has the program's `this`
    const recorder = this;
    function wrapper(this: unknown, ...args: unknown[]): unknown {
      const target = recorder.isQuiet ? undefined : trackedOf(this);
      if (!target) return native.apply(this, args);
      const site = wantsSite?.() ? recorder.sites.capture(wrapper) : 0;
      if (shortcut && site === 0) {
        try {
          const result = shortcut(recorder, target as never, this, args, native);
          if (result !== DECLINED) return result;
        } catch {
          // WebGPU refused an argument and did nothing, as it will again for the handler.
        }
      }
      return handle(recorder.begin(name, site, wrapper), target, this, args);
    }
    function handle(call: Call, target: Tracked, self: unknown, args: unknown[]): unknown {
      const outer = recorder.current;
      recorder.current = call;
      try {
        for (let i = 0; i < shapes.length && i < args.length; i++) args[i] = rereadable(args[i], shapes[i]);
        const result = run(recorder, call, target, self, args, native);
        recorder.commit(call, target, args);
        return result;
      } catch (exception) {
        recorder.reportError('exception', messageOf(exception));
        throw exception;
      } finally {
        recorder.current = outer;
      }
    }
    return Object.defineProperties(wrapper, { name: { value: native.name }, length: { value: native.length } });
  }

  /** Every field is there from the start, so that all calls have one shape. */
  private begin(name: string, site: number, wrapper: Native): Call {
    return {
      name,
      id: this.nextCallId(),
      timeUs: nowUs(),
      site,
      result: 0,
      logged: undefined,
      durationUs: undefined,
      timer: undefined,
      pieces: undefined,
      details: undefined,
      bytes: undefined,
      wrapper,
      after: undefined,
    };
  }

  commit(call: Call, target: Tracked, args: readonly unknown[]): void {
    if (call.bytes) detailsOf(call).bytes = call.bytes.length;
    this.log.addCall(call, target.id, args);
    call.after?.();
  }

  /** The second entry of a call that creates its object later. */
  followUp({ name, site, wrapper, logged }: Call): Call {
    return { ...this.begin(`${name}${RESOLVED}`, site, wrapper), logged };
  }

  nextCallId(): number {
    return ++this.calls;
  }

  nextObjectId(): number {
    return ++this.objects;
  }

  /** Starts tracking the object that a call created. */
  created<T extends Tracked>(call: Call, object: unknown, tracked: T): T {
    call.result = tracked.id;
    return track(object as object, tracked);
  }

  emit(note: Note, bytes?: Uint8Array): void {
    this.log.add(note, bytes);
  }

  noteSubgroupSizesRead(): void {
    if (this.isQuiet || this.hasReadSubgroupSizes) return;
    this.hasReadSubgroupSizes = true;
    this.emit({ type: 'read-subgroup-sizes', timeUs: nowUs() });
  }

  nextId(): number {
    return ++this.otherIds;
  }

  quietly(work: () => void): string | undefined {
    const { isQuiet, quietError } = this;
    this.isQuiet = true;
    this.quietError = undefined;
    try {
      work();
      return this.quietError;
    } finally {
      this.isQuiet = isQuiet;
      this.quietError = quietError;
    }
  }

  /** Whether the error is the recorder's own. */
  swallows(message: string): boolean {
    if (this.isQuiet) this.quietError ??= message;
    return this.isQuiet;
  }

  /** Sent at once, because a program's error handler often exits before the failing call returns. */
  reportError(kind: ErrorRow['type'], message: string, call: Call | undefined = this.current): void {
    const id = this.nextId();
    const site = call?.site || (this.current ? this.sites.capture(this.current.wrapper) : 0);
    if (call) detailsOf(call).error ??= id;
    this.emit({ type: 'error', id, kind, message, call: call?.name ?? null, timeUs: nowUs(), site });
    this.log.flush();
  }

  /** Reserves copies of what a command wrote: all of it, or none when the budget or the room in flight is spent. */
  snapshot(
    call: Call,
    { device }: Owned,
    ticket: Ticket,
    ranges: readonly (WrittenRange | WrittenLevel)[],
    essential = false,
  ): Snapshot[] {
    let bytes = 0;
    for (const { size } of ranges) bytes += size;
    if (bytes === 0 || !(essential || bytes <= this.budget) || !device.collector.hasRoomFor(bytes)) return [];
    if (!essential && !this.keepsToRate(bytes)) return [];
    this.budget -= bytes;
    const snapshots = ranges.map((range) =>
      'real' in range
        ? device.collector.snapshotLevel(ticket, range.real, range)
        : device.collector.snapshot(ticket, range.buffer, range.offset, range.size),
    );
    call.pieces = snapshots.length === 1 ? snapshots[0]?.pieces : snapshots.flatMap(({ pieces }) => pieces);
    return snapshots;
  }

  private keepsToRate(bytes: number): boolean {
    const { copyRate } = this.options;
    if (!copyRate) return true;
    const [now, usEach] = [nowUs(), 1e6 / copyRate.bytesPerSecond];
    const paid = Math.max(now, this.copiesPaidUs) + bytes * usEach;
    if (paid - now > copyRate.burst * usEach) return false;
    this.copiesPaidUs = paid;
    return true;
  }

  /** Settles when everything that this collector has seen submitted is in the log. */
  collect(collector: Collector): Promise<unknown> {
    this.unflushed.delete(collector);
    const collected = collector.flush();
    this.collecting = this.collecting.then(() => collected);
    return collected;
  }

  /** For a program that ends without waiting for its last launches. */
  collectAll(): void {
    for (const collector of this.unflushed) void this.collect(collector);
  }

  /** Logs no more calls. Settles once what it had submitted is in the log. */
  stop(): Promise<unknown> {
    this.collectAll();
    this.log.isClosedToCalls = true;
    return this.collecting;
  }

  /** The program's wait ends only when the trace holds what it waited for, since it may exit on the next line. */
  waitFor(
    call: Call,
    real: Promise<unknown>,
    collected: Promise<unknown> | null,
    settle = (): void => {},
  ): Promise<void> {
    call.after = this.flush;
    const finish = (failure?: string): void => {
      this.emit({ type: 'waited', call: call.id, timeUs: nowUs(), failure });
      this.log.flush();
    };
    return real
      .then(() => (this.lastWait = this.lastWait.then(() => collected)))
      .then(settle)
      .then(
        () => finish(),
        (failure: unknown) => {
          finish(messageOf(failure));
          throw failure;
        },
      );
  }
}
