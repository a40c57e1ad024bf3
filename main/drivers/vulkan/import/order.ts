/**
 * Puts one process's commands in the run. They go in the order of its log, but a batch stays back until what it awaits
 * is signalled, and everything stays back behind a batch until the GPU has told what its buffers held beforehand.
 */
import type { Placed } from '../../../recording/run-builder.ts';
import type { Operation } from '../../../trace/operations.ts';
import type { Batch, Item } from './batch.ts';
import type { Call, Session } from './call.ts';
import type { Handle } from './handles.ts';

/** Behind a batch that the program never waits for. */
const MOST_HELD = 100_000;

export type Moment = Pick<Call, 'seq' | 'site' | 'device' | 'timeNs'>;

interface Effect {
  isReady?(): boolean;
  run(): void;
}

export class Order {
  private held: Effect[] = [];
  private next = 0;
  private readonly waiting = new Map<Handle, Batch[]>();

  constructor(private readonly session: Session) {}

  /** Runs it after all that was given before, and once it is ready. */
  inTurn(run: Effect['run'], isReady?: Effect['isReady']): void {
    this.held.push({ run, isReady });
    this.drain();
  }

  drain(most = MOST_HELD): void {
    for (let effect = this.held[this.next]; effect; effect = this.held[this.next]) {
      if (effect.isReady?.() === false && this.held.length - this.next <= most) break;
      this.next++;
      effect.run();
    }
    if (2 * this.next > this.held.length) [this.held, this.next] = [this.held.slice(this.next), 0];
  }

  /** What the host does itself. */
  direct({ seq: call, site, device, timeNs: startNs }: Moment, operation: Operation): Placed {
    return this.session.builder.addCommand({
      operation,
      device,
      submit: null,
      call,
      site,
      startNs,
      status: 'ran',
      reason: null,
    });
  }

  enqueue(batch: Batch): void {
    if (!this.waiting.get(batch.queue)?.push(batch)) this.waiting.set(batch.queue, [batch]);
    this.advance();
  }

  /** For a batch that is known to have run: whatever it still awaits was signalled from outside the program. */
  force(batch: Batch): void {
    const batches = this.waiting.get(batch.queue) ?? [];
    for (const each of batches.splice(0, batches.indexOf(batch) + 1)) this.place(each, true);
    this.advance();
  }

  /** After a signal. */
  advance(): void {
    for (let hasMoved = true; hasMoved && this.waiting.size > 0;) {
      hasMoved = false;
      for (const [queue, batches] of this.waiting) {
        for (let first = batches[0]; first; first = batches[0]) {
          hasMoved = this.place(first, false) || hasMoved;
          if (first.placed < first.items.length) break;
          batches.shift();
        }
        if (batches.length === 0) this.waiting.delete(queue);
      }
    }
  }

  /** Whether any of it could be placed. */
  private place(batch: Batch, isForced: boolean): boolean {
    const { items, placed: before } = batch;
    const isBlocked = ({ awaits }: Item): boolean =>
      !isForced && !!awaits?.some(({ sync, value }) => sync.placed < value);
    // Its semaphores come first, and it is one submit only if nothing is placed between them.
    if (before === 0 && items.some((item) => item.operation.kind === 'await' && isBlocked(item))) return false;
    if (items.length === 0) this.submitOf(batch);
    for (let item = items[before]; item && !isBlocked(item); item = items[++batch.placed]) this.placeItem(batch, item);
    return batch.placed > before;
  }

  private submitOf(batch: Batch): number {
    const { device, seq: call, timeNs, durationNs, site } = batch.call;
    return (batch.submit ??= this.session.builder.addSubmit(
      { device, queue: batch.queue.$, call, timeNs, durationNs, site },
      batch.items.some(({ operation }) => operation.kind === 'launch'),
    ));
  }

  private placeItem(batch: Batch, item: Item): void {
    const { origin, operation, writes } = item;
    const { device, timeNs: startNs } = batch.call;
    const command = { operation, device, submit: this.submitOf(batch), call: origin.seq, site: origin.site, startNs };
    item.placed = this.session.builder.addCommand({ ...command, status: 'ran', reason: null });
    for (const place of writes) place.resource.writers.set(place, batch.flight);
    item.onPlaced?.(item.placed);
  }
}
