/** Takes what the layer saw in buffers to its place among the commands: before a call, before a batch, or after a wait. */
import type { Wait } from '../../../trace/operations.ts';
import type { Batch } from './batch.ts';
import type { Buffer, Buffers } from './buffers.ts';
import type { Call, Session } from './call.ts';
import type { Handle, Handles } from './handles.ts';
import { HostMemory, joined, type Sighting } from './host-memory.ts';
import type { Order } from './order.ts';
import type { Outputs } from './outputs.ts';
import type { BytesNote, Note } from './records.ts';

interface Expected {
  readonly batch: Batch;
  /** What its buffers held just before it ran, which is whole once the batch is done. */
  readonly before: Sighting[];
  isDone: boolean;
}

export class Results {
  private readonly expected = new Map<number, Expected>();
  private readonly memory: HostMemory;
  private settled: Call | undefined;

  constructor(
    private readonly session: Session,
    private readonly handles: Handles,
    private readonly buffers: Buffers,
    private readonly order: Order,
    private readonly outputs: Outputs,
  ) {
    this.memory = new HostMemory(session, order);
  }

  expect(batch: Batch, note: Extract<Note, { type: 'batch' }> | undefined): void {
    const expected: Expected = { batch, before: [], isDone: false };
    if (note) this.expected.set(note.batch, expected);
    this.handOver(batch.call);
    this.order.inTurn(
      () => {
        if (note?.watches && !expected.isDone)
          this.session.gaps.add('it never waited for a submit that reads mapped device memory');
        for (const sighting of joined(expected.before.splice(0))) this.memory.addWrites(batch.call, sighting);
        this.order.enqueue(batch);
      },
      () => !note?.probed || expected.isDone,
    );
  }

  /** False for a note that belongs with the next call. */
  take(note: BytesNote): boolean {
    const expected = this.expected.get(note.batch);
    if (!expected || note.type === 'readable') return false;
    const { batch } = expected;
    const owner = this.ownerOf(batch.queue.device, note);
    if (note.type !== 'time' && note.type !== 'output' && note.type !== 'late') {
      expected.before.push(...this.sightingOf(owner, note));
      return true;
    }
    // These follow all that was taken beforehand.
    expected.isDone = true;
    this.order.inTurn(() => {
      if (batch.placed < batch.items.length) this.order.force(batch);
      if (note.type === 'time') this.outputs.addTime(batch, note);
      else if (note.type === 'late') this.outputs.addLateOutput(batch, owner, note);
      else this.outputs.addOutput(batch, owner, note);
    });
    return true;
  }

  /** Once for each call, before whatever it adds itself. The host's writes come first, and the readbacks last. */
  settle(call: Call, wait?: Wait): void {
    if (this.settled === call || (call.notes.length === 0 && !wait)) return;
    this.settled = call;
    const { memory, order } = this;
    const sightings = joined(
      call.notes.flatMap((note) =>
        'buffer' in note ? this.sightingOf(this.ownerOf(call.target.device, note), note) : [],
      ),
    );
    const finished = call.notes.flatMap((note) => (note.type === 'done' ? this.finish(note.batch) : []));
    const readable = sightings.filter(({ type }) => type === 'readable');
    const written = { ...call, seq: call.writeSeq ?? call.seq };
    const returned = { ...call, timeNs: call.timeNs + call.durationNs };
    this.handOver(written);
    order.inTurn(() => {
      for (const batch of finished) if (batch.placed < batch.items.length) order.force(batch);
      for (const sighting of sightings) memory.addWrites(written, sighting);
      for (const { flight } of finished) flight.isDone = true;
      if (wait) order.direct(returned, wait);
      memory.addReadbacks(returned, readable);
    });
  }

  private finish(number: number): Batch[] {
    const expected = this.expected.get(number);
    this.expected.delete(number);
    if (expected) expected.isDone = true;
    return expected ? [expected.batch] : [];
  }

  private handOver(call: Call): void {
    for (const handover of this.buffers.handovers.splice(0))
      this.order.inTurn(() => this.memory.handOver(call, handover));
  }

  private ownerOf(device: Handle | undefined, { buffer }: BytesNote): Buffer | undefined {
    return this.buffers.of(this.handles.find(device, 'VkBuffer', buffer));
  }

  private sightingOf(owner: Buffer | undefined, { type, offset, bytes }: BytesNote): Sighting[] {
    const place = this.buffers.place(owner, offset, bytes.length);
    return place ? [{ type, place, bytes, isUnmapped: type === 'leftover' || !owner?.allocation?.wasMapped }] : [];
  }
}
