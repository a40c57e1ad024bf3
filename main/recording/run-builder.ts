/** Writes one run, recorded or replayed: each command with its writes and barriers, and what the GPU later says of it. */
import { CHUNK_BYTES, cutAt, totalSize, type Range } from '../../shared/ranges.ts';
import type { Catalog } from '../trace/catalog.ts';
import { Dependencies } from '../trace/hazards.ts';
import { writtenBuffers } from '../trace/uses.ts';
import { addBarrier, addCommand, setCommandStart, setCommandTime } from '../trace/commands.ts';
import { addContents, addWrite, type Write } from '../trace/contents.ts';
import {
  addCall,
  addError,
  addSubmit,
  endCall,
  type HostCall,
  type StoredError,
  type Submit,
} from '../trace/host-calls.ts';
import type { BufferRange, Command, Operation, Use } from '../trace/operations.ts';
import { noCounts, setCounts } from '../trace/runs.ts';
import { texelOutputs } from '../trace/texel-outputs.ts';
import type { Trace } from '../trace/trace.ts';

export type NewCommand = Omit<Command, 'position' | 'launch' | 'durationNs'>;

/** A command whose output or time may still arrive. */
export interface Placed {
  readonly position: number;
  readonly launch: number | null;
  readonly startNs: number;
  readonly written: readonly BufferRange[];
  readonly texels?: readonly BufferRange[];
  /** Of `written`, the bytes yet to be stored. */
  lacking: number;
}

function writeKindOf(operation: Operation): Write['kind'] {
  if (operation.kind === 'copy') return 'copy';
  if (operation.kind === 'clear' && !operation.value) return 'zero';
  return operation.kind === 'readback' || (operation.kind === 'upload' && operation.isLeftover) ? 'seen' : 'stored';
}

/** The host reaches mapped memory only while the GPU has no use for it. */
function isMappedAccess(operation: Operation): operation is Operation & BufferRange {
  return operation.kind === 'readback' || (operation.kind === 'upload' && operation.arrayType === null);
}

export class RunBuilder {
  readonly counts = noCounts();
  readonly dependencies = new Dependencies();
  private readonly trace: Trace;
  /** Barriers and signals have no time of their own, so they go where the launch before them in their submit ends. */
  private readonly followers = new WeakMap<Placed, { positions: number[]; endNs?: number }>();
  private lastLaunch: { readonly placed: Placed; readonly submit: number | null } | undefined;
  private positions = 0;
  private calls = 0;

  constructor(
    readonly catalog: Catalog,
    readonly run: number,
  ) {
    this.trace = catalog.trace;
  }

  /** Returns its place in host order. */
  addCall(call: Omit<HostCall, 'seq'>): number {
    const seq = this.calls++;
    addCall(this.trace, this.run, { seq, ...call });
    this.reach(call.timeNs + (call.durationNs ?? 0));
    return seq;
  }

  /** From a page's first call after it last drew, until it has drawn again. */
  addFrame(timeNs: number, endNs: number): void {
    const args = [this.counts.frames++];
    this.addCall({
      name: 'frame',
      timeNs,
      durationNs: endNs - timeNs,
      target: 0,
      result: null,
      args,
      site: null,
      error: null,
    });
  }

  endWait(seq: number, timeNs: number): void {
    endCall(this.trace, this.run, seq, timeNs);
    this.reach(timeNs);
  }

  addError(error: Omit<StoredError, 'launch'>): number {
    this.counts.errors++;
    return addError(this.trace, this.run, { ...error, launch: null });
  }

  /** Its commands are to follow. */
  addSubmit(
    submit: Omit<Submit, 'number' | 'firstLaunch' | 'queue'> & Partial<Pick<Submit, 'queue'>>,
    hasLaunches: boolean,
  ): number {
    const number = this.counts.submits++;
    addSubmit(this.trace, this.run, {
      queue: null,
      ...submit,
      number,
      firstLaunch: hasLaunches ? this.counts.launches : null,
    });
    return number;
  }

  addCommand(command: NewCommand): Placed {
    const { operation, status, startNs } = command;
    const { counts } = this;
    const position = this.positions++;
    const launch = operation.kind === 'launch' ? counts.launches++ : null;
    addCommand(this.trace, this.run, { ...command, position, launch, durationNs: null });
    if (operation.kind === 'wait') counts.waits++;
    if (operation.kind === 'barrier') counts.barriers++;
    if (status !== 'ran') {
      if (launch !== null) counts[status]++;
      return { position, launch, startNs, written: [], lacking: 0 };
    }

    const uses = this.catalog.uses(operation);
    const written = operation.kind === 'readback' ? [operation] : writtenBuffers(uses);
    this.addWrites(position, operation, written);
    if (operation.kind === 'clear' && operation.value) this.addFill(position, operation, operation.value);
    this.addBarriers(position, operation, uses);
    const lacking = totalSize(written);
    if (launch !== null) counts.withoutTime++;
    if (launch !== null && (lacking > 0 || this.catalog.api.isTimesOnly)) counts.withoutContents++;
    const texels = uses.some(({ range }) => !range) ? texelOutputs(this.catalog, operation) : undefined;
    const placed = { position, launch, startNs, written, texels, lacking };
    if (!this.catalog.api.impliesBarriers && operation.kind !== 'transfer') this.follow(placed, command.submit, uses);
    return placed;
  }

  addContents(placed: Placed, resource: number, offset: number, bytes: Uint8Array): void {
    addContents(this.trace, this.run, placed.position, resource, offset, bytes);
    if (placed.texels?.some(({ buffer }) => buffer === resource)) return;
    placed.lacking -= bytes.length;
    if (placed.launch !== null && placed.lacking === 0 && bytes.length > 0) this.counts.withoutContents--;
  }

  setTime(placed: Placed, startNs: number, durationNs: number): void {
    setCommandTime(this.trace, this.run, placed.position, startNs, durationNs);
    const followers = this.followers.get(placed);
    if (followers) followers.endNs = startNs + durationNs;
    for (const position of followers?.positions ?? [])
      setCommandStart(this.trace, this.run, position, startNs + durationNs);
    if (placed.launch !== null) this.counts.withoutTime--;
    this.reach(startNs + durationNs);
  }

  /** Call in each transaction, so that whatever is kept describes itself. */
  save(): void {
    setCounts(this.trace, this.run, this.counts);
  }

  /** Makes the run last at least until then. */
  reach(timeNs: number): void {
    this.counts.durationNs = Math.max(this.counts.durationNs, timeNs);
  }

  private follow(placed: Placed, submit: number | null, uses: readonly Use[]): void {
    if (placed.launch !== null) {
      this.lastLaunch = { placed, submit };
      this.followers.set(placed, { positions: [] });
    } else if (uses.length === 0 && this.lastLaunch?.submit === submit) {
      const { positions = [], endNs } = this.followers.get(this.lastLaunch.placed) ?? {};
      if (endNs === undefined) positions.push(placed.position);
      else setCommandStart(this.trace, this.run, placed.position, endNs);
    }
  }

  private addWrites(position: number, operation: Operation, written: readonly (Range & { buffer: number })[]): void {
    const kind = writeKindOf(operation);
    const [source, sourceOffset] =
      operation.kind === 'copy' ? [operation.source, operation.sourceOffset] : [null, null];
    for (const { buffer, offset, size } of written) {
      if (size > 0) addWrite(this.trace, this.run, { buffer, position, offset, size, kind, source, sourceOffset });
    }
  }

  private addFill(position: number, range: BufferRange, value: number): void {
    const chunk = Buffer.alloc(Math.min(range.size, CHUNK_BYTES), new Uint8Array(Uint32Array.of(value).buffer));
    for (const { offset, size } of cutAt(range, CHUNK_BYTES))
      addContents(this.trace, this.run, position, range.buffer, offset, chunk.subarray(0, size));
  }

  private addBarriers(position: number, operation: Operation, uses: readonly Use[]): void {
    if (isMappedAccess(operation)) return this.dependencies.forget(operation.buffer);
    for (const barrier of this.dependencies.add(position, uses)) {
      addBarrier(this.trace, this.run, position, barrier);
      if (this.catalog.api.impliesBarriers) this.counts.barriers++;
    }
  }
}
