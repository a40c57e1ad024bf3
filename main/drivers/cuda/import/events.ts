/** Gathers records, which CUPTI gives in no set order, into host calls with all that each caused. */
import type { Process } from './objects.ts';
import type { CallRecord, GpuRecord, SyncRecord, TimedRecord } from './records.ts';

/** Several of CUPTI's buffers, so that threads with a buffer each are put in order. */
const HELD_EVENTS = 50_000;

export interface Event {
  readonly process: Process;
  /** The earliest of its records'. */
  timeNs: number;
  call?: CallRecord & { readonly name: string };
  sync?: SyncRecord;
  readonly work: GpuRecord[];
}

export class Events {
  private readonly held = new Map<string, Event>();
  private latestNs = 0;
  private uncorrelated = 0;

  constructor(private readonly write: (event: Event) => void) {}

  add(process: Process, record: Exclude<TimedRecord, CallRecord> | NonNullable<Event['call']>): void {
    // Work that the GPU starts by itself has no call.
    const key = record.correlation ? `${process.pid} ${record.correlation}` : String(this.uncorrelated++);
    const event = this.held.get(key) ?? { process, timeNs: Infinity, work: [] };
    this.held.set(key, event);
    this.latestNs = Math.max(this.latestNs, record.startNs ?? 0);
    event.timeNs = Math.min(event.timeNs, record.startNs ?? this.latestNs);
    if (record.type === 'sync') event.sync = record;
    else if (record.type !== 'call') event.work.push(record);
    // The program made the outer call, and the runtime the rest.
    else if (!event.call || (event.call.isDriver && !record.isDriver)) event.call = record;
    if (this.held.size >= 2 * HELD_EVENTS) this.release(HELD_EVENTS);
  }

  /** The earliest, or all. */
  release(count = Infinity): void {
    const ordered = [...this.held].sort(([, a], [, b]) => a.timeNs - b.timeNs);
    for (const [key, event] of ordered.slice(0, count)) {
      this.held.delete(key);
      this.write(event);
    }
  }
}
